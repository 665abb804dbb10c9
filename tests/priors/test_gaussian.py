import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import mahalanobis

from diskel import Gaussian
from diskel.errors import InputError

# Figures published by Erdem, Erdem and Tari, and points that reproduce them up to an affine map.
POINTS = {
    **{"A": (1.6914, 0.63004), "B": (0.48436, 1.43865), "C": (2.54995, 1.61397), "D": (0.67841, 1.41184)},
    **{"E": (2.60113, 2.5524), "F": (0.77144, 1.2763), "G": (1.46669, 0.87025), "H": (0.65884, 0.2987)},
    **{"I": (0.64176, 0.8723), "J": (0.52087, 1.26313), "K": (0.45974, 1.64479), "L": (1.46385, 0.51339)},
    **{"M": (1.99492, 0.87003), "N": (2.28501, 0.99303), "O": (2.66696, 0.90045), "P": (3.06467, 2.05071)},
}
ROW_A = "1 .1583 .2487 .1861 .0842 .2355 .7549 .4335 .3373 .1973 .1253 .9277 .8243 .6217 .4677 .1332"


def test_gives_the_first_row_of_table_1():
    points = [*POINTS.values()]
    assert Gaussian.fit(points).similarity(POINTS["A"], points) == pytest.approx([*map(float, ROW_A.split())], abs=1e-3)


def test_gives_all_of_table_1(data):
    table = json.loads((data / "arm-table.json").read_text())
    points = np.array([*table["points"].values()])
    np.testing.assert_allclose(Gaussian.fit(points).similarity(points[:, None], points), table["similarity"], atol=1e-3)


@pytest.mark.parametrize(("letters", "distances"), [("ACELMNOP", [5.0084, 1.7907]), ("ACEFLMNOP", [2.6379, 0.9231])])
def test_gives_the_papers_distances(letters, distances):
    spread = Gaussian.fit([POINTS[letter] for letter in letters])
    assert [spread.mahalanobis(POINTS[letter]) for letter in "JG"] == pytest.approx(distances, abs=2e-3)


@given(st.integers(0, 1000), st.integers(1, 4))
def test_agrees_with_scipy_whatever_the_units(seed, dimensions):
    rng = np.random.default_rng(seed)
    points, x = rng.normal(size=(12, dimensions)), rng.normal(size=dimensions)
    expected = mahalanobis(x, points.mean(axis=0), np.linalg.inv(np.atleast_2d(np.cov(points.T))))
    units = 10.0 ** rng.integers(-6, 7, dimensions)
    spread = pickle.loads(pickle.dumps(Gaussian.fit(points * units)))
    assert spread.mahalanobis(x * units) == pytest.approx(expected)
    assert spread.similarity(x * units, spread.mean, theta=2) == pytest.approx(1 / (1 + expected**2 / 4))


def test_a_floor_widens_only_what_is_narrower():
    spread = Gaussian.fit([(-3, 0), (3, 0), (0, 0)], floor=np.eye(2))
    np.testing.assert_allclose(spread.covariance, [[9, 0], [0, 1]], atol=1e-12)


@pytest.mark.parametrize("points", [[(0, 0), (1, 1)], [(0, 0.1), (1, 0.1), (2, 0.1)]])
def test_points_on_a_line_give_finite_distances(points):
    spread = Gaussian.fit(points)
    assert spread.mahalanobis(points[0]) <= 1.001
    assert 100 < spread.mahalanobis((0, 5)) < np.inf


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Gaussian.fit([]), "not empty"),
        (lambda: Gaussian.fit([(1, 2)]), "two different points"),
        (lambda: Gaussian.fit([(0.1, 0.2)] * 3), "two different points"),
        (lambda: Gaussian.fit([(1, 2), (np.nan, 0)]), "finite"),
        (lambda: Gaussian.fit([(1, 2), (1,)]), "array of numbers"),
        (lambda: Gaussian((0, 0), [[1, 2], [2, 1]]), "not positive definite"),
        (lambda: Gaussian((0, 0), [[1, 0.5], [0, 1]]), "not symmetric"),
        (lambda: Gaussian((0, 0), np.eye(3)), r"\(d, d\)"),
        (lambda: Gaussian((0, 0), np.eye(2)).mahalanobis((1, 2, 3)), "2 coordinates"),
        (lambda: Gaussian((0, 0), np.eye(2)).similarity((0, 0), (1, 1), theta=0), "theta"),
    ],
)
def test_errors_name_the_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
