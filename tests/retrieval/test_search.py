import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diskel.errors import InputError
from diskel.retrieval.chamfer.byte_vectors import ByteVectors
from diskel.retrieval.search import filter_and_refine


def search(distances, k, rough=None, candidates=3, eligible=None):
    distances = np.array(distances, float)
    rough = distances if rough is None else np.array(rough, float)
    found, _ = filter_and_refine(
        len(distances), k, rough=lambda: rough, exact=distances.take, candidates=candidates, eligible=eligible
    )
    return found.tolist()


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), max_size=20), st.integers(1, 25))
def test_a_perfect_filter_gives_the_sorted_order_with_ties_by_index(items, k):
    distances = [distance for distance, _ in items]
    eligible = np.array([kept for _, kept in items], bool)
    in_order = sorted(range(len(items)), key=distances.__getitem__)
    assert search(distances, k) == in_order[:k]
    assert search(distances, k, eligible=eligible) == [index for index in in_order if eligible[index]][:k]


def test_only_candidates_are_refined():
    assert search([0, 3, 2, 1], 2, rough=[9, 0, 1, 2]) == [3, 2]


def test_a_small_collection_is_searched_without_the_filter():
    found, distances = filter_and_refine(3, 2, rough=pytest.fail, exact=np.array([5.0, 1, 2]).take, candidates=3)
    assert (found.tolist(), distances.tolist()) == ([1, 2], [1, 2])


@pytest.mark.parametrize("k", [0, -1, 2.5, None, True])
def test_k_must_be_a_count(k):
    with pytest.raises(InputError, match="k must be"):
        search([1, 2], k)


@pytest.mark.parametrize("length", [1, 33, 256, 5000])
def test_byte_vectors_agree_with_floats(length):
    random = np.random.default_rng(length)
    vectors, query = random.normal(size=(20, length)), random.normal(size=length)
    vectors[0], vectors[1] = 0, np.sign(query)  # an empty row, and the largest sum there can be
    coded = ByteVectors.encode(vectors)
    np.testing.assert_allclose(coded.inner_products(query), vectors @ query, atol=0.04 * length**0.5)
    assert not coded.inner_products(np.zeros(length)).any()
