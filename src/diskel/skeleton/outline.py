"""A shape's outline in a frame that does not depend on its position, turn or scale."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from diskel.core.arrays import Booleans, Floats
from diskel.core.compiled import kernel

UNIT = 64.0  # cells to the square root of the area
MARGIN = 3

# Hairlines have next to no area, so their cells are set by their reach or their length.
_MOST_CELLS_FROM_MIDDLE = 3.5 * UNIT
_MOST_CELLS_AROUND = 100 * UNIT
_LEAST_SMOOTHING, _MOST_SMOOTHING = 1.0, 4.0  # in cells
_THIN = 1.6  # in cells: a narrower limb could slip between the nodes
_THIN_APART = 4  # samples; nearer ones are on the same side of a limb


class Moments(NamedTuple):
    """The ellipse that stands for a region."""

    area: float
    centroid: Floats
    angle: float  # of the long axis, in radians
    elongation: float  # the long axis over the short one
    length: float  # of the long axis


@dataclass(frozen=True)
class Outline:
    """Samples about one cell apart, with positive area. The shape's long axis runs down the rows."""

    exact: Floats  # (m, 2) on the outline itself, in pixels
    points: Floats  # (m, 2) the same samples smoothed, in cells
    origin: Floats  # the pixel at cell (0, 0)
    axes: Floats  # (2, 2): one cell along x, and one along y, in pixels
    ring: Floats  # (v, 2) the vertices in pixels, from the first sample on
    seams: Floats  # (s, 4) in cells: where the ring runs in to a hole, and out again

    @property
    def cell(self) -> float:
        """The side of a cell, in pixels."""
        return math.hypot(*self.axes[0])

    def to_pixels(self, cells: Floats) -> Floats:
        """Points of the frame, in the input's own pixels."""
        return cells @ self.axes + self.origin

    def to_cells(self, pixels: Floats) -> Floats:
        """Points of the input, in the frame."""
        return (pixels - self.origin) @ (self.axes.T / self.cell**2)

    def thin_points(self) -> Floats:
        """The samples, in cells, at which the shape is too thin for the grid."""
        thin = np.zeros(len(self.points), bool)
        _mark_thin(self.points, thin)
        return self.points[thin]


def frame_outline(polygon: shapely.Polygon, smoothing: float = 0, seams: Floats | None = None) -> Outline:
    """Sample a polygon's exterior, starting at the vertex farthest from its centroid.

    The samples are smoothed over a cell, or over `smoothing` pixels if that is more. `seams` are (s, 2, 2) pixels.
    """
    ring = shapely.get_coordinates(polygon.exterior)[:-1]
    area, centroid, angle, *_ = moments(ring)
    radii = np.hypot(*(ring - centroid).T)
    start = radii.argmax()
    ring = np.concatenate([ring[start:], ring[:start]])
    length = arc_lengths(ring)
    cell = max(math.sqrt(area) / UNIT, radii[start] / _MOST_CELLS_FROM_MIDDLE, length[-1] / _MOST_CELLS_AROUND)
    exact = resample(ring, length, round(length[-1] / cell))

    sine, cosine = math.sin(angle), math.cos(angle)
    turn = np.array([[sine, -cosine], [cosine, sine]])
    points = smooth((exact - centroid) @ (turn.T / cell), min(max(smoothing / cell, _LEAST_SMOOTHING), _MOST_SMOOTHING))
    corner = np.floor(points.min(axis=0)) - MARGIN
    walls = np.empty((0, 2, 2)) if seams is None else _lengthened((seams - centroid) @ (turn.T / cell) - corner)
    walls = walls.clip(0.5, points.max(axis=0) - corner + 1).reshape(-1, 4)
    return Outline(exact, points - corner, centroid + cell * corner @ turn, cell * turn, ring, walls)


def _lengthened(segments: Floats) -> Floats:
    """(s, 2, 2) segments that go on past both ends, across the cells that a thin wall takes in."""
    outward = segments - segments[:, ::-1]
    return segments + _THIN * outward / np.linalg.norm(outward, axis=2, keepdims=True)


def moments(ring: Floats) -> Moments:
    """Of the region within a ring. In complex numbers, the long axis has half the angle of the second moment."""
    area, middle, second, polar = _integrate(np.ascontiguousarray(ring, float))
    elongation = math.sqrt((polar + abs(second)) / (polar - abs(second))) if polar > abs(second) else math.inf
    angle, length = math.atan2(second.imag, second.real) / 2, math.sqrt(8 * abs(polar + abs(second)))
    return Moments(area, ring[0] + (middle.real, middle.imag), angle, elongation, length)


@kernel
def _integrate(ring: Floats) -> tuple[float, complex, complex, float]:
    """The area, the mean of z from the first vertex, and the means of z² and |z|² about that."""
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
    return area, middle, second * (1 / (6 * area)) - middle * middle, polar / (6 * area) - abs(middle) ** 2


@kernel
def arc_lengths(ring: Floats) -> Floats:
    """How far along a closed ring each of its m vertices lies, and then its whole length: (m + 1,).

    The ring's first two columns are x and y.
    """
    lengths = np.zeros(len(ring) + 1)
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


@kernel
def _mark_thin(points: Floats, thin: Booleans) -> None:
    """Mark the samples that face a far part of the outline close by, across the inside."""
    count = len(points)
    for i in range(count):
        offset = _THIN_APART
        while offset <= count - _THIN_APART and not thin[i]:
            j = i + offset - count  # negative indexes wrap
            dx, dy = points[j, 0] - points[i, 0], points[j, 1] - points[i, 1]
            distance = math.sqrt(dx * dx + dy * dy)
            thin[i] = distance < _THIN and inward(points, i, dx, dy) > 0 > inward(points, j, dx, dy)
            offset += max(1, int(distance - _THIN))  # samples are a cell apart, so those between are too far


@kernel
def inward(ring: Floats, i: int, dx: float, dy: float) -> float:
    """Positive if the direction (dx, dy) points into the shape at sample i."""
    before, after = (i - 1) % len(ring), (i + 1) % len(ring)
    return (ring[after, 0] - ring[before, 0]) * dy - (ring[after, 1] - ring[before, 1]) * dx
