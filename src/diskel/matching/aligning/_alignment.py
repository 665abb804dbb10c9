"""Aligning two closed outlines, point by point and in order, from sixteen starts and on both sides at once.

All sums are whole numbers, so a distance is the same on every thread and every machine.
"""

import math
import threading
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import leaf_kernel
from diskel.core.lanes import LANES, dot_pairs, interleave, least, load_lanes, root, spread, store_lanes
from diskel.matching.aligning.layout import EVEN_VALUES, POINTS, STEP, TYPICAL_DISTANCE, VALUES

GAP = int(0.56 * TYPICAL_DISTANCE)  # the cost of a point that has no partner
BAND = 10  # how many points the alignment may stray from an even pace

SLACK = STEP // 2  # an alignment may begin and end this far from its lane's start

FIRST, SECOND = range(2)
PLAIN, MIRRORED = range(2)
EVERY_POINT, EVERY_OTHER = 1, 2
UNTRACED, TRACED = False, True

_PAIRS, _EVEN_PAIRS = VALUES // 2, EVEN_VALUES // 2
_WIDTH = 2 * BAND + 1
_VECTOR = 2 * LANES  # a 16-bit lane for each start, as it is and mirrored
_ROW = 4 * POINTS  # each run of costs is stored twice, so that any rotation of it is one load
_BARRED = 20_000
_AROUND = (np.arange(POINTS + _WIDTH) - BAND) % POINTS
_COLUMNS = (_AROUND % STEP * 2 * _VECTOR + _AROUND // STEP * 2).astype(np.uint64)


class Workspace(NamedTuple):
    """The scratch memory of one thread.

    A total is kept less a gap for each point that either shape has used up, so that skipping a point adds nothing.
    """

    halves: Integers  # (2, VALUES * POINTS): the values of both shapes, widened to 16 bits
    pairs: Integers  # (2, _PAIRS + 1, POINTS): the same memory, two values at a time; and then each point's square
    costs: Integers  # (POINTS, _ROW), less two gaps
    totals: Integers  # (POINTS + 1, _WIDTH + 2, LANES, 2): the cheapest way to each place in the band
    cheapest: Integers  # (LANES, 2): the cost of the best alignment from each start
    paths: Floats  # (2, POINTS): where each point of the first shape falls on the second; and a spare


_per_thread = threading.local()


def workspace() -> Workspace:
    """That of this thread."""
    if not hasattr(_per_thread, "workspace"):
        _per_thread.workspace = _make_workspace()
    return _per_thread.workspace


def _make_workspace() -> Workspace:
    halves = _aligned((2, (VALUES + 2) * POINTS))
    totals = _aligned((POINTS + 1, _WIDTH + 2, LANES, 2))
    totals[0] = totals[:, _WIDTH:] = _BARRED
    pairs = halves.view(np.int32).reshape(2, _PAIRS + 1, POINTS)
    return Workspace(halves, pairs, _aligned((POINTS, _ROW)), totals, _aligned((LANES, 2)), np.empty((2, POINTS)))


def _aligned(shape: tuple[int, ...]) -> Integers:
    """16-bit memory in which no vector straddles two cache lines."""
    memory = np.empty(math.prod(shape) + _VECTOR, np.int16)
    start = -memory.ctypes.data // 2 % _VECTOR
    return memory[start : start - _VECTOR].reshape(shape)


@leaf_kernel
def take_shape(work: Workspace, which: int, codes: Integers) -> None:
    """Make packed bytes the FIRST or the SECOND shape."""
    halves, pairs = work.halves[which], work.pairs[which]
    for k in range(VALUES * POINTS):
        halves[k] = codes[k]
    for run in range(0, POINTS, LANES):
        squares = spread(np.int32(0))
        for pair in range(_PAIRS):
            values = load_lanes(pairs, pair * POINTS + run)
            squares = squares + dot_pairs(values, values)
        store_lanes(pairs, _PAIRS * POINTS + run, squares)


@leaf_kernel
def fill_costs(work: Workspace, stride: int) -> None:
    """The distance from each point of the first shape to each of the second; with a `stride` of 2, every other one.

    Mirroring reverses the first shape's points and negates the odd values, so the same products serve both sides.
    """
    first, second, costs = work.pairs[0], work.pairs[1], work.costs
    zero, gaps = spread(np.int32(0)), spread(np.int16(2 * GAP))
    for point in range(0, POINTS // 2, stride):
        opposite = POINTS - stride - point
        stored, twin = _stored(point), _stored(opposite)
        for run in range(0, POINTS, stride * LANES):
            even = twin_even = odd = twin_odd = zero
            for pair in range(_EVEN_PAIRS):
                columns = load_lanes(second, pair * POINTS + run)
                even = even + dot_pairs(spread(first[pair, stored]), columns)
                twin_even = twin_even + dot_pairs(spread(first[pair, twin]), columns)
            for pair in range(_EVEN_PAIRS, _PAIRS):
                columns = load_lanes(second, pair * POINTS + run)
                odd = odd + dot_pairs(spread(first[pair, stored]), columns)
                twin_odd = twin_odd + dot_pairs(spread(first[pair, twin]), columns)
            squares = load_lanes(second, _PAIRS * POINTS + run)
            even, odd = squares + spread(first[_PAIRS, stored]) - even - even, odd + odd
            twin_even, twin_odd = squares + spread(first[_PAIRS, twin]) - twin_even - twin_even, twin_odd + twin_odd
            own = interleave(root(even - odd), root(twin_even + twin_odd)) - gaps
            twins = interleave(root(twin_even - twin_odd), root(even + odd)) - gaps
            for copy in range(4 * run, 4 * run + 2 * _VECTOR, _VECTOR):
                store_lanes(costs, point * _ROW + copy, own)
                store_lanes(costs, opposite * _ROW + copy, twins)


@leaf_kernel
def align(work: Workspace, stride: int, to_trace: bool) -> None:
    """Fill in ``work.cheapest``. Unless the totals are needed to trace a path, each row overwrites the one before."""
    costs, totals = work.costs, work.totals
    above = below = 0
    for offset in range(-SLACK, SLACK + 1):
        store_lanes(totals, (BAND + offset) * _VECTOR, spread(np.int16(-GAP * offset // stride)))
    for point in range(0, POINTS, stride):
        above = below
        if to_trace or not point:
            below += (_WIDTH + 2) * _VECTOR
        total, diagonal = spread(np.int16(_BARRED)), load_lanes(totals, above)
        for offset in range(0, _WIDTH, stride):
            up = load_lanes(totals, above + (offset + stride) * _VECTOR)
            paired = diagonal + load_lanes(costs, point * _ROW + np.int64(_COLUMNS[np.uint64(point + offset)]))
            total, diagonal = least(least(paired, up), total), up
            store_lanes(totals, below + offset * _VECTOR, total)
    best = spread(np.int16(_BARRED))
    for offset in range(BAND - SLACK, BAND + SLACK + 1, stride):
        gaps = spread(np.int16(gaps_left_out(offset) // stride))
        best = least(best, load_lanes(totals, below + offset * _VECTOR) + gaps)
    store_lanes(work.cheapest, 0, best)


@leaf_kernel
def cheapest_start(work: Workspace, mirrored: int) -> int:
    """After `align`, the least total cost over all starts."""
    total = work.cheapest[0, mirrored]
    for lane in range(LANES):
        total = min(total, work.cheapest[lane, mirrored])
    return total


@leaf_kernel
def gaps_left_out(offset: int) -> int:
    """What a total in the last row lacks of the alignment's cost."""
    return GAP * (2 * POINTS + offset - BAND)


@leaf_kernel
def cost_between(work: Workspace, mirrored: int, i: int, j: int) -> int:
    """After `fill_costs`, that of point i of the first shape, counted backward if mirrored, and j of the second."""
    return work.costs[i % POINTS, np.int64(_COLUMNS[j % POINTS + BAND]) + mirrored] + 2 * GAP


@leaf_kernel
def squared_step(work: Workspace, i: int, j: int) -> int:
    """The squared distance between the values of two points of the second shape."""
    a, b, total = _stored(i % POINTS), _stored(j % POINTS), 0
    for value in range(VALUES):
        run = value // 2 * 2 * POINTS + value % 2
        total += (work.halves[1, run + 2 * a] - work.halves[1, run + 2 * b]) ** 2
    return total


@leaf_kernel
def _stored(point: int) -> int:
    return point % STEP * LANES + point // STEP
