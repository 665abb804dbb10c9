import numpy as np
import pytest
import shapely
from shapely import affinity


@pytest.fixture(scope="session")
def letters():
    """Makes b, d, p and q, each a little different, and gives them with their labels."""

    def make(count, seed):
        rng, shapes, labels = np.random.default_rng(seed), [], []
        for label, flip in {"b": (1, 1), "d": (-1, 1), "p": (1, -1), "q": (-1, -1)}.items():
            for height, width, bowl in rng.uniform((85, 10, 24), (115, 20, 32), (count, 3)):
                letter = shapely.box(0, -height, width, 0) | shapely.Point(bowl + 3, -bowl).buffer(bowl)
                shapes.append(affinity.rotate(affinity.scale(letter, *flip), rng.uniform(-5, 5)))
                labels.append(label)
        return shapes, labels

    return make


@pytest.fixture(scope="session")
def blobs():
    """Makes random smooth blobs, with `teeth` on their margin or a hole in their middle."""

    def make(count, seed, teeth=0, hole=False, size=100):
        rng, turns, shapes = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 600, endpoint=False), []
        for _ in range(count):
            radii = 1 + sum(rng.uniform(0, 0.3 / k) * np.cos(k * turns + rng.uniform(0, 7)) for k in (2, 3, 4))
            points = size * (radii + 0.012 * np.sin(teeth * turns)) * np.exp(1j * turns)
            holes = [shapely.Point(0, 0).buffer(0.35 * size).exterior] * hole
            shapes.append(shapely.Polygon(np.column_stack([points.real, points.imag]), holes))
        return shapes

    return make
