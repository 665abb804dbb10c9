"""The screened Poisson equation, ``lap w - w / rho**2 = -source``, with w = 0 on the outline."""

import math

import numpy as np

from diskel.core.arrays import Floats
from diskel.errors import InputError
from diskel.skeleton.fields._cholesky import factorize, solve_in_place
from diskel.skeleton.fields._grid import LEFT, UP, Grid

MOST_FACTORED = 20_000  # nodes; the factor grows as their number to the power of 1.5

_TOLERANCE = 1e-11


def check_rho(rho: float) -> None:
    """Refuse a `rho` that is no length."""
    if not rho > 1e-100:
        raise InputError(f"rho must be above 0, not {rho}")


class Solver:
    """Solves the equation on one grid for any number of sources, with `rho` in cells.

    A small grid is factored whole. On a large one, the factor is that of square blocks of nodes, and it guides
    conjugate gradients.
    """

    def __init__(self, grid: Grid, rho: float) -> None:
        self.inside = grid.diagonal > 0
        diagonal, links = grid.diagonal[self.inside] + rho**-2, grid.links[self.inside]
        nodes = np.flatnonzero(self.inside)
        numbers = np.empty(self.inside.size, np.intp)
        numbers[nodes] = np.arange(len(nodes))
        has_left, has_up = np.flatnonzero(links & 1 << LEFT), np.flatnonzero(links & 1 << UP)
        rows = np.concatenate([has_left, has_up])
        columns = np.concatenate([has_left - 1, numbers[nodes[has_up] - self.inside.shape[1]]])
        entries = np.full(len(rows), -1.0)
        self._matrix = None
        if len(nodes) > MOST_FACTORED:
            from scipy import sparse

            lower = sparse.csr_array((entries, (rows, columns)), (len(nodes), len(nodes)))
            self._matrix = sparse.diags_array(diagonal) + lower + lower.T
            y, x = np.array(np.nonzero(self.inside)) // math.ceil(math.sqrt(len(nodes) / MOST_FACTORED))
            self._blocks = np.unique(y * self.inside.shape[1] + x, return_inverse=True)[1]
            spread = sparse.csr_array((np.ones(len(nodes)), (np.arange(len(nodes)), self._blocks)))
            coarse = spread.T @ self._matrix @ spread
            below = sparse.tril(coarse, -1)
            diagonal, rows, columns, entries = coarse.diagonal(), below.row, below.col, below.data
        self._factor = factorize(diagonal, rows, columns, entries)

    def solve(self, source: Floats | float) -> Floats:
        """w on the whole grid, and 0 outside the shape. `source` is a number, or has the grid's size."""
        w = np.zeros(self.inside.shape)
        values = np.broadcast_to(source, w.shape)[self.inside].astype(float)
        w[self.inside] = self._substitute(values) if self._matrix is None else self._iterate(values)
        return w

    def _substitute(self, values: Floats) -> Floats:
        solve_in_place(self._factor, values)
        return values

    def _iterate(self, values: Floats) -> Floats:
        from scipy.sparse.linalg import LinearOperator, cg

        assert self._matrix is not None
        diagonal = self._matrix.diagonal()

        def guess(residual: Floats) -> Floats:
            sums = np.bincount(self._blocks, residual).astype(float)
            return residual / diagonal + self._substitute(sums)[self._blocks]

        return cg(self._matrix, values, rtol=_TOLERANCE, M=LinearOperator(self._matrix.shape, guess, dtype=float))[0]
