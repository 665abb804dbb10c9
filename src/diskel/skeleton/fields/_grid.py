"""A shape on a square grid, with its outline kept at its sub-cell place."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel, leaf_kernel

LEFT, RIGHT, UP, DOWN = range(4)

_UNCUT = 2.0
_SHORTEST_ARM = 1e-6


class Grid(NamedTuple):
    """The matrix of ``w / rho**2 - lap w``, for a w that is zero on the outline, and `rho` in cells.

    Row y and column x stand at the point (x, y). Each link adds -1 off the diagonal. Where the outline comes nearer
    than a neighbour, the diagonal alone changes, so the matrix stays symmetric while its solution is of second order.
    """

    links: Integers  # (height * width, 4) bytes: from each node in each direction, 0 or 1; more between blocks
    diagonal: Floats  # (height, width); 0 outside the shape


@kernel
def make_grid(
    points: Floats, starts: Integers, height: int, width: int, rho: float, thin: Floats, walls: Floats
) -> Grid:
    """Lay a grid over rings that keep a cell clear of its edge. Ring i is ``points[starts[i] : starts[i + 1]]``.

    The cell around each of the (k, 2) `thin` points is taken in whole, which keeps hairlines connected.
    No link crosses one of the (s, 2, 2) `walls`, even so.
    """
    arms = np.full((height, width, 4), _UNCUT)  # how far the way is free from each node, in each direction
    windings, diagonal = np.zeros((height, width)), np.zeros((height, width))
    for k in range(len(starts) - 1):
        _cut_arms(points[starts[k] : starts[k + 1]], 0, arms, windings)
    for y in range(height):
        for x in range(1, width):
            windings[y, x] += windings[y, x - 1]
    _take_in_cells(thin, windings, arms)
    for k in range(len(walls)):
        _cut_arms(walls[k], 1, arms, np.zeros((height, width)))  # A wall encloses nothing.
    links = np.zeros((height * width, 4), np.uint8)
    _link_nodes(windings, arms, 1 / rho / rho, links, diagonal)
    return Grid(links, diagonal)


@leaf_kernel
def _cut_arms(path: Floats, first: int, arms: Floats, windings: Floats) -> None:
    """Note how far from each node a path crosses the grid, and how the winding number changes along each row.

    `first` is 0 for a closed ring, and 1 for an open line.
    """
    for s in range(first, len(path)):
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
def _take_in_cells(thin: Floats, windings: Floats, arms: Floats) -> None:
    for k in range(len(thin)):
        left, top = int(thin[k, 0]), int(thin[k, 1])
        for down in range(2):
            for across in range(2):
                y, x = top + down, left + across
                windings[y, x] = 1
                for direction in range(4):
                    arms[y, x, direction] = max(arms[y, x, direction], 0.5)
                arms[y, x, RIGHT - across] = arms[y, x, DOWN - down] = _UNCUT


@leaf_kernel
def _link_nodes(windings: Floats, arms: Floats, screening: float, links: Integers, diagonal: Floats) -> None:
    height, width = windings.shape
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            if windings[y, x]:
                beside = windings[y, x - 1], windings[y, x + 1], windings[y - 1, x], windings[y + 1, x]
                for direction in range(4):
                    arm = arms[y, x, direction]
                    diagonal[y, x] += 1 / min(max(arm, _SHORTEST_ARM), 1.0)
                    links[y * width + x, direction] = arm == _UNCUT and beside[direction] != 0
                diagonal[y, x] += screening


@leaf_kernel
def neighbors(links: Integers, width: int, node: int) -> tuple[int, int, int, int]:
    """The nodes that a node's links lead to, or itself where it has none. Nodes count along the rows."""
    at = np.uint64(node)  # An unsigned index needs no test for wrapping around.
    left, right, up, down = links[at, LEFT] > 0, links[at, RIGHT] > 0, links[at, UP] > 0, links[at, DOWN] > 0
    return node - left, node + right, node - width * up, node + width * down


@leaf_kernel
def greatest(values: Floats) -> int:
    """The first node with the greatest value."""
    best = 0
    for node in range(len(values)):
        if values[node] > values[best]:
            best = node
    return best
