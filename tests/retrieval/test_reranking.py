import numpy as np
from scipy.spatial.distance import cdist
from sklearn.datasets import make_moons

from diskel.retrieval import retrieval_scores
from diskel.retrieval.galleries.reranking import NeighborGraph, shorten


def chains():
    """Classes of 20 that are long and lie side by side, so that plain distance mixes them."""
    labels = np.repeat(np.arange(10), 20)
    along = np.tile(np.arange(20), 10) + np.random.default_rng(0).normal(0, 0.2, 200)
    return np.column_stack([along, 4 * labels]), labels


def test_walks_follow_a_class_where_distance_does_not():
    points, labels = chains()
    distances = cdist(points, points)
    reranked = shorten(distances, NeighborGraph.from_matrix(distances, square=True).overlaps().toarray())
    assert retrieval_scores(reranked, labels).precision > retrieval_scores(distances, labels).precision + 5


def test_a_new_query_meets_only_its_own_cluster():
    points, labels = make_moons(330, noise=0.04, random_state=0)
    graph = NeighborGraph.from_matrix(cdist(points[30:], points[30:]), square=True)
    overlaps = graph.overlaps(NeighborGraph.from_matrix(cdist(points[:30], points[30:]), square=False)).toarray()
    assert overlaps.max(axis=1).min() > 0.7
    assert overlaps[labels[:30, None] != labels[30:]].max() < 0.05


def test_overlaps_stay_sparse():
    points = np.random.default_rng(0).random((2000, 2))
    assert NeighborGraph.from_matrix(cdist(points, points), square=True).overlaps().nnz < 200 * len(points)
