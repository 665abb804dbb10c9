"""Where an outline is unlike that of every example."""

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.priors.plan.boundaries import DIRECTION, GAUGE, POSITION, blurred
from diskel.priors.plan.warps import Warps

ASPECTS = ("direction", "thickness", "clearance", "position")

_BLURS = (1.5, 4.0, 4.0, 5.0)  # in points
_FLOORS = np.array([0.015, 0.015, 0.025, 0.05])  # misfits this small are the noise of tracing


def find_misfits(traits: Array, neighbors: Warps) -> Floats:
    """(n, ASPECTS, POINTS): the logarithm of how far each stretch differs from the example that it is most like.

    Each stretch takes its own example, so the legs of one and the head of another make a good shape.
    """
    left = traits[:, None] - neighbors.matched_traits()
    aspects = left[:, :, DIRECTION], left[:, :, GAUGE].real, left[:, :, GAUGE].imag, left[:, :, POSITION]
    used = np.isfinite(neighbors.costs)[..., None]
    least = [
        blurred(abs(aspect), blur).min(axis=1, where=used, initial=np.inf)
        for aspect, blur in zip(aspects, _BLURS, strict=True)
    ]
    return np.log1p(np.stack(least, axis=1) / _FLOORS[:, None])
