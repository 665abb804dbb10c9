"""The rules for several pieces. All are in proportion to the shape, so scale changes none."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from diskel.core.arrays import Array, Floats
from diskel.io.limits import MAX_PIECES, check_limit

# Shares of the area within the outline of the largest piece.
SPECK_SHARE = 0.002
_MAJOR_SHARE = 0.1
# A lesser piece belongs to the shape if the gap is under this share of its perimeter, and of the root of that area.
_REACH_SHARE = 0.25
# Shares of the square root of the largest piece's area.
_BRIDGE_WIDTH = 0.03
_WIDEST_SEAM = 0.1
# A seam is also under this share of the square root of the area of each piece beside it.
_WIDEST_SEAM_BY_PIECE = 0.3
# A seam is filled as far as it is under this many times its narrowest gap.
_SEAM_FLARE = 1.6
# Pieces are separate objects if they weigh as more than so many of equal area,
_MANY_PIECES = 7.5
# or more than so many are over a small share of the largest,
_MANY_SMALL_PIECES, _CROWD_SHARE = 24, 0.01
# or so many of like size lie apart. Something in front of one body can leave three or four.
_MANY_APART, _ALIKE_SHARE = 5, 0.3


def are_separate_objects(pieces: Sequence[shapely.Polygon]) -> bool:
    """Whether some pieces are too many to be one body, even beside one large clump."""
    areas = shapely.area(pieces)
    is_crowd = areas.sum() ** 2 > _MANY_PIECES * (areas**2).sum()
    sizeable = np.count_nonzero(areas > _CROWD_SHARE * areas.max())
    return bool(is_crowd or sizeable > _MANY_SMALL_PIECES or count_apart(pieces) >= _MANY_APART)


def count_apart(pieces: Sequence[shapely.Polygon]) -> int:
    """How many pieces of like size are out of reach of each other."""
    areas = shapely.area(pieces)
    alike = np.array(pieces)[areas >= _ALIKE_SHARE * areas.max()]
    near, _ = shapely.STRtree(alike).query(alike, "dwithin", _REACH_SHARE * math.sqrt(areas.max()))
    return int(np.count_nonzero(np.bincount(near) == 1))


def join_pieces(pieces: Sequence[shapely.Polygon]) -> shapely.Polygon:
    """One polygon from valid ones that do not overlap: specks and strays go, and the rest are bridged."""
    if len(pieces) == 1:
        return pieces[0]
    areas = shapely.area(shapely.polygons(shapely.get_exterior_ring(pieces)))
    largest = areas.max()
    order = [index for index in np.argsort(-areas, kind="stable") if areas[index] >= SPECK_SHARE * largest]
    check_limit(len(order), MAX_PIECES, "loose pieces")
    kept = np.array([without_pinholes(pieces[index], largest) for index in order])
    if len(kept) == 1:
        return kept[0]

    size = math.sqrt(largest)
    reaches = _REACH_SHARE * np.minimum(shapely.length(kept), size)
    reaches[areas[order] >= _MAJOR_SHARE * largest] = np.inf
    links = _shortest_links(kept, reaches)
    bridges = [_bridge(kept[old], kept[new], size) for old, new in links]
    whole = shapely.union_all([kept[0], *(kept[new] for _, new in links), *bridges])
    return without_pinholes(max(polygons_in(whole), key=shapely.area), largest)


def polygons_in(geometry: shapely.Geometry) -> list[shapely.Polygon]:
    """The polygons among the parts of a geometry, at any depth."""
    if isinstance(geometry, shapely.Polygon):
        return [] if geometry.is_empty else [geometry]
    return [polygon for part in getattr(geometry, "geoms", ()) for polygon in polygons_in(part)]


def without_pinholes(piece: shapely.Polygon, largest: float) -> shapely.Polygon:
    """A piece without the holes that are specks beside an area."""
    if not shapely.get_num_interior_rings(piece):
        return piece
    rings = shapely.get_rings(piece)
    holes = rings[1:]
    return shapely.Polygon(rings[0], list(holes[shapely.area(shapely.polygons(holes)) >= SPECK_SHARE * largest]))


def _shortest_links(pieces: Array, reaches: Floats) -> list[tuple[int, int]]:
    """Grow a tree from the first piece (Prim's method), taking a piece only across a gap within its reach."""
    shapely.prepare(pieces)
    gaps = np.full(len(pieces), np.inf)
    nearest = np.zeros(len(pieces), int)
    loose = np.ones(len(pieces), bool)
    links: list[tuple[int, int]] = []
    newest = 0
    while True:
        loose[newest] = False
        for index in np.flatnonzero(loose):
            gap = shapely.shortest_line(pieces[newest], pieces[index]).length
            if gap < gaps[index] and gap <= reaches[index]:
                gaps[index], nearest[index] = gap, newest
        gaps[newest] = np.inf
        newest = int(gaps.argmin())
        if gaps[newest] == np.inf:
            return links
        links.append((nearest[newest], newest))


def _bridge(first: shapely.Polygon, second: shapely.Polygon, size: float) -> shapely.Geometry:
    """A thin bar across the gap. Where the gap is a mere seam, as under a loose head, all of the seam too."""
    span = shapely.shortest_line(first, second)
    bar = span.buffer(_BRIDGE_WIDTH * size / 2, quad_segs=4)
    if not 0 < span.length <= min(_WIDEST_SEAM * size, _WIDEST_SEAM_BY_PIECE * math.sqrt(min(first.area, second.area))):
        return bar
    reach = _SEAM_FLARE * span.length
    near_second = second.buffer(reach, quad_segs=4)
    first_bank = first & near_second
    near_first = first_bank.buffer(reach, quad_segs=4)
    banks = first_bank | (second & near_first)
    seam = max(polygons_in(near_first & near_second), key=lambda part: (part & bar).area, default=bar)
    # The hull keeps the filling from bulging out at the ends of the seam.
    return shapely.union_all([bar, *polygons_in(seam & (banks & seam).convex_hull)])
