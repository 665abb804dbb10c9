"""From a shape to its disconnected skeleton."""

from collections.abc import Iterable
from functools import partial
from typing import get_args

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.errors import InputError
from diskel.shape import ShapeLike, read_shape
from diskel.shape.batches import map_shapes
from diskel.skeleton._reach import march, reach_outline
from diskel.skeleton._tips import find_tips
from diskel.skeleton._tracing import INDENTATION, NOBODY, PROTRUSION, Terrain, measure_slopes, trace
from diskel.skeleton.field import Field, diffuse
from diskel.skeleton.outline import UNIT, Outline, frame_outline, smooth
from diskel.skeleton.structure import Branch, Kind, Skeleton

DEFAULT_PRUNE = 0.05

_REACH_SMOOTHING = 3.0
_PATIENCE = 12  # cells


def skeletonize(shape: ShapeLike, *, prune: float | None = None) -> Skeleton:
    """Find the disconnected skeleton of a shape. Holes count as part of the shape.

    Parameters
    ----------
    shape : path, array, image, polygon, Shape or Skeleton
        A skeleton is returned as it is, unless `prune` is given.
    prune : float, default 0.05
        How far a bump must stand out from the dips on both its sides to get a branch, as a share of the square
        root of the area. Distances run from the centre, inside the shape. A disc has no branches.

    Examples
    --------
    >>> bar = skeletonize([(0, 0), (100, 0), (100, 20), (0, 20)])
    >>> sorted(round(limb.tip[0]) for limb in bar.protrusions)
    [0, 100]
    """
    if isinstance(shape, Skeleton) and prune is None:
        return shape
    _check_prune(prune)
    shape = read_shape(shape)
    outline = frame_outline(shape.polygon)
    field = diffuse(outline)
    from_middle = march(field.grid, np.array([field.middle]))
    reach, inner_nodes = reach_outline(field.grid, from_middle, outline.points)
    reach = smooth(reach[:, None], _REACH_SMOOTHING)[:, 0]
    tips = find_tips(reach, (prune or DEFAULT_PRUNE) * UNIT)
    from_centers = from_middle if len(field.peaks) == 1 else march(field.grid, field.peaks)
    branches = _trace_branches(outline, field, from_centers, tips, inner_nodes)
    return Skeleton(shape, outline.to_pixels(field.centers()), branches, outline, reach * outline.cell)


def skeletonize_all(
    shapes: Iterable[ShapeLike], *, prune: float | None = None, n_jobs: int | None = -1
) -> list[Skeleton]:
    """`skeletonize` each shape, on `n_jobs` workers."""
    _check_prune(prune)
    return [*map_shapes(partial(skeletonize, prune=prune), shapes, "skeletons", n_jobs)]


def _check_prune(prune: float | None) -> None:
    if prune is not None and not prune > 0:
        raise InputError(f"prune must be above 0, not {prune}")


def _trace_branches(
    outline: Outline, field: Field, reach: Floats, tips: Integers, inner_nodes: Integers
) -> tuple[Branch, ...]:
    terrain = Terrain(field.grid, field.values, reach, measure_slopes(field.grid, field.values), field.centers())
    limbs, dips = inner_nodes[tips.T]
    # A limb joins the rest where it passes the farther of its two indentations.
    joins = np.maximum(reach[dips], np.roll(reach[dips], 1))
    protrusions = _trace_kind(terrain, PROTRUSION, limbs, joins)
    indentations = _trace_kind(terrain, INDENTATION, dips, reach[dips])
    return tuple(
        Branch(kind, np.concatenate([outline.exact[sample, None], outline.to_pixels(path)]), major, sample)
        for samples, *traced in zip(tips.tolist(), protrusions, indentations, strict=True)
        for kind, sample, (path, major) in zip(get_args(Kind), samples, traced, strict=True)
    )


def _trace_kind(terrain: Terrain, kind: float, nodes: Integers, bases: Floats) -> list[tuple[Floats, bool]]:
    """Trace strictly first, so that each branch owns its own course before any may take over a pruned one's."""
    owners = np.full(len(terrain.reach), NOBODY)
    traced: dict[int, tuple[Floats, bool]] = {}
    # Where two run together, the longer limb or the deeper indentation goes on.
    order = np.argsort(-kind * terrain.reach[nodes], kind="stable").tolist()
    for patience in (0, _PATIENCE):
        for i in order:
            if i not in traced or not traced[i][1]:
                traced[i] = trace(terrain, owners, i, kind, nodes[i], bases[i], patience)
    return [traced[i] for i in range(len(nodes))]
