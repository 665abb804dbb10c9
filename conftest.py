"""Docstring examples may write files and open figures, as a user's would."""

import matplotlib.pyplot as plt
import pytest

plt.switch_backend("agg")


@pytest.fixture(autouse=True)
def _tidy_doctests(request):
    is_doctest = isinstance(request.node, pytest.DoctestItem)
    if is_doctest:
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
    yield
    if is_doctest:
        plt.close("all")
