"""The distances between all the shapes of a set, or of two sets."""

from collections.abc import Iterable
from typing import Any

from diskel.core.arrays import Floats
from diskel.errors import LimitError
from diskel.matching import Comparison, Measure, Prior, describe_all
from diskel.retrieval.galleries.reranking import NeighborGraph, shorten
from diskel.shape import ShapeLike
from diskel.shape.batches import list_shapes

MAX_DISTANCES = 40_000**2


def distance_matrix(
    shapes: Iterable[ShapeLike],
    others: Iterable[ShapeLike] | None = None,
    *,
    rerank: bool = False,
    prior: Prior | None = None,
    mirror: bool = True,
    max_turn: float = 180,
    holes: bool = True,
    measure: Measure = "both",
    n_jobs: int | None = -1,
) -> Floats:
    """The distance from each of n shapes to each of m others or, without those, to each of the n.

    Parameters
    ----------
    shapes, others : iterables of paths, arrays, images, polygons, Shapes or Skeletons
    rerank : bool
        Shorten the distances between shapes that have neighbours in common among the columns. Without it, each
        entry is ``match(a, b).distance``.
    prior, mirror, max_turn, holes, measure
        As in `match`.
    n_jobs : int
        The number of workers; -1 for all cores. The result does not depend on it.

    Returns
    -------
    (n, m) or (n, n) array

    Examples
    --------
    >>> bars = [[(0, 0), (length, 0), (length, 10), (0, 10)] for length in (20, 80, 90)]
    >>> distance_matrix(bars[1:], bars).argsort()
    array([[1, 2, 0],
           [2, 1, 0]])
    """
    comparison = Comparison(measure, mirror, prior, max_turn, holes)
    shapes, others = list_shapes(shapes), None if others is None else list_shapes(others)
    across = len(shapes if others is None else others)
    check_matrix_size(max(len(shapes), across * rerank), across)
    rows = describe_all(shapes, n_jobs)
    columns = None if others is None else describe_all(others, n_jobs)
    distances = comparison.matrix(rows, columns, n_jobs)
    if not rerank or distances.shape[1] < 2:
        return distances
    if columns is None:
        return reranked(distances)
    graph = NeighborGraph.from_matrix(comparison.matrix(columns, n_jobs=n_jobs), square=True)
    return _shortened(distances, graph.overlaps(NeighborGraph.from_matrix(distances, square=False)))


def check_matrix_size(rows: int, columns: int) -> None:
    """Refuse a matrix that would not fit in memory, before any shape is described."""
    if (entries := rows * columns) > MAX_DISTANCES:
        raise LimitError(f"{entries:,} distances are over the limit of {MAX_DISTANCES:,}; search a Gallery instead")


def reranked(distances: Floats) -> Floats:
    """Re-rank a square matrix of at least two shapes, in place."""
    overlaps = NeighborGraph.from_matrix(distances, square=True).overlaps()
    return _shortened(distances, overlaps.maximum(overlaps.T))  # rounding must not break the symmetry


def _shortened(distances: Floats, overlaps: Any) -> Floats:
    entries = overlaps.tocoo()
    distances[entries.coords] = shorten(distances[entries.coords], entries.data)
    return distances
