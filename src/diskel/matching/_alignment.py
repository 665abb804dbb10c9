"""Aligning two closed outlines, point by point and in order, from sixteen starts at once.

All sums are whole numbers, so a distance is the same on every thread and every machine.
"""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.matching._lanes import LANES, dot_pairs, least, load, root, spread, store
from diskel.matching.features import POINTS
from diskel.matching.projection import BLOCKS, TYPICAL_DISTANCE, VALUES

GAP = int(0.6 * TYPICAL_DISTANCE)  # the cost of a point that has no partner
BAND = 10  # how many points the alignment may stray from an even pace

# Starts are STEP points apart, so points are stored with every STEP-th one side by side.
STEP = POINTS // LANES
STORED_ORDER = np.arange(POINTS).reshape(LANES, STEP).T.ravel()

_PAIRS = VALUES // 2
_EVEN_SKELETON, _ODD, _ODD_SKELETON, _ = (np.cumsum([block.size for block in BLOCKS.values()]) // 2).tolist()
SLACK = STEP // 2  # an alignment may begin and end this far from its lane's start
_WIDTH = 2 * BAND + 1
_ROW = 2 * POINTS  # each run of LANES costs is stored twice, so that any rotation of it is one load
_BARRED = 20_000
_AROUND = (np.arange(POINTS + _WIDTH) - BAND) % POINTS
_COLUMNS = (_AROUND % STEP * 2 * LANES + _AROUND // STEP).astype(np.uint64)


class Workspace(NamedTuple):
    """The scratch memory of one thread."""

    halves: Integers  # (2, VALUES * POINTS): the values of both shapes, widened to 16 bits
    pairs: Integers  # (2, _PAIRS, POINTS): the same memory, two values at a time
    norms: Integers  # (2, POINTS)
    costs: Integers  # (2, POINTS, _ROW): against the second shape as it is, and mirrored
    totals: Integers  # (2, POINTS + 1, _WIDTH + 1, LANES): the cheapest way to each place in the band
    ends: Integers  # (LANES,): where in the band the cheapest alignment from each start ends
    path: Floats  # (POINTS,): where each point of the first shape, taken in reverse if mirrored, falls on the second
    spare: Floats  # (POINTS,)


def make_workspace() -> Workspace:
    halves = np.empty((2, VALUES * POINTS), np.int16)
    pairs = halves.view(np.int32).reshape(2, _PAIRS, POINTS)
    totals = np.full((2, POINTS + 1, _WIDTH + 1, LANES), _BARRED, np.int16)
    totals[:, 0, BAND - SLACK : BAND + SLACK + 1] = 0
    norms, costs = np.empty((2, POINTS), np.int32), np.empty((2, POINTS, _ROW), np.int16)
    return Workspace(halves, pairs, norms, costs, totals, np.empty(LANES, np.int64), np.empty(POINTS), np.empty(POINTS))


def pack(values: Integers) -> Integers:
    """(POINTS, VALUES) bytes in the order in which the alignment reads them, flat."""
    return values[STORED_ORDER].reshape(POINTS, _PAIRS, 2).swapaxes(0, 1).ravel()


def unpack(codes: Integers) -> Integers:
    """The reverse of `pack`, over the last axis."""
    batch = codes.shape[:-1]
    values = codes.reshape(*batch, _PAIRS, POINTS, 2).swapaxes(-3, -2).reshape(*batch, POINTS, VALUES)
    return values[..., np.argsort(STORED_ORDER), :]


@kernel
def take_shape(work: Workspace, side: int, codes: Integers, with_skeleton: bool) -> None:
    """Make packed bytes the first (0) or the second (1) shape."""
    halves, pairs = work.halves, work.pairs
    for k in range(len(codes)):
        halves[side, k] = codes[k]
    for run in range(0, POINTS, LANES):
        norms = zero = spread(np.int32(0))
        for pair in range(_PAIRS):
            at = (side * _PAIRS + pair) * POINTS + run
            if not with_skeleton and (_EVEN_SKELETON <= pair < _ODD or pair >= _ODD_SKELETON):
                store(pairs, at, zero)
            norms = norms + dot_pairs(load(pairs, at), load(pairs, at))
        store(work.norms, side * POINTS + run, norms)


@kernel
def fill_costs(work: Workspace) -> None:
    """The distance from each point of the first shape to each of the second.

    Mirroring reverses the points and negates the odd values, so the same products serve both tables.
    """
    pairs, norms, costs = work.pairs, work.norms, work.costs
    zero = spread(np.int32(0))
    for stored in range(0, POINTS, 4):
        for run in range(STEP):
            even = odd = (zero, zero, zero, zero)
            for pair in range(_PAIRS):
                if pair == _ODD:
                    even, odd = odd, (zero, zero, zero, zero)
                columns = load(pairs, (_PAIRS + pair) * POINTS + run * LANES)
                odd = (
                    odd[0] + dot_pairs(spread(pairs[0, pair, stored]), columns),
                    odd[1] + dot_pairs(spread(pairs[0, pair, stored + 1]), columns),
                    odd[2] + dot_pairs(spread(pairs[0, pair, stored + 2]), columns),
                    odd[3] + dot_pairs(spread(pairs[0, pair, stored + 3]), columns),
                )
            for k in range(4):
                shared = load(norms, POINTS + run * LANES) + spread(norms[0, stored + k]) - even[k] - even[k]
                plain, mirrored = root(shared - odd[k] - odd[k]), root(shared + odd[k] + odd[k])
                point = STORED_ORDER[stored + k]
                for copy in range(2 * run * LANES, 2 * (run + 1) * LANES, LANES):
                    store(costs, point * _ROW + copy, plain)
                    store(costs, (POINTS + -point % POINTS) * _ROW + copy, mirrored)


@kernel
def align(work: Workspace, mirrored: int) -> int:
    """The least total cost of an alignment, over all starts."""
    costs, totals = work.costs, work.totals
    gap = spread(np.int16(GAP))
    for point in range(POINTS):
        row = (mirrored * POINTS + point) * _ROW
        above = (mirrored * (POINTS + 1) + point) * (_WIDTH + 1) * LANES
        total, diagonal = spread(np.int16(_BARRED)), load(totals, above)
        for offset in range(_WIDTH):
            up = load(totals, above + (offset + 1) * LANES)
            paired = diagonal + load(costs, row + np.int64(_COLUMNS[point + offset]))
            total, diagonal = least(least(paired, up + gap), total + gap), up
            store(totals, above + (_WIDTH + 1 + offset) * LANES, total)
    best = _BARRED
    for offset in range(BAND - SLACK, BAND + SLACK + 1):
        for lane in range(LANES):
            best = min(best, totals[mirrored, POINTS, offset, lane])
    return best


@kernel
def cost_between(work: Workspace, mirrored: int, i: int, j: int) -> int:
    """After `fill_costs`, that of point i of the first shape, counted backward if mirrored, and j of the second."""
    return work.costs[mirrored, i % POINTS, _COLUMNS[j % POINTS + BAND]]


@kernel
def squared_step(work: Workspace, i: int, j: int) -> int:
    """The squared distance between the values of two points of the second shape."""
    a, b, total = i % STEP * LANES + i % POINTS // STEP, j % STEP * LANES + j % POINTS // STEP, 0
    for value in range(VALUES):
        run = value // 2 * 2 * POINTS + value % 2
        total += (work.halves[1, run + 2 * a] - work.halves[1, run + 2 * b]) ** 2
    return total
