"""Keeping the linear algebra libraries to one thread while diskel's own workers use the cores.

NumPy and SciPy each bring a pool of threads that spin while they wait for work. Code that goes back and forth between
the two, on small matrices or from several workers, is several times slower with those pools than without them.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module

from threadpoolctl import ThreadpoolController

_LIMITING = threading.Lock()  # never waited for, so it cannot hang a forked child


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """The limit holds for the whole process. Enter it before starting workers, not in them.

    Only the thread that set the limit can lift it, so a caller that finds it set leaves it alone.
    """
    if not _LIMITING.acquire(blocking=False):
        yield
        return
    try:
        with _controller().limit(limits=1, user_api="blas"):
            yield
    finally:
        _LIMITING.release()


@cache
def _controller() -> ThreadpoolController:
    import_module("scipy.linalg")  # A controller knows only the libraries that were loaded before it.
    return ThreadpoolController()
