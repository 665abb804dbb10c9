"""How far each part of a shape lies from its centre, by the shortest way inside."""

import math

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.skeleton._grid import DOWN, LEFT, OUTSIDE, RIGHT, UP, Grid

UNREACHED = 1e9

_STRAIGHT_RINGS = 6  # marching is least accurate at its source, so nearby nodes take the straight distance
_SETTLED = 0.02
_OUTER_PENALTY = 4
_DETOUR = 3


@kernel
def march(grid: Grid, sources: Integers) -> Floats:
    """Distance in cells from the nearest source node, by first-order upwind updates that spread through a queue."""
    count = len(grid.points)
    reach = np.full(count + 1, UNREACHED)  # the spare entry is what OUTSIDE indexes
    queue, queued = np.full(count + 1, 0), np.full(count, 0)
    head = tail = 0
    for source in sources:
        reach[source], queue[tail] = 0, source
        tail += 1
    while head != tail:
        node = queue[head]
        head, queued[node] = (head + 1 if head < count else 0), 0
        for direction in range(4):
            other = grid.neighbours[node, direction]
            if other == OUTSIDE or reach[other] <= reach[node]:
                continue
            across = min(reach[grid.neighbours[other, LEFT]], reach[grid.neighbours[other, RIGHT]])
            down = min(reach[grid.neighbours[other, UP]], reach[grid.neighbours[other, DOWN]])
            gap = across - down
            distance = min(across, down) + 1 if abs(gap) >= 1 else (across + down + math.sqrt(2 - gap * gap)) / 2
            if distance < _STRAIGHT_RINGS:
                for source in sources:
                    dx = grid.points[other, 0] - grid.points[source, 0]
                    dy = grid.points[other, 1] - grid.points[source, 1]
                    distance = min(distance, math.sqrt(dx * dx + dy * dy))
            if distance < reach[other] - _SETTLED:
                reach[other] = distance
                if not queued[other]:
                    queue[tail], queued[other] = other, 1
                    tail = tail + 1 if tail < count else 0
    return reach


@kernel
def reach_outline(grid: Grid, reach: Floats, points: Floats) -> tuple[Floats, Integers]:
    """The distance of each outline sample, and the node just inside it."""
    count = len(points)
    distances, nodes = np.full(count, UNREACHED), np.full(count, OUTSIDE)
    for i in range(count):
        along_x = points[(i + 1) % count, 0] - points[i - 1, 0]
        along_y = points[(i + 1) % count, 1] - points[i - 1, 1]
        nearest = UNREACHED
        for y in range(int(points[i, 1]) - 1, int(points[i, 1]) + 3):
            for x in range(int(points[i, 0]) - 1, int(points[i, 0]) + 3):
                node = grid.nodes[y, x]
                dx, dy = x - points[i, 0], y - points[i, 1]
                gap = math.sqrt(dx * dx + dy * dy)
                # A node on the outer side may lie across a slit, so it is the last resort.
                inner = along_x * dy - along_y * dx > 0
                rank = gap if inner else gap + _OUTER_PENALTY
                if reach[node] < UNREACHED and rank < nearest:
                    nearest, nodes[i] = rank, node
                if inner:
                    distances[i] = min(distances[i], reach[node] + gap)
    # Samples at the very point of a spike have no node near; they are reached along the outline.
    for step in (1, -1):
        for k in range(2 * count):
            i, previous = (step * k) % count, (step * (k - 1)) % count
            if distances[i] > distances[previous] + _DETOUR:
                distances[i], nodes[i] = distances[previous] + 1, nodes[previous]
    return distances, nodes
