"""Closed rings of points: their moments and length, and resampling and smoothing them."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats
from diskel.core.compiled import kernel, leaf_kernel

Matrix = tuple[tuple[float, float], tuple[float, float]]


class Moments(NamedTuple):
    """The ellipse that stands for a region."""

    area: float
    centroid: Floats
    angle: float  # of the long axis, in radians
    elongation: float  # the long axis over the short one
    length: float  # of the long axis


def moments(ring: Floats) -> Moments:
    """Of the region within a ring."""
    area, x, y, *ellipse = moment_values(np.ascontiguousarray(ring, float))
    return Moments(area, np.array([x, y]), *ellipse)


@leaf_kernel
def moment_values(ring: Floats) -> tuple[float, float, float, float, float, float]:
    """The `moments` for a kernel, with the centroid as x and y.

    In complex numbers, the long axis has half the angle of the mean of z² about the centroid.
    """
    area, middle, second, polar, a = 0.0, 0j, 0j, 0.0, 0j
    for i in range(1, len(ring)):
        b = complex(ring[i, 0] - ring[0, 0], ring[i, 1] - ring[0, 1])
        triangle = (a.conjugate() * b).imag / 2
        area += triangle
        middle += triangle * (a + b)
        second += triangle * (a * a + a * b + b * b)
        polar += triangle * (a * a.conjugate() + a * b.conjugate() + b * b.conjugate()).real
        a = b
    middle *= 1 / (3 * area)
    second, polar = second * (1 / (6 * area)) - middle * middle, polar / (6 * area) - abs(middle) ** 2
    elongation = math.sqrt((polar + abs(second)) / (polar - abs(second))) if polar > abs(second) else math.inf
    angle, length = math.atan2(second.imag, second.real) / 2, math.sqrt(8 * abs(polar + abs(second)))
    return area, ring[0, 0] + middle.real, ring[0, 1] + middle.imag, angle, elongation, length


@kernel
def transformed(points: Floats, matrix: Matrix, x: float, y: float) -> Floats:
    """``points[:, :2] @ matrix + (x, y)``."""
    (a, b), (c, d) = matrix
    moved = np.empty((len(points), 2))
    for i in range(len(points)):
        moved[i, 0], moved[i, 1] = points[i, 0] * a + points[i, 1] * c + x, points[i, 0] * b + points[i, 1] * d + y
    return moved


@kernel
def arc_lengths(ring: Floats) -> Floats:
    """How far along a closed ring each of its m vertices lies, and then its whole length: (m + 1,).

    The ring's first two columns are x and y.
    """
    lengths = np.empty(len(ring) + 1)
    lengths[0] = 0
    for i in range(len(ring)):
        after = i + 1 if i + 1 < len(ring) else 0
        lengths[i + 1] = lengths[i] + math.sqrt((ring[after, 0] - ring[i, 0]) ** 2 + (ring[after, 1] - ring[i, 1]) ** 2)
    return lengths


@kernel
def resample(ring: Floats, along: Floats, count: int) -> Floats:
    """`count` rows of a closed (m, d) ring, evenly spaced in `along`, which is as `arc_lengths` gives it."""
    samples = np.empty((count, ring.shape[1]))
    edge = 0
    for i in range(count):
        at = along[-1] * i / count
        while along[edge + 1] <= at:
            edge += 1
        part = (at - along[edge]) / (along[edge + 1] - along[edge])
        for axis in range(ring.shape[1]):
            samples[i, axis] = ring[edge, axis] + part * (ring[(edge + 1) % len(ring), axis] - ring[edge, axis])
    return samples


@kernel
def smooth(ring: Floats, sigma: float) -> Floats:
    """Blur a closed (m, d) ring along its length by a Gaussian of `sigma` samples."""
    count, reach = len(ring), math.ceil(3 * sigma)
    total = 0.0
    for offset in range(-reach, reach + 1):
        total += math.exp(-0.5 * (offset / sigma) ** 2)
    blurred = np.zeros(ring.shape)
    for offset in range(-reach, reach + 1):
        weight = math.exp(-0.5 * (offset / sigma) ** 2) / total
        j = offset % count
        for i in range(count):
            for axis in range(ring.shape[1]):
                blurred[i, axis] += weight * ring[j, axis]
            j = j + 1 if j + 1 < count else 0
    return blurred


@leaf_kernel
def inward(ring: Floats, i: int, dx: float, dy: float) -> float:
    """Positive if the direction (dx, dy) points into the shape at sample i."""
    before, after = (i - 1) % len(ring), (i + 1) % len(ring)
    return (ring[after, 0] - ring[before, 0]) * dy - (ring[after, 1] - ring[before, 1]) * dx
