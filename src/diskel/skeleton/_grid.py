"""A shape on a square grid, with its outline kept at its sub-cell place."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.core.compiled import kernel

# Directions from a node. Rows are numbered first, so LEFT and UP lead to earlier nodes.
LEFT, RIGHT, UP, DOWN = range(4)
OUTSIDE = -1

_UNCUT = 2.0
_SHORTEST_ARM = 1e-6


class Grid(NamedTuple):
    """The n nodes inside a shape. The node at row y and column x stands at the point (x, y)."""

    nodes: Integers  # (height, width): each node's number, or OUTSIDE
    points: Integers  # (n, 2)
    neighbours: Integers  # (n, 4): the next node in each direction, or OUTSIDE where the outline comes first
    arms: Floats  # (n, 4): how far off that node or the outline is, in (0, 1]


def make_grid(segments: Floats, height: int, width: int, thin: Floats) -> Grid:
    """Lay a grid over closed rings, given as (m, 4) segments that keep a cell clear of the grid's edge.

    The cell around each of the (k, 2) `thin` points is taken in whole, which keeps hairlines connected.
    """
    cuts = np.full((height, width, 4), _UNCUT)
    turns = np.zeros((height, width), np.int32)
    _cut_edges(segments, cuts, turns)
    inside = turns.cumsum(axis=1, dtype=np.int32) != 0
    _take_in_cells(thin, inside, cuts)
    count = np.count_nonzero(inside)
    nodes = np.full((height, width), OUTSIDE, np.int32)
    nodes[inside] = np.arange(count)
    grid = Grid(nodes, np.empty((count, 2), np.int32), np.empty((count, 4), np.int32), np.empty((count, 4)))
    _link_nodes(grid, cuts)
    return grid


def laplacian_diagonal(grid: Grid) -> Floats:
    """The diagonal of minus the Laplacian, for a function that is zero on the outline.

    Each pair of neighbours adds -1 off the diagonal. A short arm changes the diagonal alone,
    so the matrix stays symmetric while the solution is of second order.
    """
    return (1 / grid.arms) @ np.ones(4)


@kernel
def _cut_edges(segments: Floats, cuts: Floats, turns: Integers) -> None:
    """Note where the outline crosses each grid edge, and how the winding number changes along each row."""
    for s in range(len(segments)):
        x0, y0, x1, y1 = segments[s, 0], segments[s, 1], segments[s, 2], segments[s, 3]
        for y in range(math.ceil(min(y0, y1)), math.ceil(max(y0, y1))):
            at = x0 + (x1 - x0) * (y - y0) / (y1 - y0)
            x = math.ceil(at) - 1
            cuts[y, x, RIGHT] = min(cuts[y, x, RIGHT], at - x)
            cuts[y, x + 1, LEFT] = min(cuts[y, x + 1, LEFT], x + 1 - at)
            turns[y, x + 1] += 1 if y1 > y0 else -1
        for x in range(math.ceil(min(x0, x1)), math.ceil(max(x0, x1))):
            at = y0 + (y1 - y0) * (x - x0) / (x1 - x0)
            y = math.ceil(at) - 1
            cuts[y, x, DOWN] = min(cuts[y, x, DOWN], at - y)
            cuts[y + 1, x, UP] = min(cuts[y + 1, x, UP], y + 1 - at)


@kernel
def _take_in_cells(thin: Floats, inside: Booleans, cuts: Floats) -> None:
    for k in range(len(thin)):
        left, top = int(thin[k, 0]), int(thin[k, 1])
        for down in range(2):
            for across in range(2):
                y, x = top + down, left + across
                inside[y, x] = True
                for direction in range(4):
                    cuts[y, x, direction] = max(cuts[y, x, direction], 0.5)
                cuts[y, x, RIGHT - across] = cuts[y, x, DOWN - down] = _UNCUT


@kernel
def _link_nodes(grid: Grid, cuts: Floats) -> None:
    for y in range(1, grid.nodes.shape[0] - 1):
        for x in range(1, grid.nodes.shape[1] - 1):
            node = grid.nodes[y, x]
            if node == OUTSIDE:
                continue
            grid.points[node, 0], grid.points[node, 1] = x, y
            beside = grid.nodes[y, x - 1], grid.nodes[y, x + 1], grid.nodes[y - 1, x], grid.nodes[y + 1, x]
            for direction in range(4):
                cut = cuts[y, x, direction]
                grid.neighbours[node, direction] = beside[direction] if cut == _UNCUT else OUTSIDE
                grid.arms[node, direction] = min(max(cut, _SHORTEST_ARM), 1.0)
