"""Dynamic time warping between contours that already lie on one another."""

import math

import numpy as np

from diskel.core.arrays import Array, Floats, Integers
from diskel.core.compiled import vector_kernel

_GAP = np.float32(0.2)  # the cost of a step along one contour alone
_BAND = 0.16  # how far the warp may stray from an even pace, in turns
_OVERLAP = 0.125  # the warp runs this far past both ends, so that it need not know where to start


@vector_kernel
def warp(traits: Array, others: Array, shifts: Integers, places: Floats, costs: Floats) -> None:
    """Match a (3, m) contour to (k, 3, m) others, on each of which its first point lies near the given shift.

    Fills (k, m) `places` with where each point lies on the others, rising, and (k,) `costs` with the mean misfit.
    """
    count = traits.shape[1]
    band, overlap = int(_BAND * count), int(_OVERLAP * count)
    rows, width = count + 2 * overlap, 2 * band + 1
    unrolled, misfits = np.empty((6, rows + width), np.float32), np.empty((rows, width), np.float32)
    totals = np.empty((rows + 1, width + 2), np.float32)
    for row in range(rows + 1):
        for offset in range(width + 2):
            totals[row, offset] = 0 if row == 0 and 0 < offset <= width else 1e9

    for k in range(len(others)):
        first = shifts[k] - overlap - band
        for column in range(rows + width):
            for trait in range(3):
                value = others[k, trait, (first + column) % count]
                unrolled[2 * trait, column], unrolled[2 * trait + 1, column] = value.real, value.imag
        for row in range(rows):
            point = (row - overlap) % count
            a, b, c = traits[0, point], traits[1, point], traits[2, point]
            for offset in range(width):
                at = np.uint64(row + offset)
                squares = (a.real - unrolled[0, at]) ** 2 + (a.imag - unrolled[1, at]) ** 2
                squares += (b.real - unrolled[2, at]) ** 2 + (b.imag - unrolled[3, at]) ** 2
                squares += (c.real - unrolled[4, at]) ** 2 + (c.imag - unrolled[5, at]) ** 2
                misfits[row, offset] = math.sqrt(squares)
            total = totals[row + 1, 0]
            for offset in range(width):
                misfit = misfits[row, offset]
                from_above = min(totals[row, offset + 1] + misfit, totals[row, offset + 2] + _GAP) + misfit
                total = min(from_above, total + (_GAP + misfit))
                totals[row + 1, offset + 1] = total

        offset = 0
        for end in range(width):
            if totals[rows, end + 1] < totals[rows, offset + 1]:
                offset = end
        costs[k] = 0
        for row in range(rows - 1, overlap - 1, -1):
            entered, cost = offset, 0.0
            while True:
                misfit = misfits[row, offset]
                paired, skipped = totals[row, offset + 1] + misfit, totals[row, offset + 2] + _GAP
                if min(paired, skipped) <= totals[row + 1, offset] + _GAP:
                    break
                cost, offset = cost + misfit + _GAP, offset - 1
            if row < overlap + count:
                places[k, row - overlap] = first + row + (entered + offset) / 2
                costs[k] += (cost + misfit + (misfit if paired <= skipped else _GAP)) / (2 * count)
            offset += paired > skipped
