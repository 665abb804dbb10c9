"""How well distances put each shape's own class first."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Floats, Integers, flatten_column
from diskel.errors import InputError
from diskel.retrieval.search import smallest


class Scores(NamedTuple):
    """Percentages, averaged over the queries. c is the size of a query's class.

    Attributes
    ----------
    bullseye : float
        How much of the class is among the 2c nearest, the query included.
    precision : float
        How many of the c - 1 nearest others are of the class.
    nearest : float
        How often the nearest other is of the class.

    Examples
    --------
    >>> retrieval_scores([[0, 1], [1, 0]], ["cat", "cat"]).nearest
    100.0
    """

    bullseye: float
    precision: float
    nearest: float


def retrieval_scores(distances: ArrayLike, labels: Iterable[Hashable]) -> Scores:
    """Score how well each shape finds its own class. One that is alone in it is no query, but can be a wrong answer.

    Parameters
    ----------
    distances : (n, n) array
    labels : iterable of n classes

    Returns
    -------
    Scores

    Examples
    --------
    >>> places = np.array([0, 1, 5, 2.5])
    >>> retrieval_scores(abs(places - places[:, None]), ["a", "a", "b", "b"])
    Scores(bullseye=100.0, precision=75.0, nearest=75.0)
    """
    numbers: dict[Hashable, int] = {}
    classes = np.array([numbers.setdefault(label, len(numbers)) for label in flatten_column(labels)], int)
    distances = np.asarray(distances)
    if distances.shape != (len(classes), len(classes)):
        raise InputError(f"{len(classes)} labels need a square matrix of that size, not one of {distances.shape}")
    sizes = np.bincount(classes)[classes]
    if not (sizes > 1).any():
        raise InputError("no class has two shapes, so there is nothing to find")
    ranked = nearest_others(distances, 2 * sizes.max() - 1)
    found = np.cumsum(classes[ranked] == classes[:, None], axis=1)[sizes > 1]
    sizes, queries = sizes[sizes > 1], np.arange(len(found))
    bullseye = (1 + found[queries, np.minimum(2 * sizes - 1, found.shape[1]) - 1]) / sizes
    precision = found[queries, sizes - 2] / (sizes - 1)
    return Scores(*(100 * float(shares.mean()) for shares in (bullseye, precision, found[:, 0])))


def nearest_others(distances: Floats, count: int) -> Integers:
    """The others that are nearest to each item.

    Ties fall in a fixed random order, so that the order of files earns nothing.

    Parameters
    ----------
    distances : (n, n) array
    count : int

    Returns
    -------
    (n, count) array
        Nearest first. It has n - 1 columns if that is fewer.

    Examples
    --------
    >>> nearest_others(np.array([[0, 1, 5], [1, 0, 4], [5, 4, 0]]), 1).tolist()
    [[1], [0], [1]]
    """
    if not np.isfinite(distances).all():
        raise InputError("distances must be finite")
    shuffled = np.random.default_rng(0).permutation(len(distances))
    ranked = np.empty((len(distances), min(count, len(distances) - 1)), np.int32)
    for item, row in enumerate(distances):
        nearest = shuffled[smallest(row[shuffled], count + 1)]
        ranked[item] = nearest[nearest != item][:count]
    return ranked
