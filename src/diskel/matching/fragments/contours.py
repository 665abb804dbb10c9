"""Outer outlines, described by what is near each point alone, so that damage elsewhere changes nothing there."""

import math
from typing import NamedTuple

import numpy as np
from scipy import fft

from diskel.core.arrays import Array, Floats, Integers, as_complex, join_rows
from diskel.core.rings import arc_lengths, moments, resample
from diskel.matching.describing._context import touching_curvatures
from diskel.matching.describing.description import Descriptions
from diskel.matching.stored import StoredShapes, store_described
from diskel.shape import Shape

SAMPLES = 256  # of a query
TARGET_SAMPLES = 128  # of a shape that is laid on it

# What is known at each point: its place and unit tangent; how far the outline turns near it and farther round it, in
# radians; the logarithms of its roughness and of how thin its limb is; its heading, in turns; and 1 on a straight edge.
X, Y, TANGENT_X, TANGENT_Y, NEAR_TURN, FAR_TURN, ROUGHNESS, THINNESS, HEADING, STRAIGHTNESS = range(10)

# Lengths are in units of the root of the area.
_GRAIN = 0.008  # the blur under which roughness is seen
_BLUR = 0.025
_TURN_BLURS = (0.04, 0.1)
_ROUGHNESS_BLUR = 0.08
_SMOOTHEST = 0.03  # in radians
_WALL = 0.045  # anything nearer to a point is its own roughness, not the far side of a limb
_SHORTEST_EDGE = 0.3
_EDGE_TOLERANCE = 0.004

_DENSE_SAMPLES = 2 * SAMPLES  # at which an outline is measured
_FREQUENCIES = fft.fftfreq(_DENSE_SAMPLES, 1 / _DENSE_SAMPLES).astype(np.float32)
_STAIRCASE_BLUR = 1.5  # in those samples: what takes out the steps of pixels
_BATCH_SIZE = 32


class Contours(NamedTuple):
    """n outlines, each about its centroid and in units of the root of its area."""

    channels: Floats  # (n, channels, samples), evenly spaced
    perimeters: Floats  # (n,)
    frames: Floats  # (n, 3): the x and y of the centroid, and the unit, in pixels

    @staticmethod
    def of(shapes: StoredShapes) -> "Contours":
        """The outer outlines of one or more stored shapes, at `SAMPLES` points."""
        rings = [shapes.rings(index)[0] for index in range(shapes.size)]
        return join_rows(_measure(rings[at : at + _BATCH_SIZE]) for at in range(0, len(rings), _BATCH_SIZE))

    @staticmethod
    def of_shape(shape: Shape) -> "Contours":
        """What one shape would give if it were stored, without the work of describing it."""
        return Contours.of(store_described(shape, Descriptions.join([])))

    def take(self, rows: Integers | slice) -> "Contours":
        """Some of the outlines."""
        return Contours._make(array[rows] for array in self)

    def as_targets(self) -> "Contours":
        """The outlines at `TARGET_SAMPLES` points."""
        return self._replace(channels=self.channels[..., :: SAMPLES // TARGET_SAMPLES].copy())

    def points(self) -> Array:
        """(n, samples), as complex numbers."""
        return self.channels[:, X] + 1j * self.channels[:, Y]

    def to_pixels(self, index: int, points: Array) -> Array:
        """Complex points in the frame of one outline, in its shape's own pixels."""
        x, y, unit = self.frames[index]
        return points * unit + complex(x, y)

    def with_mirror_images(self) -> "Contours":
        """The outlines, and then each flipped from left to right and so read backward."""
        flipped = np.roll(self.channels[..., ::-1], 1, axis=-1)
        flipped[:, [X, TANGENT_Y, HEADING]] *= -1
        return Contours(np.vstack([self.channels, flipped]), np.tile(self.perimeters, 2), np.tile(self.frames, (2, 1)))


def _normalized(ring: Floats) -> tuple[Array, tuple[float, ...]]:
    """Complex points evenly spaced round a ring, in its own frame; and that frame."""
    along, region = arc_lengths(ring), moments(ring)
    unit = max(math.sqrt(abs(region.area)), along[-1] / 100)  # a hairline has next to no area
    return as_complex(resample(ring, along, _DENSE_SAMPLES) - region.centroid) / unit, (*region.centroid, unit)


def _measure(rings: list[Floats]) -> Contours:
    points, frames = map(np.array, zip(*map(_normalized, rings), strict=True))
    waves = fft.fft(points.astype(np.complex64))
    smooth = fft.ifft(waves * _gains(_FREQUENCIES, _STAIRCASE_BLUR / _DENSE_SAMPLES))
    perimeters = np.abs(smooth - np.roll(smooth, 1, axis=1)).sum(axis=1, keepdims=True)

    def blurred(values: Floats, sigma: float) -> Floats:
        return fft.irfft(fft.rfft(values) * _gains(_FREQUENCIES[: _DENSE_SAMPLES // 2 + 1], sigma / perimeters))

    def headings_at(sigma: float) -> Floats:
        return np.angle(fft.ifft(waves * (1j * _FREQUENCIES * _gains(_FREQUENCIES, sigma / perimeters))))

    headings, fine = headings_at(_BLUR), headings_at(_GRAIN)
    curvatures = _wrapped(np.roll(headings, -1, axis=1) - headings) * _DENSE_SAMPLES / perimeters
    turns = [blurred(curvatures, sigma) * sigma * math.sqrt(2 * math.pi) for sigma in _TURN_BLURS]
    roughness = np.log(blurred(np.abs(_wrapped(fine - headings)), _ROUGHNESS_BLUR).clip(0) + _SMOOTHEST)
    thinness = blurred(np.repeat([*map(_thinness, smooth[:, ::2], headings[:, ::2])], 2, axis=1), _BLUR)
    straight = blurred(_middles_of_edges(smooth, perimeters).astype(np.float32), _SHORTEST_EDGE / 4) > 0.02
    tangents = np.cos(headings), np.sin(headings)
    channels = smooth.real, smooth.imag, *tangents, *turns, roughness, thinness, headings / (2 * np.pi), straight
    return Contours(np.stack([channel[:, ::2] for channel in channels], axis=1), perimeters[:, 0].astype(float), frames)


def _gains(frequencies: Floats, sigmas: Floats | float) -> Floats:
    """Those of Gaussian blurs, whose widths are given as shares of the outline."""
    return np.exp(-2 * np.square(np.pi * sigmas * frequencies))


def _wrapped(angles: Floats) -> Floats:
    return angles - 2 * np.pi * np.rint(angles / (2 * np.pi))


def _thinness(points: Array, headings: Floats) -> Floats:
    """The logarithm of the curvature of the largest disc inside that touches each point."""
    curvatures = np.empty((len(points), 2), np.float32)
    normals = np.column_stack([-np.sin(headings), np.cos(headings)])
    touching_curvatures(points.real / _WALL, points.imag / _WALL, normals, curvatures, 0.0)
    return np.log(np.maximum(curvatures[:, 0] / _WALL, 1))


def _middles_of_edges(points: Array, perimeters: Floats) -> Array:
    """Which points are the middle of a stretch of `_SHORTEST_EDGE` that keeps to a line."""

    def offsets(share: float) -> Array:
        steps = np.rint(share * _SHORTEST_EDGE * _DENSE_SAMPLES / perimeters).astype(int)
        return np.take_along_axis(points, (np.arange(_DENSE_SAMPLES) + steps) % _DENSE_SAMPLES, axis=1) - points

    others = [offsets(share) for share in (-0.5, -0.25, 0.25, 0.5)]
    chords = others[-1] - others[0]
    return np.max([np.abs((other * chords.conj()).imag) for other in others], axis=0) < _EDGE_TOLERANCE * np.abs(chords)
