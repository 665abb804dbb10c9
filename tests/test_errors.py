import shlex
import sys

import pytest

from diskel.errors import MissingExtraError, import_extra


def test_a_missing_extra_names_a_command_for_this_environment(monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.setattr(sys, "executable", "/my apps/python")
    with pytest.raises(MissingExtraError) as raised:
        import_extra("av", "video")
    command = str(raised.value).partition("run: ")[2]
    assert shlex.split(command) == ["/my apps/python", "-m", "pip", "install", "diskel[video]"]
