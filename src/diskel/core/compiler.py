"""Numba's compiler without two of its wastes, which together are a third of a first run's time.

It optimises each function and makes machine code of it, and then does both again inside every caller. And it compares
all its options, one by one, whenever it looks for the meaning of an operator.
"""

from types import SimpleNamespace
from typing import Any

import numba
from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags
from numba.core.registry import CPUDispatcher

from diskel.core.forks import cached_property

# These shortcuts rest on numba's internals, so a release that they have not been tried with takes the long way.
_IS_TRIED = (0, 61) <= numba.version_info.short <= (0, 68)


def make_dispatcher(function: Any, options: dict[str, Any]) -> Any:
    """As ``numba.jit(function, **options)``."""
    if not _IS_TRIED:
        return numba.jit(function, **options)
    return _Kernel(function, targetoptions=options, pipeline_class=_QuickCompiler)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """What Python calls. Other kernels call a second dispatcher, whose code is only ever linked into theirs."""

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._callee)

    @cached_property
    def _callee(self) -> "_Callee":
        # A loop is vectorised well only if it was optimised on its own first.
        compiler = _QuickCompiler if "fastmath" in self.targetoptions else _LinkOnlyCompiler
        options = self.targetoptions | {"no_cpython_wrapper": True}
        return _Callee(self.py_func, targetoptions=options, pipeline_class=compiler)


class _Callee(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile it anew for each constant that it is given."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class _QuickFlags(Flags):  # type: ignore[misc]
    """Options that are equal if all that a callee inherits of them is."""

    @cached_property
    def _inherited(self) -> tuple[Any, ...]:
        return self.nrt, frozenset(self.fastmath.flags if self.fastmath else ()), self.error_model, self.forceinline

    def __hash__(self) -> int:
        return hash(self._inherited)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _QuickFlags) and self._inherited == other._inherited


class _QuickCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.flags = _QuickFlags(self.state.flags)


class _LinkOnlyCompiler(_QuickCompiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), "callee")


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    """LLVM's text of a function, which is fit only to be linked into another."""

    # There is no machine code in which to note the function's Python globals. Numerical code never reads them.
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
