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
    # Rows go in pairs that start at one even column, and a spare row makes up the last pair.
    nodes = np.arange(len(diagonal) + len(diagonal) % 2)
    starts = nodes[::2].copy()
    np.minimum.at(starts, rows >> 1, columns & ~1)
    first = starts.repeat(2)
    ends = np.cumsum(nodes - first + 1)
    factor = Factor(first, ends - 1 - nodes, np.zeros(ends[-1]))
    factor.values[-1] = 1
    factor.values[ends[: len(diagonal)] - 1] = diagonal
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
    """Two rows against two at a time, so that each value that is loaded serves two sums."""
    first, zero, values = factor
    for i in range(0, len(first), 2):
        upper, lower = zero[i], zero[i + 1]
        for j in range(first[i], i + 2, 2):
            left, right, start = zero[j], zero[j + 1], max(first[i], first[j])
            a = b = c = d = 0.0
            for k in range(j - start):
                up, low = values[np.uint64(upper + start + k)], values[np.uint64(lower + start + k)]
                one, other = values[np.uint64(left + start + k)], values[np.uint64(right + start + k)]
                a, b, c, d = a + up * one, b + up * other, c + low * one, d + low * other
            if j < i:
                for row, one, other in ((upper, a, b), (lower, c, d)):
                    values[row + j] = entry = (values[row + j] - one) * values[left + j]
                    values[row + j + 1] = (values[row + j + 1] - other - entry * values[right + j]) * values[
                        right + j + 1
                    ]
            else:
                values[upper + i] = 1 / math.sqrt(values[upper + i] - a)
                values[lower + i] = entry = (values[lower + i] - c) * values[upper + i]
                values[lower + i + 1] = 1 / math.sqrt(values[lower + i + 1] - d - entry * entry)


@vector_kernel
def solve_in_place(factor: Factor, source: Floats) -> None:
    """Replace `source` by the vector that the matrix takes to it."""
    first, zero, values = factor
    for i in range(len(source)):
        source[i] -= _dot(values, zero[i] + first[i], source, first[i], i - first[i])
        source[i] *= values[zero[i] + i]
    for i in range(len(source) - 1, -1, -1):
        source[i] *= values[zero[i] + i]
        known, row, start = source[i], zero[i], first[i]
        for k in range(i - start):
            source[np.uint64(start + k)] -= known * values[np.uint64(row + start + k)]
