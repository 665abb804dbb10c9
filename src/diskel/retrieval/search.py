"""Filter and refine: a cheap measure picks candidates, and the true one ranks them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.errors import InputError


@dataclass(frozen=True)
class Hit:
    """One result of a search.

    Attributes
    ----------
    index : int
        The item's place in the collection.
    name : str or None
    label : hashable or None
    distance : float
        The exact distance from the query.

    Examples
    --------
    >>> from diskel import Gallery
    >>> wedge = [(0, 0), (9, 0), (0, 9)]
    >>> [hit] = Gallery([wedge], ["wedge"]).search(wedge)
    >>> hit.index, hit.label, hit.distance
    (0, 'wedge', 0.0)
    """

    index: int
    name: str | None
    label: Hashable | None
    distance: float


def filter_and_refine(
    size: int,
    k: int,
    *,
    rough: Callable[[], Floats],
    exact: Callable[[Integers], Floats],
    candidates: int,
    eligible: Booleans | None = None,
) -> tuple[Integers, Floats]:
    """Find the `k` items nearest to one query.

    Parameters
    ----------
    size : int
        The number of items in the collection.
    k : int
        The number wanted. If there are fewer, all are given.
    rough : callable
        Gives ``size`` cheap values that rank the items roughly as `exact` does.
        It is not called if every item would be a candidate, so small collections are searched exactly.
    exact : callable
        Gives the true distances to the items at some indexes, which come in increasing order.
    candidates : int
        How many items to measure exactly; `k` if that is more.
    eligible : (size,) bool array, optional
        False for items to leave out.

    Returns
    -------
    indexes, distances : arrays
        Nearest first. Of equally near items, the lower index comes first.

    Examples
    --------
    >>> places = np.array([7.2, 0.4, 3.3, 2.9])
    >>> filter_and_refine(4, 1, rough=lambda: abs(places.round() - 3), exact=lambda i: abs(places[i] - 3), candidates=2)
    (array([3]), array([0.1]))
    """
    check_count("k", k)
    check_count("candidates", candidates)
    kept = max(candidates, k)
    if eligible is None:
        chosen = np.arange(size) if size <= kept else smallest(rough(), kept)
    else:
        chosen = np.flatnonzero(eligible)
        if len(chosen) > kept:
            chosen = chosen[smallest(rough()[chosen], kept)]
    if len(chosen) == 0:
        return chosen, np.empty(0)
    chosen.sort()
    distances = np.asarray(exact(chosen))
    nearest = smallest(distances, k)
    return chosen[nearest], distances[nearest]


def smallest(values: Floats, count: int) -> Integers:
    """The indexes of the `count` smallest values, in order; ties go to the lower index."""
    if count >= len(values):
        return np.argsort(values, kind="stable")
    within = np.flatnonzero(values <= np.partition(values, count - 1)[count - 1])
    return within[np.argsort(values[within], kind="stable")[:count]]


def check_count(name: str, count: object) -> None:
    """Refuse anything but a whole number from 1 up."""
    if not isinstance(count, Integral) or isinstance(count, bool) or count < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {count!r}")
