"""The screened Poisson equation, ``lap w - w / rho**2 = -source``, with w = 0 on the outline."""

import math

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.errors import InputError
from diskel.skeleton.fields._cholesky import factorize, solve
from diskel.skeleton.fields._grid import DOWN, LEFT, RIGHT, UP, Grid

MOST_FACTORED = 20_000  # nodes; the factor grows as their number to the power of 1.5

_TOLERANCE = 1e-11


def check_rho(rho: float) -> None:
    """Refuse a `rho` that is no length."""
    if not rho > 1e-100:
        raise InputError(f"rho must be above 0, not {rho}")


def solve_grid(grid: Grid, source: Floats) -> Floats:
    """w on a grid of any size. A small one is solved directly."""
    block = math.ceil(math.sqrt(np.count_nonzero(grid.diagonal) / MOST_FACTORED))
    return _iterate(grid, source, block) if block > 1 else solve(factorize(grid), source)


def _iterate(grid: Grid, source: Floats, block: int) -> Floats:
    """Conjugate gradients, guided by the direct solution for square blocks of nodes."""
    from scipy import sparse
    from scipy.sparse.linalg import LinearOperator, cg

    nodes, (height, width) = np.flatnonzero(grid.diagonal), grid.diagonal.shape
    diagonal, links = grid.diagonal.take(nodes), grid.links[nodes]
    linked, directions = np.nonzero(links)
    others = np.searchsorted(nodes, nodes[linked] + np.array([-1, 1, -width, width])[directions])
    couplings = sparse.csr_array((np.ones(len(linked)), (linked, others)), (len(nodes), len(nodes)))
    matrix = sparse.diags_array(diagonal) - couplings

    size = math.ceil(height / block), math.ceil(width / block)
    blocks = np.ravel_multi_index([along // block for along in np.divmod(nodes, width)], size)

    def block_sums(values: Array) -> Array:
        return np.bincount(blocks, values, math.prod(size)).reshape(size)

    links[linked, directions] = blocks[linked] != blocks[others]  # A link within a block joins its diagonal.
    block_links = np.column_stack([block_sums(links[:, way]).ravel() for way in (LEFT, RIGHT, UP, DOWN)])
    within = grid.links[nodes].sum(axis=1) - links.sum(axis=1)
    factor = factorize(Grid(block_links.astype(np.uint8), block_sums(diagonal - within)))

    def guess(residual: Floats) -> Floats:
        return residual / diagonal + solve(factor, block_sums(residual)).take(blocks)

    w, guide = np.zeros(source.shape), LinearOperator(matrix.shape, guess, dtype=float)
    w.flat[nodes] = cg(matrix, source.take(nodes), rtol=_TOLERANCE, M=guide)[0]
    return w
