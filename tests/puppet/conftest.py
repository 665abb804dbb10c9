import numpy as np
import pytest

from diskel.puppet import Footage, Puppet


@pytest.fixture(scope="session")
def lesson():
    return Footage(200, size=(320, 240))


@pytest.fixture(scope="session")
def taught(lesson):
    """Taught from every other frame. `lean` is given in few of them."""
    labels = [lesson.label(number) for number in range(0, len(lesson), 2)]
    for label in labels[::5]:
        label["lean"] = np.sign(label["yaw"])
    return Puppet.train([*lesson], labels)


@pytest.fixture(scope="session")
def take():
    return Footage(80, size=(320, 240), seed=1)


@pytest.fixture(scope="session")
def frames(take):
    return [*take]
