"""From a shape to its disconnected skeleton."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import shapely

from diskel.errors import InputError
from diskel.shape import Shape, ShapeLike, read_shape
from diskel.shape.batches import map_shapes
from diskel.skeleton.branches import trace_branches
from diskel.skeleton.fields.field import solve_field
from diskel.skeleton.fields.solver import check_rho
from diskel.skeleton.holes import counted_holes, open_holes
from diskel.skeleton.outline import UNIT, frame_outline
from diskel.skeleton.structure import Skeleton, SkeletonOptions
from diskel.skeleton.tips import find_tips

STEP_SMOOTHING = 0.7  # pixels of smoothing that take the steps out of a traced outline


def skeletonize(
    shape: ShapeLike, *, rho: float | None = None, prune: float | None = None, holes: bool | None = None
) -> Skeleton:
    """Find the disconnected skeleton of a shape, and with it the shape's parts.

    Parameters
    ----------
    shape : path, array, image, polygon, Shape or Skeleton
        A skeleton keeps the options that are not given, and is returned as it is if none changes.
    rho : float, default infinity
        How far the field's smoothing reaches, in pixels, as for `v_function`. With a small one, branches follow the
        medial axis, corners and all. Under 1/32 of the root of the area, it counts as that.
    prune : float, default 0.05
        How far a bump must stand out from the dips on both its sides to get a branch, as a share of the square
        root of the area. Distances run from the centre, inside the shape. A disc has no branches.
    holes : bool, default True
        Whether holes count. Pinholes and the inside of a thin line drawing never do.

    Returns
    -------
    Skeleton

    Examples
    --------
    >>> bar = skeletonize([(0, 0), (100, 0), (100, 20), (0, 20)])
    >>> sorted(round(limb.tip[0]) for limb in bar.protrusions)
    [0, 100]
    """
    given = _given_options(rho, prune, holes)
    if not isinstance(shape, Skeleton):
        return _extract(read_shape(shape), SkeletonOptions()._replace(**given))
    options = shape.options._replace(**given)
    if options == shape.options:
        return shape
    if options._replace(holes=shape.options.holes) == shape.options and not counted_holes(shape.shape):
        return replace(shape, options=options) if shape.shape.polygon.interiors else shape
    return _extract(shape.shape, options)


def skeletonize_all(
    shapes: Iterable[ShapeLike],
    *,
    rho: float | None = None,
    prune: float | None = None,
    holes: bool | None = None,
    n_jobs: int | None = -1,
) -> list[Skeleton]:
    """`skeletonize` many shapes.

    Parameters
    ----------
    shapes : iterable of path, array, image, polygon, Shape or Skeleton
    rho, prune, holes
        As for `skeletonize`.
    n_jobs : int
        The number of workers; all cores by default.

    Returns
    -------
    list of Skeleton

    Examples
    --------
    >>> from diskel.samples import figure
    >>> [len(one.protrusions) for one in skeletonize_all([figure("person"), figure("starfish")])]
    [5, 5]
    """
    return [*map_shapes(partial(skeletonize, **_given_options(rho, prune, holes)), shapes, "skeletons", n_jobs)]


def _given_options(rho: float | None, prune: float | None, holes: bool | None) -> dict[str, Any]:
    if rho is not None:
        check_rho(rho)
    if prune is not None and not prune > 0:
        raise InputError(f"prune must be above 0, not {prune}")
    options = {"rho": rho, "prune": prune, "holes": holes}
    return {name: value for name, value in options.items() if value is not None}


def _extract(shape: Shape, options: SkeletonOptions) -> Skeleton:
    rings = counted_holes(shape) if options.holes else []
    opened, seams = open_holes(shapely.Polygon(shape.polygon.exterior, rings)) if rings else (shape.polygon, None)
    outline = frame_outline(opened, STEP_SMOOTHING if shape.grid else 0, seams)
    field, centers = solve_field(outline, options.rho)
    reach, inner_nodes = field.reach_from(centers.middle)
    tips = find_tips(outline.points, reach, options.prune * UNIT)
    branches = trace_branches(field, centers, tips, inner_nodes)
    return Skeleton(
        shape, outline.to_pixels(centers.points), branches, field, reach * outline.cell, inner_nodes, options
    )
