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


def pack(values: Integers) -> Integers:
    """(..., POINTS, VALUES) bytes as (..., POINTS * VALUES): two values of every point, then the next two."""
    batch = values.shape[:-2]
    pairs = values[..., _STORED_ORDER, :].reshape(*batch, POINTS, VALUES // 2, 2)
    return pairs.swapaxes(-3, -2).reshape(*batch, POINTS * VALUES)


def unpack(codes: Integers) -> Integers:
    """The reverse of `pack`."""
    batch = codes.shape[:-1]
    values = codes.reshape(*batch, VALUES // 2, POINTS, 2).swapaxes(-3, -2).reshape(*batch, POINTS, VALUES)
    return values[..., np.argsort(_STORED_ORDER), :]
