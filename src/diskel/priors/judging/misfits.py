"""Where an outline is unlike that of every example."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from diskel.core.arrays import Floats
from diskel.priors.plan.alignment import residuals
from diskel.priors.plan.atlas import Placement
from diskel.priors.plan.contours import DIRECTION, GAUGE, POINTS, STEPS, invert

ASPECTS = ("direction", "thickness", "clearance")

_BLURS = (1.5, 4.0, 4.0)  # in points
_FLOORS = np.array([0.015, 0.015, 0.025])  # misfits this small are the noise of tracing
_PROFILE_BLUR = 3.0
_ASSUMED_EXAMPLES = 2  # that say that all parts of the plan vary alike


def misfits(placement: Placement) -> Floats:
    """(ASPECTS, POINTS): the logarithm of how far each stretch differs from the example that it is most like.

    Each stretch takes its own example, so the legs of one and the head of another make a good shape.
    """
    left = residuals(placement.traits, placement.neighbours)
    aspects = abs(left[:, DIRECTION]), abs(left[:, GAUGE].real), abs(left[:, GAUGE].imag)
    blurred = [gaussian_filter1d(aspect, blur, mode="wrap") for aspect, blur in zip(aspects, _BLURS, strict=True)]
    return np.log1p(np.min(blurred, axis=1) / _FLOORS[:, None])


def fit_profile(found: Floats, places: Floats) -> Floats:
    """(ASPECTS, POINTS): how much more than elsewhere new shapes misfit at each point of the plan.

    `found` is the (n, ASPECTS, POINTS) misfits of examples that were held out, whose points lie at `places`.
    """
    where = np.rint(invert(places, STEPS)).astype(int)[:, None] % POINTS
    excess = np.take_along_axis(found - found.mean(axis=2, keepdims=True), where, axis=2)
    return gaussian_filter1d(excess.sum(axis=0) / (len(found) + _ASSUMED_EXAMPLES), _PROFILE_BLUR, mode="wrap")


def beyond_profile(found: Floats, places: Floats, profile: Floats) -> Floats:
    """(n, ASPECTS, POINTS) misfits, less what is usual at their places."""
    return found - profile[:, np.rint(places).astype(int) % POINTS].swapaxes(0, 1)
