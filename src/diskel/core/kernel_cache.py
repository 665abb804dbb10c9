"""Numba's cache of compiled code, made to notice every change that bears on a kernel.

Numba watches only the kernel's own file. But the constants and kernels that it takes from others are compiled in too.
"""

import hashlib
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher

from diskel.core.compiler import make_dispatcher

_PLAIN = (bool, int, float, complex, str, bytes, np.generic, np.dtype, type(None))


class CheckedCacheFile:
    """Wraps numba's files for one kernel. It keeps with the code what that was made from, and takes no other."""

    def __init__(self, files: Any, kernel: Dispatcher) -> None:
        self._files, self._kernel = files, kernel

    def load(self, key: Any) -> Any:
        try:
            origin, code = self._files.load(key) or (None, None)
        except Exception:  # The files are damaged, or name classes that an upgrade has removed.
            self.flush()
            return None
        return code if origin == self._origin(key) else None

    def save(self, key: Any, code: Any) -> None:
        with suppress(OSError):  # A full disk costs only time.
            self._files.save(key, (self._origin(key), code))

    def flush(self) -> None:
        with suppress(OSError):
            self._files.flush()

    def _origin(self, key: Any) -> str:
        signature, *target = key
        parts = [*map(_type_text, signature), repr(target), *_ingredients((self._kernel, make_dispatcher), set())]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def _type_text(kind: Any) -> str:
    """An argument's type, with the order of a named tuple's fields, which numba's own name for it leaves out."""
    return f"{kind}{getattr(kind, 'fields', '')}{[*map(_type_text, getattr(kind, 'types', ()))]}"


def _ingredients(value: Any, seen: set[Any]) -> Iterator[str]:
    """Text that changes whenever the code would that is compiled from a kernel, or from a value that one names."""
    if isinstance(value, _PLAIN):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple):
        yield f"{getattr(value, '_fields', len(value))}"
        for item in value:
            yield from _ingredients(item, seen)
    elif isinstance(value, Dispatcher):
        if value not in seen:
            seen.add(value)
            options = value.targetoptions.items()
            yield repr(sorted((name, sorted(one) if isinstance(one, set) else one) for name, one in options))
            yield from _ingredients(value.py_func.__defaults__, seen)
            yield from _code_ingredients(value.py_func.__code__, value.py_func.__globals__, seen)
    elif inspect.isclass(value) and issubclass(value, tuple):
        yield f"{getattr(value, '_fields', ())}{getattr(value, '_field_defaults', ())}"
    else:
        yield str(getattr(value, "__name__", ""))
        # An intrinsic, say: all that is known is the module that defines it.
        if _is_ours(module := sys.modules.get(getattr(value, "__module__", ""))) and module not in seen:
            seen.add(module)
            yield hashlib.sha256(Path(inspect.getfile(module)).read_bytes()).hexdigest()  # type: ignore[arg-type]
            yield from (repr(one) for name, one in vars(module).items() if name[:2] != "__" and isinstance(one, _PLAIN))


def _code_ingredients(code: CodeType, names: dict[str, Any], seen: set[Any]) -> Iterator[str]:
    yield f"{code.co_code.hex()}{code.co_names}"
    for constant in code.co_consts:
        is_code = isinstance(constant, CodeType)
        yield from _code_ingredients(constant, names, seen) if is_code else _ingredients(constant, seen)
    for value in (names[name] for name in code.co_names if name in names):
        members = vars(value) if _is_ours(value) else {}
        for one in (value, *(members[name] for name in code.co_names if name in members)):
            yield from _ingredients(one, seen)


def _is_ours(module: object) -> bool:
    return isinstance(module, ModuleType) and module.__name__.startswith("diskel.")
