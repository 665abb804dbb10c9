"""The loops that compare one shape's waves with those of many."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import vector_kernel
from diskel.matching.projection import VALUES

# Galleries save their waves, so raise DESCRIPTION_VERSION after any change to these or to their weights.
WAVES = 6  # the mean is the first
SCANNED_WAVES = 4
SHIFTS = 32

_LEAST_SQUARE = np.float32(1e-3)
_ROWS_AHEAD = 4


@vector_kernel
def scan(strengths: Integers, varieties: Floats, query: Integers, units: Floats, nearness: Floats) -> None:
    """Each shape's nearness by the strengths of its waves alone."""
    for row in range(len(strengths)):
        total = np.float32(0)
        for view in range(len(units)):
            square = np.int32(0)
            for column in range(strengths.shape[2]):
                # The casts keep the numbers narrow, so that one instruction takes sixteen of them.
                step = np.int16(np.int16(strengths[row, view, column]) - query[view, column])
                square = np.int32(square + np.int32(step) * np.int32(step))
            total += _nearness(np.float32(square), units[view] * varieties[row, view])
        nearness[row] = total


@vector_kernel
def correlate(
    codes: Integers,
    varieties: Floats,
    rows: Integers,
    query: Integers,
    turning: Floats,
    units: Floats,
    nearness: Floats,
) -> None:
    """The nearness of some shapes, at the best start and mirroring of their waves.

    `query` is (views, WAVES, 4, 2 * VALUES): what to multiply a wave by for the real and imaginary parts of its product
    with the query's, and with its mirror image's. `turning` is (WAVES, 2, SHIFTS), from those parts to each start.
    """
    products = np.empty((WAVES, 4), np.float32)
    for place in range(len(rows)):
        row, total = rows[place], np.float32(0)
        coming = rows[min(place + _ROWS_AHEAD, len(rows) - 1)]  # Waiting for memory would take most of the time.
        for view in range(len(query)):
            energy = units[1, view]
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
                    cosine, sine = turning[wave, 0, shift], turning[wave, 1, shift]
                    plain += products[wave, 0] * cosine + products[wave, 1] * sine
                    mirrored += products[wave, 2] * cosine + products[wave, 3] * sine
                best = max(best, max(np.int32(plain), np.int32(mirrored)))  # Only a maximum of integers is vectorised.
            total += _nearness(energy - np.float32(2) * np.float32(best), units[0, view] * varieties[row, view])
        nearness[place] = total


@vector_kernel
def _nearness(square: Any, unit: Any) -> Any:
    """What a view adds at a squared distance. As in matching, the nearest view counts most."""
    ratio = unit / max(square, _LEAST_SQUARE)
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
