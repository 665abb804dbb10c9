import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from diskel.errors import InputError
from diskel.puppet import PoseMap


@given(st.integers(0, 1000))
def test_is_the_papers_sum_of_distances(seed):
    rng = np.random.default_rng(seed)
    points, values, queries = rng.normal(size=(12, 5)), rng.normal(size=12), rng.normal(size=(4, 5))
    system = np.block([[cdist(points, points), np.ones((12, 1))], [np.ones(12), 0]])
    *weights, constant = np.linalg.solve(system, [*values, 0])
    assert PoseMap(points, {"a": values})(queries)["a"] == pytest.approx(cdist(queries, points) @ weights + constant)


def test_empty_cells_and_repeated_examples():
    pose_of = PoseMap([[0], [0], [2], [4]], {"a": [1, 3, np.nan, 6], "b": [np.nan, np.nan, 7, np.nan]})
    assert [*pose_of([2]).values()] == pytest.approx([4, 7])


def test_other_kernels():
    assert PoseMap([[0], [1], [3]], {"a": [0, 2, 6]}, "cubic")([5])["a"] == pytest.approx(10)


@pytest.mark.parametrize(
    ("poses", "kernel"), [([1], "linear"), ([np.nan] * 2, "linear"), (["x", "y"], "linear"), ([1, 2], "wavy")]
)
def test_refuses_what_cannot_be_fitted(poses, kernel):
    with pytest.raises(InputError):
        PoseMap([[0], [1]], {"a": poses}, kernel)
