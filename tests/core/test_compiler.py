import numpy as np
import pytest
from numba.core import event

from diskel.core import compiler
from diskel.core.heap import pop, push

OPTIONS = {"nopython": True, "nogil": True}


def nested_kernels():
    def scaled(values, factor):
        return values[0] * factor

    inner = compiler.make_dispatcher(scaled, dict(OPTIONS))

    def total(values):
        return inner(values, 2) + inner(values, 3)

    return inner, compiler.make_dispatcher(total, dict(OPTIONS))


@pytest.mark.parametrize("is_tried", [False, compiler._IS_TRIED])
def test_a_kernel_can_be_called_by_another_and_then_by_python(monkeypatch, is_tried):
    monkeypatch.setattr(compiler, "_IS_TRIED", is_tried)
    inner, outer = nested_kernels()
    assert outer(np.array([7.0])) == 35
    assert inner(np.array([7.0]), 2) == 14


@pytest.mark.skipif(not compiler._IS_TRIED, reason="this release of numba takes the long way")
def test_a_callee_is_compiled_once_and_gets_no_machine_code_of_its_own():
    _, outer = nested_kernels()
    with event.install_recorder("numba:compile") as recorded:
        outer(np.array([7.0]))
    started = [one.data["dispatcher"] for _, one in recorded.buffer if one.is_start]
    [callee] = [one for one in started if one.__name__ == "scaled"]
    [compiled] = callee.overloads.values()
    assert not compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name)


def test_the_heap_sorts():
    values = np.random.default_rng(0).normal(size=50)
    keys, heap, order = np.empty(50), np.empty(50, np.int64), []
    for item, value in enumerate(values):
        push(keys, heap, item, value, item)
    for size in range(50, 0, -1):
        order.append(heap[0])
        pop(keys, heap, size)
    assert order == values.argsort().tolist()
