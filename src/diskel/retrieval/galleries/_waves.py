"""The loops that compare one shape's waves with those of many."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import vector_kernel
from diskel.matching import VALUES
from diskel.matching.aligning.layout import TYPICAL_DISTANCE
from diskel.matching.describing.voids import VOID_VALUES

# Galleries save their waves, so raise DESCRIPTION_VERSION after any change to these or to their weights.
WAVES = 6  # the mean is the first
SCANNED_WAVES = 4
SHIFTS = 32

_ANGLES = 2 * np.pi * np.outer(np.arange(WAVES), np.arange(SHIFTS)) / SHIFTS
_TURNING = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1).astype(np.float32)
_LEAST_SQUARE = np.float32(1e-3)
_ROWS_AHEAD = 4
# The square that a unit of difference in holes adds: matching's weight, for the share of a distance that waves hold.
_HOLE_WEIGHT = np.float32(0.2 * TYPICAL_DISTANCE**2)


class Terms(NamedTuple):
    """What else enters the distances of n shapes."""

    varieties: Floats  # (n, views)
    trusts: Floats  # (n, views): one over the square of the handicap. A pair has the greater of its two.
    holes: Floats  # (n, VOID_VALUES)


@vector_kernel
def scan(strengths: Integers, terms: Terms, query: Integers, own: Terms, hole_share: float, nearness: Floats) -> None:
    """Each shape's nearness by the strengths of its waves alone. `hole_share` is 1 if holes count, or else 0."""
    for row in range(len(strengths)):
        total, holes = np.float32(0), _hole_square(terms.holes, row, own.holes, hole_share)
        for view in range(len(query)):
            trust = max(terms.trusts[row, view], own.trusts[0, view])
            if not trust:
                continue
            square = np.int32(0)
            for column in range(SCANNED_WAVES * VALUES):
                # The casts keep the numbers narrow, so that one instruction takes sixteen of them.
                step = np.int16(np.int16(strengths[row, view, column]) - query[view, column])
                square = np.int32(square + np.int32(step) * np.int32(step))
            total += _nearness(np.float32(square), holes, trust * terms.varieties[row, view] * own.varieties[0, view])
        nearness[row] = total


@vector_kernel
def correlate(
    codes: Integers,
    terms: Terms,
    rows: Integers,
    query: Integers,
    energies: Floats,
    own: Terms,
    hole_share: float,
    nearness: Floats,
) -> None:
    """The nearness of some shapes, at the best start and mirroring of their waves.

    `query` is (views, WAVES, 4, 2 * VALUES): what to multiply a wave by for the real and imaginary parts of its product
    with the query's, and with its mirror image's. `energies` are the sums of its squares in each view.
    """
    products = np.empty((WAVES, 4), np.float32)
    for place in range(len(rows)):
        row = rows[place]
        total, holes = np.float32(0), _hole_square(terms.holes, row, own.holes, hole_share)
        coming = rows[min(place + _ROWS_AHEAD, len(rows) - 1)]  # Waiting for memory would take most of the time.
        for array in terms:
            _prefetch(array.ctypes.data + coming * array.strides[0])
        for view in range(len(query)):
            trust, energy = max(terms.trusts[row, view], own.trusts[0, view]), energies[view]
            if not trust:
                continue
            for wave in range(WAVES):
                _prefetch(codes.ctypes.data + coming * codes.strides[0] + view * codes.strides[1] + wave * 2 * VALUES)
                a = b = c = d = e = np.int32(0)
                for column in range(2 * VALUES):
                    value = np.int32(codes[row, view, wave, column])
                    e = np.int32(e + value * value)
                    a = np.int32(a + value * np.int32(query[view, wave, 0, column]))
                    b = np.int32(b + value * np.int32(query[view, wave, 1, column]))
                    c = np.int32(c + value * np.int32(query[view, wave, 2, column]))
                    d = np.int32(d + value * np.int32(query[view, wave, 3, column]))
                products[wave, 0], products[wave, 1], products[wave, 2], products[wave, 3] = a, b, c, d
                energy += np.float32(e)
            best = np.int32(0)
            for shift in range(SHIFTS):
                plain = mirrored = np.float32(0)
                for wave in range(WAVES):
                    cosine, sine = _TURNING[wave, 0, shift], _TURNING[wave, 1, shift]
                    plain += products[wave, 0] * cosine + products[wave, 1] * sine
                    mirrored += products[wave, 2] * cosine + products[wave, 3] * sine
                best = max(best, max(np.int32(plain), np.int32(mirrored)))  # Only a maximum of integers is vectorised.
            square = energy - np.float32(2) * np.float32(best)
            total += _nearness(square, holes, trust * terms.varieties[row, view] * own.varieties[0, view])
        nearness[place] = total


@vector_kernel
def _hole_square(holes: Floats, row: int, own: Floats, share: float) -> Any:
    square = np.float32(0)
    for column in range(VOID_VALUES):
        square += (holes[row, column] - own[0, column]) ** 2
    return np.float32(share) * _HOLE_WEIGHT * square


@vector_kernel
def _nearness(square: Any, holes: Any, unit: Any) -> Any:
    """What a view adds at a squared distance. As in matching, the nearest view counts most."""
    ratio = unit / max(square + holes * unit, _LEAST_SQUARE)
    return ratio * ratio


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, address: Any) -> Any:
    """Ask for the memory at an address, without waiting for it."""

    def generate(context: Any, builder: ir.IRBuilder, _: Any, arguments: Any) -> Any:
        pointer, number = builder.inttoptr(arguments[0], ir.IntType(8).as_pointer()), ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], signature)
        builder.call(prefetch, [pointer, number(0), number(3), number(1)])  # to read, soon, as data
        return context.get_dummy_value()

    return types.void(types.intp), generate
