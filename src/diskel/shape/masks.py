"""From pixels to polygons."""

from collections import defaultdict

import numpy as np
import shapely

from diskel.core.arrays import Array
from diskel.io.limits import MAX_OBJECTS, MAX_OUTLINE_POINTS, MAX_POINTS_IN_ALL, check_limit
from diskel.shape._rings import find_rings, trace_ring
from diskel.shape.entries import NoShapeError
from diskel.shape.pieces import SPECK_SHARE, join_pieces

_USUAL_RINGS = 256
# In a crowd of pieces whose usual area is at most so many pixels, all within a multiple of it are noise.
_CROWD = 32
_GRAIN = 4
_NOISE = 8


def trace(pixels: Array, level: int = 0, origin: tuple[float, float] = (0, 0)) -> shapely.Polygon:
    """The one polygon around the true pixels of a boolean image, or around those of an 8-bit image above `level`.

    `origin` is the ``(x, y)`` of the first pixel.
    """
    return join_pieces(trace_pieces(pixels, level, origin))


def trace_pieces(pixels: Array, level: int = 0, origin: tuple[float, float] = (0, 0)) -> list[shapely.Polygon]:
    """As `trace`, but each piece apart, in the order of their first pixels. Specks and pinholes are dropped."""
    graded = pixels.dtype != bool
    pixels = plain_bytes(pixels)
    rings = _find_rings(pixels, level)
    if not len(rings):
        raise NoShapeError("there is no shape: the mask is empty")
    if len(rings) > 1:
        rings = _without_noise(rings[np.abs(rings[:, 3]) >= SPECK_SHARE * rings[:, 3].max()])
        check_limit((rings[:, 3] > 0).sum(), MAX_OBJECTS, "loose pieces")
        check_limit(rings[:, 2].sum(), MAX_POINTS_IN_ALL, "points in all outlines")

    shells: list[shapely.LinearRing] = []
    holes: list[shapely.LinearRing] = []
    for x, y, cracks, area in rings.tolist():
        check_limit(cracks, MAX_OUTLINE_POINTS, "outline points")
        points = np.empty((cracks, 2))
        points = points[: trace_ring(pixels, level, graded, x, y, points)]
        (shells if area > 0 else holes).append(shapely.linearrings(points if origin == (0, 0) else points + origin))
    if len(shells) == 1:
        return [shapely.polygons(shells[0], holes or None)]
    return _with_their_holes(shells, holes)


def count_pieces(mask: Array) -> int:
    """How many pieces a mask has, specks aside."""
    areas = _find_rings(plain_bytes(mask), 0)[:, 3]
    return int(np.count_nonzero(areas >= SPECK_SHARE * areas.max(initial=1)))


def plain_bytes(pixels: Array) -> Array:
    """Bytes or booleans in the one form that the kernels are compiled for."""
    pixels = np.ascontiguousarray(pixels).view(np.uint8)
    pixels.flags.writeable = False
    return pixels


def _with_their_holes(shells: list[shapely.LinearRing], holes: list[shapely.LinearRing]) -> list[shapely.Polygon]:
    """A hole belongs to the innermost shell around it, which is the last of them to start."""
    pieces = shapely.polygons(shells)
    if holes:
        owners = np.zeros(len(holes), int)
        np.maximum.at(owners, *shapely.STRtree(pieces).query(shapely.get_point(holes, 0), "within"))
        owned = defaultdict(list)
        for owner, hole in zip(owners.tolist(), holes, strict=True):
            owned[owner].append(hole)
        for owner, its_holes in owned.items():
            pieces[owner] = shapely.polygons(shells[owner], its_holes)
    return pieces.tolist()


def _without_noise(rings: Array) -> Array:
    """Beside a small shape, even single pixels are more than specks. A crowd of them gives them away."""
    areas = rings[:, 3]
    if np.count_nonzero((areas > 0) & (areas <= _GRAIN)) <= _CROWD:
        return rings
    stands_out = np.abs(areas) > _NOISE * np.median(areas[(areas > 0) & (areas <= _GRAIN)])
    return rings[stands_out] if stands_out.any() else rings


def _find_rings(pixels: Array, level: int, room: int = _USUAL_RINGS) -> Array:
    rings = np.empty((room, 4), np.int64)
    count = find_rings(pixels, level, np.zeros(pixels.shape, bool), SPECK_SHARE, rings)
    check_limit(count, MAX_POINTS_IN_ALL // 4, "pieces and holes")
    return rings[:count] if count <= room else _find_rings(pixels, level, count)
