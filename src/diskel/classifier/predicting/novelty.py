"""What follows from a query's being farther from every class than the examples are: it is spoiled, or of no class.

A shape's novelty is the logarithm of its distance from the nearest class. `held_out` is that of held-out examples.
"""

import numpy as np
from scipy.special import expit

from diskel.classifier.voting.votes import NEAR_COPY
from diskel.core.arrays import Booleans, Floats

_ENOUGH_HELD_OUT = 10
_UNRELATED = 0.8  # shapes of different kinds are seldom nearer than this
_OUTLIER_FENCE = 2.5  # interquartile ranges past the third quartile, beyond which an example is a bad mask

# A query is as likely spoiled as whole at a novelty that lies between one that is the same for all sets, and the third
# quartile of the examples' own.
_COMMON_LIMIT = -0.12
_QUARTILE_SHARE = 0.4
_DEFAULT_QUARTILE = -0.35
_SPOILED_WIDTH = 0.036
_LEAST_SPOILED = 0.05  # a smaller probability is not worth a partial search


def spoiled_probabilities(novelty: Floats, held_out: Floats) -> Floats:
    """(m,): how likely each query is to be better judged by stretches of its outline than as a whole."""
    quartile = np.quantile(held_out, 0.75) if len(held_out) >= _ENOUGH_HELD_OUT else _DEFAULT_QUARTILE
    limit = max(quartile, _COMMON_LIMIT + _QUARTILE_SHARE * (quartile - _COMMON_LIMIT))
    return ((expit((novelty - limit) / _SPOILED_WIDTH) - _LEAST_SPOILED) / (1 - _LEAST_SPOILED)).clip(0)


def are_rejected(novelty: Floats, least_distances: Floats, held_out: Floats, share: float) -> Booleans:
    """Which queries are more novel than all but a `share` of the examples, and are no copy of any."""
    if len(held_out) < _ENOUGH_HELD_OUT:
        return least_distances > _UNRELATED
    distances = np.exp(held_out)
    low, high = np.quantile(distances, [0.25, 0.75])
    limit = np.quantile(held_out[distances <= high + _OUTLIER_FENCE * (high - low)], 1 - share, method="weibull")
    return (novelty > limit) & (least_distances > NEAR_COPY)
