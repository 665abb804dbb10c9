"""A picture's edges: thin, placed below a pixel, each with its direction and contrast."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import leaf_kernel, leaf_vector_kernel
from diskel.core.forks import cached_property

# Directions are bytes, so their differences wrap as those of lines do: light on dark equals dark on light.
HALF_TURN = 256
SUBPIXELS = 128

_LEAST_CONTRAST = 3
# The gradient that the filters below give for a step of one grey level.
_STEP_GRADIENT = 48


@dataclass(frozen=True, eq=False)
class DirectedEdges:
    """The ridges of a picture's colour gradient, smoothed by one pixel.

    Attributes
    ----------
    contrast : (height, width) uint8 array
        The height of the step, in grey levels. It is 0 where there is no edge.
    direction : (height, width) uint8 array
        The angle of the normal, clockwise on screen from the x axis, in `HALF_TURN` steps to 180 degrees.
    shift : (2, height, width) int8 array
        The ``(x, y)`` of the ridge from the pixel's centre, in `SUBPIXELS` steps to a pixel.

    Examples
    --------
    >>> edges = DirectedEdges.of(np.array([[0, 0, 0, 0, 90, 90, 90, 90]], np.uint8))
    >>> edges.points, edges.normals, edges.contrasts
    (array([[3.5, 0. ]]), array([0.]), array([90], dtype=uint8))
    """

    contrast: Integers
    direction: Integers
    shift: Integers

    @classmethod
    def of(cls, pixels: Integers, weights: ArrayLike | None = None) -> "DirectedEdges":
        """Find the edges of a uint8 array of (height, width) or (height, width, channels).

        A step's squared contrast is the sum over the channels, times their `weights`. By default it is their mean.
        """
        planes = np.require(np.moveaxis(np.atleast_3d(pixels), 2, 0), np.uint8, ("C", "W"))
        size = planes.shape[1:]
        edges = cls(np.empty(size, np.uint8), np.empty(size, np.uint8), np.empty((2, *size), np.int8))
        work = np.zeros((11, size[1] + 4), np.float32)
        weights = np.full(len(planes), 1 / len(planes) if weights is None else weights, np.float32)
        _find_edges(planes, weights, work, edges.contrast, edges.direction, edges.shift)
        return edges

    @property
    def points(self) -> Floats:
        """The (n, 2) ``(x, y)`` of the edges, row by row."""
        y, x = np.divmod(self.pixels, self.contrast.shape[1])
        return np.column_stack([x, y]) + self.shift.reshape(2, -1)[:, self.pixels].T / SUBPIXELS

    @property
    def normals(self) -> Floats:
        """The (n,) angle of the normal at each of `points`, in radians from 0 to pi."""
        return self.direction.ravel()[self.pixels] * (np.pi / HALF_TURN)

    @property
    def contrasts(self) -> Integers:
        """The (n,) contrast at each of `points`."""
        return self.contrast.ravel()[self.pixels]

    @cached_property
    def pixels(self) -> Integers:
        """The (n,) flat index of the pixel of each of `points`."""
        return np.flatnonzero(self.contrast > 0)


@leaf_kernel
def _find_edges(
    planes: Integers, weights: Floats, work: Floats, contrast: Integers, direction: Integers, shift: Integers
) -> None:
    """Only three rows of gradients are held at a time. They take turns in `work`."""
    channels, height, _ = planes.shape
    heights, real, imaginary, smooth, slope = work[:3], work[3:6], work[6:9], work[9], work[10]
    for y in range(height + 1):
        row, last, first = y % 3, (y + 2) % 3, (y + 1) % 3
        if y < height:
            for channel in range(channels):
                _filter_down(planes[channel], y, smooth, slope)
                _add_gradient(smooth, slope, weights[channel], channel > 0, real[row], imaginary[row])
            _step_heights(real[row], imaginary[row], heights[row])
        if y > 0:
            above, below = heights[first if y > 1 else last], heights[row if y < height else last]
            _directions(real[last], imaginary[last], direction[y - 1])
            _ridges(above, heights[last], below, real[last], contrast[y - 1], shift[0, y - 1], shift[1, y - 1])


@leaf_vector_kernel
def _filter_down(plane: Integers, y: int, smooth: Floats, slope: Floats) -> None:
    """Binomial smoothing and its derivative, down the columns. The picture is continued by its border."""
    last, width = plane.shape[0] - 1, plane.shape[1]
    top, upper, lower, bottom = max(y - 2, 0), max(y - 1, 0), min(y + 1, last), min(y + 2, last)
    for x in range(width):
        a, b = np.float32(plane[top, x]), np.float32(plane[upper, x])
        d, e = np.float32(plane[lower, x]), np.float32(plane[bottom, x])
        smooth[x + 2] = a + e + np.float32(4) * (b + d) + np.float32(6) * np.float32(plane[y, x])
        slope[x + 2] = e - a + np.float32(2) * (d - b)
    for x in range(2):
        smooth[x], smooth[width + 2 + x] = smooth[2], smooth[width + 1]
        slope[x], slope[width + 2 + x] = slope[2], slope[width + 1]


@leaf_vector_kernel
def _add_gradient(smooth: Floats, slope: Floats, weight: float, add: bool, real: Floats, imaginary: Floats) -> None:
    """The gradient, squared as a complex number. That doubles its angle, so channels of opposite sign add up."""
    kept = np.float32(add)
    for x in range(len(smooth) - 4):
        dx = smooth[x + 4] - smooth[x] + np.float32(2) * (smooth[x + 3] - smooth[x + 1])
        dy = slope[x] + slope[x + 4] + np.float32(4) * (slope[x + 1] + slope[x + 3]) + np.float32(6) * slope[x + 2]
        real[x] = kept * real[x] + weight * (dx * dx - dy * dy)
        imaginary[x] = kept * imaginary[x] + weight * np.float32(2) * dx * dy


@leaf_vector_kernel
def _step_heights(real: Floats, imaginary: Floats, heights: Floats) -> None:
    """The heights are one place to the right, between copies of the first and the last."""
    unit, width = np.float32(1 / _STEP_GRADIENT**2), len(real) - 4
    for x in range(width):
        heights[x + 1] = math.sqrt(unit * math.sqrt(real[x] * real[x] + imaginary[x] * imaginary[x]))
    heights[0], heights[width + 1] = heights[1], heights[width]


@leaf_vector_kernel
def _directions(real: Floats, imaginary: Floats, direction: Integers) -> None:
    eighth = np.float32(HALF_TURN / 8)
    for x in range(len(direction)):
        across, down = abs(real[x]), abs(imaginary[x])
        tangent = min(across, down) / (max(across, down) + np.float32(1e-9))
        # A quadratic for the arctangent, right to a fifth of a step, lets the loop use vector instructions.
        angle = eighth * tangent * (np.float32(1.3476) - np.float32(0.3476) * tangent)
        angle = np.float32(2) * eighth - angle if down > across else angle
        angle = np.float32(4) * eighth - angle if real[x] < 0 else angle
        angle = np.float32(8) * eighth - angle if imaginary[x] < 0 else angle
        direction[x] = np.uint8(np.int32(angle + np.float32(0.5)))


@leaf_vector_kernel
def _ridges(
    above: Floats, heights: Floats, below: Floats, real: Floats, contrast: Integers, dx: Integers, dy: Integers
) -> None:
    """Keep the pixels that top their two neighbours across the edge, and place each by a parabola through the three."""
    for x in range(len(contrast)):
        left, height, right, up, down = heights[x], heights[x + 1], heights[x + 2], above[x + 1], below[x + 1]
        upright = real[x] > 0
        rise, fall = height - (left if upright else up), height - (right if upright else down)
        ridge = (rise > 0) & (fall >= 0) & (height >= np.float32(_LEAST_CONTRAST))
        shift = np.int32(np.float32(SUBPIXELS / 2) * (rise - fall) / (abs(rise) + abs(fall) + np.float32(1e-9)))
        contrast[x] = np.uint8(np.int32(min(height + np.float32(0.5), np.float32(255)))) * np.uint8(ridge)
        dx[x], dy[x] = np.int8(shift * upright), np.int8(shift * (not upright))
