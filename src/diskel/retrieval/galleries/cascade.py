"""Finding the nearest of many by a series of measures, each slower and truer than the last.

How far down a rough ranking the true neighbours lie differs greatly from query to query. So a search starts small,
and widens a stage for as long as any of its hits only just got into it.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.retrieval.search import smallest

_MARGIN = 2.5  # A stage is wide enough when it takes in this many times what its hits needed.


class Stage:
    """A measure, the places that it has been applied to in increasing order, and its values there.

    It takes in the `width` best of the stage before, and may widen to `most`.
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
        """The places of the `count` smallest values, in increasing order. Of equal ones, the first are taken."""
        if count >= len(self.values):
            return self.places
        limit = np.partition(self.values, count - 1)[count - 1]
        (within,) = (self.values <= limit).nonzero()
        if len(within) > count:
            within = np.delete(within, np.flatnonzero(self.values[within] == limit)[count - len(within) :])
        return self.places[within]

    def depth(self, places: Integers) -> int:
        """How many values come before the worst of those at some places."""
        return int(np.count_nonzero(self.values < self.values[self.places.searchsorted(places)].max()))


def run_cascade(stages: Sequence[Stage], places: Integers, k: int) -> tuple[Integers, Floats]:
    """The `k` nearest of some increasing places, nearest first, and their values in the last stage."""
    stages[0].admit(places)
    # The quick stages settle among themselves first, so that a slow one is seldom asked twice.
    for count in range(2, len(stages) + 1):
        _settle(stages[:count], k)
    nearest = smallest(stages[-1].values, k)
    return stages[-1].places[nearest], stages[-1].values[nearest]


def _settle(stages: Sequence[Stage], k: int) -> None:
    links = [*pairwise(stages)]
    start = len(links) - 1
    while start < len(links):
        for before, stage in links[start:]:
            stage.admit(before.best(stage.width))
        hits, start = stages[-1].best(k), len(links)
        for link, (before, stage) in enumerate(links):
            if stage.width < stage.most and (needed := round(_MARGIN * before.depth(hits))) > stage.width:
                stage.width, start = min(max(needed, stage.width * 3 // 2), stage.most), min(start, link)
