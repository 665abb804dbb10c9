"""A picture at full size, half size and so on, with the edges of each found when they are first needed."""

import numpy as np
from PIL import Image

from diskel.core.arrays import Array
from diskel.retrieval.finding.edges import DirectedEdges

# A step in colour counts as one twice as high in brightness, since shade and grain change brightness alone.
_WEIGHTS = {"L": (1,), "YCbCr": (1, 4, 4)}


class Pyramid:
    """Level ``k`` of a grey or RGB picture has pixels ``2 ** k`` times as wide as its own."""

    def __init__(self, image: Image.Image) -> None:
        self._image = image if image.mode == "L" else image.convert("YCbCr")
        self._edges: dict[int, DirectedEdges] = {}

    def edges(self, level: int) -> DirectedEdges:
        """The edges at a level, in its pixels."""
        if level not in self._edges:
            pixels = np.asarray(self._image.reduce(2**level) if level else self._image)
            self._edges[level] = DirectedEdges.of(pixels, _WEIGHTS[self._image.mode])
        return self._edges[level]


def to_level(places: Array, level: int) -> Array:
    """Complex places in a picture, as places at a level."""
    return (places + (0.5 + 0.5j)) / 2**level - (0.5 + 0.5j)


def from_level(places: Array, level: int) -> Array:
    """The inverse of `to_level`."""
    return to_level(places, -level)
