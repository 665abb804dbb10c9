"""A catalogue's neighbour graph: finding it, keeping it true as shapes come and go, and re-ranking by it."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Integers
from diskel.matching import Comparison, Descriptions
from diskel.retrieval.galleries.catalog import Catalog, Nearest
from diskel.retrieval.galleries.reranking import NEIGHBORS, NeighborGraph, shorten
from diskel.retrieval.search import smallest

_ALL_PAIRS_UP_TO = 1000
_CANDIDATES = 256  # fixed, and many, since a new shape must also enter the lists of others
_SEARCHED_AT_ONCE = 4096


class Neighborhood(NamedTuple):
    """The graph of the shapes that have some `indexes`, under one comparison. It knows them by their places."""

    comparison: Comparison
    indexes: Integers
    graph: NeighborGraph


def find_neighborhood(
    catalog: Catalog, comparison: Comparison, known: Neighborhood | None, n_jobs: int | None
) -> Neighborhood:
    """The graph of a catalogue, keeping whatever still holds of a known one."""
    indexes = catalog.indexes
    if known is not None and known.comparison == comparison and np.array_equal(known.indexes, indexes):
        return known
    count = max(0, min(NEIGHBORS, len(indexes) - 1))
    graph = NeighborGraph(np.zeros((len(indexes), count), np.int32), np.zeros((len(indexes), count), np.float32))
    new = stale = np.ones(len(indexes), bool)
    if known is not None and known.comparison == comparison and known.graph.indexes.shape[1] == count:
        new, stale = _carry_over(known, indexes, graph)
    if len(indexes) <= _ALL_PAIRS_UP_TO and 2 * stale.sum() >= len(indexes):
        distances = comparison.matrix(catalog.descriptions(np.arange(len(catalog))), n_jobs=n_jobs)
        graph = NeighborGraph.from_matrix(distances, square=True)
        return Neighborhood(comparison, indexes, graph)

    candidates = len(indexes) if len(indexes) <= _ALL_PAIRS_UP_TO else _CANDIDATES
    for batch in np.array_split(np.flatnonzero(stale), 1 + stale.sum() // _SEARCHED_AT_ONCE):
        found = catalog.nearest(catalog.descriptions(batch), candidates, comparison, candidates, n_jobs)
        for item, (places, distances) in zip(batch, found, strict=True):
            others = np.flatnonzero(places != item)[:count]
            graph.indexes[item], graph.distances[item] = places[others], distances[others]
            if new[item]:
                closer = ~stale[places] & (distances < graph.distances[places, -1])
                graph.indexes[places[closer], -1], graph.distances[places[closer], -1] = item, distances[closer]
                _sort_again(graph, places[closer])
    return Neighborhood(comparison, indexes, graph)


def _carry_over(known: Neighborhood, indexes: Integers, graph: NeighborGraph) -> tuple[Booleans, Booleans]:
    """Copy the lists that have lost no neighbour. Gives which shapes are new, and which have no list."""
    kept, places = np.isin(known.indexes, indexes), np.searchsorted(indexes, known.indexes)
    whole = kept & kept[known.graph.indexes].all(axis=1)
    graph.indexes[places[whole]] = places[known.graph.indexes[whole]]
    graph.distances[places[whole]] = known.graph.distances[whole]
    return ~np.isin(indexes, known.indexes), ~np.isin(indexes, known.indexes[whole])


def _sort_again(graph: NeighborGraph, items: Integers) -> None:
    order = graph.distances[items].argsort(axis=1, kind="stable")
    for array in (graph.indexes, graph.distances):
        array[items] = np.take_along_axis(array[items], order, axis=1)


def rerank_nearest(
    catalog: Catalog, known: Neighborhood, queries: Descriptions, found: list[Nearest], k: int
) -> list[Nearest]:
    """The `k` nearest by re-ranked distance, given at least `k` and `NEIGHBORS` by plain distance.

    Re-ranking shortens only the distances to shapes whose walks meet the query's, so no others can come in.
    """
    places, distances = (np.array(lists)[:, :NEIGHBORS] for lists in zip(*found, strict=True))
    overlaps = known.graph.overlaps(NeighborGraph(places, distances.astype(np.float32)))
    reranked = []
    for i, nearest in enumerate(found):
        met = overlaps[i : i + 1]
        pool = np.union1d(nearest.places, met.indices)
        plain = catalog.distances(queries.take(np.array([i])), pool, known.comparison, n_jobs=1)
        shortened = shorten(plain, met[:, pool].toarray()[0])
        best = smallest(shortened, k)
        reranked.append(Nearest(pool[best], shortened[best]))
    return reranked
