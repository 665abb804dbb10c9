"""From points or a shapely geometry to one valid polygon."""

import numpy as np
import shapely

from diskel.core.arrays import Array, Floats
from diskel.errors import InputError, LimitError
from diskel.io.limits import (
    MAX_CLOSE_EDGES,
    MAX_COORDINATE,
    MAX_CROSSINGS,
    MAX_OUTLINE_POINTS,
    MIN_EXTENT,
    check_limit,
)
from diskel.shape.entries import NoShapeError
from diskel.shape.pieces import join_pieces, polygons_in

# Area over squared perimeter. Below this, the area is rounding error along a line.
_LEAST_FULLNESS = 1e-11
_PAIRS_SAMPLED = 20_000_000
_EDGES_SAMPLED = 200


def polygon_from_points(points: Array) -> shapely.Polygon:
    """The polygon within an (n, 2) outline, open or closed, in either direction."""
    _check_points(points)
    if len(points) < 3:
        raise NoShapeError(f"there is no shape: an outline needs 3 points or more, not {len(points)}")
    polygon = shapely.Polygon(points)
    pieces = _valid_pieces(polygon)
    if pieces and pieces[0] is not polygon and points.dtype.kind in "iu":
        # A contour through pixel centres runs out and back along a limb one pixel wide, and encloses none of it.
        solid = shapely.MultiPolygon(pieces)
        hairlines = polygon.exterior - solid.buffer(0.25, quad_segs=1)
        pieces = polygons_in(solid | hairlines.buffer(0.5, quad_segs=2))
    return _joined(pieces)


def polygon_from_geometry(geometry: shapely.Geometry) -> shapely.Polygon:
    """One valid polygon that covers what a geometry encloses. A line counts as an outline."""
    points = shapely.get_coordinates(geometry)
    if isinstance(geometry, shapely.LineString):
        return polygon_from_points(points)
    _check_points(points)
    parts = polygons_in(shapely.force_2d(geometry) if geometry.has_z or geometry.has_m else geometry)
    return _joined(_valid_pieces(parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)))


def _check_points(points: Array) -> None:
    check_limit(len(points), MAX_OUTLINE_POINTS, "outline points")
    if not np.isfinite(points).all():
        raise InputError("the outline has coordinates that are NaN or infinite")
    if float(np.abs(points).max(initial=0)) > MAX_COORDINATE:
        raise LimitError(f"the outline has coordinates over the limit of {MAX_COORDINATE:.0e}")
    if len(points) and 0 < np.ptp(points.astype(float), axis=0).max() < MIN_EXTENT:
        raise LimitError(f"the outline is under the limit of {MIN_EXTENT:.0e} across; scale it up")


def _valid_pieces(area: shapely.Polygon | shapely.MultiPolygon) -> list[shapely.Polygon]:
    """What an outline goes around, in either direction and however often."""
    # The test of validity, too, takes time in proportion to the pairs of close edges.
    may_be_slow = shapely.get_num_coordinates(area) ** 2 > 2 * MAX_CLOSE_EDGES
    if not may_be_slow and area.is_valid:
        return polygons_in(area)
    close, crossing = _estimate_tangle(area)
    if close > MAX_CLOSE_EDGES:
        raise LimitError(f"the outline is too jagged: over the limit of {MAX_CLOSE_EDGES:,} pairs of close edges")
    if crossing > MAX_CROSSINGS:
        raise LimitError(
            f"the outline crosses itself over the limit of {MAX_CROSSINGS:,} times; are its points in order?"
        )
    return polygons_in(area if area.is_valid else shapely.make_valid(area, method="structure"))


def _estimate_tangle(area: shapely.Geometry) -> tuple[float, float]:
    """How many pairs of edges have boxes that overlap, and how many cross, judged from a sample of edges."""
    points, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(area)), return_index=True)
    is_edge = (ring[:-1] == ring[1:]) & (points[:-1] != points[1:]).any(axis=1)
    starts, ends = points[:-1][is_edge], points[1:][is_edge]
    if not len(starts):
        return 0, 0
    (left, top), (right, bottom) = np.minimum(starts, ends).T.copy(), np.maximum(starts, ends).T.copy()
    sample = np.linspace(0, len(starts) - 1, min(len(starts), _EDGES_SAMPLED, _PAIRS_SAMPLED // len(starts)), dtype=int)
    close = crossing = 0
    for edge in sample:
        near = (left <= right[edge]) & (right >= left[edge]) & (top <= bottom[edge]) & (bottom >= top[edge])
        a, b, c, d = starts[edge], ends[edge], starts[near], ends[near]
        close += len(c)
        crossing += int(((_side(a, b, c) * _side(a, b, d) < 0) & (_side(c, d, a) * _side(c, d, b) < 0)).sum())
        if crossing > MAX_CROSSINGS:
            break
    pairs_per_hit = len(starts) / len(sample) / 2
    return close * pairs_per_hit, max(crossing * pairs_per_hit, crossing)


def _side(start: Floats, end: Floats, point: Floats) -> Floats:
    along, across = (end - start).T, (point - start).T
    return np.sign(along[0] * across[1] - along[1] * across[0])


def _joined(pieces: list[shapely.Polygon]) -> shapely.Polygon:
    pieces = [piece for piece in pieces if piece.area > _LEAST_FULLNESS * piece.length**2]
    if not pieces:
        raise NoShapeError("there is no shape: the outline encloses no area")
    return join_pieces(pieces)
