"""The compiled loops over pairs of shapes."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.core.compiled import kernel
from diskel.matching.aligning._alignment import TRACED, Workspace, align, cheapest_start, fill_costs, take_shape
from diskel.matching.aligning._tracing import read_path, refine_path, rigid_misfit, trace_best
from diskel.matching.aligning.layout import POINTS, TYPICAL_DISTANCE
from diskel.matching.describing.variety import LEAST_INTRICACY
from diskel.matching.describing.views import WHOLE
from diskel.matching.weighing import NEAR, Costs

EITHER = -1


class Aligned(NamedTuple):
    """The parts of descriptions that an alignment reads."""

    codes: Integers
    varieties: Floats
    intricacies: Floats
    spots: Integers


@kernel
def align_views(
    shapes: Aligned, pairs: Integers, wanted: Booleans, limits: Floats, work: Workspace, out: Costs
) -> None:
    """Fill in the costs of the (p, views) that are wanted, for each of some falling limits on the turn, in radians."""
    found, misfits = out
    codes, spots, limited = shapes.codes, shapes.spots, limits[-1] < math.pi
    for view in range(wanted.shape[1]):
        for p in range(len(pairs)):
            if not wanted[p, view]:
                continue
            a, b = pairs[p, 0], pairs[p, 1]
            for side in range(2):
                take_shape(work, side, codes[pairs[p, side], view])
            fill_costs(work)
            unit, price = _units(shapes.varieties[:, view], shapes.intricacies, a, b)
            traceable = limited
            align(work, traceable)
            for side in range(found.shape[3]):
                cheapest = cheapest_start(work, side)
                near = view == WHOLE and cheapest < NEAR * unit
                if near and not traceable:
                    traceable = near
                    align(work, traceable)
                for k in range(len(limits)):
                    found[k, p, view, side] = cheapest / unit
                    if near or limits[k] < math.pi:
                        total = trace_best(work, side, spots[a, view], spots[b, view], limits[k], price)
                        found[k, p, view, side] = total / unit
                    if near:
                        refine_path(work, side)
                        misfits[k, p, side] = rigid_misfit(work, side, spots[a, view], spots[b, view])


class Traces(NamedTuple):
    """How the whole outlines of p pairs align."""

    distances: Floats
    mirrored: Integers  # 0 or 1; going in, EITHER lets the outlines decide
    places: Floats  # (p, POINTS)
    costs: Floats  # (p, POINTS)


@kernel
def trace_outlines(
    shapes: Aligned, pairs: Integers, backward: Booleans, limit: float, work: Workspace, out: Traces
) -> None:
    """Align whole outlines, and read each path from the first shape or, where `backward`, from the second."""
    for p in range(len(pairs)):
        a, b = pairs[p, 0], pairs[p, 1]
        for side in range(2):
            take_shape(work, side, shapes.codes[pairs[p, side], WHOLE])
        fill_costs(work)
        align(work, TRACED)
        unit, price = _units(shapes.varieties[:, WHOLE], shapes.intricacies, a, b)
        best, given = math.inf, out.mirrored[p]
        for side in range(2):
            if given != 1 - side:
                total = trace_best(work, side, shapes.spots[a, WHOLE], shapes.spots[b, WHOLE], limit, price)
                if total < best:
                    best, out.mirrored[p] = total, side
                    refine_path(work, side)
                    read_path(work, side, backward[p], out.places[p], out.costs[p])
        out.distances[p] = best / unit
        for point in range(POINTS):
            out.costs[p, point] *= POINTS / unit


@kernel
def _units(varieties: Floats, intricacies: Floats, a: int, b: int) -> tuple[float, float]:
    """The total that makes a distance of 1, and the price of a radian's turn. Turning a disc changes nothing."""
    unit = POINTS * TYPICAL_DISTANCE * math.sqrt(np.float64(varieties[a]) * varieties[b])
    return unit, unit * math.sqrt(max(0.0, 1 - LEAST_INTRICACY / min(intricacies[a], intricacies[b])))
