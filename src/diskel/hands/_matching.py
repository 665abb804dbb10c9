"""The compiled step of the fit: pair the model's contours with a photo's edges, and find how to bring them closer."""

import math
from typing import NamedTuple

import numpy as np

from diskel.arrays import Floats, Integers
from diskel.compiled import kernel, vector_kernel
from diskel.hands._capsules import ALONG, CAPSULE, INNER, NORMAL_X, NORMAL_Y, WEIGHT, X, Y, Z, visible_contours

# A hand's parameters: small turns about x, y and z, the logarithm of its scale, its shift in x and y, then its modes.
RIGID = 6

_INDEX_BITS = 12
_INDEX_MASK = (1 << _INDEX_BITS) - 1
_STEPS = np.float32(8)
_FARTHEST = np.float32((1 << 31 - _INDEX_BITS) - 64)
_ONE, _TWO = np.float32(1), np.float32(2)


class Weights(NamedTuple):
    """What the fit pays. Distances are in pixels of the frame."""

    #: The squared distance that is added between edges at right angles.
    turned: float = 20.0
    #: The same between an outline and an inner edge.
    unlike: float = 6.0
    #: The distance past which an outline's pull fades, and the same for an inner edge.
    tolerance: float = 2.0
    inner_tolerance: float = 2.0
    #: The gain for an inner contour of the model on a clear edge, and its cost wherever it is.
    seen: float = 1.0
    drawn: float = 0.35
    #: The gain for a clear inner edge of the photo on a contour.
    explained: float = 1.0
    #: The weight of the outline where the arm is cut off.
    wrist: float = 1.0


@kernel
def pair_up(
    contours: Floats, edges: Floats, weights: Weights, reach: float, arm_capsules: int
) -> tuple[float, float, Floats]:
    """The cost of the outline and of the inner edges, and each contour point's stiffness and pull along its normal.

    The pulls come from `reach` times as far as the tolerances that the cost is measured with.
    """
    count = contours.shape[1]
    from_model, from_photo = _nearest(contours, edges, np.float32(weights.turned), np.float32(weights.unlike))
    springs = np.zeros((2, count), np.float32)
    outline_cost = inner_cost = 0.0
    for pair in range(count + edges.shape[1]):
        if pair < count:
            key = from_model[pair]
            point, edge = pair, key & _INDEX_MASK
            inner, gain = contours[INNER, point], weights.seen
            inner_cost += weights.drawn * inner
        else:
            key = from_photo[pair - count]
            point, edge = key & _INDEX_MASK, pair - count
            inner, gain = edges[INNER, edge], weights.explained
        squared = (key >> _INDEX_BITS) / _STEPS
        if inner:
            gain *= edges[WEIGHT, edge]
            inner_cost -= gain / (1 + squared / weights.inner_tolerance**2)
            width = (reach * weights.inner_tolerance) ** 2
            stiffness = gain * width / (width + squared) ** 2
        else:
            share = weights.wrist if contours[CAPSULE, point] < arm_capsules else 1.0
            outline_cost += share * math.log(1 + squared / weights.tolerance**2)
            stiffness = share / ((reach * weights.tolerance) ** 2 + squared)
        gap_x, gap_y = edges[X, edge] - contours[X, point], edges[Y, edge] - contours[Y, point]
        springs[0, point] += stiffness
        springs[1, point] += stiffness * (gap_x * contours[NORMAL_X, point] + gap_y * contours[NORMAL_Y, point])
    return outline_cost, inner_cost, springs


@vector_kernel
def _nearest(contours: Floats, edges: Floats, turned: float, unlike: float) -> tuple[Integers, Integers]:
    """For each contour point the nearest edge point, and the reverse: the squared distance above the index."""
    from_model = np.empty(contours.shape[1], np.int32)
    from_photo = np.empty(edges.shape[1], np.int32)
    from_photo[:] = 2**31 - 1
    for point in range(contours.shape[1]):
        x, y, inner = contours[X, point], contours[Y, point], contours[INNER, point]
        normal_x, normal_y = contours[NORMAL_X, point], contours[NORMAL_Y, point]
        least = np.int32(2**31 - 1)
        for edge in range(edges.shape[1]):
            dx, dy = edges[X, edge] - x, edges[Y, edge] - y
            agreement = edges[NORMAL_X, edge] * normal_x + edges[NORMAL_Y, edge] * normal_y
            # An edge inside the hand does not say which side is in front.
            agreement = max(agreement, agreement * (_ONE - _TWO * edges[INNER, edge]))
            squared = dx * dx + dy * dy + turned * abs(_ONE - agreement) + unlike * abs(edges[INNER, edge] - inner)
            key = np.int32(np.int32(min(squared * _STEPS, _FARTHEST)) << _INDEX_BITS)
            least = min(least, np.int32(key | edge))
            from_photo[edge] = min(from_photo[edge], np.int32(key | point))
        from_model[point] = least
    return from_model, from_photo


@vector_kernel
def normal_equations(
    contours: Floats,
    springs: Floats,
    capsules: Integers,
    modes: Floats,
    rotation: Floats,
    scale: float,
    shift: Floats,
    curvature: Floats,
    descent: Floats,
) -> None:
    """Write Gauss-Newton's curvature and descent. A point moves along its normal as its two balls move and swell."""
    count = modes.shape[2]
    rows = np.empty((contours.shape[1], RIGID + count), np.float32)
    descent[:] = 0
    for point in range(contours.shape[1]):
        root = np.sqrt(springs[0, point]) + np.float32(1e-9)
        nx, ny = root * contours[NORMAL_X, point], root * contours[NORMAL_Y, point]
        x, y, z = contours[X, point] - shift[0], contours[Y, point] - shift[1], contours[Z, point] * scale
        row = rows[point]
        row[0], row[1], row[2], row[3], row[4], row[5] = -z * ny, z * nx, x * ny - y * nx, x * nx + y * ny, nx, ny
        # The normal in the hand's own frame, where the modes are.
        a = np.float32(scale * (nx * rotation[0, 0] + ny * rotation[1, 0]))
        b = np.float32(scale * (nx * rotation[0, 1] + ny * rotation[1, 1]))
        c = np.float32(scale * (nx * rotation[0, 2] + ny * rotation[1, 2]))
        swell, along = np.float32(scale * root), contours[ALONG, point]
        first, second = capsules[int(contours[CAPSULE, point]), 0], capsules[int(contours[CAPSULE, point]), 1]
        for k in range(count):
            near = a * modes[first, 0, k] + b * modes[first, 1, k] + c * modes[first, 2, k] + swell * modes[first, 3, k]
            far = (
                a * modes[second, 0, k]
                + b * modes[second, 1, k]
                + c * modes[second, 2, k]
                + swell * modes[second, 3, k]
            )
            rows[point, np.uint64(RIGID + k)] = near + along * (far - near)
        target = springs[1, point] / root
        for k in range(len(descent)):
            descent[k] += target * rows[point, k]
    np.dot(rows.T, rows, curvature)


@kernel
def assess(
    balls: Floats,
    shapes: Integers,
    sides: Integers,
    rotations: Floats,
    scales: Floats,
    shifts: Floats,
    modes: Floats,
    capsules: Integers,
    clearances: Floats,
    arm_capsules: int,
    tables: Floats,
    spacing: float,
    weights: Weights,
    reach: float,
) -> tuple[Floats, Floats, Floats]:
    """For each of some turned hands, its two costs, its curvature and its descent."""
    hands, parameters = len(balls), RIGID + modes.shape[3]
    costs = np.empty((hands, 2))
    curvatures = np.empty((hands, parameters, parameters), np.float32)
    descents = np.empty((hands, parameters), np.float32)
    for hand in range(hands):
        contours = visible_contours(balls[hand], capsules, clearances, spacing / scales[hand])
        for point in range(contours.shape[1]):
            contours[X, point] = contours[X, point] * scales[hand] + shifts[hand, 0]
            contours[Y, point] = contours[Y, point] * scales[hand] + shifts[hand, 1]
        costs[hand, 0], costs[hand, 1], springs = pair_up(contours, tables[sides[hand]], weights, reach, arm_capsules)
        normal_equations(
            contours,
            springs,
            capsules,
            modes[shapes[hand]],
            rotations[hand],
            scales[hand],
            shifts[hand],
            curvatures[hand],
            descents[hand],
        )
    return costs, curvatures, descents
