"""Keeping the linear algebra libraries to one thread while diskel's own workers use the cores.

NumPy and SciPy each bring a pool of threads that spin while they wait for work. Code that goes back and forth between
the two, on small matrices or from several workers, is several times slower with those pools than without them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

from threadpoolctl import ThreadpoolController

from diskel.core.forks import fork_safe_lock

_LOCK = fork_safe_lock()
_limits: list[Any] = []  # one for each caller that is inside, of which the first remembers the original setting


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """The limit holds for the whole process, until the last of any overlapping callers leaves."""
    controller = _controller()
    with _LOCK:
        _limits.append(controller.limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _LOCK:
            _limits.pop().restore_original_limits()


@cache
def _controller() -> ThreadpoolController:
    import_module("scipy.linalg")  # A controller knows only the libraries that were loaded before it.
    return ThreadpoolController()
