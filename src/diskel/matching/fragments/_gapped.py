"""Aligning a query with a placed target, in order, when any stretches of either may be set aside.

Each point of the query has a worth, which is what setting it aside costs. A partner wins that back, less their misfit.
"""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import vector_kernel
from diskel.matching.fragments._placing import Superpositions
from diskel.matching.fragments.contours import (
    FAR_TURN,
    SAMPLES,
    STRAIGHTNESS,
    TANGENT_X,
    TANGENT_Y,
    TARGET_SAMPLES,
    THINNESS,
    X,
    Y,
)

_COMPARED = THINNESS + 1  # the first channels
_WEIGHTS = tuple(map(np.float32, [12.5, 12.5, 12.5, 12.5, 1, 1.25, 0.4, 0.8]))  # of their squared differences
_SATURATION = np.float32(0.3)  # no misfit counts for more than the inverse of this
_WORTH = 1.15
_WORTH_OF_STRAIGHT = 0.8  # a straight edge may be the picture's frame
_WORTH_OF_TURN = 0.2  # for each radian
_UNEVEN_STEP = np.float32(0.15)  # the cost of passing no point of the target, or two, for one of the query
_GAP = 0.005  # the cost of each stretch that is set aside, against a worth of about 1 for the whole query
_LEAST_ROWS, _MOST_ROWS = 48, 256


class GappedTables(NamedTuple):
    """One alignment. Rows are points of the query and columns of the target, each from its anchor on."""

    placed: Floats  # (_COMPARED, TARGET_SAMPLES): the target's channels
    samples: Integers  # (rows,): the query's sample in each row
    worths: Floats  # (rows,)
    gains: Floats  # (rows, TARGET_SAMPLES): what each pair wins
    paired: Floats  # (rows + 1, 2 + TARGET_SAMPLES): the most that can be won up to a pair, with it
    best: Floats  # (rows + 1, 2 + TARGET_SAMPLES): the same, with it or without


def make_tables() -> GappedTables:
    """The scratch memory of one thread."""
    rows = _MOST_ROWS
    paired, best = np.full((2, rows + 1, 2 + TARGET_SAMPLES), -1e3, np.float32)
    paired[0, 1], best[:] = 0, 0
    placed, gains = (np.empty((count, TARGET_SAMPLES), np.float32) for count in (_COMPARED, rows))
    return GappedTables(placed, np.empty(rows, np.int64), np.empty(rows), gains, paired, best)


def row_counts(length_ratios: Floats) -> Integers:
    """How many points of the query are spaced as a target's are, given the query's length over each target's."""
    return np.rint(TARGET_SAMPLES * length_ratios).clip(_LEAST_ROWS, _MOST_ROWS).astype(np.int64)


@vector_kernel
def align_all(
    query: Floats, targets: Floats, placements: Superpositions, rows: Integers, tables: GappedTables, losses: Floats
) -> None:
    """Fill in the share of the query's worth that each placed target does not win. The last one stays in `tables`."""
    for k in range(len(losses)):
        target, anchor = targets[placements.targets[k]], placements.target_anchors[k]
        _place(target, placements.factors[k], placements.shifts[k], anchor, tables.placed)
        worth = _fill_gains(query, placements.query_anchors[k], rows[k], tables)
        losses[k] = 1 - _best_total(rows[k], tables) / worth


@vector_kernel
def _place(target: Floats, factor: complex, shift: complex, anchor: int, placed: Floats) -> None:
    turn = factor * (1 / math.hypot(factor.real, factor.imag))
    for column in range(TARGET_SAMPLES):
        j = (anchor + column) % TARGET_SAMPLES
        for channel in range(_COMPARED):
            placed[channel, column] = target[channel, j]
        point = factor * complex(target[X, j], target[Y, j]) + shift
        tangent = turn * complex(target[TANGENT_X, j], target[TANGENT_Y, j])
        placed[X, column], placed[Y, column] = point.real, point.imag
        placed[TANGENT_X, column], placed[TANGENT_Y, column] = tangent.real, tangent.imag


@vector_kernel
def _fill_gains(query: Floats, anchor: int, rows: int, tables: GappedTables) -> float:
    total = 0.0
    for row in range(rows):
        i = tables.samples[row] = (anchor + (2 * row * SAMPLES + rows) // (2 * rows)) % SAMPLES
        worth = (_WORTH_OF_STRAIGHT if query[STRAIGHTNESS, i] else _WORTH) + _WORTH_OF_TURN * abs(query[FAR_TURN, i])
        total, tables.worths[row] = total + worth, worth
        gains = tables.gains[row]
        for column in range(TARGET_SAMPLES):
            gains[column] = 0
        for channel in range(_COMPARED):
            own, weight, others = query[channel, i], _WEIGHTS[channel], tables.placed[channel]
            for column in range(TARGET_SAMPLES):
                gains[column] += weight * (own - others[column]) ** 2
        for column in range(TARGET_SAMPLES):
            misfit = np.sqrt(gains[column])
            gains[column] = worth - misfit / (np.float32(1) + _SATURATION * misfit)
    return total


@vector_kernel
def _best_total(rows: int, tables: GappedTables) -> float:
    """Fill `paired` and `best`. A gap costs the same however long it is."""
    opening = np.float32(_GAP * rows)
    for row in range(rows):
        gains, above, paired = tables.gains[row], tables.paired[row], tables.paired[row + 1]
        earlier, best = tables.best[row], tables.best[row + 1]
        for j in range(TARGET_SAMPLES):
            before = max(max(above[j + 1], earlier[j + 1] - opening), max(above[j], above[j + 2]) - _UNEVEN_STEP)
            paired[j + 2] = gains[j] + before
        most = np.float32(0)
        for j in range(2, TARGET_SAMPLES + 2):
            most = max(most, max(paired[j], earlier[j]))
            best[j] = most
    return max(tables.paired[rows, -1], tables.best[rows, -1] - opening)


def trace_pairs(tables: GappedTables, rows: int) -> Integers:
    """After `align_all`, (m, 2): the row and the column of each pair in the last alignment, in order."""
    pairs: list[tuple[int, int]] = []
    row, column = rows, TARGET_SAMPLES + 1
    in_gap = tables.best[row, column] - np.float32(_GAP * rows) > tables.paired[row, column]
    while row and column > 1:
        if in_gap:
            if tables.best[row, column] <= 0:
                break
            earlier = tables.paired[1 : row + 1, : column + 1]
            row, column = np.add(np.unravel_index(earlier.argmax(), earlier.shape), (1, 0))
        pairs.append((row - 1, column - 2))
        row -= 1
        steps = tables.paired[row, column - np.arange(3)] - (_UNEVEN_STEP, 0, _UNEVEN_STEP)
        in_gap = tables.best[row, column - 1] - np.float32(_GAP * rows) > steps.max()
        column -= 1 if in_gap else int(steps.argmax())
    return np.array(pairs[::-1] or [(0, 0)])  # the anchors, if nothing is worth pairing
