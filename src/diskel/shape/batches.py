"""Work on many shapes at once."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from numbers import Number
from typing import Any, TypeVar

from diskel.core.arrays import flatten_column, holds_objects
from diskel.core.batch import map_in_parallel
from diskel.errors import InputError
from diskel.io.pictures import as_array
from diskel.shape.pixels.axes import has_layers_last
from diskel.shape.read import ShapeLike
from diskel.shape.sources import holds_point_records

Result = TypeVar("Result")

_SHAPES_AT_ONCE = 8


def is_one_shape(source: Any) -> bool:
    """Tell one shape from a series of them. A stack of masks is a series; one with channels last is not."""
    source = flatten_column(source)
    if (
        isinstance(source, str | bytes | os.PathLike | io.IOBase | Mapping)
        or not isinstance(source, Iterable)
        or holds_point_records(source)
    ):
        return True
    if hasattr(source, "ndim") and not holds_objects(source):
        axes = source.shape  # type: ignore[attr-defined]
        return len(axes) < 3 or (len(axes) == 3 and (axes[1:] == (1, 2) or has_layers_last(as_array(source))))
    first = source[0] if isinstance(source, list | tuple) and source else None
    if not isinstance(first, Iterable) or isinstance(first, bytes | Iterator):  # A look would use up a stream.
        return False
    return isinstance(next(iter(first), None), Number)


def list_shapes(shapes: Iterable[ShapeLike]) -> list[ShapeLike]:
    """The shapes of any series, such as a list, a generator, a table's column or a stack of masks."""
    if is_one_shape(shapes):
        raise InputError(
            f"a list of shapes is wanted, not one {type(shapes).__name__}:"
            " put a single shape in a list, or give read_shapes(source) or read_folder(path).shapes"
        )
    shapes = flatten_column(shapes)
    if holds_objects(shapes) and getattr(shapes, "ndim", 1) == 2:
        raise InputError("a list of shapes is wanted, not a table: give the one column that holds them")
    return [*shapes]


def map_shapes(
    function: Callable[[ShapeLike], Result], shapes: Iterable[ShapeLike], description: str, n_jobs: int | None
) -> Iterator[Result]:
    """As `map_in_parallel`, but an error says which shape it is about."""
    numbered = enumerate(list_shapes(shapes))
    return map_in_parallel(partial(_apply, function), numbered, description, n_jobs, most_at_once=_SHAPES_AT_ONCE)


def _apply(function: Callable[[ShapeLike], Result], numbered: tuple[int, ShapeLike]) -> Result:
    index, shape = numbered
    try:
        return function(shape)
    except InputError as error:
        raise type(error)(f"shape {index}: {error}") from error
