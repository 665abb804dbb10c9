"""Judging spoiled queries by the stretches of their outlines that fit some example."""

from collections.abc import Callable, Iterator

import numpy as np

from diskel.classifier.neighbors import smallest_in_rows
from diskel.classifier.similarity import squared_distances
from diskel.core.arrays import Floats, Integers
from diskel.matching import Comparison, StoredShapes
from diskel.matching.fragments.contours import TARGET_SAMPLES, Contours
from diskel.matching.fragments.search import Targets

MOST_TRIED = 384  # examples for each query

_ALIGNED = 120  # placements
_SOFTNESS = 60  # of the soft minimum over a class's examples
_STRETCH_WEIGHT = 46  # log odds for each unit of partial distance
_TRAIT_WEIGHT = 5.5  # the traits are sums along the outline, so what is left of it still tells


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

    def nearest(self, queries: StoredShapes, points: Floats) -> Iterator[tuple[Integers, Floats]]:
        """The rows and the partial distances of each query's best examples, nearest first."""
        contours, tried, targets = Contours.of(queries), np.arange(0), None
        for query, rows in enumerate(np.sort(smallest_in_rows(squared_distances(points, self._points), MOST_TRIED))):
            if targets is None or not np.array_equal(rows, tried):
                tried, targets = rows, Targets(self._contours_of(rows), *self._options)
            hits = targets.nearest(contours.take(np.array([query])), _ALIGNED)
            yield rows[hits.rows], hits.distances

    def _contours_of(self, rows: Integers) -> Contours:
        if new := [row for row in rows.tolist() if row not in self._contours]:
            measured = Contours.of(self._take(np.array(new)), TARGET_SAMPLES)
            self._contours |= {row: measured.take(np.array([place])) for place, row in enumerate(new)}
        return Contours._make(map(np.concatenate, zip(*map(self._contours.__getitem__, rows.tolist()), strict=True)))


def spoiled_log_odds(classes: Integers, distances: Floats, trait_scores: Floats) -> Floats:
    """(classes,) for one query, from the classes and the partial distances of its best examples."""
    totals = np.bincount(classes, np.exp(-_SOFTNESS * distances), len(trait_scores))
    # A class none of whose examples was worth aligning is somewhat farther than most that were.
    nearness = np.log(np.where(totals > 0, totals, np.exp(-_SOFTNESS * np.quantile(distances, 0.75)) / 2))
    return _STRETCH_WEIGHT * nearness / _SOFTNESS + _TRAIT_WEIGHT * trait_scores
