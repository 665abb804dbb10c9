import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from diskel.errors import InputError
from diskel.retrieval import retrieval_scores


@given(st.lists(st.integers(0, 3), min_size=5, max_size=20), st.integers(0, 99))
def test_scores_are_those_counted_one_query_at_a_time(labels, seed):
    points = np.random.default_rng(seed).random((len(labels), 2))
    distances, counted = cdist(points, points), []
    for row, label in zip(distances, labels, strict=True):
        size, right = labels.count(label), [labels[i] == label for i in np.argsort(row)]
        if size > 1:
            counted.append((sum(right[: 2 * size]) / size, sum(right[1:size]) / (size - 1), right[1]))
    assert retrieval_scores(distances, labels) == pytest.approx(100 * np.mean(counted, axis=0))


def test_the_order_of_files_earns_nothing():
    assert retrieval_scores(np.zeros((200, 200)), np.repeat(np.arange(20), 10)).nearest < 10


@pytest.mark.parametrize(
    ("distances", "labels", "cause"),
    [(np.zeros((2, 2)), "ab", "no class"), (np.zeros((2, 2)), "aab", "3 labels"), ([[0, np.nan]] * 2, "aa", "finite")],
)
def test_errors_name_the_cause(distances, labels, cause):
    with pytest.raises(InputError, match=cause):
        retrieval_scores(distances, labels)
