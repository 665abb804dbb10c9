"""Finding the nearest of many by three measures, each slower and truer than the last.

How far down a rough ranking the true neighbours lie differs greatly from query to query. So a search starts small,
and widens a stage for as long as any of its hits only just got through it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.retrieval.search import smallest

Measuring = Callable[[Integers], Floats]  # of some places, which come in increasing order

_LEAST_CANDIDATES = 48
_SHORTLIST_PER_CANDIDATE = 64
_MARGIN = 2.5  # A stage is wide enough when it lets through this many times what its hits needed.
_MOST_WIDENING = 32


def narrow(
    scanned: Floats, rough: Measuring, exact: Measuring, k: int, candidates: int | None
) -> tuple[Integers, Floats]:
    """The places and distances of the `k` nearest, nearest first.

    `scanned` ranks everything, `rough` ranks a shortlist, and `exact` measures the best of that: as many as
    `candidates` or, if that is None, as seem needed.
    """
    first = max(k, candidates) if candidates else max(_LEAST_CANDIDATES, round(_MARGIN * k))
    widths = np.array([_SHORTLIST_PER_CANDIDATE * first, first])
    most = np.minimum(widths * (1 if candidates else _MOST_WIDENING), len(scanned))
    shortlist, measured = _Stage(rough), _Stage(exact)
    while True:
        shortlist.admit(_best(scanned, widths[0]))
        measured.admit(shortlist.places[_best(shortlist.values, widths[1])])
        nearest = smallest(measured.values, k)
        hits = measured.places[nearest]
        depths = np.array([_depth(scanned, hits), _depth(shortlist.values, np.searchsorted(shortlist.places, hits))])
        tight = (_MARGIN * depths > widths) & (widths < most)
        if not tight.any():
            return hits, measured.values[nearest]
        widths[tight] *= 2


@dataclass
class _Stage:
    """The places that one measure has been applied to, in increasing order, and its values there."""

    measure: Measuring
    places: Integers = field(default_factory=lambda: np.arange(0))
    values: Floats = field(default_factory=lambda: np.empty(0, np.float32))

    def admit(self, places: Integers) -> None:
        if len(new := places[~np.isin(places, self.places, assume_unique=True)]):
            places = np.append(self.places, new)
            order = places.argsort(kind="stable")
            self.places, self.values = places[order], np.append(self.values, self.measure(new))[order]


def _best(values: Floats, count: int) -> Integers:
    """Where the `count` smallest values are, in increasing order. Of equal ones, the first are taken."""
    if count >= len(values):
        return np.arange(len(values))
    limit = np.partition(values, count - 1)[count - 1]
    within = np.flatnonzero(values <= limit)
    return np.delete(within, np.flatnonzero(values[within] == limit)[::-1][: len(within) - count])


def _depth(values: Floats, places: Integers) -> int:
    """How many values come before the worst of some."""
    return int(np.count_nonzero(values < values[places].max()))
