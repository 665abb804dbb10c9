"""What follows from a query's being farther from every class than the examples are: it is spoiled, or a stranger."""

import numpy as np
from scipy.special import expit

from diskel.classifier.evidence.voting import NEAR_COPY
from diskel.core.arrays import Booleans, Floats

_ENOUGH_HELD_OUT = 10
_UNRELATED = 0.8  # shapes of different kinds are seldom nearer than this
_FENCE = 2.5  # interquartile ranges past the third quartile, beyond which an example is a bad mask

# In logarithms of distances. A query is as likely spoiled as whole at a strangeness that is partly the same for all
# sets, and partly the third quartile of the examples' own.
_USUAL_LIMIT = -0.12
_OWN_SHARE = 0.4
_USUAL_QUARTILE = -0.35
_SPOILED_WIDTH = 0.036
_LEAST_SPOILED = 0.05  # a smaller chance is not worth the search


def spoiled_chances(strangeness: Floats, held_out: Floats) -> Floats:
    """(m,): how likely each query is to be better judged by stretches of its outline than as a whole."""
    quartile = np.quantile(held_out, 0.75) if len(held_out) >= _ENOUGH_HELD_OUT else _USUAL_QUARTILE
    limit = max(quartile, _USUAL_LIMIT + _OWN_SHARE * (quartile - _USUAL_LIMIT))
    return ((expit((strangeness - limit) / _SPOILED_WIDTH) - _LEAST_SPOILED) / (1 - _LEAST_SPOILED)).clip(0)


def are_strangers(strangeness: Floats, nearest: Floats, held_out: Floats, share: float) -> Booleans:
    """Which queries are stranger than all but a `share` of the examples. `nearest` has their least distances."""
    if len(held_out) < _ENOUGH_HELD_OUT:
        return nearest > _UNRELATED
    distances = np.exp(held_out)
    low, high = np.quantile(distances, [0.25, 0.75])
    limit = np.quantile(held_out[distances <= high + _FENCE * (high - low)], 1 - share, method="weibull")
    return (strangeness > limit) & (nearest > NEAR_COPY)
