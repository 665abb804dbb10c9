"""Kernel ridge regression from features to classes, with the scores that examples get when their fold is left out.

A class's score is a weighted sum of a shape's kernels with some basis examples. If those are all the examples, the
regression is exact. Otherwise it is Nyström's approximation, whose time grows in step with the examples.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from diskel.classifier.features.kernels import combined_kernels
from diskel.classifier.features.scaling import Scaler
from diskel.classifier.features.vectors import Features
from diskel.classifier.training.folds import Fold
from diskel.core.arrays import Floats, Integers
from diskel.core.batch import batches, map_on_threads

_JITTER = 1e-3  # keeps Nyström's system solvable when examples repeat
_BATCH_SIZE = 1024


class RidgeSetting(NamedTuple):
    """What is chosen before a regression is solved."""

    feature_weights: Floats
    ridge: float


class RidgeSolution(NamedTuple):
    """One solved regression, in single precision."""

    coefficients: Floats  # (basis, classes)
    held_out_scores: Floats  # (rows, classes): of each fold's scored rows, without that fold


class Regression(NamedTuple):
    """The examples, and what stays the same for every setting."""

    features: Features  # as measured
    classes: Integers
    scaler: Scaler
    basis: Features  # scaled
    folds: list[Fold]

    def solve(self, settings: list[RidgeSetting], n_jobs: int | None) -> list[RidgeSolution]:
        """For each setting."""
        kernels = combined_kernels(self.basis, self.basis, np.array([one.feature_weights for one in settings]))
        method = self._exact if len(self.basis.size) == len(self.classes) else self._nystrom
        return map_on_threads(lambda i: method(kernels[i].astype(float), settings[i]), range(len(settings)), n_jobs)

    def _exact(self, kernel: Floats, setting: RidgeSetting) -> RidgeSolution:
        """Without a fold, its errors are its coefficients divided by its block of the system's inverse."""
        kernel[np.diag_indices_from(kernel)] += setting.ridge
        root, targets = inverse_root(kernel), self._one_hot(np.arange(len(kernel))).toarray()
        coefficients, scores = root @ (root.T @ targets), []
        for left_out, scored in self.folds:
            block = root[left_out]
            errors = np.linalg.solve(block @ block.T, coefficients[left_out])
            scores.append(targets[scored] - errors[left_out.searchsorted(scored)])
        return _solution(coefficients, scores)

    def _nystrom(self, basis_kernel: Floats, setting: RidgeSetting) -> RidgeSolution:
        """Without a fold, the normal equations lose that fold's terms."""
        weights, scores = setting.feature_weights, []
        gram, sums = self._normal_equations(np.arange(len(self.classes)), weights)
        gram += setting.ridge * (basis_kernel + _JITTER * np.eye(len(gram)))
        for left_out, scored in self.folds:
            own_gram, own_sums = self._normal_equations(left_out, weights)
            solved = _solve_positive(gram - own_gram, self._kernel(scored, weights).T)
            scores.append(solved.T @ (sums - own_sums))
        return _solution(_solve_positive(gram, sums), scores)

    def _normal_equations(self, rows: Integers, weights: Floats) -> tuple[Floats, Floats]:
        """The (basis, basis) matrix and the (basis, classes) right side to which some examples add up."""
        count = len(self.basis.size)
        gram, sums = np.zeros((count, count)), np.zeros((self.classes.max() + 1, count))
        for batch in map(rows.take, batches(len(rows), _BATCH_SIZE)):
            kernel = self._kernel(batch, weights)
            gram += kernel.T @ kernel
            sums += self._one_hot(batch).T @ kernel
        return gram, sums.T

    def _kernel(self, rows: Integers, weights: Floats) -> Floats:
        return combined_kernels(self.scaler.apply(self.features.take(rows)), self.basis, weights[None])[0].astype(float)

    def _one_hot(self, rows: Integers) -> sparse.csr_array:
        return sparse.eye_array(self.classes.max() + 1, format="csr")[self.classes[rows]]


def inverse_root(matrix: Floats) -> Floats:
    """The triangular R for which R Rᵀ is the inverse of a symmetric positive definite matrix."""
    # NumPy's factorization releases the interpreter lock, where SciPy's does not.
    return linalg.lapack.dtrtri(np.linalg.cholesky(matrix.T).T, overwrite_c=True)[0]


def _solve_positive(matrix: Floats, right: Floats) -> Floats:
    return linalg.cho_solve((np.linalg.cholesky(matrix.T).T, False), right, check_finite=False)


def _solution(coefficients: Floats, scores: Sequence[Floats]) -> RidgeSolution:
    held_out = np.vstack([coefficients[:0], *scores], dtype=np.float32)
    return RidgeSolution(coefficients.astype(np.float32), held_out)
