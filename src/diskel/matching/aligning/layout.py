"""What an alignment reads of an outline, and in which order.

Each of a point's values is even, so that mirroring leaves it alone, or odd, so that mirroring negates it. One
description then serves a shape and its mirror image.
"""

import numpy as np

from diskel.core.arrays import Integers

POINTS = 64
VALUES = 24  # bytes for each point
EVEN_VALUES = 14  # these come first
TYPICAL_DISTANCE = 150  # between the values of two unrelated points

# An alignment starts at every STEP-th point at once, so those points are stored side by side.
STEP = 4
_STORED_ORDER = np.arange(POINTS).reshape(-1, STEP).T.ravel()
# Where each of the (POINTS, VALUES) is stored: two values of every point, then the next two.
CODE_PLACES = np.arange(POINTS * VALUES).reshape(POINTS, -1, 2)[_STORED_ORDER].swapaxes(0, 1).ravel().argsort()


def unpack_codes(codes: Integers) -> Integers:
    """(..., POINTS * VALUES) stored bytes as (..., POINTS, VALUES)."""
    return codes.take(CODE_PLACES.reshape(POINTS, VALUES), axis=-1)
