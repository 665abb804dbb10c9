import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from diskel.errors import InputError
from diskel.puppet import Eigenimages


def test_agrees_with_principal_components():
    rng = np.random.default_rng(0)
    crops, others = np.split(rng.normal(size=(110, 30, 30)) * np.geomspace(100, 1, 900).reshape(30, 30), [100])
    space, peer = Eigenimages.fit(crops), PCA(5, svd_solver="full").fit(crops.reshape(100, -1))
    expected = peer.inverse_transform(peer.transform(others.reshape(10, -1))).reshape(others.shape)
    assert space.variances == pytest.approx(peer.explained_variance_, rel=1e-4)
    assert space.reconstruct(space.project(others)) == pytest.approx(expected, abs=0.05)
    assert space.error(others) == pytest.approx(np.square(others - expected).sum(axis=(1, 2)), rel=1e-4)
    coefficients, errors = space.decompose(others)
    assert coefficients == pytest.approx(space.project(others), abs=0.01)
    assert errors == pytest.approx(space.error(others), rel=1e-4)


@given(st.integers(0, 1000), st.integers(2, 8))
def test_enough_components_reconstruct_the_examples(seed, count):
    crops = np.random.default_rng(seed).integers(0, 256, (count, 6, 5, 3), np.uint8)
    space = Eigenimages.fit([*crops, *crops], 20)
    assert len(space.components) == count - 1
    assert space.reconstruct(space.project(crops)) == pytest.approx(crops, abs=0.05)


def test_equal_images_have_only_a_mean():
    space = Eigenimages.fit(np.ones((4, 3, 3)))
    assert space.project(np.zeros((3, 3))).shape == (0,)
    assert space.error(np.zeros((3, 3))) == 9


@pytest.mark.parametrize("images", [[], [np.ones((3, 3))], [np.ones((3, 3)), np.ones((2, 2))], [[1, np.nan], [1, 2]]])
def test_refuses_what_is_no_set_of_images(images):
    with pytest.raises(InputError):
        Eigenimages.fit(images)
