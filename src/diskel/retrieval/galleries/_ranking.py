"""The loops that rank many shapes roughly against one query."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.core.compiled import vector_kernel
from diskel.core.lanes import LANES, add_up, dot_pairs, load_bytes, load_lanes, prefetch, spread, store_lanes
from diskel.matching.aligning.layout import TYPICAL_DISTANCE, VALUES
from diskel.matching.describing.views import VIEWS
from diskel.matching.describing.voids import VOID_VALUES
from diskel.matching.weighing import VOID_WEIGHT

# Galleries save their spectra, so raise DESCRIPTION_VERSION after any change to these or to `spectra.py`.
HARMONICS = 6  # the mean is the first
SUMMARY_VALUES = 32

SHIFTS = 32  # starts at which harmonics are compared
VECTOR_BYTES = 2 * LANES
SECOND_VECTOR = 2 * VALUES - VECTOR_BYTES  # A harmonic is read as two vectors that overlap.

_VIEWS = len(VIEWS)
_ANGLES = 2 * np.pi * np.outer(np.arange(HARMONICS), np.arange(SHIFTS)) / SHIFTS
_TURNING = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1).astype(np.float32)
_LEAST_SQUARE = np.float32(1e-3)
_SCANNED_AT_ONCE = 16 * LANES
_ROWS_AHEAD = 4
_HOLE_WEIGHT = np.float32((VOID_WEIGHT * TYPICAL_DISTANCE) ** 2)


class Terms(NamedTuple):
    """What enters the distances of shapes besides their outlines. The last axis is that of the shapes."""

    varieties: Floats  # (views, n)
    weights: Floats  # (views, n): one over the square of the handicap. A pair has the greater of its two.
    holes: Floats  # (VOID_VALUES, n)


@vector_kernel
def scan(blocks: Integers, terms: Terms, query: Integers, own: Terms, holes: bool, values: Floats) -> None:
    """Fill in `combine_views` for the summaries of all shapes.

    `blocks` are (n / LANES, views, SUMMARY_VALUES / 2, LANES, 2) bytes, and `query` is one such block.
    """
    squares, size = np.empty((_VIEWS, _SCANNED_AT_ONCE), np.int32), SUMMARY_VALUES * LANES
    for start in range(0, len(values), _SCANNED_AT_ONCE):
        for run in range(0, min(_SCANNED_AT_ONCE, len(values) - start), LANES):
            for view in range(_VIEWS):
                total, at = spread(np.int32(0)), (start + run) * _VIEWS * SUMMARY_VALUES + view * size
                for offset in range(0, size, VECTOR_BYTES):
                    steps = load_bytes(blocks, at + offset) - load_bytes(query, view * size + offset)
                    total = total + dot_pairs(steps, steps)
                store_lanes(squares, view * _SCANNED_AT_ONCE + run, total)
        combine_views(squares, terms, start, own, holes, values)


@vector_kernel
def correlate(harmonics: Integers, rows: Integers, wanted: Booleans, factors: Integers, squares: Integers) -> None:
    """Where `wanted`, turn (views, rows) `squares` from the query's own into squared distances of harmonics.

    They are taken at the best start and mirroring. `factors` is (views, HARMONICS, 4, 2, VECTOR_BYTES): what to
    multiply a harmonic by for the real and imaginary parts of its product with the query's, as it is and mirrored.
    """
    products = np.empty((HARMONICS, 4), np.float32)
    size = HARMONICS * 2 * VALUES
    for place in range(len(rows)):
        coming = rows[min(place + _ROWS_AHEAD, len(rows) - 1)]  # Waiting for memory would take most of the time.
        for view in range(_VIEWS):
            if not wanted[place, view]:
                continue
            start, energy = (rows[place] * _VIEWS + view) * size, spread(np.int32(0))
            for offset in range(0, size, VECTOR_BYTES):
                prefetch(harmonics, (coming * _VIEWS + view) * size + offset)
                values = load_bytes(harmonics, start + offset)
                energy = energy + dot_pairs(values, values)
            for order in range(HARMONICS):
                first = load_bytes(harmonics, start + order * 2 * VALUES)
                second = load_bytes(harmonics, start + order * 2 * VALUES + SECOND_VECTOR)
                for part in range(4):
                    at = ((view * HARMONICS + order) * 4 + part) * 2 * VECTOR_BYTES
                    own_first, own_second = load_lanes(factors, at), load_lanes(factors, at + VECTOR_BYTES)
                    products[order, part] = add_up(dot_pairs(first, own_first) + dot_pairs(second, own_second))
            best = np.int32(0)
            for shift in range(SHIFTS):
                plain = mirrored = np.float32(0)
                for order in range(HARMONICS):
                    cosine, sine = _TURNING[order, 0, shift], _TURNING[order, 1, shift]
                    plain += products[order, 0] * cosine + products[order, 1] * sine
                    mirrored += products[order, 2] * cosine + products[order, 3] * sine
                best = max(best, max(np.int32(plain), np.int32(mirrored)))  # Only a maximum of integers is vectorised.
            squares[view, place] += add_up(energy) - 2 * best


@vector_kernel
def combine_views(squares: Integers, terms: Terms, start: int, own: Terms, holes: bool, values: Floats) -> None:
    """From (views, m) squared distances, fill in values that grow with the distance, for m shapes from `start` on.

    Each is minus the sum of the squared nearnesses of its views, so the nearest counts most, as in matching.
    """
    for k in range(min(squares.shape[1], len(values) - start)):
        row, total, hole_square = np.uint64(start + k), np.float32(0), np.float32(0)
        for column in range(VOID_VALUES):
            step = terms.holes[column, row] - own.holes[column, 0]
            hole_square += step * step * (_HOLE_WEIGHT * np.float32(holes))
        for view in range(_VIEWS):
            weight = max(terms.weights[view, row], own.weights[view, 0])
            unit = weight * terms.varieties[view, row] * own.varieties[view, 0]
            nearness = unit / max(np.float32(squares[view, k]) + hole_square * unit, _LEAST_SQUARE)
            total -= nearness * nearness
        values[row] = total
