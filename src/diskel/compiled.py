"""The one way in which loops are compiled."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and run without the interpreter lock."""
    return numba.njit(function, **_OPTIONS)


def vector_kernel(function: Function) -> Function:
    """Compile as `kernel` does, but let sums be reordered and fused so that they use vector instructions."""
    return numba.njit(function, **_OPTIONS, fastmath={"reassoc", "contract", "nsz", "arcp"})


class _FirstRunNotice(event.Listener):  # type: ignore[misc]
    """Tells a person at a terminal why the first run pauses. Loading from the cache raises no event."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].__module__.startswith("diskel."):
            self.given = True
            if sys.stderr and sys.stderr.isatty():
                print("diskel: compiling for this machine; later runs start at once", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())
