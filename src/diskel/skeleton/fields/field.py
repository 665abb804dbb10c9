"""The v-function in an outline's own frame, and the ways along its ridges."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Floats, Integers
from diskel.skeleton.fields._grid import make_grid
from diskel.skeleton.fields._marching import NO_NODE, descend, march, reach_outline
from diskel.skeleton.fields.centers import Centers, find_centers
from diskel.skeleton.fields.solver import make_solver
from diskel.skeleton.outline import Outline

_LEAST_RHO = 2.0  # cells; under this, v in the middle of a disc is lost to rounding
_LEAST_DEPTH = 0.5  # cells; all that is thinner is a hairline
_CENTERING = 6  # a step costs the inverse of this power of the depth, so cheap ways keep to the ridges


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
        distances = self._march(np.ones(self.depth.size, np.float32), [node], NO_NODE)
        return reach_outline(self.depth.shape[1], distances, self.outline.points)

    def ways_to(self, goals: Integers, starts: Integers) -> list[Floats]:
        """From each start node to the nearest goal along the ridges, as (n, 2) points in cells."""
        totals = self._march(self._costs(), goals, starts[0] if len(starts) == 1 else NO_NODE)
        return [descend(self.links, self.depth.shape[1], totals, start) for start in starts.tolist()]

    def node_near(self, point: Floats) -> int | None:
        """The deepest node at a corner of the cell that holds a point, if any is inside the shape."""
        x, y = int(point[0]), int(point[1])
        down, across = divmod(int(self.depth[y : y + 2, x : x + 2].argmax()), 2)
        return (y + down) * self.depth.shape[1] + x + across if self.depth[y + down, x + across] else None

    def _costs(self) -> Floats:
        ratios = self.depth.max() / np.maximum(self.depth.ravel(), _LEAST_DEPTH)
        return (ratios * ratios) ** (_CENTERING // 2)

    def _march(self, costs: Floats, sources: ArrayLike, goal: int) -> Floats:
        return march(self.links, self.depth.shape[1], costs, np.asarray(sources, np.int64), int(goal))


def solve_field(outline: Outline, rho: float) -> tuple[Field, Centers]:
    """Solve inside an outline, with `rho` in pixels."""
    ring = np.concatenate([outline.points, outline.points[:1]])
    grid = make_grid([ring], *outline.grid_size, outline.thin_points(), outline.seams)
    cells = max(rho / outline.cell, _LEAST_RHO)
    solver = make_solver(grid, cells)
    depth = _depth(solver(np.ones(outline.grid_size)), cells).astype(np.float32)
    return Field(outline, cells * outline.cell, depth, grid.links), find_centers(solver, grid.links, depth)


def _depth(w: Floats, rho: float) -> Floats:
    """Inverts ``v = 1 / cosh(depth / rho)``, in a form that loses nothing where rho is large."""
    if rho == math.inf:
        return np.sqrt(2 * w)
    v = np.maximum(1 - w / rho / rho, np.finfo(float).eps)
    return 2 * rho * np.arcsinh(np.sqrt(w / (2 * v)) / rho)
