"""A picture at full size, half size and so on, with the edges of each found when they are first needed."""

import numpy as np
from PIL import Image

from diskel.core.arrays import Array
from diskel.retrieval.finding.edges import DirectedEdges

# A step in colour counts as one twice as high in brightness, since shade and grain change brightness alone.
_WEIGHTS = {"L": (1,), "YCbCr": (1, 4, 4)}


class Pyramid:
    """Level ``k`` of a grey, RGB or RGBA picture has pixels ``2 ** k`` times as wide as its own."""

    def __init__(self, image: Image.Image) -> None:
        self.size = image.size
        self._images = {0: image if image.mode in _WEIGHTS else _opaque(image).convert("YCbCr")}
        self._edges: dict[int, DirectedEdges] = {}

    def image(self, level: int) -> Image.Image:
        """A level, whose first channel is its brightness."""
        if level not in self._images:
            self._images[level] = self._images[0].reduce(2**level)
        return self._images[level]

    def window(self, left: int, top: int, side: int) -> "Pyramid":
        """The pyramid of a square of the picture, or of as much of it as there is."""
        right, bottom = min(left + side, self.size[0]), min(top + side, self.size[1])
        # Pillow's crop refuses large pictures.
        size, box = (right - left, bottom - top), (left, top, right, bottom)
        return Pyramid(self._images[0].resize(size, Image.Resampling.NEAREST, box))

    def edges(self, level: int) -> DirectedEdges:
        """The edges at a level, in its pixels."""
        if level not in self._edges:
            image = self.image(level)
            self._edges[level] = DirectedEdges.of(np.asarray(image), _WEIGHTS[image.mode])
        return self._edges[level]


def from_level(places: Array, level: int) -> Array:
    """Complex places at a level, as places in the picture. A negative level takes them the other way."""
    return (places + (0.5 + 0.5j)) * 2.0**level - (0.5 + 0.5j)


def poses_from_level(poses: Array, level: int) -> Array:
    """As `from_level`, for rows of a complex factor and a place."""
    return np.column_stack([poses[:, 0] * 2.0**level, from_level(poses[:, 1], level)])


def radii_at(level: int, radii: tuple[float, float]) -> tuple[float, float]:
    """A range of lengths in the picture, in the pixels of a level."""
    return radii[0] / 2**level, radii[1] / 2**level


def _opaque(image: Image.Image) -> Image.Image:
    """What is clear becomes grey, against which both black ink and white show."""
    if image.mode == "RGB":
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image).convert("RGB")
