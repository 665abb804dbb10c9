"""A prior for each class, and its say in a close call."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from diskel.core.arrays import Floats
from diskel.core.batch import map_in_parallel
from diskel.errors import InputError
from diskel.matching import Descriptions, StoredShapes
from diskel.priors import ArticulationPrior
from diskel.retrieval import Gallery
from diskel.retrieval.labels import Label

# Limbs are far noisier evidence than outlines: a prior may lengthen a distance by 2% at most.
_WEIGHT = 0.002
_MOST_DEFICIT = 10.0


def fit_priors(gallery: Gallery, mirror: bool, n_jobs: int | None) -> dict[Label, ArticulationPrior]:
    """The prior of each class whose examples have limbs in common."""
    members: dict[Label, list[int]] = {}
    for index, label in zip(gallery.indexes, gallery.labels, strict=True):
        members.setdefault(label, []).append(index)
    examples = map(gallery.stored_shapes, members.values())
    priors = map_in_parallel(partial(_fit, mirror), examples, "priors", n_jobs, len(members))
    return {label: prior for label, prior in zip(members, priors, strict=True) if prior is not None}


def penalties(priors: Mapping[Label, ArticulationPrior], classes: list[Label], queries: Descriptions) -> Floats:
    """(n, classes): what to add to each score, for limbs that are less likely there than in the likeliest class.

    Likelihoods are densities, so a wide prior that forgives every pose gains less from each.
    """
    fits = np.zeros((queries.size, len(classes)))  # without a prior, as likely as for an arbitrary shape
    if priors and queries.size:
        for column, label in enumerate(classes):
            if label in priors:
                fits[:, column] = priors[label].assess(queries).log_likelihoods
    return _WEIGHT * np.minimum(fits.max(axis=1, keepdims=True) - fits, _MOST_DEFICIT)


def _fit(mirror: bool, examples: StoredShapes) -> ArticulationPrior | None:
    try:
        return ArticulationPrior.fit(examples, mirror=mirror, n_jobs=1)
    except InputError:
        return None
