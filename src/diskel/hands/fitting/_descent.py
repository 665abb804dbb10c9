"""The compiled step of the fit: pose a hand, measure it against a photo's edges, and move it closer."""

import math

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel, leaf_kernel, leaf_vector_kernel, vector_kernel
from diskel.hands.fitting._pairing import pair_up
from diskel.hands.model._capsules import ALONG, CAPSULE, NORMAL_X, NORMAL_Y, X, Y, Z, visible_contours
from diskel.hands.model.surface import CAPSULES

# A hand's state is its rotation matrix, its pixels to a millimetre, its shift in x and y, and its amount of each mode.
SCALE, SHIFT, AMOUNTS = 9, 10, 12
# A step is small turns about x, y and z, the logarithm of a zoom, a shift, and then a change to each amount.
_RIGID = 6
# The columns of a hand's costs. The prior's is for an unusual build or view.
OUTLINE_COST, INNER_COST, JOINT_COST, PRIOR_COST = range(COSTS := 4)

_JOINT_WEIGHT = 9.0  # for a joint that is one spread from where it was seen
_MODE_WEIGHT = 5.0  # for one standard deviation along one mode
# People mostly show a camera the flat of the hand, and more often its palm. These costs settle near ties.
_SIDE_ON, _END_ON, _BACK = 15.0, 40.0, 15.0
# What a step pays for the square of a standard deviation, of a radian and of a pixel.
_MODE_DAMPING, _TURN_DAMPING, _SHIFT_DAMPING = 4.0, 400.0, 0.03
# The limits of a turn or a zoom in one step, of the scale, and of the amounts.
_STEPS = (-0.4, 0.4)
_SCALES = (0.25, 2.0)
_DEVIATIONS = (-4.0, 4.0)


@kernel
def gauss_newton_step(
    states: Floats,
    styles: Integers,
    sides: Integers,
    balls: Floats,
    modes: Floats,
    tables: Floats,
    joints: Floats,
    spacing: float,
    reach: float,
    costs: Floats,
) -> None:
    """Write each hand's costs as it stands, and then move its state by one step."""
    for hand in range(len(states)):
        state, own_modes = states[hand], modes[styles[hand]]
        posed = posed_balls(state, balls[styles[hand]], own_modes)
        contours = _canonical_contours(posed, state, spacing)
        outline_cost, inner_cost, springs = pair_up(contours, tables[sides[hand]], spacing, reach)
        costs[hand, OUTLINE_COST], costs[hand, INNER_COST] = outline_cost, inner_cost
        count = contours.shape[1]
        rows = np.empty((count + 2 * joints.shape[1], len(state) - AMOUNTS + _RIGID + 1), np.float32)
        _pull_contours(rows, contours, springs, state, own_modes)
        costs[hand, JOINT_COST] = _pull_joints(rows[count:], posed, joints[sides[hand]], state, own_modes)
        equations = np.dot(rows.T, rows)
        costs[hand, PRIOR_COST] = _add_prior(equations, state)
        _take_step(state, _solve(equations))


@kernel
def sample_contours(
    states: Floats, styles: Integers, balls: Floats, modes: Floats, spacing: float, samples: Floats
) -> None:
    """Write to (hands, 4, count) samples the places and normals of equally many points along each hand's contours."""
    count = samples.shape[2]
    for hand in range(len(states)):
        posed = posed_balls(states[hand], balls[styles[hand]], modes[styles[hand]])
        contours = _canonical_contours(posed, states[hand], spacing)
        for row in range(4):
            for point in range(count if contours.shape[1] else 0):
                samples[hand, row, point] = contours[row, point * contours.shape[1] // count]


@kernel
def _canonical_contours(posed: Floats, state: Floats, spacing: float) -> Floats:
    contours = visible_contours(posed, spacing / state[SCALE])
    for point in range(contours.shape[1]):
        contours[X, point] = contours[X, point] * state[SCALE] + state[SHIFT]
        contours[Y, point] = contours[Y, point] * state[SCALE] + state[SHIFT + 1]
    return contours


@vector_kernel
def posed_balls(state: Floats, balls: Floats, modes: Floats) -> Floats:
    """A hand's balls in millimetres, varied and turned but not shifted."""
    posed, amounts = np.empty(balls.shape, np.float32), state[AMOUNTS:]
    for ball in range(len(balls)):
        for axis in range(4):
            change = np.float32(0)
            for mode in range(len(amounts)):
                change += modes[ball, axis, mode] * amounts[mode]
            posed[ball, axis] = balls[ball, axis] + change
        x, y, z = posed[ball, 0], posed[ball, 1], posed[ball, 2]
        for axis in range(3):
            posed[ball, axis] = state[3 * axis] * x + state[3 * axis + 1] * y + state[3 * axis + 2] * z
    return posed


def view_costs(rotations: Floats) -> Floats:
    """How unusual it is to see a hand turned by each of (n, 3, 3) matrices."""
    return _view_cost.py_func(*rotations[:, 2].T).astype(np.float32)  # type: ignore[attr-defined]


@leaf_kernel
def _view_cost(sideways: float, lengthways: float, facing: float) -> float:
    """From how far each of the hand's axes points along the camera's. It also takes arrays, uncompiled."""
    return _SIDE_ON * sideways**2 + _END_ON * lengthways**2 + _BACK * (abs(facing) - facing) / 2


@leaf_vector_kernel
def _pull_contours(rows: Floats, contours: Floats, springs: Floats, state: Floats, modes: Floats) -> None:
    """Write how each part of a step moves each point along its normal, as its balls move and swell, then its pull."""
    count, scale = modes.shape[2], state[SCALE]
    for point in range(contours.shape[1]):
        root = np.sqrt(springs[0, point]) + np.float32(1e-9)
        nx, ny = root * contours[NORMAL_X, point], root * contours[NORMAL_Y, point]
        x, y, z = contours[X, point] - state[SHIFT], contours[Y, point] - state[SHIFT + 1], contours[Z, point] * scale
        _rigid_moves(rows, point, x, y, z, nx, ny)
        rows[point, _RIGID + count] = springs[1, point] / root
        # The normal in the hand's own frame, where the modes are.
        a, b, c = nx * state[0] + ny * state[3], nx * state[1] + ny * state[4], nx * state[2] + ny * state[5]
        capsule, along = int(contours[CAPSULE, point]), contours[ALONG, point]
        first, last = CAPSULES[capsule, 0], CAPSULES[capsule, 1]
        for k in range(count):
            near = a * modes[first, 0, k] + b * modes[first, 1, k] + c * modes[first, 2, k] + root * modes[first, 3, k]
            far = a * modes[last, 0, k] + b * modes[last, 1, k] + c * modes[last, 2, k] + root * modes[last, 3, k]
            rows[point, np.uint64(_RIGID + k)] = scale * (near + along * (far - near))


@leaf_vector_kernel
def _pull_joints(rows: Floats, posed: Floats, joints: Floats, state: Floats, modes: Floats) -> float:
    """The same for each joint along x and along y, toward where it was seen. Give the cost of their being elsewhere."""
    scale, cost = state[SCALE], 0.0
    for joint in range(len(joints)):
        x, y, z = posed[joint, 0] * scale, posed[joint, 1] * scale, posed[joint, 2] * scale
        gaps = joints[joint, 0] - x - state[SHIFT], joints[joint, 1] - y - state[SHIFT + 1]
        squared, spread = gaps[0] ** 2 + gaps[1] ** 2, joints[joint, 2] ** 2
        cost += _JOINT_WEIGHT * math.log(1 + squared / spread)
        root = np.float32(math.sqrt(_JOINT_WEIGHT / (spread + squared)))
        for axis in range(2):
            row = 2 * joint + axis
            _rigid_moves(rows, row, x, y, z, root * np.float32(1 - axis), root * np.float32(axis))
            a, b, c = state[3 * axis], state[3 * axis + 1], state[3 * axis + 2]
            for k in range(modes.shape[2]):
                move = a * modes[joint, 0, k] + b * modes[joint, 1, k] + c * modes[joint, 2, k]
                rows[row, np.uint64(_RIGID + k)] = root * scale * move
            rows[row, -1] = root * gaps[axis]
    return cost


@leaf_vector_kernel
def _rigid_moves(rows: Floats, row: int, x: float, y: float, z: float, nx: np.float32, ny: np.float32) -> None:
    rows[row, 0], rows[row, 1], rows[row, 2] = -z * ny, z * nx, x * ny - y * nx
    rows[row, 3], rows[row, 4], rows[row, 5] = x * nx + y * ny, nx, ny


@leaf_kernel
def _add_prior(equations: Floats, state: Floats) -> float:
    """Add damping, and the pull toward a usual hand in a usual view. Give the cost of being unlike that."""
    for place in range(_RIGID):
        equations[place, place] += _TURN_DAMPING if place < 4 else _SHIFT_DAMPING
    for axis, weight in enumerate((_SIDE_ON, _END_ON)):
        # How turns about x and y tip one of the hand's own axes toward the camera.
        tipping = (state[3 + axis], -state[axis])
        for row in range(2):
            equations[row, -1] -= weight * tipping[row] * state[6 + axis]
            for column in range(2):
                equations[row, column] += weight * tipping[row] * tipping[column]
    cost = _view_cost(np.float64(state[6]), np.float64(state[7]), np.float64(state[8]))
    for mode in range(len(state) - AMOUNTS):
        equations[_RIGID + mode, _RIGID + mode] += _MODE_WEIGHT + _MODE_DAMPING
        equations[_RIGID + mode, -1] -= _MODE_WEIGHT * state[AMOUNTS + mode]
        cost += _MODE_WEIGHT * state[AMOUNTS + mode] ** 2
    return cost


@vector_kernel
def _solve(equations: Floats) -> Floats:
    """Eliminate in place, at under half of LAPACK's cost. Being positive definite, it needs no exchange of rows."""
    count = len(equations) - 1
    leading = np.empty(count + 1, np.float32)
    for pivot in range(count):
        for column in range(count + 1):
            leading[column] = equations[pivot, column] / equations[pivot, pivot]
        for row in range(pivot + 1, count):
            factor = equations[row, pivot]
            for column in range(count + 1):
                equations[row, column] -= factor * leading[column]
    step = np.empty(count, np.float32)
    for row in range(count):
        step[row] = 0
    for row in range(count - 1, -1, -1):
        rest = equations[row, count]
        for column in range(count):
            rest -= equations[row, column] * step[column]
        step[row] = rest / equations[row, row]
    return step


@leaf_kernel
def _take_step(state: Floats, step: Floats) -> None:
    for axis in range(3):
        angle = _clipped(np.float64(step[axis]), _STEPS)
        cosine, sine = math.cos(angle), math.sin(angle)
        for column in range(3):
            one, other = 3 * ((axis + 1) % 3) + column, 3 * ((axis + 2) % 3) + column
            state[one], state[other] = (
                cosine * state[one] - sine * state[other],
                sine * state[one] + cosine * state[other],
            )
    state[SCALE] = _clipped(state[SCALE] * math.exp(_clipped(np.float64(step[3]), _STEPS)), _SCALES)
    state[SHIFT] += step[4]
    state[SHIFT + 1] += step[5]
    for mode in range(len(state) - AMOUNTS):
        state[AMOUNTS + mode] = _clipped(np.float64(state[AMOUNTS + mode] + step[_RIGID + mode]), _DEVIATIONS)


@leaf_kernel
def _clipped(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])
