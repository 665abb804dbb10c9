"""Compiled geometry of tapered capsules, seen along z without perspective. Balls are rows of x, y, z and radius."""

import math

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel, leaf_vector_kernel
from diskel.hands.model.surface import CAPSULES, CLEARANCES

# The rows of a table of edge points, from a photo or from the model. INNER is 0 on the outline and 1 inside it.
X, Y, NORMAL_X, NORMAL_Y, WEIGHT, INNER = range(6)
# The model's tables go on. A point lies on its capsule's rim, a share ALONG of the way to the second ball.
Z, ALONG, CAPSULE = range(6, 9)
_ROWS = 9

MISSED = np.float32(1e9)

_ZERO, _ONE = np.float32(0), np.float32(1)
_TINY = np.float32(1e-2)
# Rim points stand this far off the surface, so that a capsule which shares the ball does not cover them.
_STANDOFF = 0.05


@leaf_vector_kernel
def front_depths(balls: Floats, first: int, second: int, xs: Floats, ys: Floats, depths: Floats) -> None:
    """Write the depth at which the ray through each point meets one capsule, or MISSED."""
    x, y, z, radius = balls[first, 0], balls[first, 1], balls[first, 2], balls[first, 3]
    dx, dy, dz, growth = balls[second, 0] - x, balls[second, 1] - y, balls[second, 2] - z, balls[second, 3] - radius
    # A ray's squared half chord through the ball at t is c + 2 b t - a t^2. The depth is then convex in t.
    a = dx * dx + dy * dy - growth * growth
    a = a if abs(a) > _TINY else _TINY
    # Seen end on, the larger ball hides the rest if it is also the nearer.
    eclipsed = a <= _TINY and dz * growth <= 0 and growth != 0
    lowest = _ONE if eclipsed and growth > 0 else _ZERO
    highest = _ZERO if eclipsed and growth < 0 else _ONE
    per_a = _ONE / a
    lean = dz / np.sqrt(max(a + dz * dz, _TINY))
    for point in range(len(depths)):
        px, py = xs[point] - x, ys[point] - y
        b = px * dx + py * dy + radius * growth
        c = radius * radius - px * px - py * py
        t = min(max((b - lean * np.sqrt(max(a * c + b * b, _ZERO))) * per_a, lowest), highest)
        chord = c + t * (b + b - a * t)
        depth = z + t * dz - np.sqrt(max(chord, _ZERO))
        depths[point] = depth if chord > _ZERO else MISSED


@kernel
def visible_contours(balls: Floats, spacing: float) -> Floats:
    """A table of points, about `spacing` apart, on the outline and on the occluding contours inside it."""
    points, starts = _rims(balls, spacing)
    count = starts[-1]
    depths = np.empty(count, np.float32)
    needed = np.empty(count, np.float32)
    spare = np.empty(count, np.float32)  # how far in front of every other capsule each point is, beyond the need
    for point in range(count):
        spare[point] = MISSED
    z = points[Z]
    for cover in range(len(CAPSULES)):
        front_depths(balls, CAPSULES[cover, 0], CAPSULES[cover, 1], points[X], points[Y], depths)
        for owner in range(len(CAPSULES)):
            clearance = CLEARANCES[owner, cover]
            for point in range(starts[owner], starts[owner + 1]):
                needed[np.uint64(point)] = clearance
        for point in range(count):
            spare[point] = min(spare[point], depths[point] - z[point] - needed[point])
    visible = 0
    for point in range(count):
        visible += spare[point] > 0
    contours = np.empty((_ROWS, visible), np.float32)
    column = 0
    for point in range(count):
        if spare[point] > 0:
            for row in range(_ROWS):
                contours[row, column] = points[row, point]
            contours[WEIGHT, column], contours[INNER, column] = 1, spare[point] < MISSED / 2
            column += 1
    return contours


@kernel
def _rims(balls: Floats, spacing: float) -> tuple[Floats, Integers]:
    """Points around each capsule, and where each capsule's points start. A shared ball is rounded only once."""
    room = 0
    for capsule in range(len(CAPSULES)):
        first, second = CAPSULES[capsule, 0], CAPSULES[capsule, 1]
        length = abs(balls[second, 0] - balls[first, 0]) + abs(balls[second, 1] - balls[first, 1])
        room += int(2 * (length + math.pi * (abs(balls[first, 3]) + abs(balls[second, 3]))) / spacing) + 4
    points = np.empty((_ROWS, room), np.float32)
    starts = np.zeros(len(CAPSULES) + 1, np.int64)
    rounded = np.zeros(len(balls), np.int64)
    count = 0
    for capsule in range(len(CAPSULES)):
        first, second = CAPSULES[capsule, 0], CAPSULES[capsule, 1]
        dx, dy = balls[second, 0] - balls[first, 0], balls[second, 1] - balls[first, 1]
        length = math.sqrt(dx * dx + dy * dy) + 1e-6
        heading = math.atan2(dy, dx)
        # The straight sides face this far to either side of the heading.
        side = math.acos(min(max((balls[first, 3] - balls[second, 3]) / length, -1.0), 1.0))
        for piece in range(4):  # the two straight sides, and then the two round ends
            if piece < 2:
                angle, sweep, along, travel = heading + (2 * piece - 1) * side, 0.0, 0.0, 1.0
                steps = int(length * math.sin(side) / spacing + 0.5)
            else:
                ball = CAPSULES[capsule, piece - 2]
                if rounded[ball]:
                    continue
                rounded[ball] = 1
                along, travel = piece - 2.0, 0.0
                angle, sweep = (heading + side, 2 * (math.pi - side)) if piece == 2 else (heading - side, 2 * side)
                steps = int(sweep * balls[ball, 3] / spacing + 0.5)
            turn = sweep / max(steps, 1)
            nx, ny = math.cos(angle + turn / 2), math.sin(angle + turn / 2)
            cosine, sine = math.cos(turn), math.sin(turn)
            for step in range(steps):
                t = along + travel * (step + 0.5) / steps
                radius = balls[first, 3] + t * (balls[second, 3] - balls[first, 3]) + _STANDOFF
                points[X, count] = balls[first, 0] + t * dx + radius * nx
                points[Y, count] = balls[first, 1] + t * dy + radius * ny
                points[Z, count] = balls[first, 2] + t * (balls[second, 2] - balls[first, 2])
                points[NORMAL_X, count], points[NORMAL_Y, count] = nx, ny
                points[ALONG, count], points[CAPSULE, count] = t, capsule
                nx, ny = nx * cosine - ny * sine, nx * sine + ny * cosine
                count += 1
        starts[capsule + 1] = count
    return points, starts
