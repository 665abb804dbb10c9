"""The compiled convolution. It reads each window in place, which a matrix product could not."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from diskel.core.arrays import Floats
from diskel.core.compiled import kernel

# The sums for this many places and channels fill the registers of most processors.
_PLACES, LANES = 6, 16


@kernel
def convolved(values: Floats, weights: Floats, window: int, stride: int, padding: int) -> Floats:
    """For every `stride`-th place of (n, height, width, channels) values, the square about it times a matrix.

    The matrix has a multiple of `LANES` columns, and a last row that is added. Beyond the edge are zeros.
    """
    count, height, width, channels = values.shape
    rows, columns = (height + stride - 1) // stride, (width + stride - 1) // stride
    line, places = (width + window) * channels, count * rows * columns
    padded, source = np.zeros(count * (height + window) * line, np.float32), values.ravel()
    for each in range(count * height):
        start = (each + each // height * window + padding) * line + padding * channels
        for step in range(width * channels):
            padded[np.uint64(start + step)] = source[np.uint64(each * width * channels + step)]
    starts = np.zeros(places + _PLACES, np.int64)
    for each in range(count * rows):
        for column in range(columns):
            top = each // rows * (height + window) + each % rows * stride
            starts[each * columns + column] = top * line + column * stride * channels
    sums = np.empty((places + _PLACES, weights.shape[1]), np.float32)
    for lane in range(0, weights.shape[1], LANES):
        for place in range(0, places, _PLACES):
            _sum_block(padded, starts, weights, sums, place, lane, window, window * channels, line, weights.shape[1])
    return sums[:places].reshape((count, rows, columns, weights.shape[1]))


@intrinsic  # type: ignore[untyped-decorator]
def _sum_block(
    _: Any,
    values: Any,
    starts: Any,
    weights: Any,
    sums: Any,
    place: Any,
    lane: Any,
    runs: Any,
    run: Any,
    line: Any,
    total: Any,
) -> Any:
    """Write the sums from one `place` and `lane` on. A window is `runs` runs of values, a `line` apart.

    Numba would keep the sums in memory. Written as LLVM's vectors they stay in registers, on any processor.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        values, starts, weights, sums = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args[:4], arguments, strict=False)
        )
        place, lane, runs, run, line, total = arguments[4:]
        vector = ir.VectorType(ir.FloatType(), LANES)
        everywhere = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)

        def lanes_of(matrix: Any, row: Any) -> Any:
            return builder.bitcast(
                builder.gep(matrix, [builder.add(builder.mul(row, total), lane)]), vector.as_pointer()
            )

        places = [builder.add(place, place.type(each)) for each in range(_PLACES)]
        windows = [builder.gep(values, [builder.load(builder.gep(starts, [each]))]) for each in places]
        bias = builder.load(lanes_of(weights, builder.mul(runs, run)), align=4)
        totals = [cgutils.alloca_once_value(builder, bias) for _ in places]
        with cgutils.for_range(builder, runs) as down, cgutils.for_range(builder, run) as along:
            row = builder.load(lanes_of(weights, builder.add(builder.mul(down.index, run), along.index)), align=4)
            offset = builder.add(builder.mul(down.index, line), along.index)
            for window, held in zip(windows, totals, strict=True):
                value = builder.insert_element(vector(None), builder.load(builder.gep(window, [offset])), place.type(0))
                product = builder.fmul(builder.shuffle_vector(value, value, everywhere), row, flags=["contract"])
                builder.store(builder.fadd(builder.load(held), product, flags=["contract"]), held)
        for each, held in zip(places, totals, strict=True):
            builder.store(builder.load(held), lanes_of(sums, each), align=4)

    return types.void(values, starts, weights, sums, *6 * [types.int64]), generate
