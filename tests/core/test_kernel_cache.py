import importlib
import sys

import numba
import pytest

import diskel

SETTINGS = """
from typing import NamedTuple
import numpy as np
from diskel.core.compiled import kernel

VALUE, TABLE, ELSEWHERE, UNUSED = 1, np.array([10, 20]), 100, 5

class Pair(NamedTuple):
    a: int; b: int

@kernel
def inner():
    return 1000
"""
PROBE = """
from diskel import settings
from diskel.core.compiled import kernel
from diskel.settings import TABLE, VALUE, inner

@kernel
def total(pair):
    return VALUE + TABLE[1] + settings.ELSEWHERE + inner() + pair.a
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Loads a kernel anew after a change to another module. Gives its result, and whether it was compiled."""
    monkeypatch.setattr(diskel, "__path__", [*diskel.__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")  # beside the source, whatever NUMBA_CACHE_DIR says
    (tmp_path / "probe.py").write_text(PROBE)

    def install(old="", new=""):
        (tmp_path / "settings.py").write_text(SETTINGS.replace(old, new))
        importlib.invalidate_caches()
        try:
            probe = importlib.import_module("diskel.probe")
            return probe.total(probe.settings.Pair(a=0, b=10_000)), bool(probe.total.stats.cache_misses)
        finally:
            for name in ("probe", "settings"):
                del sys.modules[f"diskel.{name}"], vars(diskel)[name]

    return install


@pytest.mark.parametrize(
    ("old", "new", "total"),
    [
        ("= 1,", "= 2,", 1122),
        ("20]", "30]", 1131),
        ("100,", "200,", 1221),
        ("1000", "2000", 2121),
        ("a: int; b", "b: int; a", 1121),
    ],
)
def test_code_is_compiled_again_when_what_it_uses_changes(install, old, new, total):
    assert install() == (1121, True)
    assert install(old, new) == (total, True)


def test_code_is_kept_through_other_changes_unless_it_is_damaged(install, tmp_path):
    install()
    assert install(", 5", ", 6") == (1121, False)
    for path in tmp_path.rglob("*.nbc"):
        path.write_bytes(path.read_bytes()[:100])
    assert install() == (1121, True)
