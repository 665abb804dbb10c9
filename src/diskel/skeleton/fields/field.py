"""The v-function in an outline's own frame, and the ways along its ridges."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel, leaf_kernel
from diskel.skeleton.fields._cholesky import factorize, solve
from diskel.skeleton.fields._grid import make_grid
from diskel.skeleton.fields._marching import NO_NODE, descend, march, reach_outline
from diskel.skeleton.fields.centers import Centers, find_centers
from diskel.skeleton.outline import Outline, thin_points

_LEAST_RHO = 2.0  # cells; under this, v in the middle of a disc is lost to rounding
_LEAST_V = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False, repr=False)
class Field:
    """The solution of the screened Poisson equation in which a skeleton was traced.

    Call it with (..., 2) points to get w there, in square pixels, as `v_function` defines it.

    Attributes
    ----------
    outline : Outline
        The frame of the grid.
    rho : float
        In pixels.
    depth : (rows, columns) array
        At each node, the half-width in cells of the strip that has the same v in its middle; 0 outside.
    links : (rows * columns, 4) array
        Whether each node is joined to its neighbour on the left, on the right, above and below.
    """

    outline: Outline
    rho: float
    depth: Floats
    links: Integers

    def __call__(self, points: ArrayLike) -> Floats:
        from scipy.ndimage import map_coordinates

        depth = self.depth.astype(float) * self.outline.cell
        w = depth**2 / 2 if self.rho == math.inf else self.rho**2 * (1 - 1 / np.cosh(depth / self.rho))
        cells = self.outline.to_cells(np.asarray(points, float))
        return map_coordinates(w, cells.reshape(-1, 2).T[::-1], order=1).reshape(cells.shape[:-1])

    def reach_from(self, node: int) -> tuple[Floats, Integers]:
        """How many cells each outline sample lies from a node by the shortest way inside, and the node beside it."""
        distances = march(self.links, self.depth, False, np.array([node], np.int64), NO_NODE)
        return reach_outline(self.depth.shape[1], distances, self.outline.points)

    def costs_to(self, goals: Integers) -> Floats:
        """For each node, the cost of the way along the ridges to the nearest of some goals."""
        return march(self.links, self.depth, True, goals, NO_NODE)

    def way(self, start: int, goal: int) -> Floats:
        """From one node to another along the ridges, as (n, 2) points in cells."""
        totals = march(self.links, self.depth, True, np.array([goal], np.int64), int(start))
        return descend(self.links, self.depth.shape[1], totals, int(start))

    def node_near(self, point: Floats) -> int | None:
        """The deepest node at a corner of the cell that holds a point, if any is inside the shape."""
        x, y = int(point[0]), int(point[1])
        down, across = divmod(int(self.depth[y : y + 2, x : x + 2].argmax()), 2)
        return (y + down) * self.depth.shape[1] + x + across if self.depth[y + down, x + across] else None


def solve_field(outline: Outline, rho: float) -> tuple[Field, Centers]:
    """Solve inside an outline, with `rho` in pixels."""
    cells = max(rho / outline.cell, _LEAST_RHO)
    depth, links, centers = _solve(outline.points, outline.seams, *outline.grid_size, cells)
    return Field(outline, cells * outline.cell, depth, links), Centers(*centers)


@kernel
def _solve(
    points: Floats, seams: Floats, height: int, width: int, rho: float
) -> tuple[Floats, Integers, tuple[Integers, Floats, int]]:
    starts = np.empty(2, np.int64)
    starts[0], starts[1] = 0, len(points)
    grid = make_grid(points, starts, height, width, rho, thin_points(points), seams)
    factor = factorize(grid)
    w, depth = solve(factor, np.full((height, width), 1.0)), np.empty((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            depth[y, x] = _depth(w[y, x], rho) if w[y, x] else 0.0
    return depth, grid.links, find_centers(factor, grid.links, depth)


@leaf_kernel
def _depth(w: float, rho: float) -> float:
    """Inverts ``v = 1 / cosh(depth / rho)``, in a form that loses nothing where rho is large."""
    if rho == math.inf:
        return math.sqrt(2 * w)
    return 2 * rho * math.asinh(math.sqrt(w / (2 * max(1 - w / rho / rho, _LEAST_V))) / rho)
