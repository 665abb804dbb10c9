"""The one way in which loops are compiled."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

from diskel.core.compiler import make_dispatcher
from diskel.core.forks import wait_before_forks
from diskel.core.kernel_cache import CheckedCacheFile

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_VECTOR_MATH = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and run without the interpreter lock."""
    return _compiled(function)


def leaf_kernel(function: Function) -> Function:
    """Compile as `kernel` does a loop that neither makes nor returns an array, and calls none that does.

    It then counts no references to its arrays, which is much of the time that a short loop takes to compile and run.
    """
    return _compiled(function, _nrt=False)


def vector_kernel(function: Function) -> Function:
    """Compile as `kernel` does, but let sums be reordered and fused so that they use vector instructions."""
    return _compiled(function, fastmath=_VECTOR_MATH)


def leaf_vector_kernel(function: Function) -> Function:
    """Compile a loop that is both a `leaf_kernel` and a `vector_kernel`."""
    return _compiled(function, _nrt=False, fastmath=_VECTOR_MATH)


def is_cached(compiled: Any) -> bool:
    """Whether there is a folder in which a kernel's code is kept for other processes."""
    return compiled.stats.cache_path is not None


def _compiled(function: Function, **options: object) -> Function:
    dispatcher = make_dispatcher(function, _OPTIONS | options)
    # Numba caches beside the source, or else in the user's cache folder. A locked-down container has neither.
    with suppress(RuntimeError):
        dispatcher.enable_caching()
        dispatcher._cache._cache_file = CheckedCacheFile(dispatcher._cache._cache_file, dispatcher)
    return dispatcher


class FirstCompile(event.Listener):  # type: ignore[misc]
    """Acts once, as the first kernel of some packages starts to compile. Loading from the cache raises no event."""

    def __init__(self, packages: tuple[str, ...], action: Callable[[], None]) -> None:
        self._packages, self._action, self.has_acted = packages, action, False

    def listen(self) -> None:
        event.register("numba:compile", self)

    def on_start(self, started: Any) -> None:
        if not self.has_acted and started.data["dispatcher"].__module__.startswith(self._packages):
            self.has_acted = True
            self._action()

    def on_end(self, ended: Any) -> None:
        pass


def _explain_pause() -> None:
    if sys.stderr:
        print("diskel: compiling for this machine; later runs start at once", file=sys.stderr)


_NOTICE = FirstCompile(("diskel.",), _explain_pause)
_NOTICE.listen()
wait_before_forks(global_compiler_lock)  # It is held while a kernel is compiled or loaded.
