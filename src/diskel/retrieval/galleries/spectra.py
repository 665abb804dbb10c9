"""Short vectors that stand in for shapes.

The strength of each wave along an outline's values does not depend on where the outline starts, or on mirroring.
The strengths are reduced to the components that warping upsets least, which ``tools/learn_spectra.py`` finds.
"""

from functools import cache
from pathlib import Path

import numpy as np

from diskel.core.arrays import Floats
from diskel.io import storage
from diskel.matching import Descriptions
from diskel.matching.projection import EVEN_VALUES, TYPICAL_DISTANCE
from diskel.matching.views import VIEWS

PATH = Path(__file__).with_name("spectra.diskel")

WAVES = 14
COMPONENTS = 96

_EMBEDDED_AT_ONCE = 256


def wave_strengths(shapes: Descriptions) -> Floats:
    """(n, views, WAVES * VALUES), on the scale of the distance in each view."""
    waves = np.fft.rfft(shapes.values().astype(np.float32), axis=2, norm="forward")[:, :, :WAVES]
    strengths = np.abs(waves)
    # An even value's mean keeps its sign, and has no twin at a negative frequency.
    strengths[:, :, 0, :EVEN_VALUES] = waves[:, :, 0, :EVEN_VALUES].real / np.sqrt(2)
    return strengths.reshape(shapes.size, len(VIEWS), -1) / (TYPICAL_DISTANCE * shapes.varieties[..., None])


def embed(shapes: Descriptions) -> Floats:
    """(n, views, COMPONENTS)."""
    vectors, learned = np.empty((shapes.size, len(VIEWS), COMPONENTS), np.float32), _learned()
    for start in range(0, shapes.size, _EMBEDDED_AT_ONCE):
        rows = np.arange(start, min(start + _EMBEDDED_AT_ONCE, shapes.size))
        vectors[rows] = (wave_strengths(shapes.take(rows)) - learned["means"]) @ learned["components"]
    return vectors


@cache
def _learned() -> dict[str, Floats]:
    return {name: array.astype(np.float32) for name, array in storage.load(PATH, "spectra").arrays.items()}
