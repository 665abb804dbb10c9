"""Solving a small grid's equation directly.

Nodes are red and black like a chessboard. A red one has only black neighbours, so it drops out at once. What is left
is factored by Cholesky's method, and stored row by row from each row's first entry on.

On a few thousand nodes this is several times faster than a general sparse solver, and it releases the
interpreter lock. No step subtracts like signs off the diagonal, so even the tiny values in thin limbs are accurate.
"""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel, leaf_kernel, vector_kernel
from diskel.skeleton.fields._grid import Grid, neighbors


class Factor(NamedTuple):
    """A grid's matrix, ready for `solve`. The lower triangle has a row for each black node, and one or two to spare."""

    black: Integers  # nodes
    red: Integers
    partners: Integers  # (red, 4): the rows of each red node's neighbours
    shares: Floats  # (red, 5): what it takes of each one's value, and of its own source
    first: Integers  # row i holds the columns from first[i] to i, its diagonal entry inverted
    offsets: Integers  # column j of row i is values[offsets[i] + j]
    values: Floats


@kernel
def factorize(grid: Grid) -> Factor:
    """Factor the matrix of a grid."""
    places, nodes = np.empty(grid.diagonal.size, np.int64), np.empty((2, grid.diagonal.size), np.int64)
    blacks, reds = _color_nodes(grid.diagonal, nodes, places)
    black, red = nodes[0, :blacks], nodes[1, :reds]
    partners, shares = np.empty((reds, 4), np.int64), np.empty((reds, 5))
    _find_partners(grid.links, grid.diagonal.ravel(), grid.diagonal.shape[1], red, places, partners, shares)
    rows = (blacks + 2) // 2 * 2
    first, offsets = np.empty(rows, np.int64), np.empty(rows, np.int64)
    values = np.zeros(_lay_out_rows(partners, first, offsets))
    _enter_matrix(grid.diagonal.ravel(), black, partners, shares, offsets, values)
    _eliminate(first, offsets, values)
    return Factor(black, red, partners, shares, first, offsets, values)


@kernel
def solve(factor: Factor, source: Floats) -> Floats:
    """The values on a grid that its matrix takes to `source`, which has the grid's size. They are 0 outside."""
    solution = np.zeros(source.shape)
    _substitute(factor, source.ravel(), np.zeros(len(factor.first)), solution.ravel())
    return solution


@leaf_kernel
def _color_nodes(diagonal: Floats, nodes: Integers, places: Integers) -> tuple[int, int]:
    """List the black nodes and the red in the two rows of `nodes`, and note where each is. Gives their numbers."""
    height, width = diagonal.shape
    blacks = reds = 0
    for y in range(height):
        for x in range(width):
            if diagonal[y, x] > 0:
                is_red = (x + y) & 1
                places[y * width + x] = place = reds if is_red else blacks
                nodes[is_red, place] = y * width + x
                blacks, reds = blacks + 1 - is_red, reds + is_red
    return blacks, reds


@leaf_kernel
def _find_partners(
    links: Integers, diagonal: Floats, width: int, red: Integers, places: Integers, partners: Integers, shares: Floats
) -> None:
    """Where a link is missing, another partner stands in with no share, which saves a test in every other loop."""
    for r in range(len(red)):
        around, stand_in = neighbors(links, width, red[r]), 0
        for other in around:
            if other != red[r]:
                stand_in = places[other]
        shares[r, 4] = 1 / diagonal[red[r]]
        for k in range(4):
            partners[r, k] = stand_in if around[k] == red[r] else places[around[k]]
            shares[r, k] = links[red[r], k] * shares[r, 4]


@leaf_kernel
def _lay_out_rows(partners: Integers, first: Integers, offsets: Integers) -> int:
    """Rows go in pairs that start at one even column. Gives the number of entries."""
    for i in range(len(first)):
        first[i] = i
    for r in range(len(partners)):
        lowest = min(min(partners[r, 0], partners[r, 1]), min(partners[r, 2], partners[r, 3]))
        for k in range(4):
            first[partners[r, k] & ~1] = min(first[partners[r, k] & ~1], lowest & ~1)
    size = 0
    for i in range(len(first)):
        first[i] = first[i & ~1]
        offsets[i] = size - first[i]
        size += i + 1 - first[i]
    return size


@leaf_kernel
def _enter_matrix(
    diagonal: Floats, black: Integers, partners: Integers, shares: Floats, offsets: Integers, values: Floats
) -> None:
    """The black nodes' `diagonal`, less the ways from one to another through a red node."""
    for i in range(len(offsets)):
        values[offsets[i] + i] = diagonal[black[i]] if i < len(black) else 1.0
    for r in range(len(partners)):
        for a in range(4):
            for b in range(a + 1):
                i, j = max(partners[r, a], partners[r, b]), min(partners[r, a], partners[r, b])
                values[offsets[i] + j] -= shares[r, a] * shares[r, b] / shares[r, 4]


@vector_kernel
def _eliminate(first: Integers, offsets: Integers, values: Floats) -> None:
    """Two rows against two at a time, so that each value that is loaded serves two sums."""
    for i in range(0, len(first), 2):
        upper, lower = offsets[i], offsets[i + 1]
        for j in range(first[i], i + 2, 2):
            left, right, start = offsets[j], offsets[j + 1], max(first[i], first[j])
            a = b = c = d = 0.0
            # Unsigned indexes need no test for wrapping around, which would stop the loop from being vectorised.
            for k in range(j - start):
                up, low = values[np.uint64(upper + start + k)], values[np.uint64(lower + start + k)]
                one, other = values[np.uint64(left + start + k)], values[np.uint64(right + start + k)]
                a, b, c, d = a + up * one, b + up * other, c + low * one, d + low * other
            if j < i:
                for row, one, other in ((upper, a, b), (lower, c, d)):
                    values[row + j] = entry = (values[row + j] - one) * values[left + j]
                    rest = values[row + j + 1] - other - entry * values[right + j]
                    values[row + j + 1] = rest * values[right + j + 1]
            else:
                values[upper + i] = 1 / math.sqrt(values[upper + i] - a)
                values[lower + i] = entry = (values[lower + i] - c) * values[upper + i]
                values[lower + i + 1] = 1 / math.sqrt(values[lower + i + 1] - d - entry * entry)


@vector_kernel
def _substitute(factor: Factor, source: Floats, unknowns: Floats, solution: Floats) -> None:
    """`unknowns` starts as a zero for each row."""
    black, red, partners, shares, first, offsets, values = factor
    for r in range(len(red)):
        for k in range(4):
            unknowns[partners[r, k]] += shares[r, k] * source[red[r]]
    for i in range(len(black)):
        total, row, start = unknowns[i] + source[black[i]], offsets[i], first[i]
        for k in range(i - start):
            total -= values[np.uint64(row + start + k)] * unknowns[np.uint64(start + k)]
        unknowns[i] = total * values[row + i]
    for i in range(len(black) - 1, -1, -1):
        row, start = offsets[i], first[i]
        solution[black[i]] = unknowns[i] = known = unknowns[i] * values[row + i]
        for k in range(i - start):
            unknowns[np.uint64(start + k)] -= known * values[np.uint64(row + start + k)]
    for r in range(len(red)):
        total = shares[r, 4] * source[red[r]]
        for k in range(4):
            total += shares[r, k] * unknowns[partners[r, k]]
        solution[red[r]] = total
