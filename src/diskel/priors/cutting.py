"""Cutting shapes into the limbs of a plan, and measuring those."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.core.batch import map_in_parallel
from diskel.shape import ShapeLike
from diskel.skeleton import Part, skeletonize

Result = TypeVar("Result")


def map_limbs(
    function: Callable[[Sequence[Part]], Result], shapes: Sequence[ShapeLike], cuts: Floats, n_jobs: int | None
) -> Iterator[Result]:
    """Cut each shape at its own of (n, m, 3, 2) points, and give what `function` makes of its m limbs."""
    return map_in_parallel(partial(_apply_to_limbs, function), zip(shapes, cuts, strict=True), "parts", n_jobs)


def measure_limbs(
    names: Sequence[str], shapes: Sequence[ShapeLike], cuts: Floats, unit: float, n_jobs: int | None
) -> dict[str, Array]:
    """Columns for the length, width and angle of each named limb. A pixel's side is `unit`."""
    found = np.reshape([*map_limbs(_measures, shapes, cuts, n_jobs)], (len(shapes), len(names), 3)) * (unit, unit, 1)
    return {
        f"{name}_{measure}": found[:, limb, column]
        for limb, name in enumerate(names)
        for column, measure in enumerate(("length", "width", "angle"))
    }


def _apply_to_limbs(function: Callable[[Sequence[Part]], Result], task: tuple[ShapeLike, Floats]) -> Result:
    shape, cuts = task
    return function(skeletonize(shape).parts_at(cuts)[1:])


def _measures(limbs: Sequence[Part]) -> list[tuple[float, float, float]]:
    return [(limb.length, limb.width, limb.angle) for limb in limbs]
