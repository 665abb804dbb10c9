"""Tables of measures, for whole shapes or for their parts."""

import math
from collections.abc import Iterable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import shapely
from scipy.spatial.distance import pdist

from diskel.core.arrays import Array
from diskel.core.rings import moments
from diskel.errors import InputError
from diskel.shape import ShapeLike
from diskel.shape.batches import is_one_shape, map_shapes
from diskel.skeleton.exports import parent_numbers
from diskel.skeleton.extraction import skeletonize
from diskel.skeleton.holes import counted_holes
from diskel.skeleton.structure import Skeleton

Row = dict[str, Any]

# The power of the pixel's size by which a column scales; None for text and counts.
_SHAPE_COLUMNS = {"limbs": None, "tips": None, "holes": None, "body_area": 2, "skeleton_length": 1}
_PART_COLUMNS = {"part": None, "parent": None, "children": None, "base_x": 1, "base_y": 1, "tip_x": 1, "tip_y": 1}
_AXIS_COLUMNS = {"length": 1, "width": 1, "angle": 0}
_REGION_COLUMNS = {
    "area": 2,
    "perimeter": 1,
    "centroid_x": 1,
    "centroid_y": 1,
    "axis_major_length": 1,
    "axis_minor_length": 1,
    "axis_angle": 0,
    "eccentricity": 0,
    "feret_diameter_max": 1,
    "feret_diameter_min": 1,
    "solidity": 0,
    "circularity": 0,
}

NO_PARENT = -1

_STEP_TOLERANCE = 0.8  # pixels by which a traced outline strays from the true one, which would add 5% to its length
_MOST_HULL_POINTS = 2000


def checked_pixel_size(pixel_size: float) -> float:
    """The length of a pixel's side, if it is one."""
    if not isinstance(pixel_size, Real) or not 0 < pixel_size < math.inf:
        raise InputError(f"pixel_size must be a number above 0, not {pixel_size!r}")
    return float(pixel_size)


def measurements(
    shapes: ShapeLike | Iterable[ShapeLike],
    pixel_size: float = 1.0,
    parts: bool = False,
    *,
    n_jobs: int | None = -1,
) -> dict[str, Array]:
    """Measure shapes, or each of their parts.

    Parameters
    ----------
    shapes : a shape, or an iterable of them
        Give skeletons to choose the options of `skeletonize`.
    pixel_size : float
        The side of a pixel in your units. Lengths and places are multiplied by it, and areas by its square.
    parts : bool
        Give a row for each part, rather than for each shape.
    n_jobs : int
        The number of workers; all cores by default.

    Returns
    -------
    dict of arrays
        A table as its columns, which ``pandas.DataFrame`` takes as it is. Every row has ``shape`` (its place in the
        list), ``name``, and the usual measures of a region: ``area``, ``perimeter``, ``centroid_x``, ``centroid_y``,
        ``axis_major_length``, ``axis_minor_length``, ``axis_angle``, ``eccentricity``, ``feret_diameter_max``,
        ``feret_diameter_min``, ``solidity`` and ``circularity``. A shape's row adds ``limbs``, ``tips``, ``holes``,
        ``body_area`` and ``skeleton_length``. A part's row adds ``part``, ``parent`` (-1 for the body),
        ``children``, ``base_x``, ``base_y``, ``tip_x``, ``tip_y``, ``length``, ``width`` and ``angle``.

    Examples
    --------
    >>> pan = shapely.Point(0, 0).buffer(40) | shapely.box(0, -5, 100, 5)
    >>> table = measurements([pan], pixel_size=0.1, parts=True)
    >>> table["parent"], table["length"].round()
    (array([-1,  0]), array([8., 6.]))
    """
    pixel_size = checked_pixel_size(pixel_size)
    series: Any = [shapes] if is_one_shape(shapes) else shapes
    found = map_shapes(partial(_rows, parts), series, "measuring", n_jobs)
    rows = [{"shape": index} | row for index, its_rows in enumerate(found) for row in its_rows]
    own = _PART_COLUMNS | _AXIS_COLUMNS if parts else _SHAPE_COLUMNS
    table = {}
    for name, power in {"shape": None, "name": None, **own, **_REGION_COLUMNS}.items():
        column = np.array([row[name] for row in rows], object if name == "name" else int if power is None else float)
        table[name] = column * pixel_size**power if power else column
    return table


def _rows(parts: bool, shape: ShapeLike) -> list[Row]:
    skeleton = skeletonize(shape)
    name, traced = {"name": skeleton.shape.name}, skeleton.shape.grid is not None
    if not parts:
        return [name | _shape_row(skeleton) | _region_row(skeleton.region, traced)]
    rows = []
    for number, (part, parent) in enumerate(zip(skeleton.parts, parent_numbers(skeleton.parts), strict=True)):
        places = number, NO_PARENT if parent is None else parent, len(part.children), *part.base, *part.tip
        axis = {column: getattr(part, column) for column in _AXIS_COLUMNS}
        rows.append(name | dict(zip(_PART_COLUMNS, places, strict=True)) | axis | _region_row(part.polygon, traced))
    return rows


def _shape_row(skeleton: Skeleton) -> Row:
    return {
        "limbs": len(skeleton.parts) - 1,
        "tips": len(skeleton.protrusions),
        "holes": len(counted_holes(skeleton.shape)) if skeleton.options.holes else 0,
        "body_area": skeleton.parts[0].polygon.area,
        "skeleton_length": sum(branch.length for branch in skeleton.protrusions),
    }


def _region_row(polygon: shapely.Polygon, traced: bool) -> Row:
    if not polygon.area:
        return dict.fromkeys(_REGION_COLUMNS, 0.0)
    # Each hole is reached from the first vertex and left the same way, which adds nothing to any moment.
    rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(polygon)]
    region = moments(np.concatenate([part for ring in rings for part in (ring, rings[0][:1])]))
    hull = polygon.convex_hull
    corners = shapely.get_coordinates(hull)
    sides = np.diff(corners, axis=0)
    few = slice(None, None, len(corners) // _MOST_HULL_POINTS + 1)
    widths = np.ptp((corners[few] - corners[0]) @ (sides[few, ::-1] * (1, -1)).T, axis=0) / np.hypot(*sides[few].T)
    smoothed = polygon.simplify(_STEP_TOLERANCE) if traced else polygon
    return {
        "area": polygon.area,
        "perimeter": smoothed.length,
        "centroid_x": region.centroid[0],
        "centroid_y": region.centroid[1],
        "axis_major_length": region.length,
        "axis_minor_length": region.length / region.elongation,
        "axis_angle": math.degrees(region.angle),
        "eccentricity": math.sqrt(1 - region.elongation**-2),
        "feret_diameter_max": pdist(corners[few]).max(),
        "feret_diameter_min": widths.min(),
        "solidity": polygon.area / hull.area,
        "circularity": 4 * math.pi * smoothed.area / smoothed.length**2,
    }
