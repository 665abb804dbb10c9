"""Cholesky factors of a small grid's Laplacian, stored row by row within their envelope.

On a few thousand nodes this is several times faster than a general sparse solver, and it releases the
interpreter lock. No step subtracts like signs off the diagonal, so even the tiny values in thin limbs are accurate.
"""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import vector_kernel
from diskel.skeleton._grid import LEFT, OUTSIDE, UP, Grid, laplacian_diagonal


class Factor(NamedTuple):
    """A lower triangle. Row i holds the columns from ``first[i]`` to i, its diagonal entry inverted."""

    first: Integers
    zero: Integers  # column j of row i is values[zero[i] + j]
    values: Floats


def factorize(grid: Grid) -> Factor:
    """Factor minus the Laplacian."""
    nodes = np.arange(len(grid.points))
    left, up = grid.neighbours[:, LEFT], grid.neighbours[:, UP]
    has_left, has_up = left != OUTSIDE, up != OUTSIDE
    first = np.where(has_up, up, nodes - has_left)
    diagonal = np.cumsum(nodes - first + 1) - 1
    zero = diagonal - nodes
    values = np.zeros(diagonal[-1] + 1)
    values[diagonal] = laplacian_diagonal(grid)
    values[(diagonal - 1)[has_left]] = values[(zero + up)[has_up]] = -1
    factor = Factor(first, zero, values)
    _eliminate(factor)
    return factor


@vector_kernel
def _dot(a: Floats, a_start: int, b: Floats, b_start: int, count: int) -> float:
    # Unsigned indexes need no test for wrapping around, which would stop the loop from being vectorised.
    total = 0.0
    for k in range(count):
        total += a[np.uint64(a_start + k)] * b[np.uint64(b_start + k)]
    return total


@vector_kernel
def _eliminate(factor: Factor) -> None:
    first, zero, values = factor
    for i in range(len(first)):
        for j in range(first[i], i + 1):
            start = max(first[i], first[j])
            rest = values[zero[i] + j] - _dot(values, zero[i] + start, values, zero[j] + start, j - start)
            values[zero[i] + j] = rest * values[zero[j] + j] if j < i else 1 / math.sqrt(rest)


@vector_kernel
def solve_in_place(factor: Factor, source: Floats) -> None:
    """Replace `source` by the w for which minus the Laplacian of w is `source`."""
    first, zero, values = factor
    for i in range(len(first)):
        source[i] -= _dot(values, zero[i] + first[i], source, first[i], i - first[i])
        source[i] *= values[zero[i] + i]
    for i in range(len(first) - 1, -1, -1):
        source[i] *= values[zero[i] + i]
        known, row, start = source[i], zero[i], first[i]
        for k in range(i - start):
            source[np.uint64(start + k)] -= known * values[np.uint64(row + start + k)]
