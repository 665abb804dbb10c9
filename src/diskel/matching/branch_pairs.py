"""Which branch of one skeleton is which of another, once their outlines are aligned."""

from bisect import bisect
from collections.abc import Sequence

import numpy as np
import shapely

from diskel.core.arrays import Floats
from diskel.skeleton import Branch

_FARTHEST = 0.08  # of the way round an outline, between the tips of partners
_LENGTH_WEIGHT = 0.01  # a branch that is e times as long counts as this much farther


def shares_along(outline: Floats, points: Floats) -> Floats:
    """How far round an evenly sampled (m, 2) outline each of (n, 2) points lies, from 0 to 1."""
    return shapely.line_locate_point(shapely.LinearRing(outline), shapely.points(points), normalized=True) % 1


def tips_of(branches: Sequence[Branch]) -> Floats:
    """(n, 2)."""
    return np.reshape([branch.tip for branch in branches], (-1, 2))


def gaps_between(places: Floats, others: Floats) -> Floats:
    """(n, m): the shorter way round between shares of an outline."""
    return np.abs((places[:, None] - others + 0.5) % 1 - 0.5)


def pair_branches(
    branches: Sequence[Branch], others: Sequence[Branch], gaps: Floats, mirrored: bool
) -> tuple[tuple[Branch, Branch], ...]:
    """Pair branches of one kind, nearest first, as long as the pairs keep their order round both outlines.

    `gaps` are the (n, m) shares of an outline that the alignment leaves between their tips.
    """
    if not (branches and others):
        return ()
    lengths = [np.log1p([branch.length for branch in side]) for side in (branches, others)]
    costs = gaps + _LENGTH_WEIGHT * np.abs(np.subtract.outer(*(side - side.mean() for side in lengths)))
    alike = np.equal.outer([branch.kind for branch in branches], [other.kind for other in others])
    candidates, way = np.argwhere(alike & (gaps < _FARTHEST)), -1 if mirrored else 1
    pairs: list[tuple[int, int]] = []
    for i, j in candidates[np.argsort(costs[*candidates.T], kind="stable")].tolist():
        at = bisect(pairs, (i, j))
        if pairs:
            (before, start), (after, end) = pairs[at - 1], pairs[at % len(pairs)]
            room = way * (end - start) % len(others) or len(others)
            if i in (before, after) or not 0 < way * (j - start) % len(others) < room:
                continue
        pairs.insert(at, (i, j))
    return tuple((branches[i], others[j]) for i, j in pairs)
