"""Work on many shapes in batches, which are large enough to repay numpy's overhead, and small enough for the cache."""

from collections.abc import Callable
from typing import Any, TypeVar

from diskel.core.arrays import join_rows
from diskel.core.batch import map_on_threads

Rows = TypeVar("Rows")

_BATCH = 32


def in_batches(work: Callable[[slice], Rows], count: int, n_jobs: int | None) -> Rows:
    """Give `work` some of `count` rows at a time, and join what it gives: arrays, or named tuples of such."""
    batches = [slice(start, start + _BATCH) for start in range(0, max(count, 1), _BATCH)]
    return join_rows(map_on_threads(work, batches, n_jobs))


def take(arrays: Rows, rows: Any) -> Rows:
    """Some rows of an array, or of each array in a named tuple."""
    if isinstance(arrays, tuple):
        return type(arrays)(*(take(array, rows) for array in arrays))
    return arrays[rows]  # type: ignore[index]
