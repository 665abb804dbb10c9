import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from diskel import Gallery
from diskel.matching import Comparison, describe_all
from diskel.matching.aligning.layout import EVEN_VALUES
from diskel.retrieval.galleries._waves import SHIFTS
from diskel.retrieval.galleries.narrowing import narrow
from diskel.retrieval.galleries.waves import Waves


def search(first_error, second_error, candidates=None):
    """Among 20,000 values that the rough measures see with errors. Gives the recall and the places measured."""
    truth, first, second = np.random.default_rng(0).normal(size=(3, 20_000))
    measured = []

    def exact(places):
        measured.extend(places)
        return truth[places]

    places, distances = narrow(
        truth + first_error * first, (truth + second_error * second).__getitem__, exact, 10, candidates
    )
    assert distances.tolist() == sorted(truth[places])
    assert len(measured) == len({*measured})
    return np.isin(places, truth.argsort()[:10]).mean(), len(measured)


def test_only_a_hard_query_is_searched_widely():
    (easy_recall, easy), (hard_recall, hard) = search(0.1, 0.1), search(1.5, 0.9)
    assert easy_recall == 1
    assert 4 * easy < hard
    recall, count = search(1.5, 0.9, candidates=easy)
    assert count == easy
    assert recall < 0.9 <= hard_recall


@given(st.lists(st.integers(0, 3), min_size=1, max_size=400), st.integers(1, 20))
def test_ties_go_to_the_first(values, k):
    values = np.array(values, float)
    places, _ = narrow(values, values.__getitem__, values.__getitem__, k, 1)
    assert places.tolist() == values.argsort(kind="stable")[:k].tolist()


@pytest.mark.parametrize("mirror", [False, True])
def test_correlating_finds_the_best_start_and_side(skeletons, mirror):
    waves = Waves.of(describe_all(skeletons[::6]))
    own = waves.codes.astype(float).view(complex)
    mirrored = own[0].conj()
    mirrored[..., EVEN_VALUES:] *= -1
    turns = np.exp(2j * np.pi * np.arange(SHIFTS)[:, None] * np.arange(own.shape[2]) / SHIFTS)[:, None, :, None]
    queries = np.concatenate([own[0] * turns, mirrored * turns][: 1 + mirror])
    squares = (abs(own[1:, None] - queries) ** 2).sum(axis=(3, 4)).min(axis=1)
    nearness = np.maximum(waves.trusts[0], waves.trusts[1:]) * waves.varieties[0] * waves.varieties[1:] / squares
    found = waves.correlate(waves.take(np.arange(1)), np.arange(1, len(own)), Comparison(mirror=mirror, holes=False))
    assert found == pytest.approx(-(nearness**2).sum(axis=1), rel=0.01, abs=0)


def test_a_holed_shape_is_found_among_many_of_the_same_outline():
    square = shapely.box(0, 0, 90, 90)
    frame = square.difference(shapely.box(20, 20, 70, 70))
    shapes = Gallery([square, frame]).stored_shapes().take(np.arange(100) // 99)
    assert Gallery.from_shapes(shapes).search(frame, 1, candidates=1)[0].index == 99
