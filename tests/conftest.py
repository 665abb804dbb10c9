import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

from diskel import samples, skeletonize_all
from diskel.core.compiled import _NOTICE

matplotlib.use("agg")
_NOTICE.has_acted = True  # or it would turn up in the standard error of whichever test compiles first

# No deadline: a first call may compile.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """One hand database for the whole run, outside the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISKEL_CACHE", os.environ.get("DISKEL_CACHE") or str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets."""
    if "DISKEL_DATA" not in os.environ:
        pytest.skip("DISKEL_DATA is not set")
    return Path(os.environ["DISKEL_DATA"])


@pytest.fixture(scope="session")
def figures():
    """Six random figures of each kind, turned and mirrored at random, kind by kind."""
    return [
        samples.random_figure(kind, seed, scramble=True, name=f"{kind}-{seed}")
        for kind in samples.KINDS
        for seed in range(100, 106)
    ]


@pytest.fixture(scope="session")
def skeletons(figures):
    return skeletonize_all(figures)


@pytest.fixture(scope="session")
def kinds(figures):
    return [figure.kind for figure in figures]
