"""The compiled loops over pairs of shapes."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.core.compiled import leaf_kernel
from diskel.matching.aligning._alignment import (
    EVERY_OTHER,
    EVERY_POINT,
    FIRST,
    MIRRORED,
    PLAIN,
    SECOND,
    TRACED,
    UNTRACED,
    Workspace,
    align,
    cheapest_start,
    fill_costs,
    take_shape,
)
from diskel.matching.aligning._tracing import read_path, refine_path, rigid_misfit, trace_best
from diskel.matching.aligning.layout import POINTS, TYPICAL_DISTANCE
from diskel.matching.describing.variety import LEAST_INTRICACY
from diskel.matching.describing.views import WHOLE
from diskel.matching.weighing import NEAR, Costs

EITHER = -1

# Most pairs are far apart in most views. Aligning every other point tells so for a quarter of the work.
_FAR = 1.0  # from here on, the rough distance stands
_ROUGH_SCALE = 1.97  # half the points, which fit a little worse


class AlignmentInputs(NamedTuple):
    """The parts of descriptions that an alignment reads."""

    codes: Integers
    varieties: Floats
    intricacies: Floats
    spots: Integers


@leaf_kernel
def align_views(
    shapes: AlignmentInputs, pairs: Integers, wanted: Booleans, limits: Floats, work: Workspace, out: Costs
) -> None:
    """Fill in the costs of the (p, views) that are wanted, for each of some falling limits on the turn, in radians."""
    codes, varieties, intricacies, spots = shapes
    found, surcharges, misfits = out
    limited = limits[-1] < math.pi
    for view in range(wanted.shape[1]):
        a = b = -1
        for p in range(len(pairs)):
            if not wanted[p, view]:
                continue
            if pairs[p, 0] != a:
                take_shape(work, FIRST, codes[pairs[p, 0], view])
            if pairs[p, 1] != b:
                take_shape(work, SECOND, codes[pairs[p, 1], view])
            a, b = pairs[p, 0], pairs[p, 1]
            unit, price = _units(varieties[a, view], varieties[b, view], min(intricacies[a], intricacies[b]))
            fill_costs(work, EVERY_OTHER)
            align(work, EVERY_OTHER, UNTRACED)
            scale = _ROUGH_SCALE / unit
            rough = scale * cheapest_start(work, PLAIN), scale * cheapest_start(work, MIRRORED)
            if limited or min(rough[0], rough[1]) < _FAR:  # a limit on the turn needs the path
                fill_costs(work, EVERY_POINT)
                align(work, EVERY_POINT, limited or view == WHOLE)
            for side in range(found.shape[3]):
                exact = cheapest_start(work, side) / unit
                distance = exact if rough[side] < _FAR else rough[side]
                near = view == WHOLE and distance < NEAR
                for k in range(len(limits)):
                    found[k, p, view, side] = distance
                    if near or limits[k] < math.pi:
                        total = trace_best(work, side, spots[a, view], spots[b, view], limits[k], price)
                        found[k, p, view, side] += total / unit - exact
                        surcharges[k, p, view, side] = math.sqrt((total / unit - exact) * (total / unit + exact))
                    if near:
                        refine_path(work, side)
                        misfits[k, p, side] = rigid_misfit(work, side, spots[a, view], spots[b, view])


class Traces(NamedTuple):
    """How the whole outlines of p pairs align."""

    distances: Floats
    mirrored: Integers  # 0 or 1; going in, EITHER lets the outlines decide
    places: Floats  # (p, POINTS)
    costs: Floats  # (p, POINTS)


@leaf_kernel
def trace_outlines(
    shapes: AlignmentInputs, pairs: Integers, backward: Booleans, limit: float, work: Workspace, out: Traces
) -> None:
    """Align whole outlines, and read each path from the first shape or, where `backward`, from the second."""
    for p in range(len(pairs)):
        a, b = pairs[p, 0], pairs[p, 1]
        take_shape(work, FIRST, shapes.codes[a, WHOLE])
        take_shape(work, SECOND, shapes.codes[b, WHOLE])
        fill_costs(work, EVERY_POINT)
        align(work, EVERY_POINT, TRACED)
        intricacy = min(shapes.intricacies[a], shapes.intricacies[b])
        unit, price = _units(shapes.varieties[a, WHOLE], shapes.varieties[b, WHOLE], intricacy)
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


@leaf_kernel
def _units(variety: float, other: float, intricacy: float) -> tuple[float, float]:
    """The total that makes a distance of 1, and the price of a radian's turn. Turning a disc changes nothing."""
    unit = POINTS * TYPICAL_DISTANCE * math.sqrt(np.float64(variety) * other)
    return unit, unit * math.sqrt(max(0.0, 1 - LEAST_INTRICACY / intricacy))
