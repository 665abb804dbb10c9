"""Sixty-four bytes of integers side by side, as one value in a numba kernel.

LLVM lowers these portable vectors to whatever the processor has. Its own vectoriser cannot be relied on here:
numba widens every integer to 64 bits, and an alignment needs thirty-two 16-bit sums in one register.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16  # of 32 bits; there are twice as many of 16


class Lanes(types.Type):  # type: ignore[misc]
    """The numba type of a vector of signed integers."""

    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"Lanes({bits})")

    @property
    def vector(self) -> ir.VectorType:
        return ir.VectorType(ir.IntType(self.bits), 32 * LANES // self.bits)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _operation(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of ``emit(builder, *values)``, whose type is ``result(*argument_types)``."""

    def define(emit: Callable[..., Any]) -> Any:
        def typed(_: Any, *arguments: Any) -> Any:
            def generate(context: Any, builder: ir.IRBuilder, _: Any, packed: Any) -> Any:
                values = [
                    context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
                    for kind, value in zip(arguments, cgutils.unpack_tuple(builder, packed[0]), strict=True)
                ]
                return emit(builder, *values) or context.get_dummy_value()

            return result(*arguments)(types.StarArgTuple.from_types(arguments)), generate

        typed.__name__ = emit.__name__
        return intrinsic(typed)

    return define


def _address(builder: ir.IRBuilder, data: Any, start: Any) -> tuple[Any, int]:
    element = data.type.pointee
    return builder.bitcast(builder.gep(data, [start]), Lanes(element.width).vector.as_pointer()), element.width // 8


def _pick(builder: ir.IRBuilder, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes))


@_operation(lambda array, start: Lanes(array.dtype.bitwidth))
def load_lanes(builder: ir.IRBuilder, data: Any, start: Any) -> Any:
    """The vector that begins at ``array.flat[start]`` of a contiguous array. Bounds are not checked."""
    address, alignment = _address(builder, data, start)
    return builder.load(address, align=alignment)


@_operation(lambda array, start: Lanes(16))
def load_bytes(builder: ir.IRBuilder, data: Any, start: Any) -> Any:
    """As `load_lanes`, but from an array of signed bytes, each of which gets 16 bits."""
    narrow = ir.VectorType(ir.IntType(8), 2 * LANES)
    address = builder.bitcast(builder.gep(data, [start]), narrow.as_pointer())
    return builder.sext(builder.load(address, align=1), Lanes(16).vector)


@_operation(lambda array, start: types.none)
def prefetch(builder: ir.IRBuilder, data: Any, start: Any) -> None:
    """Ask for the memory at ``array.flat[start]``, without waiting for it."""
    pointer, number = builder.bitcast(builder.gep(data, [start]), ir.IntType(8).as_pointer()), ir.IntType(32)
    signature = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], signature)
    builder.call(function, [pointer, number(0), number(3), number(1)])  # to read, soon, as data


@_operation(lambda array, start, lanes: types.none)
def store_lanes(builder: ir.IRBuilder, data: Any, start: Any, lanes: Any) -> None:
    """The reverse of `load_lanes`."""
    address, alignment = _address(builder, data, start)
    builder.store(lanes, address, align=alignment)


@_operation(lambda number: Lanes(number.bitwidth))
def spread(builder: ir.IRBuilder, number: Any) -> Any:
    """One integer in every lane."""
    empty = ir.Constant(Lanes(number.type.width).vector, None)
    return _pick(builder, builder.insert_element(empty, number, ir.IntType(32)(0)), [0] * empty.type.count)


@_operation(lambda a, b: a)
def least(builder: ir.IRBuilder, a: Any, b: Any) -> Any:
    """The smaller value in each lane."""
    return builder.select(builder.icmp_signed("<", a, b), a, b)


@_operation(lambda a, b: Lanes(32))
def dot_pairs(builder: ir.IRBuilder, a: Any, b: Any) -> Any:
    """The dot product in each 32-bit lane, read as two 16-bit integers. On x86 this is one instruction."""
    halves, wide = (ir.VectorType(ir.IntType(bits), 2 * LANES) for bits in (16, 32))
    products = builder.mul(*(builder.sext(builder.bitcast(lanes, halves), wide) for lanes in (a, b)))
    return builder.add(*(_pick(builder, products, [*range(first, 2 * LANES, 2)]) for first in (0, 1)))


@_operation(lambda lanes: types.int32)
def add_up(builder: ir.IRBuilder, lanes: Any) -> Any:
    """The sum of the 32-bit lanes."""
    signature = ir.FunctionType(lanes.type.element, [lanes.type])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.vector.reduce.add.v{LANES}i32")
    return builder.call(function, [lanes])


@_operation(lambda squares: squares)
def root(builder: ir.IRBuilder, squares: Any) -> Any:
    """The square root of each 32-bit lane, rounded down."""
    floats = ir.VectorType(ir.FloatType(), LANES)
    sqrt = cgutils.get_or_insert_function(builder.module, ir.FunctionType(floats, [floats]), f"llvm.sqrt.v{LANES}f32")
    return builder.fptosi(builder.call(sqrt, [builder.sitofp(squares, floats)]), squares.type)


@_operation(lambda low, high: Lanes(16))
def interleave(builder: ir.IRBuilder, low: Any, high: Any) -> Any:
    """Two vectors of small 32-bit values as one of 16-bit values, taken from each in turn."""
    return builder.bitcast(builder.or_(low, builder.shl(high, ir.Constant(high.type, 16))), Lanes(16).vector)


@_operation(lambda a, b: a)
def _add(builder: ir.IRBuilder, a: Any, b: Any) -> Any:
    return builder.add(a, b)


@_operation(lambda a, b: a)
def _subtract(builder: ir.IRBuilder, a: Any, b: Any) -> Any:
    return builder.sub(a, b)


@overload(operator.add, strict=False)  # type: ignore[untyped-decorator]
def _plus(a: Any, b: Any) -> Any:
    return (lambda a, b: _add(a, b)) if isinstance(a, Lanes) and a == b else None


@overload(operator.sub, strict=False)  # type: ignore[untyped-decorator]
def _minus(a: Any, b: Any) -> Any:
    return (lambda a, b: _subtract(a, b)) if isinstance(a, Lanes) and a == b else None
