import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from diskel.errors import InputError
from diskel.retrieval import LipschitzEmbedding, average_distortion, worst_case_distortion

POINTS = np.random.default_rng(0).normal(size=(30, 3))


def embedded_distances(references):
    return pdist(cdist(POINTS, references), "cityblock")


@given(st.integers(0, 10_000))
def test_average_distortion_is_the_least_over_all_scales(seed):
    true, embedded = np.random.default_rng(seed).uniform(0.1, 5, (2, 15))
    # The mean is piecewise linear in the scale, so it is least where one pair is exact.
    least = min(np.abs(scale * embedded / true - 1).mean() for scale in true / embedded)
    assert average_distortion(true, embedded) == pytest.approx(least)


def test_a_change_of_scale_is_no_distortion_and_a_collapse_is_infinite():
    assert average_distortion([0, 1, 2], [0, 7, 14]) == 0
    assert worst_case_distortion([0, 1, 2], [0, 7, 14]) == 1
    assert worst_case_distortion([1, 2], [0, 3]) == math.inf


def test_any_distance_will_do():
    squares = [shapely.box(0, 0, side, side) for side in (1, 2, 5)]
    vectors = LipschitzEmbedding(shapely.hausdorff_distance, squares[:2]).transform(iter(squares))
    np.testing.assert_allclose(vectors, np.sqrt(2) * np.array([[0, 1], [1, 0], [4, 3]]))
    np.testing.assert_allclose(
        LipschitzEmbedding.distances(vectors[0], vectors), np.sqrt(2) * np.array([0, 2, 6]), 1e-6
    )


@pytest.mark.parametrize(
    ("method", "measure"), [("average", average_distortion), ("worst-case", worst_case_distortion)]
)
def test_each_reference_is_the_best_to_add(method, measure):
    references = LipschitzEmbedding.choose(math.dist, POINTS, 4, method).references
    for count in range(4):
        before = references[:count]
        others = [point for point in POINTS if not any((point == each).all() for each in before)]
        least = min(measure(pdist(POINTS), embedded_distances([*before, point])) for point in others)
        assert measure(pdist(POINTS), embedded_distances(references[: count + 1])) == pytest.approx(least, rel=1e-3)


def test_training_chooses_the_reference_with_the_best_median_rank():
    queries = POINTS[:15] + np.random.default_rng(1).normal(0, 0.3, (15, 3))

    def median_rank(reference):
        gaps = cdist(cdist(queries, [reference]), cdist(POINTS, [reference]))
        return np.median((gaps < gaps.diagonal()[:, None]).sum(axis=1))

    training = [(query, [index]) for index, query in enumerate(queries)]
    (chosen,) = LipschitzEmbedding.choose(math.dist, POINTS, 1, "training", training=training).references
    assert median_rank(chosen) == min(map(median_rank, POINTS))


def test_random_references_are_distinct_seeded_and_from_the_pool():
    first, again, other = (
        LipschitzEmbedding.choose(math.dist, range(99), 9, "random", pool=range(50, 99), seed=seed).references
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert len(set(first)) == 9
    assert min(first) >= 50


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LipschitzEmbedding.choose(math.dist, POINTS, 31), "cannot choose 31 references from 30"),
        (lambda: LipschitzEmbedding.choose(math.dist, POINTS, 2, "best"), "method must be"),
        (lambda: LipschitzEmbedding.choose(math.dist, POINTS, 2, "training"), "needs training queries"),
        (lambda: LipschitzEmbedding.choose(math.dist, np.zeros((5, 2)), 2), "all at distance 0"),
        (lambda: LipschitzEmbedding(math.dist, []), "at least one reference"),
        (lambda: LipschitzEmbedding(lambda a, b: math.nan, [1]).transform([2]), "finite"),
        (lambda: average_distortion([1, 2], [1]), "shape"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
