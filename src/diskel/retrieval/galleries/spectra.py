"""Short vectors that stand in for shapes, and the scan that ranks a whole collection by them.

The strength of each wave along an outline's values does not depend on where the outline starts, or on mirroring.
The strengths are reduced to the components that warping upsets least, which ``tools/learn_spectra.py`` finds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.io import storage
from diskel.matching import Descriptions
from diskel.matching.projection import EVEN_VALUES, TYPICAL_DISTANCE
from diskel.matching.views import VIEWS
from diskel.retrieval.search.byte_vectors import ByteVectors

PATH = Path(__file__).with_name("spectra.diskel")

WAVES = 14
COMPONENTS = 96

_EMBEDDED_AT_ONCE = 256
_LEAST_SQUARE = np.float32(1e-9)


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


@dataclass(frozen=True, eq=False)
class Spectra:
    """The vectors of n shapes, at one byte a value."""

    codes: Integers  # (views, n, COMPONENTS)
    scales: Floats  # (views, n)

    @classmethod
    def of(cls, shapes: Descriptions) -> "Spectra":
        views = [ByteVectors.encode(vectors) for vectors in embed(shapes).swapaxes(0, 1)]
        return cls(np.stack([view.codes for view in views]), np.stack([view.scales for view in views]))

    @classmethod
    def join(cls, parts: Sequence["Spectra"]) -> "Spectra":
        return cls(np.hstack([part.codes for part in parts]), np.hstack([part.scales for part in parts]))

    def take(self, rows: Integers) -> "Spectra":
        return Spectra(self.codes.take(rows, axis=1), self.scales.take(rows, axis=1))

    def rank(self, query: Floats) -> Floats:
        """Values that grow with the distance from a (views, COMPONENTS) query. As in matching, any near view counts."""
        nearness = np.zeros(self.scales.shape[1], np.float32)
        for view, vectors, vector in zip(VIEWS, self._views, query, strict=True):
            nearness += 1 / (view.handicap**2 * vectors.squared_distances(vector) + _LEAST_SQUARE)
        return -nearness

    @cached_property
    def _views(self) -> list[ByteVectors]:
        return [*map(ByteVectors, self.codes, self.scales)]


@cache
def _learned() -> dict[str, Floats]:
    return {name: array.astype(np.float32) for name, array in storage.load(PATH, "spectra").arrays.items()}
