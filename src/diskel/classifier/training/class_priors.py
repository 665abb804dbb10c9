"""An articulation prior for each class, and its say among the likeliest classes."""

from functools import partial
from typing import NamedTuple

import numpy as np

from diskel.classifier.training.folds import scored_rows
from diskel.classifier.training.train import HeldOut
from diskel.classifier.training.weights import tune_evidence
from diskel.classifier.voting.shortlists import smallest_in_rows
from diskel.core.arrays import Floats, Integers
from diskel.core.batch import map_in_parallel
from diskel.matching import Descriptions, StoredShapes
from diskel.priors import ArticulationPrior

_CONTENDERS = 4  # classes whose priors are asked about a shape
_DEFAULT_WEIGHT = 0.3  # log odds for each unit of log-likelihood
_TRIAL_FOLDS = 3
_MOST_TRIED = 400


class ClassPriors(NamedTuple):
    """The priors, in the order of the classes, and the weight that held-out examples gave them."""

    priors: list[ArticulationPrior]
    weight: float

    @staticmethod
    def fit(
        shapes: StoredShapes, classes: Integers, held_out: HeldOut, mirror: bool, n_jobs: int | None
    ) -> "ClassPriors":
        """The weight is learned with priors that were fitted without a few of the folds."""
        left_out = np.zeros(len(classes), bool)
        for fold in held_out.folds[:_TRIAL_FOLDS]:
            left_out[fold.left_out] = True
        left_out &= np.isin(classes, classes[~left_out])
        scored = scored_rows(held_out.folds)
        tried, weight = np.flatnonzero(left_out[scored])[:_MOST_TRIED], _DEFAULT_WEIGHT
        if len(tried):
            rows, log_odds = scored[tried], held_out.log_odds[tried]
            trial = ClassPriors(_fit_each(shapes, np.where(left_out, -1, classes), mirror, n_jobs), 1)
            evidence = np.array([log_odds, trial.log_odds(shapes.descriptions.take(rows), log_odds)])
            others, own = tune_evidence(evidence, np.array([1, _DEFAULT_WEIGHT]), classes[rows])
            weight = float(own / others)
        return ClassPriors(_fit_each(shapes, classes, mirror, n_jobs), weight)

    def log_odds(self, queries: Descriptions, before: Floats) -> Floats:
        """What to add to the (m, classes) log odds. A class that is not asked fares as the worst that is."""
        contenders, likelihoods = smallest_in_rows(-before, _CONTENDERS), np.full(before.shape, np.nan)
        for one in np.unique(contenders):
            rows = np.flatnonzero((contenders == one).any(axis=1))
            likelihoods[rows, one] = self.priors[one].assess(queries.take(rows), n_jobs=1).log_likelihoods
        return self.weight * np.nan_to_num(likelihoods - np.nanmin(likelihoods, axis=1, keepdims=True))


def _fit_each(shapes: StoredShapes, classes: Integers, mirror: bool, n_jobs: int | None) -> list[ArticulationPrior]:
    count, fit = classes.max() + 1, partial(ArticulationPrior.fit, mirror=mirror, n_jobs=1)
    members = (shapes.take(np.flatnonzero(classes == one)) for one in range(count))
    return [*map_in_parallel(fit, members, "priors", n_jobs, count)]
