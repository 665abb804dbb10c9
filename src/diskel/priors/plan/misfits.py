"""Where an outline is unlike that of every example."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from diskel.core.arrays import Array, Floats
from diskel.priors.plan.alignment import Alignments, residuals
from diskel.priors.plan.contours import DIRECTION, GAUGE, POSITION

ASPECTS = ("direction", "thickness", "clearance", "position")

_BLURS = (1.5, 4.0, 4.0, 5.0)  # in points
_FLOORS = np.array([0.015, 0.015, 0.025, 0.05])  # misfits this small are the noise of tracing


def misfits(contour: Array, alignments: Alignments) -> Floats:
    """(ASPECTS, POINTS): the logarithm of how far each stretch differs from the example that it is most like.

    Each stretch takes its own example, so the legs of one and the head of another make a good shape.
    """
    left = residuals(contour, alignments)
    aspects = abs(left[:, DIRECTION]), abs(left[:, GAUGE].real), abs(left[:, GAUGE].imag), abs(left[:, POSITION])
    blurred = [gaussian_filter1d(aspect, blur, mode="wrap") for aspect, blur in zip(aspects, _BLURS, strict=True)]
    return np.log1p(np.min(blurred, axis=1) / _FLOORS[:, None])
