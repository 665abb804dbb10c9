"""The v-function: a smoothed distance to the outline, from the screened Poisson equation."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from diskel.core.arrays import Floats
from diskel.errors import InputError, LimitError
from diskel.shape import ShapeLike, read_shape
from diskel.skeleton.fields._grid import make_grid
from diskel.skeleton.fields.solver import check_rho, solve_grid
from diskel.skeleton.outline import NO_SEAMS

MOST_NODES = 600_000

_LEAST_CELLS_TO_RHO = 4
_MARGIN = 2


@dataclass(frozen=True, eq=False)
class VFunction:
    """The solution of ``lap v = v / rho**2`` with v = 1 on the outline, on the grid of the shape's mask.

    Attributes
    ----------
    w : (height, width) array
        ``rho**2 * (1 - v)``, in square pixels. It has the level curves of v, and stays finite at infinite rho.
        It is 0 outside the shape.
    rho : float
    """

    w: Floats
    rho: float

    @property
    def v(self) -> Floats:
        """Falls from 1 on the outline toward 0 inside. It is 1 outside, and everywhere if rho is infinite."""
        return np.clip(1 - self.w / self.rho / self.rho, 0, 1)


def v_function(shape: ShapeLike, rho: float = math.inf) -> VFunction:
    """Solve for the v-function of a shape, with its outline and its holes at their sub-pixel places.

    Parameters
    ----------
    shape : path, array, image, polygon, Shape or Skeleton
        One of more than 600,000 pixels is solved on that many nodes and interpolated.
    rho : float
        How far the smoothing reaches, in pixels.

    Returns
    -------
    VFunction
        With ``.v`` and ``.w`` on the grid of the shape's mask.

    Examples
    --------
    The middle of a disc of radius r has w = r**2 / 4:

    >>> disc = shapely.Point(25, 25).buffer(20, quad_segs=64)
    >>> round(v_function(disc).w[25, 25])
    100
    """
    check_rho(rho)
    shape = read_shape(shape)
    mask = shape.mask
    cell = max(1.0, math.sqrt(shape.polygon.area / MOST_NODES))
    if cell > 1 and rho < _LEAST_CELLS_TO_RHO * cell:
        least = math.ceil(_LEAST_CELLS_TO_RHO * cell)
        raise LimitError(f"{shape.name or 'shape'}: at this size rho must be at least {least}; or scale the shape down")

    rings = [(shapely.get_coordinates(ring)[:-1] - shape.origin) / cell for ring in shapely.get_rings(shape.polygon)]
    corner = np.floor(rings[0].min(axis=0)) - _MARGIN
    width, height = (rings[0].max(axis=0) - corner).astype(int) + _MARGIN + 1
    points, starts = np.concatenate(rings) - corner, np.cumsum([0, *map(len, rings)])
    grid = make_grid(points, starts, height, width, rho / cell, np.empty((0, 2)), NO_SEAMS)
    if not grid.diagonal.any():
        raise InputError(f"{shape.name or 'shape'}: covers no pixel centre, so it has no v-function; scale it up")

    solved = solve_grid(grid, np.ones((height, width))) * cell**2
    w = ndimage.affine_transform(solved, np.eye(2) / cell, -corner[::-1], mask.shape, order=1)
    return VFunction(w * mask, rho)
