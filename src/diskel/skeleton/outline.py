"""A shape's outline in a frame that does not depend on its position, turn or scale."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from diskel.core.arrays import Floats
from diskel.core.compiled import kernel, leaf_kernel
from diskel.core.rings import Matrix, arc_lengths, inward, moment_values, resample, smooth, transformed

UNIT = 64.0  # cells to the square root of the area
NO_SEAMS = np.empty((0, 2, 2))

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
    origin: tuple[float, float]  # the pixel at cell (0, 0)
    axes: Matrix  # one cell along x, and one along y, in pixels
    ring: Floats  # (v, 2) the vertices in pixels, from the first sample on
    seams: Floats  # (s, 2, 2) segments in cells: where the ring runs in to a hole, and out again
    cell: float  # the side of a cell, in pixels
    grid_size: tuple[int, int]  # rows and columns of nodes that cover the points, with a margin

    def to_pixels(self, cells: Floats) -> Floats:
        """Points of the frame, in the input's own pixels."""
        return cells @ self.axes + self.origin

    def to_cells(self, pixels: Floats) -> Floats:
        """Points of the input, in the frame."""
        return (pixels - self.origin) @ (np.transpose(self.axes) / self.cell**2)


def frame_outline(polygon: shapely.Polygon, smoothing: float = 0, seams: Floats | None = None) -> Outline:
    """Sample a polygon's exterior, starting at the vertex farthest from its centroid.

    The samples are smoothed over a cell, or over `smoothing` pixels if that is more. `seams` are (s, 2, 2) pixels.
    """
    ring, exact, points, origin, axes, cell, size = _frame(shapely.get_coordinates(polygon.exterior), float(smoothing))
    outline = Outline(exact, points, origin, axes, ring, NO_SEAMS, cell, size)
    if seams is None:
        return outline
    return replace(outline, seams=_lengthened(outline.to_cells(seams)).clip(0.5, points.max(axis=0) + 1))


@kernel
def _frame(closed: Floats, smoothing: float) -> tuple[Floats, Floats, Floats, Any, Matrix, float, tuple[int, int]]:
    count = len(closed) - 1
    area, x, y, angle, _, _ = moment_values(closed[:count])
    start, farthest = 0, 0.0
    for i in range(count):
        square = (closed[i, 0] - x) * (closed[i, 0] - x) + (closed[i, 1] - y) * (closed[i, 1] - y)
        if square > farthest * (1 + 1e-12):  # Rounding must not decide a tie.
            start, farthest = i, square
    ring = np.empty((count, 2))
    for i in range(count):
        ring[i - start, 0], ring[i - start, 1] = closed[i, 0], closed[i, 1]
    along = arc_lengths(ring)
    cell = max(
        math.sqrt(area) / UNIT, max(math.sqrt(farthest) / _MOST_CELLS_FROM_MIDDLE, along[-1] / _MOST_CELLS_AROUND)
    )
    exact = resample(ring, along, round(along[-1] / cell))

    sine, cosine = math.sin(angle), math.cos(angle)
    centered = transformed(exact, ((1.0, 0.0), (0.0, 1.0)), -x, -y)
    turned = transformed(centered, ((sine / cell, cosine / cell), (-cosine / cell, sine / cell)), 0.0, 0.0)
    points = smooth(turned, min(max(smoothing / cell, _LEAST_SMOOTHING), _MOST_SMOOTHING))
    (left, width), (top, height) = _move_onto_grid(points, 0), _move_onto_grid(points, 1)
    origin = x + cell * (left * sine + top * cosine), y + cell * (top * sine - left * cosine)
    axes = (cell * sine, -cell * cosine), (cell * cosine, cell * sine)
    return ring, exact, points, origin, axes, cell, (height, width)


@leaf_kernel
def _move_onto_grid(points: Floats, axis: int) -> tuple[int, int]:
    """Move points along an axis by whole cells, to leave a margin. Gives where the grid began, and its size."""
    low = high = points[0, axis]
    for i in range(len(points)):
        low, high = min(low, points[i, axis]), max(high, points[i, axis])
    edge = math.floor(low) - _MARGIN
    for i in range(len(points)):
        points[i, axis] -= edge
    return edge, int(high - edge) + _MARGIN + 1


def _lengthened(segments: Floats) -> Floats:
    """(s, 2, 2) segments that go on past both ends, across the cells that a thin wall takes in."""
    outward = segments - segments[:, ::-1]
    return segments + _THIN * outward / np.linalg.norm(outward, axis=2, keepdims=True)


@kernel
def thin_points(points: Floats) -> Floats:
    """The samples that face a far part of the outline close by, across the inside: too close for the grid."""
    count, thin, found = len(points), np.empty(points.shape), 0
    for i in range(count):
        offset = _THIN_APART
        while offset <= count - _THIN_APART:
            j = i + offset - count  # negative indexes wrap
            dx, dy = points[j, 0] - points[i, 0], points[j, 1] - points[i, 1]
            distance = math.sqrt(dx * dx + dy * dy)
            if distance < _THIN and inward(points, i, dx, dy) > 0 > inward(points, j, dx, dy):
                thin[found, 0], thin[found, 1] = points[i, 0], points[i, 1]
                found += 1
                break
            offset += max(1, int(distance - _THIN))  # samples are a cell apart, so those between are too far
    return thin[:found]
