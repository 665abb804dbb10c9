"""A shape on a square grid, with its outline kept at its sub-cell place."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.core.compiled import kernel

# Directions from a node. A node's links have bit ``1 << direction`` set where the way to its neighbour is inside.
LEFT, RIGHT, UP, DOWN = range(4)

NO_POINTS, NO_SEGMENTS = np.empty((0, 2)), np.empty((0, 4))

_UNCUT = 2.0
_SHORTEST_ARM = 1e-6


class Grid(NamedTuple):
    """Minus the Laplacian of a function that is zero on the outline. Row y and column x stand at the point (x, y).

    Each link adds -1 off the diagonal. Where the outline comes nearer than a neighbour, the diagonal alone
    changes, so the matrix stays symmetric while its solution is of second order.
    """

    links: Integers  # (height, width) bytes
    diagonal: Floats  # (height, width); 0 outside the shape


def make_grid(segments: Floats, height: int, width: int, thin: Floats = NO_POINTS, walls: Floats = NO_SEGMENTS) -> Grid:
    """Lay a grid over closed rings, given as (m, 4) segments that keep a cell clear of the grid's edge.

    The cell around each of the (k, 2) `thin` points is taken in whole, which keeps hairlines connected.
    No link crosses one of the `walls`, even so.
    """
    arms = np.full((height, width, 4), _UNCUT)
    turns = np.zeros((height, width), np.int32)
    _cut_links(segments, arms, turns)
    inside = turns.cumsum(axis=1, dtype=np.int32) != 0
    _take_in_cells(thin, inside, arms)
    _cut_links(walls, arms, turns)
    grid = Grid(np.zeros((height, width), np.uint8), np.zeros((height, width)))
    _link_nodes(inside, arms, grid.links, grid.diagonal)
    return grid


@kernel
def _cut_links(segments: Floats, arms: Floats, turns: Integers) -> None:
    """Note how far from each node the segments cross the grid, and how the winding number changes along each row."""
    for s in range(len(segments)):
        x0, y0, x1, y1 = segments[s, 0], segments[s, 1], segments[s, 2], segments[s, 3]
        for y in range(math.ceil(min(y0, y1)), math.ceil(max(y0, y1))):
            at = x0 + (x1 - x0) * (y - y0) / (y1 - y0)
            x = math.ceil(at) - 1
            arms[y, x, RIGHT] = min(arms[y, x, RIGHT], at - x)
            arms[y, x + 1, LEFT] = min(arms[y, x + 1, LEFT], x + 1 - at)
            turns[y, x + 1] += 1 if y1 > y0 else -1
        for x in range(math.ceil(min(x0, x1)), math.ceil(max(x0, x1))):
            at = y0 + (y1 - y0) * (x - x0) / (x1 - x0)
            y = math.ceil(at) - 1
            arms[y, x, DOWN] = min(arms[y, x, DOWN], at - y)
            arms[y + 1, x, UP] = min(arms[y + 1, x, UP], y + 1 - at)


@kernel
def _take_in_cells(thin: Floats, inside: Booleans, arms: Floats) -> None:
    for k in range(len(thin)):
        left, top = int(thin[k, 0]), int(thin[k, 1])
        for down in range(2):
            for across in range(2):
                y, x = top + down, left + across
                inside[y, x] = True
                for direction in range(4):
                    arms[y, x, direction] = max(arms[y, x, direction], 0.5)
                arms[y, x, RIGHT - across] = arms[y, x, DOWN - down] = _UNCUT


@kernel
def _link_nodes(inside: Booleans, arms: Floats, links: Integers, diagonal: Floats) -> None:
    for y in range(1, inside.shape[0] - 1):
        for x in range(1, inside.shape[1] - 1):
            if inside[y, x]:
                beside = inside[y, x - 1], inside[y, x + 1], inside[y - 1, x], inside[y + 1, x]
                for direction in range(4):
                    arm = arms[y, x, direction]
                    diagonal[y, x] += 1 / min(max(arm, _SHORTEST_ARM), 1.0)
                    if arm == _UNCUT and beside[direction]:
                        links[y, x] |= 1 << direction


@kernel
def neighbour(links: Integers, width: int, node: int, direction: int) -> int:
    """The node that a link leads to, or the node itself if there is no link. Nodes count along the rows."""
    return node + (-1, 1, -width, width)[direction] * (links[node] >> direction & 1)
