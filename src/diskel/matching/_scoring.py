"""The compiled loops over pairs of shapes. Each measure has its own, so that only those in use are compiled."""

import math
from typing import Any, NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.matching._alignment import Workspace, align, fill_costs, take_shape
from diskel.matching._pairing import (
    Pairing,
    compare_branches,
    pair_along_outlines,
    pair_in_best_frame,
)
from diskel.matching._tracing import read_path, refine_path, trace_best
from diskel.matching.description import LEAST_VARIETY, Descriptions
from diskel.matching.features import POINTS
from diskel.matching.projection import TYPICAL_DISTANCE
from diskel.matching.views import VIEWS

_HANDICAPS = tuple(view.handicap for view in VIEWS)
_WHOLE: Any = np.int64(0)  # for a plain 0, numba would compile each callee a second time
_ROUNDING = 1e-6  # weights are single precision, so a perfect score can be this far from 1


class Outcomes(NamedTuple):
    """The results for p pairs."""

    distances: Floats
    mirrored: Integers  # 0 or 1
    places: Floats  # (p, POINTS + 1) in turns, never falling, or no rows if branches are not to be paired
    scores: Floats
    partners: Integers  # (p, k): the partner of each branch of the first shape, or no rows if not wanted


class Options(NamedTuple):
    """A comparison, as kernels read it."""

    with_skeleton: bool
    sides: int  # 2 to try mirroring
    limit: float  # of the turn, in radians


@kernel
def align_views(shapes: Descriptions, pairs: Integers, options: Options, work: Workspace, found: Floats) -> None:
    """Fill (2, p, views, sides) with the distances at any turn, and within the limit."""
    for p in range(len(pairs)):
        a, b = pairs[p, 0], pairs[p, 1]
        for view in range(len(_HANDICAPS)):
            unit, price = _take_pair(shapes, a, b, view, options, work)
            for side in range(options.sides):
                found[0, p, view, side] = found[1, p, view, side] = align(work, side) * _HANDICAPS[view] / unit
                if options.limit < math.pi:
                    total = trace_best(work, side, shapes.spots[a, view], shapes.spots[b, view], options.limit, price)
                    found[1, p, view, side] = total * _HANDICAPS[view] / unit


class Traces(NamedTuple):
    """How the whole outlines of p pairs align."""

    distances: Floats
    mirrored: Integers  # 0 or 1; going in, EITHER lets the outlines decide
    places: Floats  # (p, POINTS)
    costs: Floats  # (p, POINTS)


EITHER = -1


@kernel
def trace_outlines(shapes: Descriptions, pairs: Integers, options: Options, work: Workspace, out: Traces) -> None:
    """Align whole outlines with the lower rank first, and read each path from the side of the pair's first shape."""
    for p in range(len(pairs)):
        backward = shapes.ranks[pairs[p, 0]] > shapes.ranks[pairs[p, 1]]
        a, b = pairs[p, int(backward)], pairs[p, 1 - backward]
        unit, price = _take_pair(shapes, a, b, _WHOLE, options, work)
        best, given = math.inf, out.mirrored[p]
        for side in range(options.sides):
            if given != 1 - side and align(work, side) < best:
                total = trace_best(work, side, shapes.spots[a, _WHOLE], shapes.spots[b, _WHOLE], options.limit, price)
                if total < best:
                    best, out.mirrored[p] = total, side
                    refine_path(work, side)
                    read_path(work, side, backward, out.places[p], out.costs[p])
        out.distances[p] = best / unit
        for point in range(POINTS):
            out.costs[p, point] *= POINTS / unit


@kernel
def _take_pair(
    shapes: Descriptions, a: int, b: int, view: int, options: Options, work: Workspace
) -> tuple[float, float]:
    """Fill in the costs of one view. Gives the total that makes a distance of 1, and the price of a radian's turn."""
    for place in range(2):
        take_shape(work, place, shapes.codes[b if place else a, view], options.with_skeleton)
    fill_costs(work)
    first, second = np.float64(shapes.varieties[a, view]), np.float64(shapes.varieties[b, view])
    # Intricate shapes differ more even within a class, so costs are relative to their variety.
    unit = POINTS * TYPICAL_DISTANCE * math.sqrt(first * second)
    return unit, unit * max(0.0, 1 - LEAST_VARIETY / min(first, second))  # turning a disc changes nothing


@kernel
def align_skeletons(shapes: Descriptions, pairs: Integers, sides: int, work: Pairing, out: Outcomes) -> None:
    """Fill in the distance and the mirroring of each pair by its branches alone."""
    for p in range(len(pairs)):
        first, second = _branches(shapes, pairs[p, 0]), _branches(shapes, pairs[p, 1])
        best, out.mirrored[p] = 0.0 if len(first) or len(second) else 1.0, 0
        for side in range(sides if len(first) and len(second) else 0):
            compare_branches(work, first, second, side)
            score = pair_in_best_frame(work, first, second, side)
            if score > best:
                best, out.mirrored[p] = score, side
        out.distances[p] = 1 - _rounded(best)


@kernel
def pair_branches(shapes: Descriptions, pairs: Integers, work: Pairing, out: Outcomes) -> None:
    """After either alignment, fill in the scores and any partners."""
    for p in range(len(pairs)):
        a, b, mirrored = pairs[p, 0], pairs[p, 1], out.mirrored[p]
        first, second = _branches(shapes, a), _branches(shapes, b)
        if not (len(first) and len(second)):
            out.scores[p] = len(first) == len(second)
            continue
        compare_branches(work, first, second, mirrored)
        if len(out.places):
            score = pair_along_outlines(work, first, second, mirrored, out.places[p])
        else:
            score = pair_in_best_frame(work, first, second, mirrored)
        for i in range(len(first) if len(out.partners) else 0):
            out.partners[p, i] = work.partners[i]
        out.scores[p] = _rounded(score)


@kernel
def _branches(shapes: Descriptions, index: int) -> Floats:
    return shapes.branches[shapes.starts[index] : shapes.starts[index + 1]]


@kernel
def _rounded(score: float) -> float:
    return 1.0 if score > 1 - _ROUNDING else max(score, 0.0)
