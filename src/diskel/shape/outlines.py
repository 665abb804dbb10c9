"""From points or a shapely geometry to valid polygons."""

import math
from collections.abc import Iterable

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
from diskel.shape.pieces import polygons_in, without_pinholes

# Area over squared perimeter. Below this, the area is rounding error along a line.
_LEAST_FULLNESS = 1e-11
_MOST_LAPS = 1.35  # A five-pointed star that is drawn in one stroke makes 1.31.
_PAIRS_SAMPLED = 20_000_000
_EDGES_SAMPLED = 200

SEVERAL_OUTLINES = "several outlines end to end; part them by blank lines or a column of names, or give a list of them"


def pieces_from_points(points: Array) -> list[shapely.Polygon]:
    """The pieces within an (n, 2) outline, open or closed, in either direction."""
    _check_points(points)
    if len(points) < 3:
        raise NoShapeError(f"there is no shape: an outline needs 3 points or more, not {len(points)}")
    polygon = shapely.Polygon(points)
    pieces = _valid_pieces(polygon)
    if not pieces or pieces[0] is polygon:
        return _full(pieces)
    _check_order(polygon)
    if polygon.area > _MOST_LAPS * shapely.area(pieces).sum():  # Its area counts each lap.
        raise InputError(f"its points go round more than once, like {SEVERAL_OUTLINES}")
    if points.dtype.kind in "iu":
        # A contour through pixel centres runs out and back along a limb one pixel wide, and encloses none of it.
        solid = shapely.MultiPolygon(pieces)
        hairlines = polygon.exterior - solid.buffer(0.25, quad_segs=1)
        pieces = polygons_in(solid | hairlines.buffer(0.5, quad_segs=2))
    return _full(pieces)


def pieces_from_geometry(geometry: shapely.Geometry) -> list[shapely.Polygon]:
    """Valid polygons that cover what a geometry encloses. A line counts as an outline."""
    points = shapely.get_coordinates(geometry)
    if isinstance(geometry, shapely.LineString):
        return pieces_from_points(points)
    if isinstance(geometry, shapely.MultiLineString):  # as a GIS saves the border of an area
        geometry = shapely.build_area(geometry)
    _check_points(points)
    parts = polygons_in(shapely.force_2d(geometry) if geometry.has_z or geometry.has_m else geometry)
    return _full(_valid_pieces(parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)))


def pieces_from_rings(rings: Iterable[Floats]) -> list[shapely.Polygon]:
    """The pieces that any of some (n, 2) rings go around."""
    kept = [ring for ring in rings if len(ring) > 2]
    for ring in kept:
        _check_points(ring)
    parts = [shapely.polygons(ring) for ring in kept]
    return _full(_valid_pieces(parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)))


def pieces_by_winding(rings: Iterable[Floats], even_odd: bool = True) -> list[shapely.Polygon]:
    """The pieces that some rings go around an odd number of times, or else more often one way than the other."""
    closed = [np.vstack([ring, ring[:1]]) for ring in rings if len(ring) > 2]
    _check_points(np.vstack([np.empty((0, 2)), *closed]))
    _check_tangle(shapely.MultiPolygon([shapely.Polygon(ring) for ring in closed]))
    faces = shapely.get_parts(shapely.polygonize([shapely.node(shapely.MultiLineString(closed))]))
    inner = shapely.get_coordinates(shapely.point_on_surface(faces))
    turns = np.zeros(len(faces))
    for ring in closed:
        for face in np.flatnonzero(((inner > ring.min(axis=0)) & (inner < ring.max(axis=0))).all(axis=1)):
            spokes = (ring - inner[face]) @ (1, 1j)
            turns[face] += np.rint(np.angle(spokes[1:] / spokes[:-1]).sum() / (2 * np.pi))
    return _full(polygons_in(shapely.union_all(faces[(turns % 2 if even_odd else turns) != 0])))


def is_plainly_valid(area: shapely.Geometry) -> bool:
    """Whether an area is valid, and has too few points for the test of that to be slow however they lie."""
    return bool(int(shapely.get_num_coordinates(area)) ** 2 <= 2 * MAX_CLOSE_EDGES and area.is_valid)


def _check_order(polygon: shapely.Polygon) -> None:
    """Refuse a ring that is far longer than it needs to be to visit its points, or that crosses itself all along."""
    if polygon.length < 1.3 * polygon.convex_hull.length:
        return
    from scipy.sparse import coo_array, csgraph  # Slow to import, and only tangled outlines need it.

    count = shapely.get_num_coordinates(polygon)
    edges = shapely.get_parts(shapely.delaunay_triangles(polygon, only_edges=True))
    ends = np.unique(shapely.get_coordinates(edges), axis=0, return_inverse=True)[1].reshape(-1, 2).T
    shortest = csgraph.minimum_spanning_tree(coo_array((shapely.length(edges), tuple(ends)), (count, count))).sum()
    is_tangled = _estimate_tangle(polygon)[1] > max(2, count / 4)
    if polygon.length > (1.7 if is_tangled else 3) * shortest:
        raise InputError("its points are not in order along an outline; sort them, or give a mask with them filled in")


def _check_points(points: Array) -> None:
    check_limit(len(points), MAX_OUTLINE_POINTS, "outline points")
    if not len(points):
        return
    largest = float(np.abs(points).max())
    if not math.isfinite(largest):
        raise InputError("the outline has coordinates that are null, NaN or infinite")
    if largest > MAX_COORDINATE:
        raise LimitError(f"the outline has coordinates over the limit of {MAX_COORDINATE:.0e}")
    if largest < 1 and 0 < np.ptp(points, axis=0).max() < MIN_EXTENT:
        raise LimitError(f"the outline is under the limit of {MIN_EXTENT:.0e} across; scale it up")


def _valid_pieces(area: shapely.Polygon | shapely.MultiPolygon) -> list[shapely.Polygon]:
    """What an outline goes around, in either direction and however often."""
    if is_plainly_valid(area):
        return polygons_in(area)
    _check_tangle(area)
    return polygons_in(area if area.is_valid else shapely.make_valid(area, method="structure"))


def _check_tangle(area: shapely.Geometry) -> None:
    if int(shapely.get_num_coordinates(area)) ** 2 <= 2 * MAX_CROSSINGS:
        return
    close, crossing = _estimate_tangle(area)
    if close > MAX_CLOSE_EDGES:
        raise LimitError(
            f"the outline is over the limit of {MAX_CLOSE_EDGES:,} pairs of close edges; are its points in order?"
        )
    if crossing > MAX_CROSSINGS:
        raise LimitError(
            f"the outline crosses itself over the limit of {MAX_CROSSINGS:,} times; are its points in order?"
        )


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


def _full(pieces: list[shapely.Polygon]) -> list[shapely.Polygon]:
    pieces = [piece for piece in pieces if piece.area > _LEAST_FULLNESS * piece.length**2]
    if not pieces:
        raise NoShapeError("there is no shape: the outline encloses no area")
    return [without_pinholes(piece, piece.area) for piece in pieces]
