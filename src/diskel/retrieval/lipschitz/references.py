"""How far an embedding distorts distances, and greedy ways to choose reference items that do better than chance."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Floats, Integers
from diskel.errors import InputError

_BLOCK_VALUES = 1 << 18


def average_distortion(true: ArrayLike, embedded: ArrayLike) -> float:
    """The mean relative error of embedded distances, once they are scaled to make it least.

    Parameters
    ----------
    true, embedded : arrays of one shape
        The distances of some pairs, before and after embedding. Pairs whose true distance is 0 are passed over.

    Returns
    -------
    float

    Examples
    --------
    >>> average_distortion([1, 2, 4], [10, 20, 10])
    0.25
    """
    return float(average_distortions(_ratios(true, embedded))[0])


def worst_case_distortion(true: ArrayLike, embedded: ArrayLike) -> float:
    """The largest ratio of embedded to true distance over the smallest: 1 at best, infinite if a pair collapses.

    Parameters
    ----------
    true, embedded : arrays of one shape
        As for `average_distortion`.

    Returns
    -------
    float

    Examples
    --------
    >>> worst_case_distortion([1, 2, 4], [10, 20, 10])
    4.0
    """
    return float(worst_case_distortions(_ratios(true, embedded))[0])


def average_distortions(ratios: Floats) -> Floats:
    """`average_distortion` for each row of ratios of embedded to true distance."""
    # The sum of |scale * ratio - 1| is least where the scale is one over the ratios' self-weighted median.
    ordered = np.sort(ratios, axis=1)
    totals = ordered.cumsum(axis=1)
    median = np.take_along_axis(ordered, (2 * totals >= totals[:, -1:]).argmax(axis=1)[:, None], axis=1)
    return np.abs(ordered / np.where(median > 0, median, 1) - 1).mean(axis=1)


def worst_case_distortions(ratios: Floats) -> Floats:
    """`worst_case_distortion` for each row of ratios of embedded to true distance."""
    least = ratios.min(axis=1)
    return np.divide(ratios.max(axis=1), least, out=np.full_like(least, np.inf), where=least > 0)


def least_distorting(
    to_pool: Floats, pairs: Integers, true: Floats, count: int, distortions: Callable[[Floats], Floats]
) -> list[int]:
    """Choose columns of `to_pool`, the distances from some items to the candidates, judged on (m, 2) pairs of rows."""
    ratios = (np.abs(to_pool[pairs[:, 0]] - to_pool[pairs[:, 1]]) / true[:, None]).T.astype(np.float32, order="C")
    return _greedy(len(ratios), count, ratios.__getitem__, distortions)


def most_accurate(queries: Floats, rivals: Floats, matches: Sequence[Floats], count: int) -> list[int]:
    """Choose the candidates that put each query's first correct match ahead of the most rivals, at the median.

    Each argument holds distances to the candidates, a row for an item. `matches` has an array for each query.
    """
    most = max(map(len, matches))
    padded = np.stack([np.resize(each, (most, each.shape[1])) for each in matches], axis=1).T.astype(np.float32)
    from_queries, from_rivals = queries.T.astype(np.float32)[..., None], rivals.T.astype(np.float32)[:, None]

    def gaps(candidates: Integers) -> Floats:
        query = from_queries[candidates]
        return np.concatenate([np.abs(padded[candidates] - query), np.abs(from_rivals[candidates] - query)], axis=2)

    def median_ranks(distances: Floats) -> Floats:
        ahead = (distances[..., most:] < distances[..., :most].min(axis=2, keepdims=True)).sum(axis=2)
        # Medians of whole numbers often tie; the mean logarithm, scaled to under a half, settles it.
        return np.median(ahead, axis=1) + np.log1p(ahead).mean(axis=1) / (2 * np.log(len(rivals) + 2))

    return _greedy(queries.shape[1], count, gaps, median_ranks)


def _greedy(
    pool: int, count: int, terms: Callable[[Integers], Floats], losses: Callable[[Floats], Floats]
) -> list[int]:
    """Add, one at a time, the candidate whose term in the L1 distance leaves the least loss."""
    total = np.zeros_like(terms(np.arange(1)))
    left, chosen = np.arange(pool), []
    for _ in range(count):
        blocks = np.array_split(left, min(len(left) * total.size // _BLOCK_VALUES + 1, len(left)))
        best = np.concatenate([losses(total + terms(block)) for block in blocks]).argmin()
        total += terms(left[[best]])
        chosen.append(int(left[best]))
        left = np.delete(left, best)
    return chosen


def _ratios(true: ArrayLike, embedded: ArrayLike) -> Floats:
    true, embedded = np.asarray(true, float), np.asarray(embedded, float)
    if true.shape != embedded.shape:
        raise InputError(f"the true distances have shape {true.shape}, but the embedded ones {embedded.shape}")
    if not all(np.isfinite(each).all() and (each >= 0).all() for each in (true, embedded)) or not true.any():
        raise InputError("distances must be finite and not negative, with at least one true distance above 0")
    return (embedded[true > 0] / true[true > 0])[None]
