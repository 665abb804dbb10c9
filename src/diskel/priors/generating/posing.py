"""Turning the limbs of a shape."""

import math
from collections.abc import Iterable
from numbers import Real

import numpy as np
import shapely

from diskel.core.arrays import as_complex, as_points
from diskel.errors import InputError
from diskel.shape import Shape
from diskel.skeleton import Part

_SWEEP_STEP = 15.0  # degrees
_SEAM = 1e-6  # of the root of the area: pieces overlap by this, so that rounding leaves no crack between them


def checked_degrees(name: str, degrees: float) -> float:
    """An angle from -180 to 180, if one was given."""
    if not isinstance(degrees, Real) or not math.isfinite(degrees):
        raise InputError(f"the turn of {name} must be a finite number of degrees, not {degrees!r}")
    return math.remainder(degrees, 360)


def turn_limbs(shape: Shape, turns: Iterable[tuple[Part, float]]) -> Shape:
    """Turn each limb clockwise by its degrees, about the middle of its cut. What the cut sweeps is filled."""
    seam, rest, moved = _SEAM * shape.polygon.area**0.5, shape.polygon, []
    for part, degrees in turns:
        limb, base, pivot = part.polygon, as_complex(np.asarray(part.cut)), complex(*part.base)
        sweep = np.exp(1j * np.radians(np.linspace(0, degrees, 2 + int(abs(degrees) / _SWEEP_STEP))))
        rest = rest.difference(limb.buffer(seam, join_style="bevel"))
        moved.append(shapely.multipoints(as_points(pivot + np.outer(sweep, base - pivot)).reshape(-1, 2)).convex_hull)
        moved.append(_turned(limb, pivot, sweep[-1]))
    whole = shapely.union_all([rest, *shapely.buffer(moved, 3 * seam, join_style="bevel")])
    largest = max(shapely.get_parts(whole), key=shapely.area).simplify(10 * seam)
    return Shape(largest, shape.name, grid=shape.grid if _fits(largest, shape.grid) else None)


def _turned(polygon: shapely.Polygon, pivot: complex, turn: complex) -> shapely.Polygon:
    return shapely.transform(polygon, lambda points: as_points(pivot + turn * (as_complex(points) - pivot)))


def _fits(polygon: shapely.Polygon, grid: tuple[int, int] | None) -> bool:
    return grid is not None and shapely.box(-1, -1, grid[1], grid[0]).contains(polygon)
