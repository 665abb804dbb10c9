"""From a query's nearest examples to how far it is from each class."""

import numpy as np

from diskel.classifier.voting.aligner import AS_REQUESTED
from diskel.classifier.voting.nearest import NearestExamples
from diskel.core.arrays import Floats, Integers

NEAR_COPY = 0.3  # distances under this are those of a noisy copy

_BARRED_DISTANCE = 3.0  # stands for an example that may not be used
_LOCAL_NEIGHBORS = 10
_SOFT_MINIMUM_POWER = 16
_NOISE = 0.02  # distances this small say nothing more than "the same"


def local_scales(nearest: NearestExamples) -> Floats:
    """(n,): what to divide the distances to each example by, given the examples that are nearest to it.

    An example in a crowded region is near to everything, so its distances should count as longer.
    """
    distances = np.sort(nearest.distances[..., AS_REQUESTED], axis=1)[:, :_LOCAL_NEIGHBORS]
    usable = np.isfinite(distances)
    means = np.where(usable, distances, 0).sum(axis=1) / usable.sum(axis=1).clip(1)
    return np.sqrt(np.where(usable.any(axis=1), means, 1).clip(NEAR_COPY))


def log_class_distances(distances: Floats, classes: Integers, count: int) -> Floats:
    """(m, count): the logarithm of a soft minimum over each class. The distances and their classes are (m, k)."""
    weights = distances.clip(_NOISE, _BARRED_DISTANCE).astype(float) ** -_SOFT_MINIMUM_POWER
    totals = np.zeros((len(weights), count))
    np.add.at(totals, (np.arange(len(weights))[:, None], classes), weights)
    # A class with no example among the nearest is somewhat farther than the last of them.
    least = np.where(np.isfinite(distances), weights, np.inf).min(axis=1, keepdims=True)
    floors = np.minimum(least, weights.max(axis=1, keepdims=True)) / 2
    return -np.log(np.maximum(totals, floors)) / _SOFT_MINIMUM_POWER
