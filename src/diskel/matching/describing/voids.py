"""The empty regions within an outline, as a few numbers that do not depend on its turn or on mirroring."""

import math

import numpy as np
import shapely

from diskel.core.arrays import Floats
from diskel.core.compiled import leaf_kernel
from diskel.core.rings import moments
from diskel.skeleton import Skeleton
from diskel.skeleton.holes import counted_holes

VOID_VALUES = 4


def hole_regions(skeleton: Skeleton) -> Floats:
    """(k, 3): the area and the centroid, in cells, of each hole that counts."""
    if not (holes := counted_holes(skeleton.shape)):
        return np.empty((0, 3))
    rings = (shapely.get_coordinates(ring)[:0:-1] for ring in holes)
    regions = [moments(skeleton.outline.to_cells(ring)) for ring in rings]
    return np.array([(region.area, *region.centroid) for region in regions])


@leaf_kernel
def summarize_voids(pockets: Floats, holes: Floats, area: float, x: float, y: float, summaries: Floats) -> None:
    """Fill (2, VOID_VALUES) for the (k, 3) pockets of an outline with some area and centroid, and with its holes too.

    The values grow with their share of the area, with that of the largest, with how far out they lie, and with how
    lopsidedly.
    """
    for k in range(len(pockets)):
        area += pockets[k, 0]
    shares = squares = spread = lean_x = lean_y = 0.0
    for row in range(2):
        regions = holes if row else pockets
        for k in range(len(regions)):
            share = regions[k, 0] / area
            dx, dy = (regions[k, 1] - x) / math.sqrt(area), (regions[k, 2] - y) / math.sqrt(area)
            shares, squares, spread = shares + share, squares + share**2, spread + share * math.sqrt(dx * dx + dy * dy)
            lean_x, lean_y = lean_x + share * dx, lean_y + share * dy
        summaries[row, 0], summaries[row, 1] = shares, math.sqrt(squares)
        summaries[row, 2], summaries[row, 3] = 2 * spread, 2 * math.sqrt(lean_x**2 + lean_y**2)
