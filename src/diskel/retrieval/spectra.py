"""A vector for each shape, whose Euclidean distances rank roughly as matching does."""

import numpy as np

from diskel.arrays import Floats
from diskel.matching import Descriptions
from diskel.matching._alignment import unpack

DIMENSIONS = 384


def embed(shapes: Descriptions) -> Floats:
    """(n, DIMENSIONS). The strength of each wave along the outline does not depend on where the outline starts."""
    vectors = np.empty((shapes.size, DIMENSIONS), np.float32)
    for i, codes in enumerate(shapes.codes):
        vectors[i] = np.abs(np.fft.rfft(unpack(codes), axis=1, norm="forward")[:, :4]).ravel()
    return vectors
