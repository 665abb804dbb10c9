from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import diskel
from diskel.errors import InputError, LimitError
from diskel.retrieval import retrieval_scores


@pytest.mark.parametrize("options", [{}, {"measure": "skeleton"}, {"measure": "outline", "mirror": False}])
def test_each_entry_is_the_distance_of_a_match(skeletons, options):
    shapes = skeletons[::10]
    expected = [[diskel.match(a, b, **options).distance for b in shapes] for a in shapes]
    assert diskel.distance_matrix(shapes, **options).tolist() == expected
    assert diskel.distance_matrix(shapes[:2], shapes, **options).tolist() == expected[:2]


def test_workers_and_blocks_change_nothing(skeletons):
    small = diskel.distance_matrix(skeletons, n_jobs=1)
    assert (diskel.distance_matrix(skeletons * 3, n_jobs=3) == np.tile(small, (3, 3))).all()


def test_calls_from_several_threads_agree(figures):
    with ThreadPoolExecutor(4) as pool:
        first, *rest = pool.map(diskel.distance_matrix, [figures[::6]] * 4)
    assert all((matrix == first).all() for matrix in rest)


@pytest.mark.parametrize("rerank", [False, True])
@pytest.mark.parametrize(("rows", "columns"), [(0, None), (1, None), (2, None), (0, 3), (3, 0), (3, 1), (1, 2)])
def test_tiny_sets(skeletons, rerank, rows, columns):
    others = None if columns is None else skeletons[10 : 10 + columns]
    matrix = diskel.distance_matrix(skeletons[:rows], others, rerank=rerank)
    assert matrix.shape == (rows, rows if columns is None else columns)
    assert np.isfinite(matrix).all()


def test_reranking_is_symmetric_and_survives_copies(skeletons):
    matrix = diskel.distance_matrix([*skeletons[:12], *[skeletons[0]] * 40], rerank=True)
    assert (matrix == matrix.T).all()
    assert (matrix[0, 12:] == 0).all()
    assert (matrix[0, 1:12] > 0).all()


def test_any_series_of_shapes_will_do(figures):
    masks = np.zeros((2, 40, 50), bool)
    masks[0, 5:30, 5:15] = masks[1, 5:30, 5:40] = True
    expected = diskel.distance_matrix([*masks])
    outlines = [np.array(diskel.read_shape(mask).polygon.exterior.coords).tolist() for mask in masks]
    for series in (masks, iter(masks), tuple(masks)):
        assert (diskel.distance_matrix(series) == expected).all()
    # Outlines do not say that they were traced from pixels, so they are compared in finer detail.
    assert diskel.distance_matrix(outlines)[0, 1] == diskel.match(*outlines).distance


@pytest.mark.parametrize("one", ["shapes", np.ones((9, 9), bool), [(0, 0), (9, 0), (0, 9)], np.zeros((9, 9, 3)), 7])
def test_one_shape_is_not_taken_for_a_list(one):
    with pytest.raises(InputError, match="list of shapes"):
        diskel.distance_matrix(one)


def test_a_bad_shape_is_named_by_its_place(skeletons):
    with pytest.raises(InputError, match="shape 2: "):
        diskel.distance_matrix([*skeletons[:2], np.zeros((9, 9), bool)])


def test_real_shapes_find_their_class(data):
    kimia = diskel.read_folder(data / "kimia99")
    skeletons = diskel.skeletonize_all(kimia.shapes)
    for options, least in [({}, 99), ({"measure": "skeleton"}, 90), ({"rerank": True}, 99.9)]:
        assert retrieval_scores(diskel.distance_matrix(skeletons, **options), kimia.labels).bullseye >= least


def test_a_matrix_past_the_limit_is_refused_before_any_work():
    with pytest.raises(LimitError, match="search a Gallery"):
        diskel.distance_matrix(["missing.png"] * 40_001)
