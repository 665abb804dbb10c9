"""Finding the nearest of many by a series of measures, each slower and truer than the last.

How far down a rough ranking the true neighbours lie differs greatly from query to query. So a search starts small,
and widens a step for as long as any of its hits only just got into it.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.retrieval.search import smallest

_MARGIN = 2.5  # A step is wide enough when it takes in this many times what its hits needed.


class Step:
    """A measure, the places that it has been applied to in increasing order, and its values there.

    It takes in the `width` best of the step before, and may widen to `most`.
    """

    def __init__(self, measure: Callable[[Integers], Floats], width: int, most: int) -> None:
        self.measure, self.width, self.most = measure, width, most
        self.places: Integers = np.arange(0)
        self.values: Floats = np.empty(0, np.float32)

    def admit(self, places: Integers) -> None:
        """Measure those of some increasing places that are new."""
        if not len(self.places):
            self.places, self.values = places, self.measure(places)
        elif len(new := places[self.places.take(self.places.searchsorted(places), mode="clip") != places]):
            places = np.concatenate([self.places, new])
            order = places.argsort(kind="stable")
            self.places, self.values = places[order], np.concatenate([self.values, self.measure(new)])[order]

    def best(self, count: int) -> Integers:
        """The places of the `count` smallest values, in increasing order. Of equal ones, the first are taken.

        `smallest` would sort them by value too, which takes longer than finding them.
        """
        if count >= len(self.values):
            return self.places
        limit = np.partition(self.values, count - 1)[count - 1]
        (within,) = (self.values <= limit).nonzero()
        if len(within) > count:
            within = np.delete(within, np.flatnonzero(self.values[within] == limit)[count - len(within) :])
        return self.places[within]

    def worst_rank(self, places: Integers) -> int:
        """How many values come before the worst of those at some places."""
        return int(np.count_nonzero(self.values < self.values[self.places.searchsorted(places)].max()))


def run_cascade(steps: Sequence[Step], places: Integers, k: int) -> tuple[Integers, Floats]:
    """The `k` nearest of some increasing places, nearest first, and their values in the last step."""
    steps[0].admit(places)
    # The quick steps settle among themselves first, so that a slow one is seldom asked twice.
    for count in range(2, len(steps) + 1):
        _settle(steps[:count], k)
    nearest = smallest(steps[-1].values, k)
    return steps[-1].places[nearest], steps[-1].values[nearest]


def _settle(steps: Sequence[Step], k: int) -> None:
    links = [*pairwise(steps)]
    start = len(links) - 1
    while start < len(links):
        for before, step in links[start:]:
            step.admit(before.best(step.width))
        hits, start = steps[-1].best(k), len(links)
        for link, (before, step) in enumerate(links):
            if step.width < step.most and (needed := round(_MARGIN * before.worst_rank(hits))) > step.width:
                step.width, start = min(max(needed, step.width * 3 // 2), step.most), min(start, link)
