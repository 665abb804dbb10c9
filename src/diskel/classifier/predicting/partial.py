"""Classifying spoiled queries by the stretches of their outlines that fit some example."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, softmax

from diskel.classifier.features.kernels import squared_distances
from diskel.classifier.voting.shortlists import smallest_in_rows
from diskel.core.arrays import Floats, Integers, join_rows
from diskel.core.forks import cached_property
from diskel.matching import Comparison
from diskel.matching.fragments.contours import Contours
from diskel.matching.fragments.targets import Targets

_MOST_TRIED = 384  # examples for each query
_MOST_KEPT_READY = 1000  # Of more examples, only those that a query tries are made ready.
_ALIGNED_PLACEMENTS = 120
_SOFT_MINIMUM_RATE = 60  # over a class's examples
_DISTANCE_WEIGHT = 47  # log odds for each unit of partial distance
_REGRESSION_WEIGHT = 5.5  # Features are sums along the outline, so what is left of it still tells.
_MOST_PERIMETER_RATIO = 1.5
_TOO_LITTLE = 0.15  # if the best example explains only this much, the query is as likely of no class as of one
_TOO_LITTLE_WIDTH = 0.03


class PartialNeighbors(NamedTuple):
    """The examples that leave the least of one query unexplained, best first."""

    rows: Integers
    distances: Floats
    perimeter_ratio: float  # of the query to the best, at equal areas; from 1 to `_MOST_PERIMETER_RATIO`

    @property
    def explained(self) -> float:
        """How much the best one explains. A distance is a share of the query, which a long foreign stretch dilutes."""
        return self.perimeter_ratio * (1 - self.distances[0])

    def probabilities(self, classes: Integers, regression: Floats) -> Floats:
        """(classes,), given the class of every example and the regression's scores for the query."""
        totals = np.bincount(classes[self.rows], np.exp(-_SOFT_MINIMUM_RATE * self.distances), len(regression))
        # A class none of whose examples was worth aligning is somewhat farther than most that were.
        floor = np.exp(-_SOFT_MINIMUM_RATE * np.quantile(self.distances, 0.75)) / 2
        distances = -np.log(np.where(totals > 0, totals, floor)) / _SOFT_MINIMUM_RATE
        if_known = softmax(_REGRESSION_WEIGHT * regression - _DISTANCE_WEIGHT * self.perimeter_ratio * distances)
        unknown = expit((_TOO_LITTLE - self.explained) / _TOO_LITTLE_WIDTH)
        return (1 - unknown) * if_known + unknown / len(if_known)


class PartialSearch:
    """Finds the examples that explain the most of a query. It keeps their contours once they have been needed.

    Parameters
    ----------
    contours : callable
        Gives those of the examples in some rows, which come in increasing order.
    reduced : (n, components) array
        The examples' invariant reduced features, by which the likely ones are picked if there are many.
    comparison : Comparison
    """

    def __init__(self, contours: Callable[[Integers], Contours], reduced: Floats, comparison: Comparison) -> None:
        self._contours, self._reduced, self._comparison = contours, reduced, comparison
        self._kept: dict[int, Contours] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return PartialSearch, (self._contours, self._reduced, self._comparison)

    def nearest(self, query: Contours, reduced: Floats) -> PartialNeighbors:
        """For one query, given its invariant reduced features."""
        [tried] = np.sort(smallest_in_rows(squared_distances(reduced[None], self._reduced), _MOST_TRIED))
        if len(self._reduced) <= _MOST_KEPT_READY:
            hits = self._all_targets.nearest(query, tried, _ALIGNED_PLACEMENTS)
            rows = hits.rows
        else:
            hits = self._targets(tried).nearest(query, most=_ALIGNED_PLACEMENTS)
            rows = tried[hits.rows]
        ratio = query.perimeters[0] / self._kept[rows[0]].perimeters[0]
        return PartialNeighbors(rows, hits.distances, min(max(ratio, 1), _MOST_PERIMETER_RATIO))

    def distance(self, query: Contours, row: int) -> float:
        """From one query to one example."""
        return self._targets(np.array([row])).nearest(query).distances[0]

    @cached_property
    def _all_targets(self) -> Targets:
        return self._targets(np.arange(len(self._reduced)))

    def _targets(self, rows: Integers) -> Targets:
        if new := [row for row in rows.tolist() if row not in self._kept]:
            measured = self._contours(np.array(new)).as_targets()
            self._kept |= {row: measured.take(slice(place, place + 1)) for place, row in enumerate(new)}
        contours = join_rows(self._kept[row] for row in rows.tolist())
        return Targets(contours, self._comparison.mirror, self._comparison.max_turn)
