"""Which sections really move: a protrusion need not be a part, as the two ends of an ellipse show."""

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats
from diskel.priors.frames import base
from diskel.priors.limbs import AFTER, BEFORE, TIP

LEAST_SWING = 4.0  # degrees

_LEAST_PLAY = np.radians(1.5)  # no section is trusted more than this to hold the body's direction
_FENCE = 0.5  # of the range of the middle four fifths: angles farther outside it count no further
_SHORTEST_LEVER = 0.3  # an angle seen over a shorter way than this is mostly the noise of its tip


def swings(corners: Array, present: Booleans) -> Floats:
    """The standard deviation, in degrees, of each of m sections' directions against the body, over n shapes.

    `corners` is (n, m, 4). The body's direction is that of the sections and their bases, each weighted by how
    steadily it keeps with the rest. Stretching a limb is not a swing.
    """
    limbs, bases = corners[..., TIP] - base(corners), corners[..., AFTER] - corners[..., BEFORE]
    spans, seen = np.hstack([limbs, bases]), np.hstack([present, present])
    lengths = np.abs(spans)
    directions = np.where(seen, spans / lengths.clip(1e-9), 0)
    counts = seen.sum(axis=0).clip(1)
    levers = ((lengths * seen).sum(axis=0) / counts / _SHORTEST_LEVER).clip(max=1)
    # Start from the one shape that has most, then alternate between the body's turns and the spans' usual directions.
    usual, weights = directions[seen.sum(axis=1).argmax()], levers**2
    for _ in range(8):
        turns = _unit((directions * usual.conj()) @ weights)
        upright = directions * turns.conj()[:, None]
        usual = _unit(upright.sum(axis=0))
        deviations = _deviations(np.angle(upright * usual.conj()), seen)
        weights = levers**2 / (deviations**2 + _LEAST_PLAY**2)
    return np.degrees(deviations * levers)[: corners.shape[1]]


def _unit(directions: Array) -> Array:
    return directions / np.abs(directions).clip(1e-12)


def _deviations(angles: Floats, seen: Booleans) -> Floats:
    """Standard deviations that a few bad masks cannot inflate."""
    deviations = np.zeros(seen.shape[1])
    for span in np.flatnonzero(seen.sum(axis=0) > 1):
        own = angles[seen[:, span], span]
        low, high = np.quantile(own, [0.1, 0.9])
        reach = _FENCE * (high - low)
        deviations[span] = own.clip(low - reach, high + reach).std(ddof=1)
    return deviations
