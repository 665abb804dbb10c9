"""What a program that imports diskel can rely on."""

import ast
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from numba.core.dispatcher import Dispatcher

import diskel
from diskel import samples
from diskel.matching import describe

LAYERS = (
    "errors core io shape samples skeleton matching priors retrieval classifier hands puppet warmup plot report cli"
)


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_importing_loads_nothing_heavy():
    loaded = run_python("import sys, diskel; print(*sys.modules)").stdout.split()
    assert {"numpy", "numba", "matplotlib", "sklearn", "scipy"}.isdisjoint(loaded)


def test_after_warming_up_work_compiles_nothing_and_leaves_global_state_alone():
    diskel.warm_up()
    done = run_python(
        "import logging, random, sys, numpy, diskel\n"
        "state = lambda: (random.getstate(), numpy.random.get_state()[1].tolist(), [*logging.root.handlers])\n"
        "before = state()\n"
        "shapes = [diskel.samples.figure(kind).shape.mask for kind in diskel.samples.KINDS]\n"
        "diskel.ShapeClassifier(priors=True).fit(shapes, diskel.samples.KINDS).explain(shapes[0])\n"
        "print(state() == before, 'matplotlib' in sys.modules)"
    )
    assert (done.stdout, done.stderr) == ("True False\n", "")


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", [m for m in ("fork", "spawn") if m in multiprocessing.get_all_start_methods()])
def test_workers_give_the_same_results(figures, method):
    expected = diskel.distance_matrix(figures[::6])
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert (pool.submit(diskel.distance_matrix, figures[::6]).result(120) == expected).all()


def test_inputs_are_only_read():
    mask = samples.figure("cat").shape.mask
    inputs = [mask, mask * 255.0, mask.astype("u1"), diskel.skeletonize(mask).outline.exact]
    for array in inputs:
        array.flags.writeable = False
    assert diskel.distance_matrix(inputs).max() < 0.2


@pytest.mark.skipif(os.name != "posix", reason="uses fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_killed_save_loses_nothing(skeletons, tmp_path):
    gallery, path = diskel.Gallery(skeletons), tmp_path / "gallery.diskel"
    gallery.save(path)

    def save_forever():
        while True:
            gallery.save(path)

    for milliseconds in range(10, 50, 3):
        saver = multiprocessing.get_context("fork").Process(target=save_forever)
        saver.start()
        time.sleep(milliseconds / 1000)
        saver.kill()
        saver.join()
        assert saver.exitcode == -signal.SIGKILL
        assert diskel.Gallery.load(path).names == gallery.names


def test_imports_run_one_way():
    source, order = Path(diskel.__file__).parent, LAYERS.split()
    for path in {*source.rglob("*.py")} - {source / "__init__.py"}:
        own, tree = path.relative_to(source).parts[0].removesuffix(".py"), ast.parse(path.read_text())
        displays = [node for node in ast.walk(tree) if getattr(node, "name", None) in ("_repr_png_", "_repr_svg_")]
        excused = {node for method in displays for node in ast.walk(method)}
        for node in {*ast.walk(tree)} - excused:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("diskel"):
                for name in node.names:
                    other = f"{node.module}.{name.name}".split(".")[1]
                    assert order.index(other) <= order.index(own), f"{path} imports {other}"


def test_a_shape_is_described_in_few_kernel_calls(monkeypatch):
    """Threads take turns at the interpreter lock between any two, so many short ones would keep them waiting."""
    calls = []

    def counted(kernel):
        return lambda *arguments: calls.append(kernel.__name__) or kernel(*arguments)

    mask = samples.figure("horse").shape.mask
    describe(mask)
    for module in [module for name, module in sys.modules.items() if name.startswith("diskel.")]:
        for name, value in [*vars(module).items()]:
            if isinstance(value, Dispatcher) and value.signatures:
                monkeypatch.setattr(module, name, counted(value))
    describe(mask)
    assert 0 < len(calls) <= 20, calls
