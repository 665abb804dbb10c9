"""From pixels to polygons."""

from collections import defaultdict

import numpy as np
import shapely

from diskel.core.arrays import Array
from diskel.io.limits import MAX_OBJECTS, MAX_OUTLINE_POINTS, MAX_POINTS_IN_ALL, check_limit
from diskel.shape._borders import BORDER, find_borders, trace_border
from diskel.shape.entries import NoShapeError
from diskel.shape.pieces import SPECK_SHARE

_USUAL_BORDERS = 256
_GRAIN = 4  # pixels: a piece no larger may be noise
_CROWD = 32  # More grains than this are noise,
_NOISE = 8  # and so is every piece within this multiple of their usual area.


def trace_pieces(pixels: Array, level: int = 0, origin: tuple[float, float] = (0, 0)) -> list[shapely.Polygon]:
    """The pieces made of the true pixels of a boolean image, or of those of an 8-bit image above `level`.

    They come in the order of their first pixels, without specks and pinholes. `origin` is the ``(x, y)`` of the
    image's first pixel.
    """
    graded = pixels.dtype != bool
    pixels = plain_bytes(pixels)
    borders = _borders_in(pixels, level)
    if not len(borders):
        raise NoShapeError("there is no shape: the mask is empty")
    if len(borders) > 1:
        borders = borders[np.abs(borders["area"]) >= SPECK_SHARE * borders["area"].max()]
    if len(borders) > _CROWD:
        borders = _without_noise(borders)
        check_limit((borders["area"] > 0).sum(), MAX_OBJECTS, "loose pieces")
        check_limit(borders["cracks"].sum(), MAX_POINTS_IN_ALL, "points in all outlines")

    shells: list[shapely.LinearRing] = []
    holes: list[shapely.LinearRing] = []
    for x, y, cracks, area in borders.tolist():
        check_limit(cracks, MAX_OUTLINE_POINTS, "outline points")
        points = np.empty((cracks, 2))
        points = points[: trace_border(pixels, level, graded, x, y, points)]
        (shells if area > 0 else holes).append(shapely.linearrings(points if origin == (0, 0) else points + origin))
    if len(shells) == 1:
        return [shapely.polygons(shells[0], holes or None)]
    return _with_their_holes(shells, holes)


def count_pieces(mask: Array) -> int:
    """How many pieces a mask has, specks aside."""
    areas = _borders_in(plain_bytes(mask), 0)["area"]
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


def _without_noise(borders: Array) -> Array:
    """Beside a small shape, even single pixels are more than specks. A crowd of them gives them away."""
    areas = borders["area"]
    grains = areas[(areas > 0) & (areas <= _GRAIN)]
    if len(grains) <= _CROWD:
        return borders
    stands_out = np.abs(areas) > _NOISE * np.median(grains)
    return borders[stands_out] if stands_out.any() else borders


def _borders_in(pixels: Array, level: int, room: int = _USUAL_BORDERS) -> Array:
    borders = np.empty(room, BORDER)
    words = np.zeros(pixels.shape[1] // 8 + 1, np.uint64)
    count = find_borders(pixels, level, SPECK_SHARE, np.zeros(pixels.shape, bool), words.view(np.uint8), words, borders)
    check_limit(count, MAX_POINTS_IN_ALL // 4, "pieces and holes")
    return borders[:count] if count <= room else _borders_in(pixels, level, count)
