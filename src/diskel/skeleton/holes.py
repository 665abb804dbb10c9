"""Which holes count, and how each is opened to the outside so that one ring runs round all of the shape.

A hole is opened where its wall is weakest: where a hand rests on a hip, or a handle meets its cup. A limb that
touches the body then has the same tip as one that nearly does, and a ring the same branches as one with a crack.
"""

import math

import numpy as np
import shapely

from diskel.core.arrays import Array, Floats, as_complex, as_points
from diskel.core.rings import arc_lengths, resample, smooth
from diskel.shape import Shape
from diskel.skeleton.outline import UNIT

MOST_HOLES = 16

# A hole that counts has this share of the area within the outer outline, and a way round of this share of its root.
# So a gap between two legs counts sooner than a round flaw.
_LEAST_SHARE, _LEAST_ROUND = 0.005, 0.45
_LEAST_PIXELS = 8
# A wall is a pen's line if it is under this share of the root of the area within it; a line of few pixels, twice that.
_LINE_SHARE = 0.03
_LINE_PIXELS = 2.5

_DENT_SMOOTHING = 4.0  # in cells
_DENT_WORTH = 1.5  # a seam may be this much longer for each cell by which the outline is dented at its ends
SEAM_WIDTH = 1e-4  # in cells
_MOST_SAMPLES = 1500  # around one ring


def is_line_drawing(shape: Shape) -> bool:
    """Whether a shape is only a thin line, closed around what it stands for."""
    polygon = shape.polygon
    if not shapely.get_num_interior_rings(polygon):
        return False
    wall, size = 2 * polygon.area / polygon.length, math.sqrt(shapely.Polygon(polygon.exterior).area)
    return wall < _LINE_SHARE * size * (2 if shape.grid and wall < _LINE_PIXELS else 1)


def counted_holes(shape: Shape) -> list[shapely.LinearRing]:
    """The holes that are part of a shape's form, largest first: no pinholes, nor the inside of a line drawing."""
    if not shapely.get_num_interior_rings(shape.polygon) or is_line_drawing(shape):
        return []
    holes = shapely.get_rings(shape.polygon)[1:]
    areas = shapely.area(shapely.polygons(holes))
    filled = shape.polygon.area + areas.sum()
    least = max(_LEAST_SHARE * filled, _LEAST_PIXELS if shape.grid else 0)
    counts = (areas >= least) & (shapely.length(holes) >= _LEAST_ROUND * math.sqrt(filled))
    return [*holes[counts][np.argsort(-areas[counts], kind="stable")[:MOST_HOLES]]]


def open_holes(polygon: shapely.Polygon) -> tuple[shapely.Polygon, Floats]:
    """The polygon with a hairline cut from each hole to the outside, and those seams as (s, 2, 2) ends."""
    cell = math.sqrt(polygon.area) / UNIT
    (opened, dents), *closed = (_dented_samples(ring, cell) for ring in shapely.get_rings(polygon))
    shapely.prepare(polygon)
    seams: list[Array] = []
    while closed:
        offers = [_weakest_wall(polygon, seams, opened, dents, *hole, cell) for hole in closed]
        chosen = min(range(len(offers)), key=lambda index: offers[index][0])
        seams.append(offers[chosen][1])
        samples, its_dents = closed.pop(chosen)
        opened, dents = np.concatenate([opened, samples]), np.concatenate([dents, its_dents])

    ends = as_points(np.array(seams))
    slits = shapely.multilinestrings(shapely.linestrings(ends)).buffer(SEAM_WIDTH * cell / 2, quad_segs=1)
    return shapely.orient_polygons(max(shapely.get_parts(polygon - slits), key=shapely.area)), ends


def _dented_samples(ring: shapely.LinearRing, cell: float) -> tuple[Array, Floats]:
    """Complex samples of a ring, and how far each lies inside the smoothed ring."""
    vertices = shapely.get_coordinates(ring)[:-1]
    along = arc_lengths(vertices)
    count = min(max(round(along[-1] / cell), 8), _MOST_SAMPLES)
    exact = resample(vertices, along, count)
    samples, blurred = as_complex(exact), as_complex(smooth(exact, _DENT_SMOOTHING))
    tangents = np.exp(1j * np.angle(np.roll(blurred, -1) - np.roll(blurred, 1)))
    return samples, ((samples - blurred) / tangents).imag


def _weakest_wall(
    polygon: shapely.Polygon,
    seams: list[Array],
    opened: Array,
    dents: Floats,
    hole: Array,
    hole_dents: Floats,
    cell: float,
) -> tuple[float, Array]:
    """The cost and the two ends of the best seam from a hole to the rings that are open already."""
    lengths = np.abs(hole[:, None] - opened)
    costs = lengths - _DENT_WORTH * (hole_dents[:, None] + dents)
    partners = costs.argmin(axis=1)
    others = shapely.linestrings(as_points(np.array(seams))) if seams else []
    for i in np.argsort(costs[np.arange(len(hole)), partners], kind="stable"):
        ends = np.array([opened[partners[i]], hole[i]])
        inner = ends + 0.01 * (ends[::-1] - ends)
        line = shapely.LineString(as_points(inner))
        if polygon.covers(line) and not shapely.dwithin(line, others, cell).any():
            return costs[i, partners[i]], ends
    i, j = np.unravel_index(lengths.argmin(), lengths.shape)
    return math.inf, np.array([opened[j], hole[i]])
