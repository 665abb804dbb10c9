"""A shape's outline in a frame that does not depend on its position, turn or scale."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from diskel.core.arrays import Booleans, Floats
from diskel.core.compiled import leaf_kernel
from diskel.core.rings import arc_lengths, inward, moments, resample, smooth

UNIT = 64.0  # cells to the square root of the area
_MARGIN = 3

# Hairlines have next to no area, so their cells are set by their reach or their length.
_MOST_CELLS_FROM_MIDDLE = 3.5 * UNIT
_MOST_CELLS_AROUND = 100 * UNIT
_LEAST_SMOOTHING, _MOST_SMOOTHING = 1.0, 4.0  # in cells
_THIN = 1.6  # in cells: a narrower limb could slip between the nodes
_THIN_APART = 4  # samples; nearer ones are on the same side of a limb


@dataclass(frozen=True)
class Outline:
    """Samples about one cell apart, with positive area. The shape's long axis runs down the rows."""

    exact: Floats  # (m, 2) on the outline itself, in pixels
    points: Floats  # (m, 2) the same samples smoothed, in cells
    origin: Floats  # the pixel at cell (0, 0)
    axes: Floats  # (2, 2): one cell along x, and one along y, in pixels
    ring: Floats  # (v, 2) the vertices in pixels, from the first sample on
    seams: Sequence[Floats]  # (2, 2) segments in cells: where the ring runs in to a hole, and out again
    cell: float  # its side, in pixels
    grid_size: tuple[int, int]  # rows and columns of nodes that cover the points, with a margin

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
    start, radius = _farthest(ring, centroid)
    ring = np.concatenate([ring[start:], ring[:start]])
    length = arc_lengths(ring)
    cell = max(math.sqrt(area) / UNIT, radius / _MOST_CELLS_FROM_MIDDLE, length.item(-1) / _MOST_CELLS_AROUND)
    exact = resample(ring, length, round(length.item(-1) / cell))

    sine, cosine = math.sin(angle), math.cos(angle)
    turn = np.array([[sine, -cosine], [cosine, sine]])
    points = smooth((exact - centroid) @ (turn.T / cell), min(max(smoothing / cell, _LEAST_SMOOTHING), _MOST_SMOOTHING))
    corner, far_corner = np.empty((2, 2))
    _move_onto_grid(points, corner, far_corner)
    walls = []
    if seams is not None:
        walls = [*_lengthened((seams - centroid) @ (turn.T / cell) - corner).clip(0.5, far_corner + 1)]
    grid_size = int(far_corner[1]) + _MARGIN + 1, int(far_corner[0]) + _MARGIN + 1
    return Outline(exact, points, centroid + cell * corner @ turn, cell * turn, ring, walls, cell, grid_size)


@leaf_kernel
def _farthest(points: Floats, origin: Floats) -> tuple[int, float]:
    """Which point is farthest from an origin, and how far."""
    farthest, square = 0, 0.0
    for i in range(len(points)):
        dx, dy = points[i, 0] - origin[0], points[i, 1] - origin[1]
        if dx * dx + dy * dy > square * (1 + 1e-12):  # Rounding must not decide a tie.
            farthest, square = i, dx * dx + dy * dy
    return farthest, math.sqrt(square)


@leaf_kernel
def _move_onto_grid(points: Floats, corner: Floats, far_corner: Floats) -> None:
    """Move points by whole cells to leave a margin. Notes where the grid's corner was, and how far they now reach."""
    for axis in range(2):
        low = high = points[0, axis]
        for i in range(len(points)):
            low, high = min(low, points[i, axis]), max(high, points[i, axis])
        corner[axis] = math.floor(low) - _MARGIN
        far_corner[axis] = high - corner[axis]
        for i in range(len(points)):
            points[i, axis] -= corner[axis]


def _lengthened(segments: Floats) -> Floats:
    """(s, 2, 2) segments that go on past both ends, across the cells that a thin wall takes in."""
    outward = segments - segments[:, ::-1]
    return segments + _THIN * outward / np.linalg.norm(outward, axis=2, keepdims=True)


@leaf_kernel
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
