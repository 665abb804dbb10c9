"""Splitting poses into clusters with a real gap between them, and telling strays from the rest."""

import numpy as np
import scipy

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.priors.gaussian import Gaussian

_DIRECTIONS = np.array([[np.cos(angle), np.sin(angle)] for angle in np.arange(24) * np.pi / 24])
_LEAST_MEMBERS = 4
_LEAST_SHARE = 0.08
_SHARE_IN_GAP = 0.02  # a gap may hold this many of the points
_RUN_SHARE = 0.75  # of the points on the smaller side: the rest may be strays
_NARROWEST_GAP = 0.2  # of the gap and the runs beside it
_GAP_OVER_NOISE = 4.0
_CHANCE_OF_GAP = 2e-3  # along any one direction, were the points spread evenly
_CHANCE_OF_STRAY = 1e-5
_NEAREST_STRAY = 6.0
_CORE_SHARE = 0.75


def split_at_gaps(points: Floats, examples: Integers, noise: Floats) -> list[Integers]:
    """The indexes of each cluster of (n, 2) points, the largest first. Points of one of the `examples` count once.

    A long arc is one cluster, though several Gaussians would fit it better: only an empty stretch divides.
    """
    least = max(_LEAST_MEMBERS, round(_LEAST_SHARE * len(points)))
    pending, clusters = [np.arange(len(points))], []
    while pending:
        members = pending.pop()
        beyond = _beyond_gap(points[members], len(np.unique(examples[members])), noise, least)
        if beyond.any():
            pending += [members[beyond], members[~beyond]]
        else:
            clusters.append(members)
    return sorted(clusters, key=len, reverse=True)


def core(points: Floats, noise: Floats) -> Booleans:
    """The most compact three quarters of the points, found by concentration steps from their median."""
    middle = np.median(points, axis=0)
    spread = Gaussian(middle, noise + np.diag(np.median((points - middle) ** 2, axis=0)))
    count = max(int(np.ceil(_CORE_SHARE * len(points))), min(len(points), _LEAST_MEMBERS + 1))
    for _ in range(2):
        spread = Gaussian.fit(points[np.argsort(spread.mahalanobis(points))[:count]], noise)
    distances = spread.mahalanobis(points)
    return distances <= np.sort(distances)[count - 1]


def regular(points: Floats, noise: Floats) -> Booleans:
    """The points that are not strays: the core, and all that it can take in step by step."""
    members = core(points, noise)
    while not members.all():
        near = Gaussian.fit(points[members], noise).mahalanobis(points) < stray_distance(int(members.sum()))
        if not (near & ~members).any():
            break
        members |= near
    return members


def stray_distance(count: int) -> float:
    """The Mahalanobis distance past which a point cannot be one more of `count`, by Hotelling's law."""
    freedom = max(count - 2, 1)
    return max(_NEAREST_STRAY, np.sqrt((count + 1) * (_CHANCE_OF_STRAY ** (-2 / freedom) - 1)))


def _beyond_gap(points: Floats, examples: int, noise: Floats, least: int) -> Booleans:
    count, held = len(points), int(_SHARE_IN_GAP * len(points))
    if count <= 2 * least + held - 1 or examples < 2 * _LEAST_MEMBERS:
        return np.zeros(count, bool)
    directions = _DIRECTIONS @ Gaussian.fit(points[core(points, noise)], noise).whitening
    heights = points @ directions.T
    ranked = np.sort(heights, axis=0)
    lows = np.arange(least - 1, count - least - held)
    highs = lows + held + 1
    # Density varies along a projection, so a gap is measured against the sparser of the two runs beside it.
    runs = (_RUN_SHARE * np.minimum(lows, count - 1 - highs)).astype(int).clip(_LEAST_MEMBERS - 1)
    gaps = ranked[highs] - ranked[lows]
    beside = np.maximum(ranked[lows] - ranked[lows - runs], ranked[highs + runs] - ranked[highs])
    shares = gaps / (gaps + 2 * beside + 1e-12)
    is_wide = gaps**2 > _GAP_OVER_NOISE**2 * ((directions @ noise) * directions).sum(axis=1)
    place, direction = np.nonzero(is_wide & (shares > _NARROWEST_GAP))
    if not len(place):
        return np.zeros(count, bool)
    # Among evenly spread points, the share of a few spacings in a run follows a beta law.
    distinct, rest = examples / count, 1 - shares[place, direction]
    chances = len(lows) * scipy.special.betainc(2 * runs[place] * distinct, 1 + held * distinct, rest)
    if chances.min() >= _CHANCE_OF_GAP:
        return np.zeros(count, bool)
    best = chances.argmin()
    return heights[:, direction[best]] > ranked[[lows[place[best]], highs[place[best]]], direction[best]].mean()
