"""What follows from a query's being farther from every class than the examples are: it is spoiled, or a stranger."""

import math

import numpy as np
from scipy.special import expit

from diskel.classifier.voting import NEAR_COPY
from diskel.core.arrays import Booleans, Floats

_ENOUGH_HELD_OUT = 10
_UNRELATED = 0.8  # shapes of different kinds are seldom nearer than this
_FENCE = 2.5  # interquartile ranges past the third quartile, beyond which an example is a bad mask

# In logarithms of distances.
_USUAL_QUARTILE = math.log(0.7)  # the third quartile of members' strangeness, if the examples cannot tell
_HALF_SPOILED = 0.06  # past that quartile
_SPOILED_WIDTH = 0.055


def spoiled_shares(strangeness: Floats, held_out: Floats) -> Floats:
    """(m,) from 0 to 1: how far each query is to be judged by stretches of its outline, and not as a whole."""
    quartile = np.quantile(held_out, 0.75) if len(held_out) >= _ENOUGH_HELD_OUT else _USUAL_QUARTILE
    shares, least = (expit((past - _HALF_SPOILED) / _SPOILED_WIDTH) for past in (strangeness - quartile, 0))
    return ((shares - least) / (1 - least)).clip(0)


def are_strangers(strangeness: Floats, nearest: Floats, held_out: Floats, share: float) -> Booleans:
    """Which queries are stranger than all but a `share` of the examples. `nearest` has their least distances."""
    if len(held_out) < _ENOUGH_HELD_OUT:
        return nearest > _UNRELATED
    distances = np.exp(held_out)
    low, high = np.quantile(distances, [0.25, 0.75])
    limit = np.quantile(held_out[distances <= high + _FENCE * (high - low)], 1 - share, method="weibull")
    return (strangeness > limit) & (nearest > NEAR_COPY)
