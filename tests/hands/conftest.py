import pytest

from diskel.hands import HandDatabase


@pytest.fixture(scope="session")
def database():
    """The full database, which the cache lets every test, page and example share."""
    return HandDatabase.default()


@pytest.fixture(scope="session")
def small():
    """Few enough poses that their edge images are quick to render."""
    return HandDatabase.build("25y", viewpoints=20, turns=24)
