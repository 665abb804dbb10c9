import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("agg")

# No deadline: a first call may compile.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets."""
    if "DISKEL_DATA" not in os.environ:
        pytest.skip("DISKEL_DATA is not set")
    return Path(os.environ["DISKEL_DATA"])
