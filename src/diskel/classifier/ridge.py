"""Kernel ridge regression from traits to classes, in time that grows in step with the examples.

A class's score is a weighted sum of similarities to some landmarks, which are all the examples if there are few.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from diskel.classifier.evidence.similarity import Scales, weighted_similarities
from diskel.classifier.evidence.traits import Traits
from diskel.classifier.holding_out import Fold
from diskel.core.arrays import Floats, Integers
from diskel.core.batch import batches

_NUGGET = 1e-3  # keeps the system solvable when examples repeat
_AT_ONCE = 1024


class Regression(NamedTuple):
    """One problem: the examples, and what is held fixed while their classes are fitted."""

    traits: Traits  # as measured
    classes: Integers
    scales: Scales
    landmarks: Traits  # scaled

    def solve(self, weights: Floats, ridge: float, folds: Iterable[Fold]) -> tuple[Floats, Floats]:
        """The (landmarks, classes) coefficients, and the scores of each fold's rows without that fold."""
        gram, targets = self._products(np.arange(len(self.classes)), weights)
        gram += ridge * (
            weighted_similarities(self.landmarks, self.landmarks, weights[None])[0] + _NUGGET * np.eye(len(gram))
        )
        scores = [np.empty((0, targets.shape[1]), np.float32)]
        for left_out, scored in folds:
            own_gram, own_targets = self._products(left_out, weights)
            solved = linalg.cho_solve(
                _factor(gram - own_gram), self._similarities(scored, weights).T, check_finite=False
            )
            scores.append((solved.T @ targets - solved.T @ own_targets).astype(np.float32))
        return linalg.cho_solve(_factor(gram), targets, check_finite=False).astype(np.float32), np.vstack(scores)

    def _similarities(self, rows: Integers, weights: Floats) -> Floats:
        scaled = self.scales.apply(self.traits.take(rows))
        return weighted_similarities(scaled, self.landmarks, weights[None])[0].astype(float)

    def _products(self, rows: Integers, weights: Floats) -> tuple[Floats, Floats]:
        count, class_count = len(self.landmarks.size), self.classes.max() + 1
        gram, targets = np.zeros((count, count)), np.zeros((class_count, count))
        for batch in map(rows.take, batches(len(rows), _AT_ONCE)):
            similar, ones = self._similarities(batch, weights), np.ones(len(batch))
            gram += similar.T @ similar
            targets += (
                sparse.csr_array((ones, (self.classes[batch], np.arange(len(batch)))), (class_count, len(batch)))
                @ similar
            )
        return gram, targets.T


def _factor(matrix: Floats) -> tuple[Floats, bool]:
    return linalg.cho_factor(matrix.T, lower=True, check_finite=False)
