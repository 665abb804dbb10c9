"""The partial alignment of two shapes, in the terms of a whole one."""

from typing import NamedTuple

import numpy as np
import shapely

from diskel.core.arrays import Booleans, Floats, Integers, as_complex, as_points
from diskel.matching.correspondence import Correspondences, best_turns, points_at
from diskel.matching.fragments.contours import TARGET_SAMPLES, Contours
from diskel.matching.fragments.search import Targets
from diskel.matching.stored import StoredShapes, store
from diskel.skeleton import Branch, Skeleton

_NEAR_TIP = 0.04  # of the way round an outline


class PartialAlignment(NamedTuple):
    """What a `Match` is made of."""

    pairs: tuple[tuple[Branch, Branch], ...]
    score: float
    distance: float
    mirrored: bool
    correspondence: Correspondences
    is_matched: Booleans


def align_partly(first: Skeleton, second: Skeleton, mirror: bool, max_turn: float) -> PartialAlignment:
    """Lay the second shape under the first, which may be spoiled."""
    shapes = store(first), store(second)
    query, targets = Contours.of(shapes[0]), Targets(Contours.of(shapes[1], TARGET_SAMPLES), mirror, max_turn)
    hits = targets.nearest(query)
    found = targets.stretches(query, hits)
    own, other = StoredShapes.join(shapes).descriptions.outlines

    shares, way = _shares(own, as_points(found.points[found.paired])), -1 if found.mirrored else 1
    order = np.argsort(shares)
    onto = way * _shares(other, as_points(found.partners))[order]
    unwound = onto[0] + np.append(0, np.cumsum((np.roll(onto, -1) - onto + 0.1) % 1 - 0.1))
    knots = np.append(shares[order], shares.min() + 1)

    def carried(at: Floats) -> Floats:
        return way * np.interp((at - knots[0]) % 1 + knots[0], knots, unwound) % 1

    def nearest_samples(points: Floats) -> Integers:
        return np.abs(as_complex(points)[:, None] - found.points).argmin(axis=1)

    samples, mirrored = nearest_samples(own[::2]), np.array([found.mirrored])
    places, is_matched = carried(np.arange(len(samples)) / len(samples))[None], found.matched[samples]
    is_matched |= is_matched.sum() < 3  # too few to tell a transform by
    points = points_at(other[None], places)
    turns = best_turns(own[None, ::2][:, is_matched], points[:, is_matched], mirrored).clip(-max_turn, max_turn)
    correspondence = Correspondences(hits.distances, mirrored, turns, places, points, found.misfits[None, samples])

    kept = [branch for branch in first.branches if found.matched[nearest_samples(branch.tip[None])[0]]]
    pairs = _pair_tips(
        kept, carried(_shares(own, _tips(kept))), second.branches, _shares(other, _tips(second.branches))
    )
    score = sum(branch.length for branch, _ in pairs) / (sum(branch.length for branch in first.branches) or 1)
    return PartialAlignment(pairs, score, float(hits.distances[0]), found.mirrored, correspondence, is_matched)


def _shares(outline: Floats, points: Floats) -> Floats:
    """How far round an evenly sampled outline each point lies, from 0 to 1."""
    return shapely.line_locate_point(shapely.LinearRing(outline), shapely.points(points), normalized=True) % 1


def _tips(branches: list[Branch] | tuple[Branch, ...]) -> Floats:
    return np.reshape([branch.tip for branch in branches], (-1, 2))


def _pair_tips(
    branches: list[Branch], places: Floats, others: tuple[Branch, ...], other_places: Floats
) -> tuple[tuple[Branch, Branch], ...]:
    """The branches of one kind that are each other's nearest along the second outline."""
    if not (branches and others):
        return ()
    gaps = np.abs((places[:, None] - other_places + 0.5) % 1 - 0.5)
    gaps += np.not_equal.outer([branch.kind for branch in branches], [other.kind for other in others])
    nearest = enumerate(gaps.argmin(axis=1))
    return tuple((branches[i], others[j]) for i, j in nearest if gaps[i, j] < _NEAR_TIP and gaps[:, j].argmin() == i)
