"""The compiled loops over pairs of shapes. Each measure has its own, so that only those in use are compiled."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.matching._alignment import Workspace, align, fill_costs, take_shape, trace_back
from diskel.matching._pairing import (
    Pairing,
    compare_branches,
    pair_along_outlines,
    pair_in_best_frame,
    pair_weight,
)
from diskel.matching.description import Descriptions
from diskel.matching.features import POINTS
from diskel.matching.feedback import Poses, pose_similarity
from diskel.matching.projection import TYPICAL_DISTANCE
from diskel.matching.rings import NO_PARTNER
from diskel.matching.views import VIEWS

_HANDICAPS = tuple(view.handicap for view in VIEWS)
_ROUNDING = 1e-6  # weights are single precision, so a perfect score can be this far from 1


class Outcomes(NamedTuple):
    """The results for p pairs."""

    distances: Floats
    mirrored: Integers  # 0 or 1
    places: Floats  # (p, POINTS + 1) as `trace_back` gives them, or no rows if branches are not to be paired
    scores: Floats
    partners: Integers  # (p, k): the partner of each branch of the first shape, or no rows if not wanted


@kernel
def align_outlines(
    shapes: Descriptions, pairs: Integers, with_skeleton: bool, sides: int, work: Workspace, out: Outcomes
) -> None:
    """Fill in the distance and the mirroring of each pair, and the places if wanted. `sides` is 2 to try mirroring."""
    nearness = np.empty(sides)
    for p in range(len(pairs)):
        a, b = pairs[p, 0], pairs[p, 1]
        for side in range(sides):
            nearness[side] = 0
        # The whole outline comes last, so that its tables are there to trace.
        for view in range(len(_HANDICAPS) - 1, -1, -1):
            for place in range(2):
                take_shape(work, place, shapes.codes[pairs[p, place], view], with_skeleton)
            fill_costs(work)
            # Intricate shapes differ more even within a class, so costs are relative to their variety.
            variety = (np.float64(shapes.varieties[a, view]) * shapes.varieties[b, view]) ** 0.5
            for side in range(sides):
                nearness[side] += (POINTS * TYPICAL_DISTANCE * variety / (_HANDICAPS[view] * align(work, side))) ** 4
        mirrored = int(nearness[sides - 1] > nearness[0])
        out.distances[p], out.mirrored[p] = nearness[mirrored] ** -0.25, mirrored  # a soft minimum over the views
        if len(out.places):
            trace_back(work, mirrored, out.places[p])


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
def pair_branches(shapes: Descriptions, poses: Poses, pairs: Integers, work: Pairing, out: Outcomes) -> None:
    """After either alignment, fill in the scores and any partners, and let the poses lengthen the distances."""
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
        lost = 0.0
        for i in range(len(first)):
            j = work.partners[i]
            if len(out.partners):
                out.partners[p, i] = j
            if j != NO_PARTNER and i % 2 == 0:
                alike = pose_similarity(
                    poses, (shapes.starts[a] + i) // 2, poses, (shapes.starts[b] + j) // 2, mirrored
                )
                lost += (1 - alike) * work.similarities[i, j] * pair_weight(first, second, i, j)
        out.scores[p] = _rounded(score - lost)
        if not len(out.places):
            out.distances[p] = 1 - out.scores[p]
        elif lost > 0:
            out.distances[p] *= 1 + lost / score


@kernel
def _branches(shapes: Descriptions, index: int) -> Floats:
    return shapes.branches[shapes.starts[index] : shapes.starts[index + 1]]


@kernel
def _rounded(score: float) -> float:
    return 1.0 if score > 1 - _ROUNDING else max(score, 0.0)
