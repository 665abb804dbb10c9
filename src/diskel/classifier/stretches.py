"""Judging spoiled queries by the stretches of their outlines that fit some example."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from diskel.classifier.neighbors import smallest_in_rows
from diskel.classifier.similarity import squared_distances
from diskel.core.arrays import Floats, Integers
from diskel.matching import Comparison, StoredShapes
from diskel.matching.fragments.contours import TARGET_SAMPLES, Contours
from diskel.matching.fragments.search import Targets

MOST_TRIED = 384  # examples for each query

_ALIGNED = 120  # placements
_SOFTNESS = 60  # of the soft minimum over a class's examples
_STRETCH_WEIGHT = 47  # log odds for each unit of partial distance
_MOST_EXCESS = 1.5
_TRAIT_WEIGHT = 5.5  # the traits are sums along the outline, so what is left of it still tells
_TOO_LITTLE = 0.18  # if the best example explains only this much, the query is as likely a stranger as not
_TOO_LITTLE_WIDTH = 0.03


class BestExamples(NamedTuple):
    """Those that leave the least of one query unexplained, best first."""

    rows: Integers
    distances: Floats
    excess: float  # the query's perimeter over that of the best, at equal areas; from 1 to `_MOST_EXCESS`

    @property
    def explained(self) -> float:
        """How much the best one explains. A distance is a share of the query, which a long foreign stretch dilutes."""
        return self.excess * (1 - self.distances[0])


class StretchSearch:
    """Finds the examples that explain the most of each query.

    Parameters
    ----------
    take : callable
        Gives the examples of some rows.
    points : (n, components) array
        The examples' projected traits, by which the likely ones are picked if there are many.
    comparison : Comparison
    """

    def __init__(self, take: Callable[[Integers], StoredShapes], points: Floats, comparison: Comparison) -> None:
        self._take, self._points, self._options = take, points, (comparison.mirror, comparison.max_turn)
        self._contours: dict[int, Contours] = {}

    def nearest(self, queries: StoredShapes, points: Floats) -> Iterator[BestExamples]:
        """For each query, given its projected traits."""
        contours, tried, targets = Contours.of(queries), np.arange(0), None
        for query, rows in enumerate(np.sort(smallest_in_rows(squared_distances(points, self._points), MOST_TRIED))):
            if targets is None or not np.array_equal(rows, tried):
                tried, targets = rows, Targets(self._contours_of(rows), *self._options)
            hits = targets.nearest(contours.take(np.array([query])), _ALIGNED)
            best = rows[hits.rows]
            excess = contours.perimeters[query] / self._contours[best[0]].perimeters[0]
            yield BestExamples(best, hits.distances, min(max(excess, 1), _MOST_EXCESS))

    def _contours_of(self, rows: Integers) -> Contours:
        if new := [row for row in rows.tolist() if row not in self._contours]:
            measured = Contours.of(self._take(np.array(new)), TARGET_SAMPLES)
            self._contours |= {row: measured.take(np.array([place])) for place, row in enumerate(new)}
        return Contours._make(map(np.concatenate, zip(*map(self._contours.__getitem__, rows.tolist()), strict=True)))


def stretch_probabilities(best: BestExamples, classes: Integers, trait_scores: Floats) -> Floats:
    """(classes,) for one query, given the class of every example."""
    totals = np.bincount(classes[best.rows], np.exp(-_SOFTNESS * best.distances), len(trait_scores))
    # A class none of whose examples was worth aligning is somewhat farther than most that were.
    nearness = np.log(np.where(totals > 0, totals, np.exp(-_SOFTNESS * np.quantile(best.distances, 0.75)) / 2))
    chances = softmax(_STRETCH_WEIGHT * best.excess * nearness / _SOFTNESS + _TRAIT_WEIGHT * trait_scores)
    stranger = expit((_TOO_LITTLE - best.explained) / _TOO_LITTLE_WIDTH)
    return (1 - stranger) * chances + stranger / len(chances)
