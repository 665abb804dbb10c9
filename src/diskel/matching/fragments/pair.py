"""The partial alignment of two shapes, in the terms of a whole one."""

from functools import partial
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers, as_complex, as_points
from diskel.core.blas import single_threaded_blas
from diskel.core.rings import arc_lengths, resample
from diskel.matching.aligning.layout import POINTS
from diskel.matching.branch_pairs import gaps_between, pair_branches, shares_along, tips_of
from diskel.matching.correspondence import Correspondences, best_turns, points_at
from diskel.matching.fragments.contours import Contours
from diskel.matching.fragments.targets import Targets
from diskel.skeleton import Branch, Skeleton

# A partner that lies more than this share of the outline behind the one before has really gone forward, round it.
_MOST_BACKWARD = 0.1


class PartialAlignment(NamedTuple):
    """What a `Match` is made of."""

    pairs: tuple[tuple[Branch, Branch], ...]
    score: float
    distance: float
    mirrored: bool
    correspondence: Correspondences
    is_matched: Booleans


@single_threaded_blas()
def align_partly(first: Skeleton, second: Skeleton, mirror: bool, max_turn: float) -> PartialAlignment:
    """Lay the second shape under the first, which may be spoiled."""
    query, target = Contours.of_shape(first.shape), Contours.of_shape(second.shape).as_targets()
    targets = Targets(target, mirror, max_turn)
    hits = targets.nearest(query)
    found = targets.paired_points(query, hits)
    own, other = (resample(one.outline.exact, arc_lengths(one.outline.points), 2 * POINTS) for one in (first, second))

    paired = shares_along(own, as_points(found.points[found.paired])), shares_along(other, as_points(found.partners))
    carried = partial(_carried_shares, *paired, found.mirrored)

    def nearest_samples(points: Floats) -> Integers:
        return np.abs(as_complex(points)[:, None] - found.points).argmin(axis=1)

    samples, mirrored = nearest_samples(own[::2]), np.array([found.mirrored])
    places, is_matched = carried(np.arange(len(samples)) / len(samples))[None], found.matched[samples]
    is_matched |= is_matched.sum() < 3  # too few to tell a transform by
    points = points_at(other[None], places)
    turns = best_turns(own[None, ::2][:, is_matched], points[:, is_matched], mirrored).clip(-max_turn, max_turn)
    correspondence = Correspondences(hits.distances, mirrored, turns, places, points, found.misfits[None, samples])

    kept = [branch for branch in first.branches if found.matched[nearest_samples(branch.tip[None])[0]]]
    gaps = gaps_between(carried(shares_along(own, tips_of(kept))), shares_along(other, tips_of(second.branches)))
    pairs = pair_branches(kept, second.branches, gaps, found.mirrored)
    score = sum(branch.length for branch, _ in pairs) / (sum(branch.length for branch in first.branches) or 1)
    return PartialAlignment(pairs, score, float(hits.distances[0]), found.mirrored, correspondence, is_matched)


def _carried_shares(own: Floats, partners: Floats, mirrored: bool, shares: Floats) -> Floats:
    """How far round the second outline some `shares` of the first lie, given those of paired points on both."""
    order, direction = np.argsort(own), -1 if mirrored else 1
    knots, onto = np.append(own[order], own.min() + 1), direction * partners[order]
    steps = (np.roll(onto, -1) - onto + _MOST_BACKWARD) % 1 - _MOST_BACKWARD
    unwrapped = onto[0] + np.append(0, np.cumsum(steps))
    return direction * np.interp((shares - knots[0]) % 1 + knots[0], knots, unwrapped) % 1
