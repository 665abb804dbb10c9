"""A process loads from the cache exactly those kernels that a first run would compile."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from diskel.cli import head_start
from diskel.core.compiled import FirstCompile

CAT, HORSE = (str(Path(__file__).parents[2] / "shapes" / kind / f"{kind}-1.png") for kind in ("cat", "horse"))
REPORT = """
import json, sys
from numba.core.dispatcher import Dispatcher
kernels = {one for module in [*sys.modules.values()] for one in vars(module).values() if isinstance(one, Dispatcher)}
print(json.dumps({f"{one.__module__}.{one.__name__}": len(one.signatures) for one in kernels if one.signatures}))
"""


def kernels_used(program):
    """The number of signatures of each."""
    done = subprocess.run([sys.executable, "-c", program + REPORT], check=True, capture_output=True, text=True)
    return json.loads(done.stdout.splitlines()[-1])


def command(*words):
    return f"from diskel.cli import main\nassert main({words}) == 0\n"


@pytest.mark.parametrize(
    ("words", "packages"),
    [
        (("skeleton", CAT), ("shape.", "skeleton.outline", "skeleton.fields", "skeleton.tips", "skeleton.branches")),
        (("find", CAT, CAT), ("shape.", "retrieval.finding")),
    ],
)
def test_a_command_compiles_only_what_it_needs(words, packages):
    used = kernels_used(command(*words))
    assert used
    assert [name for name in used if not name.removeprefix("diskel.").startswith(packages)] == []


def test_the_second_process_compiles_what_a_match_needs():
    ahead = "from diskel.cli.head_start import compile_matching\ncompile_matching()\n"
    needed = kernels_used(command("match", CAT, HORSE))
    assert {*needed.values()} == {1}
    assert not [name for name in needed if "fragments" in name]
    assert len(kernels_used(ahead)) == 4
    assert kernels_used(ahead + command("match", CAT, HORSE)) == needed


def test_it_starts_once_and_only_if_the_skeleton_is_still_to_be_compiled(monkeypatch):
    started, starter = [], FirstCompile(head_start._EARLY_PACKAGES, head_start._start_helper)
    monkeypatch.setattr(subprocess, "Popen", lambda words, **_: started.append(words))
    monkeypatch.setattr(head_start.atexit, "register", lambda *_: None)
    for module, count in ("diskel.priors.plan", 0), ("diskel.skeleton.tips", 1), ("diskel.skeleton.outline", 1):
        starter.on_start(SimpleNamespace(data={"dispatcher": SimpleNamespace(__module__=module)}))
        assert len(started) == count
