"""Judging spoiled queries by the stretches of their outlines that fit some example."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from diskel.classifier.evidence.neighbors import smallest_in_rows
from diskel.classifier.evidence.similarity import squared_distances
from diskel.core.arrays import Floats, Integers
from diskel.matching import Comparison, StoredShapes
from diskel.matching.fragments.contours import TARGET_SAMPLES, Contours
from diskel.matching.fragments.search import Targets

_MOST_TRIED = 384  # examples for each query
_MOST_KEPT_READY = 1000
_ALIGNED = 120  # placements
_SOFTNESS = 60  # of the soft minimum over a class's examples
_STRETCH_WEIGHT = 47  # log odds for each unit of partial distance
_MOST_EXCESS = 1.5
_TRAIT_WEIGHT = 5.5  # the traits are sums along the outline, so what is left of it still tells
_TOO_LITTLE = 0.15  # if the best example explains only this much, the query is as likely a stranger as not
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
        self._all_targets: Targets | None = None

    def nearest(self, query: StoredShapes, point: Floats) -> BestExamples:
        """For one query, given its (1, components) projected traits."""
        contour, [rows] = (
            Contours.of(query),
            np.sort(smallest_in_rows(squared_distances(point, self._points), _MOST_TRIED)),
        )
        if len(self._points) <= _MOST_KEPT_READY:
            self._all_targets = self._all_targets or self._targets(np.arange(len(self._points)))
            hits = self._all_targets.nearest(contour, rows, _ALIGNED)
            best = hits.rows
        else:
            hits = self._targets(rows).nearest(contour, most=_ALIGNED)
            best = rows[hits.rows]
        excess = contour.perimeters[0] / self._contours[best[0]].perimeters[0]
        return BestExamples(best, hits.distances, min(max(excess, 1), _MOST_EXCESS))

    def _targets(self, rows: Integers) -> Targets:
        if new := [row for row in rows.tolist() if row not in self._contours]:
            measured = Contours.of(self._take(np.array(new)), TARGET_SAMPLES)
            self._contours |= {row: measured.take(np.array([place])) for place, row in enumerate(new)}
        columns = zip(*(self._contours[row] for row in rows.tolist()), strict=True)
        return Targets(Contours._make(map(np.concatenate, columns)), *self._options)


def stretch_probabilities(best: BestExamples, classes: Integers, trait_scores: Floats) -> Floats:
    """(classes,) for one query, given the class of every example."""
    totals = np.bincount(classes[best.rows], np.exp(-_SOFTNESS * best.distances), len(trait_scores))
    # A class none of whose examples was worth aligning is somewhat farther than most that were.
    nearness = np.log(np.where(totals > 0, totals, np.exp(-_SOFTNESS * np.quantile(best.distances, 0.75)) / 2))
    chances = softmax(_STRETCH_WEIGHT * best.excess * nearness / _SOFTNESS + _TRAIT_WEIGHT * trait_scores)
    stranger = expit((_TOO_LITTLE - best.explained) / _TOO_LITTLE_WIDTH)
    return (1 - stranger) * chances + stranger / len(chances)
