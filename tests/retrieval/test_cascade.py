import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from diskel import Gallery
from diskel.matching import EVEN_VALUES, Comparison, describe_all
from diskel.retrieval.galleries._ranking import SHIFTS
from diskel.retrieval.galleries.cascade import Step, run_cascade
from diskel.retrieval.galleries.ranking import RoughMeasures, SearchTables
from diskel.retrieval.galleries.spectra import Spectra


def search(first_error, second_error, candidates=None):
    """Among 20,000 values that the rough measures see with errors. Gives the recall and the places measured."""
    truth, first, second = np.random.default_rng(0).normal(size=(3, 20_000))
    measured = []

    def exact(places):
        measured.extend(places)
        return truth[places]

    steps = [
        Step((truth + first_error * first).take, len(truth), len(truth)),
        Step((truth + second_error * second).take, 3000, 3000 if candidates else len(truth)),
        Step(exact, candidates or 40, candidates or len(truth)),
    ]
    places, distances = run_cascade(steps, np.arange(len(truth)), 10)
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
    steps = [Step(values.take, width, width) for width in (len(values), 2 * k, k)]
    places, _ = run_cascade(steps, np.arange(len(values)), k)
    assert places.tolist() == values.argsort(kind="stable")[:k].tolist()


@pytest.fixture(scope="module")
def shapes(skeletons):
    return describe_all(skeletons[::3])


def rough(shapes, measure, **options):
    """From the first shape to each of the others."""
    measures = RoughMeasures(shapes.take(np.arange(1)), Comparison(holes=False, **options))
    return getattr(measures, measure)(SearchTables.of(shapes, Spectra.of(shapes)), np.arange(1, shapes.size))


def combined(shapes, squares):
    terms, own = SearchTables.of(shapes, Spectra.of(shapes)).terms, RoughMeasures(shapes.take([0]), Comparison())
    weights = np.maximum(terms.weights[:, :1], terms.weights[:, 1:])
    nearness = weights * own._spectral_terms.varieties * terms.varieties[:, 1:] / squares.T
    return pytest.approx(-(nearness**2).sum(axis=0), rel=0.01, abs=0)


def test_a_scan_gives_the_distances_of_summaries(shapes):
    summaries = Spectra.of(shapes).summaries.astype(float)
    assert rough(shapes, "by_summaries") == combined(shapes, ((summaries[1:] - summaries[0]) ** 2).sum(axis=2))


@pytest.mark.parametrize("mirror", [False, True])
def test_correlating_finds_the_best_start_and_side(shapes, mirror):
    own = Spectra.of(shapes).harmonics.astype(float).view(complex)
    mirrored = own[0].conj()
    mirrored[..., EVEN_VALUES:] *= -1
    turns = np.exp(2j * np.pi * np.arange(SHIFTS)[:, None] * np.arange(own.shape[2]) / SHIFTS)[:, None, :, None]
    queries = np.concatenate([own[0] * turns, mirrored * turns][: 1 + mirror])
    squares = (abs(own[1:, None] - queries) ** 2).sum(axis=(3, 4)).min(axis=1)
    assert rough(shapes, "by_harmonics", mirror=mirror) == combined(shapes, squares)


@pytest.mark.parametrize("mirror", [False, True])
def test_a_rough_alignment_ranks_as_matching_does(shapes, mirror):
    distances = Comparison(mirror=mirror, holes=False).matrix(shapes)[0, 1:]
    assert spearmanr(rough(shapes, "by_alignment", mirror=mirror), distances).statistic > 0.97


def test_a_holed_shape_is_found_among_many_of_the_same_outline():
    square = shapely.box(0, 0, 90, 90)
    frame = square.difference(shapely.box(20, 20, 70, 70))
    shapes = Gallery([square, frame]).stored_shapes().take(np.arange(5000) // 4999)
    assert Gallery.from_shapes(shapes).search(frame, 1, candidates=1)[0].index == 4999


def test_a_removal_keeps_the_tables_and_its_shape_out_of_the_hits(skeletons):
    gallery = Gallery(skeletons)
    assert gallery.search(skeletons[0], 1, candidates=5)[0].index == 0
    tables = gallery._catalog.segments[0].tables
    gallery.remove(0)
    assert gallery.search(skeletons[0], 1, candidates=5) == gallery.search(skeletons[0], 1, candidates=len(gallery))
    assert gallery._catalog.segments[0].tables is tables
