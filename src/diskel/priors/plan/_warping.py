"""Dynamic time warping between boundaries that already lie on one another.

A warp is a path through a band about the diagonal: a row for each point of the boundary, and an offset within the row.
Each step of one warp waits on the last, so `LANES` examples are warped side by side, in vector instructions.
"""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats, Integers
from diskel.core.compiled import leaf_kernel
from diskel.priors.plan.boundaries import DIRECTION, POINTS, POSITION

LANES = 16
LEAST_COST = 0.02  # no tracing is so exact that smaller misfits mean anything

_GAP = np.float32(0.2)  # the cost of a step along one boundary alone
_BAND = 0.16  # how far the warp may stray from an even pace, in turns
_OVERLAP = 0.125  # the warp runs this far past both ends, so that it need not know where to start
_OUT_OF_BAND = 1e9


class Tables(NamedTuple):
    """Room for warps through every `stride`-th point. Along a last axis, each offset or column has `LANES` cells."""

    stride: int
    band: int
    overlap: int
    unrolled: Floats  # (6, columns): the real and imaginary part of each trait of the examples
    misfits: Floats  # (rows, offsets)
    totals: Floats  # (rows + 1, offsets + 2): the cost of the cheapest path to each cell, within a border

    @staticmethod
    def make(stride: int) -> "Tables":
        """Paths may start anywhere in the first row."""
        count = POINTS // stride
        band, overlap = int(_BAND * count), int(_OVERLAP * count)
        rows, cells = count + 2 * overlap, (2 * band + 1) * LANES
        totals = np.empty((rows + 1, cells + 2 * LANES), np.float32)
        totals[0], totals[:, :LANES], totals[:, -LANES:] = 0, _OUT_OF_BAND, _OUT_OF_BAND
        unrolled, misfits = np.zeros((6, rows * LANES + cells), np.float32), np.empty((rows, cells), np.float32)
        return Tables(stride, band, overlap, unrolled, misfits, totals)


@leaf_kernel
def warp(
    traits: Array, examples: Array, counts: Integers, shifts: Floats, tables: Tables, places: Floats, costs: Floats
) -> None:
    """Match each of (n, 3, POINTS) boundaries to the first `counts` of its own (n, k, 3, POINTS) examples.

    On each, its first point lies near one of the (n, k) shifts. Fills (n, k, POINTS) `places` with where each point
    lies on the examples, rising, and (n, k) `costs` with the mean misfit.
    """
    stride, unrolled = tables.stride, tables.unrolled
    for n in range(len(traits)):
        for first in range(0, counts[n], LANES):
            lanes = min(LANES, counts[n] - first)
            for lane in range(lanes):
                start = _first_column(shifts[n, first + lane], tables)
                for column in range(unrolled.shape[1] // LANES):
                    point, cell = np.uint64((start + column) * stride % POINTS), np.uint64(column * LANES + lane)
                    for trait in range(3):
                        value = examples[n, first + lane, trait, point]
                        unrolled[2 * trait, cell], unrolled[2 * trait + 1, cell] = value.real, value.imag
            _fill_totals(traits[n], tables)
            for lane in range(lanes):
                k = first + lane
                costs[n, k] = _read_path(tables, lane, _first_column(shifts[n, k], tables), places[n, k])


@leaf_kernel
def _first_column(shift: float, tables: Tables) -> int:
    return round(shift / tables.stride) - tables.overlap - tables.band


@leaf_kernel
def _fill_totals(traits: Array, tables: Tables) -> None:
    # Unsigned indexes spare numba a test for negative ones, which would rule out vector instructions.
    unrolled, cells, step = tables.unrolled, np.uint64(tables.misfits.shape[1]), np.uint64(LANES)
    for row in range(len(tables.misfits)):
        point, start = (row - tables.overlap) * tables.stride % POINTS, np.uint64(row * LANES)
        a, b, c = traits[0, point], traits[1, point], traits[2, point]
        misfits, above, totals = tables.misfits[row], tables.totals[row], tables.totals[row + 1]
        for cell in range(cells):
            at = start + cell
            ax, ay, bx = a.real - unrolled[0, at], a.imag - unrolled[1, at], b.real - unrolled[2, at]
            by, cx, cy = b.imag - unrolled[3, at], c.real - unrolled[4, at], c.imag - unrolled[5, at]
            misfits[cell] = math.sqrt(ax * ax + ay * ay + bx * bx + by * by + cx * cx + cy * cy)
        for cell in range(cells):
            misfit = misfits[cell]
            from_above = min(above[cell + step] + misfit, above[cell + step + step] + _GAP)
            totals[cell + step] = min(from_above, totals[cell] + _GAP) + misfit


@leaf_kernel
def _read_path(tables: Tables, lane: int, first_column: int, places: Floats) -> float:
    """Follow one lane's cheapest path back from the last row. Fills `places`, and gives the mean cost."""
    stride, overlap, misfits, totals = tables.stride, tables.overlap, tables.misfits, tables.totals
    rows, cell, cost = len(misfits), lane, 0.0
    for end in range(lane, misfits.shape[1], LANES):
        if totals[rows, end + LANES] < totals[rows, cell + LANES]:
            cell = end
    for row in range(rows - 1, overlap - 1, -1):
        entered, row_cost = cell, 0.0
        while True:
            misfit = misfits[row, cell]
            paired, skipped = totals[row, cell + LANES] + misfit, totals[row, cell + 2 * LANES] + _GAP
            if min(paired, skipped) <= totals[row + 1, cell] + _GAP:
                break
            row_cost, cell = row_cost + misfit + _GAP, cell - LANES
        if row < rows - overlap:
            column = first_column + row + (entered // LANES + cell // LANES) / 2
            for between in range(stride):
                places[(row - overlap) * stride + between] = column * stride + between
            cost += row_cost + misfit + (misfit if paired <= skipped else _GAP)
        cell += LANES * (paired > skipped)
    return cost * stride / (2 * POINTS)


@leaf_kernel
def superimpose(traits: Array, examples: Array, counts: Integers, places: Floats, turns: Array, room: Floats) -> None:
    """Move, turn and scale each example to lie on its boundary, by the points that `warp` has paired.

    Points that misfit have little say, so a limb that has moved pulls nothing askew. The (n, k) `turns` are kept up
    to date. `room` holds a number for each point.
    """
    for n in range(len(traits)):
        for k in range(counts[n]):
            own, example, mean = traits[n], examples[n, k], 0.0
            for point in range(POINTS):
                partner, squares = round(places[n, k, point]) % POINTS, 0.0
                for trait in range(3):
                    apart = own[trait, point] - example[trait, partner]
                    squares += apart.real * apart.real + apart.imag * apart.imag
                room[point] = math.sqrt(squares) + LEAST_COST
                mean += room[point] / POINTS

            total, spread, target, middle, product = 0.0, 0.0, 0j, 0j, 0j
            for point in range(POINTS):
                weight = 1 / (room[point] + mean / 2) ** 2
                here, there = own[POSITION, point], example[POSITION, round(places[n, k, point]) % POINTS]
                total, target, middle = total + weight, target + weight * here, middle + weight * there
                spread += weight * (there.real * there.real + there.imag * there.imag)
                product += weight * (there.conjugate() * here)
            target, middle = target * (1 / total), middle * (1 / total)
            spread -= total * (middle * middle.conjugate()).real
            factor = (product - total * middle.conjugate() * target) * (1 / spread)
            if not abs(factor) > 0:
                continue

            turn = factor * (1 / abs(factor))
            turns[n, k] *= turn
            for point in range(POINTS):
                example[POSITION, point] = (example[POSITION, point] - middle) * factor + target
                example[DIRECTION, point] *= turn
