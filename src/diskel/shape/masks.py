"""From pixels to one polygon."""

import numpy as np
import shapely

from diskel.core.arrays import Array
from diskel.io.limits import MAX_OUTLINE_POINTS, MAX_PIECES, check_limit
from diskel.shape._rings import find_rings, trace_ring
from diskel.shape.entries import NoShapeError
from diskel.shape.pieces import SPECK_SHARE, join_pieces

_USUAL_RINGS = 256
_NOISE = 8  # times the area of the usual piece in a crowd


def trace(pixels: Array, level: int = 0, origin: tuple[float, float] = (0, 0)) -> shapely.Polygon:
    """The polygon around the true pixels of a boolean image, or around those of an 8-bit image above `level`.

    `origin` is the ``(x, y)`` of the first pixel.
    """
    graded = pixels.dtype != bool
    pixels = np.ascontiguousarray(pixels).view(np.uint8)
    pixels.flags.writeable = False  # Writable or not, an input then meets the same compiled code.

    rings = _find_rings(pixels, level)
    if not len(rings):
        raise NoShapeError("there is no shape: the mask is empty")
    rings = _without_noise(rings[np.abs(rings[:, 3]) >= SPECK_SHARE * rings[:, 3].max()])
    check_limit((rings[:, 3] > 0).sum(), MAX_PIECES, "loose pieces")
    check_limit(rings[:, 2].sum(), MAX_OUTLINE_POINTS, "outline points")

    shells: list[Array] = []
    holes: list[Array] = []
    for x, y, cracks, area in sorted(rings.tolist(), key=lambda ring: ring[3]):
        points = np.empty((cracks, 2))
        (shells if area > 0 else holes).append(points[: trace_ring(pixels, level, graded, x, y, points)] + origin)
    if len(shells) == 1:
        return shapely.Polygon(shells[0], holes)

    # A hole belongs to the smallest shell around it, and shells are in order of area.
    filled = [shapely.Polygon(shell) for shell in shells]
    owners = [shapely.contains_xy(filled, *hole[0]).argmax() for hole in holes]
    owned = [
        [hole for hole, owner in zip(holes, owners, strict=True) if owner == index] for index in range(len(shells))
    ]
    return join_pieces([shapely.Polygon(shell, its_holes) for shell, its_holes in zip(shells, owned, strict=True)])


def _without_noise(rings: Array) -> Array:
    """Beside a very small shape, even single pixels are more than specks. A crowd of them gives them away."""
    areas = rings[:, 3]
    if np.count_nonzero(areas > 0) <= MAX_PIECES:
        return rings
    stands_out = np.abs(areas) > _NOISE * np.median(areas[areas > 0])
    return rings[stands_out] if stands_out.any() else rings


def _find_rings(pixels: Array, level: int, room: int = _USUAL_RINGS) -> Array:
    rings = np.empty((room, 4), np.int64)
    count = find_rings(pixels, level, np.zeros(pixels.shape, bool), SPECK_SHARE, rings)
    return rings[:count] if count <= room else _find_rings(pixels, level, count)
