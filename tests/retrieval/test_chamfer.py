import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from diskel.errors import InputError, LimitError
from diskel.retrieval import chamfer_distance, chamfer_matrix

seeds = st.integers(0, 10_000)


def specks(random, shape):
    image = random.random(shape) < random.choice([0, 0.02, 0.3])
    image.flat[random.integers(image.size)] = True
    return image


def brute_force(a, b):
    distances = cdist(np.argwhere(a), np.argwhere(b))
    return distances.min(axis=1).mean(), distances.min(axis=0).mean()


@given(seeds)
def test_both_distances_equal_brute_force_for_images_and_for_points(seed):
    random = np.random.default_rng(seed)
    a, b = specks(random, (17, 23)), specks(random, (17, 23))
    forward, backward = brute_force(a, b)
    assert chamfer_distance(a, b, directed=True) == pytest.approx(forward)
    assert chamfer_distance(a, b) == pytest.approx(forward + backward)
    assert chamfer_distance(np.argwhere(a)[:, ::-1], b) == pytest.approx(forward + backward)


@given(seeds, st.sampled_from([2, 20]), st.sampled_from([(1, 9), (9, 1), (12, 15), (3, 256), (3, 300)]))
def test_the_matrix_equals_brute_force(seed, rows, shape):
    random = np.random.default_rng(seed)
    images, others = ([specks(random, shape) for _ in range(count)] for count in (rows, 3))
    expected = [[sum(brute_force(a, b)) for b in others] for a in images]
    np.testing.assert_allclose(chamfer_matrix(images, others), expected, rtol=1e-5)


def test_an_edge_detectors_bytes_are_an_edge_image():
    assert chamfer_distance(np.eye(5, dtype=np.uint8) * 255, np.eye(5, dtype=bool)) == 0


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (np.zeros((5, 5), bool), "the second edge image has no edges"),
        (np.eye(6, dtype=bool), "differ in size: 5 x 5 and 6 x 6"),
        (np.arange(25).reshape(5, 5), "several grey levels"),
        (np.ones((5, 5, 3), bool), "2D array"),
        (np.empty((0, 2)), "at least one point"),
        ([(0, np.nan)], "at least one point"),
    ],
)
def test_bad_input_is_named(second, message):
    with pytest.raises(InputError, match=message):
        chamfer_distance(np.eye(5, dtype=bool), second)


def test_a_huge_image_is_refused():
    with pytest.raises(LimitError):
        chamfer_matrix([np.ones((3, 5000), bool)])
