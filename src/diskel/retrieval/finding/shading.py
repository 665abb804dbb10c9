"""Whether the light and shade at a place in a picture are those of a crop.

A crop's edges are often few and plain, such as one line and a corner, and fit many places. Its shading settles which.
"""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from diskel.core.arrays import Array
from diskel.retrieval.finding.pyramid import Pyramid

_SIDE = 40  # samples across a square crop, at most
_FLAT = 0.5  # grey levels to a sample; gentler slopes are mostly rounding
_SAME = 0.999


@dataclass(frozen=True, eq=False)
class Shading:
    """A crop's slopes of brightness, on a grid.

    Attributes
    ----------
    slopes : (rows, columns) complex array
        Of mean 0 and length 1.
    corner, step : complex, float
        The grid's top left corner, and the side of its squares, in radii from the template's centre.
    freedom : float
        How many independent numbers the slopes amount to: few for one line, and hundreds for a face.
    """

    slopes: Array
    corner: complex
    step: float
    freedom: float

    @classmethod
    def of(cls, crop: Pyramid, pose: tuple[float, complex], pixel: float) -> "Shading":
        """Sample a crop, in whose pixels the template lies at `pose`, no more finely than `pixel` radii."""
        (width, height), (radius, center) = crop.size, pose
        step = min(max(math.sqrt(width * height) / _SIDE, pixel * radius, 1), min(width, height) / 2)
        slopes = _slopes(crop, step, -0.5 - 0.5j, (int(height / step), int(width / step)))
        powers = abs(np.fft.fft2(slopes)) ** 2
        freedom = powers.sum() ** 2 / max((powers**2).sum(), 1)
        return cls(slopes, (-0.5 - 0.5j - center) / radius, step / radius, float(freedom))

    def compare(self, picture: Pyramid, pose: Array) -> tuple[float, float]:
        """The correlation with a picture at a pose, light for dark or not, and its standard deviations above chance."""
        seen = _slopes(picture, pose[0] * self.step, pose[0] * self.corner + pose[1], self.slopes.shape)
        correlation = abs(float(np.vdot(self.slopes, seen).real))
        return correlation, math.atanh(min(correlation, _SAME)) * math.sqrt(self.freedom)


def _slopes(picture: Pyramid, step: complex, corner: complex, shape: tuple[int, ...]) -> Array:
    """Each square is the mean of four samples. Slopes count by their roots, so that faint shading has a say."""
    level = max(int(math.log2(abs(step) / 1.5)), 0)
    # Pillow's coordinates start at a pixel's corner.
    a, b = step / 2 ** (level + 1), (corner + 0.5 + 0.5j) / 2**level
    matrix, size = (a.real, -a.imag, b.real, a.imag, a.real, b.imag), (2 * shape[1], 2 * shape[0])
    patch = picture.image(level).transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    down, across = np.gradient(np.asarray(patch.getchannel(0).reduce(2), np.float32))
    slopes = (across + 1j * down) / np.sqrt(np.hypot(across, down) + _FLAT)
    slopes -= slopes.mean()
    return slopes / (np.linalg.norm(slopes) or 1)
