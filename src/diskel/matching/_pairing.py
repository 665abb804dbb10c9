"""Pairing the branches of two skeletons in order around the outline, and scoring the pairs."""

from typing import Any, NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.matching.branch_table import ARC, BEARING, FALL, GIRTH, LENGTH, POSITION, RADIUS, REACH, RISE, WEIGHT
from diskel.matching.rings import read_partners, wrap

# How much of a difference counts as one unit of unlikeness: a share of the two values' sum, softened by a floor.
_COMPARED = (LENGTH, REACH, RADIUS, ARC, GIRTH, RISE, FALL)
_MIRRORED = (LENGTH, REACH, RADIUS, ARC, GIRTH, FALL, RISE)
_TOLERANCES = (0.5, 0.15, 0.2, 0.2, 0.15, 0.25, 0.25)
_FLOOR = 0.2
_BEARING_TOLERANCE = 0.1  # in turns
_FRAME_TOLERANCE = 0.05  # of the outline, when places are reckoned from one pair of branches
_ALIGNED_TOLERANCE = 0.025  # and when they come from aligned outlines
_FARTHEST = 3  # tolerances apart along the outline at which branches may still pair
_MOST_FRAMES = 24
_ZERO: Any = np.int64(0)  # for a plain 0, numba would compile each callee a second time


class Pairing(NamedTuple):
    """Scratch memory for skeletons of up to k branches."""

    unlikeness: Floats  # (k, k), whatever the frame
    places: Floats  # (k,): where each branch of the first falls on the outline of the second
    similarities: Floats  # (k, k)
    totals: Floats  # (k + 1, k + 1)
    partners: Integers  # (k,): the result, for each branch of the first
    limit: float  # how far the shapes may be turned against each other, in turns


def make_pairing(most_branches: int, limit: float) -> Pairing:
    square = (most_branches + 1, most_branches + 1)
    return Pairing(
        np.empty(square), np.empty(square[0]), np.empty(square), np.zeros(square), np.empty(square[0], np.int64), limit
    )


@kernel
def compare_branches(work: Pairing, first: Floats, second: Floats, mirrored: int) -> None:
    """Fill in how unlike each two branches of one kind are."""
    columns = _MIRRORED if mirrored else _COMPARED
    for i in range(len(first)):
        for j in range(i % 2, len(second), 2):
            total = 0.0
            for k in range(len(_COMPARED)):
                a, b = first[i, _COMPARED[k]], second[j, columns[k]]
                total += ((a - b) / ((a + b + _FLOOR) * _TOLERANCES[k])) ** 2
            work.unlikeness[i, j] = total


@kernel
def pair_in_best_frame(work: Pairing, first: Floats, second: Floats, mirrored: int) -> float:
    """Pair by the skeletons alone, trying each plausible two branches as the common frame. Gives the score."""
    best, best_i, best_j = -1.0, _ZERO, _ZERO
    # Any skeleton of up to _MOST_FRAMES branches tries them all; a larger one only its heavier ones.
    least_weight = 0.0 if len(first) <= _MOST_FRAMES else min(_heaviest(first), 1 / _MOST_FRAMES)
    for i in range(len(first)):
        if first[i, WEIGHT] >= least_weight:
            for j in range(i % 2, len(second), 2):
                score = _pair_in_frame(work, first, second, mirrored, i, j)
                if score > best:
                    best, best_i, best_j = score, i, j
    return _pair_in_frame(work, first, second, mirrored, best_i, best_j)


@kernel
def _heaviest(branches: Floats) -> float:
    weight = 0.0
    for i in range(len(branches)):
        weight = max(weight, branches[i, WEIGHT])
    return weight


@kernel
def _pair_in_frame(work: Pairing, first: Floats, second: Floats, mirrored: int, i: int, j: int) -> float:
    for k in range(len(first)):
        work.places[k] = second[j, POSITION] + (1 - 2 * mirrored) * (first[k, POSITION] - first[i, POSITION])
    return _pair_from(work, first, second, mirrored, i, j, _FRAME_TOLERANCE)


@kernel
def pair_along_outlines(work: Pairing, first: Floats, second: Floats, mirrored: int, places: Floats) -> float:
    """Pair where the aligned outlines bring branches together; `places` never fall. Gives the score."""
    best, best_i, best_j = -1.0, _ZERO, _ZERO
    for i in range(len(first)):
        at = (1 - 2 * mirrored) * np.float64(first[i, POSITION]) % 1 * (len(places) - 1)
        point = min(int(at), len(places) - 2)
        work.places[i] = places[point] + (at - point) * (places[point + 1] - places[point])
        for j in range(i % 2, len(second), 2):
            apart = _turns_apart(work.places[i], second[j, POSITION]) / _ALIGNED_TOLERANCE
            worth = (first[i, WEIGHT] + second[j, WEIGHT]) * _similarity(work.unlikeness[i, j] + apart**2)
            if worth > best:
                best, best_i, best_j = worth, i, j
    return _pair_from(work, first, second, mirrored, best_i, best_j, _ALIGNED_TOLERANCE)


@kernel
def _pair_from(
    work: Pairing, first: Floats, second: Floats, mirrored: int, i0: int, j0: int, tolerance: float
) -> float:
    """The heaviest order-preserving pairing, with both rings cut open at the branches i0 and j0."""
    rows, columns, way = len(first), len(second), 1 - 2 * mirrored
    totals, similarities = work.totals, work.similarities
    turn = wrap(second[j0, BEARING] - way * first[i0, BEARING] - mirrored / 2)
    turn = min(max(turn, -work.limit), work.limit) + mirrored / 2
    for row in range(rows):
        i = (i0 + way * row) % rows
        for column in range(columns):
            j = j0 + column - columns * (j0 + column >= columns)
            total = max(totals[row, column + 1], totals[row + 1, column])
            apart = _turns_apart(work.places[i], second[j, POSITION]) / tolerance
            if (row + column) % 2 == 0 and apart < _FARTHEST:
                askew = _turns_apart(way * first[i, BEARING] + turn, second[j, BEARING]) / _BEARING_TOLERANCE
                similarities[i, j] = _similarity(work.unlikeness[i, j] + apart**2 + askew**2)
                total = max(total, totals[row, column] + similarities[i, j] * pair_weight(first, second, i, j))
            totals[row + 1, column + 1] = total
    read_partners(totals, rows, columns, i0, j0, way, work.partners)
    return totals[rows, columns]


@kernel
def pair_weight(first: Floats, second: Floats, i: int, j: int) -> float:
    """The mean of two branches' shares of their skeletons' length."""
    return (np.float64(first[i, WEIGHT]) + second[j, WEIGHT]) / 2


@kernel
def _similarity(unlikeness: float) -> float:
    return 1 / (1 + unlikeness / 8)


@kernel
def _turns_apart(a: float, b: float) -> float:
    return abs(wrap(a - b))
