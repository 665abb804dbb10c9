import pytest

from diskel.hands import HandDatabase


@pytest.fixture(scope="session")
def database():
    """The full database, which the cache lets every test, page and example share."""
    return HandDatabase.default()
