"""From a query's nearest examples to how far it is from each class."""

import numpy as np

from diskel.classifier.evidence.neighbors import ASKED, Neighbors
from diskel.core.arrays import Floats, Integers

NEAR_COPY = 0.3  # distances under this are those of a noisy copy
FARTHEST = 3.0  # stands for an example that may not be used

_CROWD = 10  # neighbours by which an example's surroundings are judged
_SOFTNESS = 16  # the power of the soft minimum over a class's examples
_NOISE = 0.02  # distances this small say nothing more than "the same"


def crowding_scales(own: Neighbors) -> Floats:
    """(n,), from the examples' neighbours. One in a crowd is near to everything, so its distances count for more."""
    nearest = np.sort(own.distances[..., ASKED], axis=1)[:, :_CROWD]
    usable = np.isfinite(nearest)
    means = np.where(usable, nearest, 0).sum(axis=1) / usable.sum(axis=1).clip(1)
    return np.sqrt(np.where(usable.any(axis=1), means, 1).clip(NEAR_COPY))


def class_distances(distances: Floats, classes: Integers, count: int) -> Floats:
    """(m, count): the logarithm of a soft minimum over each class. The distances and their classes are (m, k)."""
    weights = distances.clip(_NOISE, FARTHEST).astype(float) ** -_SOFTNESS
    totals = np.zeros((len(weights), count))
    np.add.at(totals, (np.arange(len(weights))[:, None], classes), weights)
    # A class with no example among the nearest is somewhat farther than most of them.
    usable = np.sort(np.where(np.isfinite(distances), weights, np.inf), axis=1)
    floors = np.minimum(usable[:, :1], weights.max(axis=1, keepdims=True)) / 2
    return -np.log(np.maximum(totals, floors)) / _SOFTNESS
