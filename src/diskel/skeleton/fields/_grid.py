"""A shape on a square grid, with its outline kept at its sub-cell place."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.core.compiled import leaf_kernel

LEFT, RIGHT, UP, DOWN = range(4)

NO_POINTS = np.empty((0, 2))

_UNCUT = 2.0
_SHORTEST_ARM = 1e-6


class Grid(NamedTuple):
    """Minus the Laplacian of a function that is zero on the outline. Row y and column x stand at the point (x, y).

    Each link adds -1 off the diagonal. Where the outline comes nearer than a neighbour, the diagonal alone
    changes, so the matrix stays symmetric while its solution is of second order.
    """

    links: Integers  # (height * width, 4) bytes: how many lead from each node in each direction
    diagonal: Floats  # (height, width); 0 outside the shape


def make_grid(
    rings: Iterable[Floats], height: int, width: int, thin: Floats = NO_POINTS, walls: Iterable[Floats] = ()
) -> Grid:
    """Lay a grid over (m, 2) rings that end as they begin, and keep a cell clear of the grid's edge.

    The cell around each of the (k, 2) `thin` points is taken in whole, which keeps hairlines connected.
    No link crosses one of the `walls`, even so. Each of those is a (2, 2) segment.
    """
    arms = np.full((height, width, 4), _UNCUT)  # how far the way is free from each node, in each direction
    windings, inside = np.zeros((height, width), np.int32), np.zeros((height, width), bool)
    for ring in rings:
        _cut_arms(ring, arms, windings)
    _mark_inside(windings, thin, inside, arms)
    for wall in walls:
        _cut_arms(wall, arms, windings)
    grid = Grid(np.zeros((height * width, 4), np.uint8), np.zeros((height, width)))
    _link_nodes(inside, arms, grid.links, grid.diagonal)
    return grid


@leaf_kernel
def _cut_arms(path: Floats, arms: Floats, windings: Integers) -> None:
    """Note how far from each node a path crosses the grid, and how the winding number changes along each row."""
    for s in range(1, len(path)):
        x0, y0, x1, y1 = path[s - 1, 0], path[s - 1, 1], path[s, 0], path[s, 1]
        for y in range(math.ceil(min(y0, y1)), math.ceil(max(y0, y1))):
            at = x0 + (x1 - x0) * (y - y0) / (y1 - y0)
            x = math.ceil(at) - 1
            arms[y, x, RIGHT] = min(arms[y, x, RIGHT], at - x)
            arms[y, x + 1, LEFT] = min(arms[y, x + 1, LEFT], x + 1 - at)
            windings[y, x + 1] += 1 if y1 > y0 else -1
        for x in range(math.ceil(min(x0, x1)), math.ceil(max(x0, x1))):
            at = y0 + (y1 - y0) * (x - x0) / (x1 - x0)
            y = math.ceil(at) - 1
            arms[y, x, DOWN] = min(arms[y, x, DOWN], at - y)
            arms[y + 1, x, UP] = min(arms[y + 1, x, UP], y + 1 - at)


@leaf_kernel
def _mark_inside(windings: Integers, thin: Floats, inside: Booleans, arms: Floats) -> None:
    for y in range(inside.shape[0]):
        winding = 0
        for x in range(inside.shape[1]):
            winding += windings[y, x]
            inside[y, x] = winding != 0
    for k in range(len(thin)):
        left, top = int(thin[k, 0]), int(thin[k, 1])
        for down in range(2):
            for across in range(2):
                y, x = top + down, left + across
                inside[y, x] = True
                for direction in range(4):
                    arms[y, x, direction] = max(arms[y, x, direction], 0.5)
                arms[y, x, RIGHT - across] = arms[y, x, DOWN - down] = _UNCUT


@leaf_kernel
def _link_nodes(inside: Booleans, arms: Floats, links: Integers, diagonal: Floats) -> None:
    height, width = inside.shape
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            if inside[y, x]:
                beside = inside[y, x - 1], inside[y, x + 1], inside[y - 1, x], inside[y + 1, x]
                for direction in range(4):
                    arm = arms[y, x, direction]
                    diagonal[y, x] += 1 / min(max(arm, _SHORTEST_ARM), 1.0)
                    links[y * width + x, direction] = arm == _UNCUT and beside[direction]


@leaf_kernel
def neighbors(links: Integers, width: int, node: int) -> tuple[int, int, int, int]:
    """The nodes that a node's links lead to, or itself where it has none. Nodes count along the rows."""
    at = np.uint64(node)  # An unsigned index needs no test for wrapping around.
    left, right, up, down = links[at, LEFT] > 0, links[at, RIGHT] > 0, links[at, UP] > 0, links[at, DOWN] > 0
    return node - left, node + right, node - width * up, node + width * down
