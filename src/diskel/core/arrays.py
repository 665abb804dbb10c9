"""Names for array types, and small helpers for points, users' columns, and runs of rows kept end to end."""

from collections.abc import Iterable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Booleans = NDArray[np.bool_]
Columns = TypeVar("Columns")


def as_complex(points: Floats) -> Array:
    """(..., 2) points as numbers x + iy."""
    return points[..., 0] + 1j * points[..., 1]


def as_points(numbers: Array) -> Floats:
    """The reverse of `as_complex`."""
    return np.stack([numbers.real, numbers.imag], axis=-1)


def step_lengths(points: Array) -> Floats:
    """The distance from each of (n, 2) points to the next.

    >>> step_lengths(np.array([(0, 0), (3, 4), (3, 6)]))
    array([5., 2.])
    """
    return np.hypot(*np.diff(points, axis=0).T)


def flatten_column(items: Any) -> Any:
    """A data frame as an array, and either as a plain series if it has one column. Anything else is given back.

    >>> flatten_column(np.array([[4], [7]]))
    array([4, 7])
    """
    if hasattr(items, "columns"):  # Iterating over a data frame would give these names.
        items = np.asarray(items)
    return items[:, 0] if isinstance(items, np.ndarray) and items.shape[1:] == (1,) else items


def holds_objects(items: Any) -> bool:
    """Whether something is an array or series of objects or text, rather than of numbers."""
    return getattr(getattr(items, "dtype", None), "kind", None) in ("O", "U", "T")


def read_only(array: Array) -> Array:
    """A view that has the type of an array from a file, so that one compiled loop serves both."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def join_rows(parts: Iterable[Columns]) -> Columns:
    """One or more arrays, or named tuples of such, as one, with the rows of all of them in order."""
    listed: list[Any] = [*parts]
    if isinstance(listed[0], tuple):
        return listed[0]._make(map(join_rows, zip(*listed, strict=True)))  # type: ignore[attr-defined]
    return cast(Columns, np.concatenate(listed))


def take_runs(starts: Integers, indexes: Integers) -> tuple[Integers, Integers]:
    """The rows of some runs, where run i is ``starts[i]:starts[i + 1]``, and the starts of those runs among them.

    >>> take_runs(np.array([0, 2, 3, 6]), np.array([2, 0]))
    (array([3, 4, 5, 0, 1]), array([0, 3, 5]))
    """
    counts = starts[indexes + 1] - starts[indexes]
    taken = np.append(0, np.cumsum(counts))
    return np.repeat(starts[indexes] - taken[:-1], counts) + np.arange(taken[-1]), taken


def join_runs(starts: Iterable[Integers]) -> Integers:
    """The starts of all the runs, once the rows of several sets of them are put end to end."""
    return np.cumsum(np.concatenate([[0], *map(np.diff, starts)]))
