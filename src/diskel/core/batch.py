"""Long work: spread over joblib's workers, with progress on a terminal."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import joblib
import numpy as np
from tqdm import tqdm

from diskel.core.arrays import Integers
from diskel.core.forks import fork_safe_lock
from diskel.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_LEAST_TASKS = 16  # for each core, so that all finish at about the same time


class _Bar(tqdm):  # type: ignore[misc]
    """Even a hidden bar takes its class's lock, and tqdm's own would hang a child that was forked just then."""

    _lock = fork_safe_lock()
    monitor_interval = 0


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, with a bar on standard error if that is a terminal and the work lasts."""
    yield from _Bar(items, description, total, leave=False, delay=1, disable=None)


def batches(count: int, most: int) -> list[Integers]:
    """The numbers up to `count`, in runs of about equal length that is at most `most`."""
    return np.array_split(np.arange(count), -(-count // most)) if count else []


def map_in_parallel(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    description: str,
    n_jobs: int | None = -1,
    total: int | None = None,
    most_at_once: int = 1,
) -> Iterator[Result]:
    """Yield ``function(item)`` for each item, in order. Given their `total`, items are made only as workers need them.

    The workers are threads unless `joblib.parallel_config` names another backend, such as Dask.
    So `function` must pickle, and must return its result rather than write into shared memory.
    For items of a few milliseconds, let a worker take several at once: handing over holds the interpreter lock.
    """
    _check_jobs(n_jobs)
    if total is None:
        items = [*items]
        total = len(items)
    if total <= 1:
        return map(function, items)
    at_once = max(1, min(most_at_once, total // (_LEAST_TASKS * joblib.cpu_count())))
    workers = joblib.Parallel(n_jobs, prefer="threads", return_as="generator", batch_size=at_once)
    return progress(workers(joblib.delayed(function)(item) for item in items), description, total)


def map_on_threads(function: Callable[[Item], Result], items: Sequence[Item], n_jobs: int | None) -> list[Result]:
    """For brief work on large data, which is not worth sending anywhere, nor the 10 ms at which joblib polls."""
    _check_jobs(n_jobs)
    threads = min(len(items), joblib.parallel.ThreadingBackend().effective_n_jobs(n_jobs))
    if threads <= 1:
        return [*map(function, items)]
    with ThreadPoolExecutor(threads) as pool:
        return [*pool.map(function, items)]


def _check_jobs(n_jobs: int | None) -> None:
    if n_jobs == 0:
        raise InputError("n_jobs cannot be 0: give a number of workers, or -1 for all cores")
