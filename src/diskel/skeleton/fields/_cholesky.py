"""Cholesky factors of a small grid's Laplacian, stored row by row within their envelope.

On a few thousand nodes this is several times faster than a general sparse solver, and it releases the
interpreter lock. No step subtracts like signs off the diagonal, so even the tiny values in thin limbs are accurate.
"""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import vector_kernel


class Factor(NamedTuple):
    """A lower triangle. Row i holds the columns from ``first[i]`` to i, its diagonal entry inverted."""

    first: Integers
    zero: Integers  # column j of row i is values[zero[i] + j]
    values: Floats


def factorize(diagonal: Floats, rows: Integers, columns: Integers, entries: Floats) -> Factor:
    """Factor a symmetric matrix, given by its diagonal and the entries below that."""
    nodes = np.arange(len(diagonal))
    first = nodes.copy()
    np.minimum.at(first, rows, columns)
    ends = np.cumsum(nodes - first + 1)
    factor = Factor(first, ends - 1 - nodes, np.zeros(ends[-1]))
    factor.values[ends - 1] = diagonal
    factor.values[factor.zero[rows] + columns] = entries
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
    """Replace `source` by the vector that the matrix takes to it."""
    first, zero, values = factor
    for i in range(len(first)):
        source[i] -= _dot(values, zero[i] + first[i], source, first[i], i - first[i])
        source[i] *= values[zero[i] + i]
    for i in range(len(first) - 1, -1, -1):
        source[i] *= values[zero[i] + i]
        known, row, start = source[i], zero[i], first[i]
        for k in range(i - start):
            source[np.uint64(start + k)] -= known * values[np.uint64(row + start + k)]
