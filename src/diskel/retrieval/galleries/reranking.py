"""Re-ranking: two items are near if short random walks over the neighbour graph take them to the same places."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from diskel.core.arrays import Floats, Integers
from diskel.core.forks import cached_property
from diskel.retrieval.search import smallest

NEIGHBORS = 32

_RANK_DECAY = 0.3  # each further neighbour weighs this much less, in logarithms
_ONE_SIDED = 0.05  # the share of a link that is left when the neighbour does not return it
_STEPS = 3
_STAY = 0.3
_NEGLIGIBLE = 0.002  # chances below this are dropped, which keeps the walks sparse
_MOST_SHORTENING = 0.98
_LEAST_SCALE = 1e-6


@dataclass(frozen=True, eq=False)
class NeighborGraph:
    """Each of m items with its nearest in a collection, nearest first. No item is its own neighbour.

    Attributes
    ----------
    indexes, distances : (m, k) arrays
    """

    indexes: Integers
    distances: Floats

    @classmethod
    def from_matrix(cls, distances: Floats, *, square: bool) -> "NeighborGraph":
        """From (m, n) distances. If `square`, the rows are the collection itself."""
        count = max(0, min(NEIGHBORS, distances.shape[1] - square))
        indexes = np.empty((len(distances), count), np.int32)
        for item, row in enumerate(distances):
            nearest = smallest(row, count + 1)
            indexes[item] = nearest[nearest != item if square else slice(None)][:count]
        return cls(indexes, np.take_along_axis(distances, indexes, axis=1).astype(np.float32))

    def overlaps(self, queries: "NeighborGraph | None" = None) -> sparse.csr_array:
        """From 0 to 1, how far the walks from each query, or else each item, go where those from each item do."""
        own = self._own_ends
        return (own if queries is None else self._walk_ends(self._first_step(queries))) @ self._visitors

    @cached_property
    def _scales(self) -> Floats:
        """Dividing by these evens out crowded and empty regions."""
        return np.sqrt(self.distances.sum(axis=1) + _LEAST_SCALE)

    @cached_property
    def _scaled(self) -> Floats:
        return self.distances / self._scales[:, None] / self._scales[self.indexes]

    @cached_property
    def _walk(self) -> sparse.csr_array:
        return _STAY * sparse.eye_array(len(self.indexes), format="csr") + (1 - _STAY) * self._first_step(self)

    @cached_property
    def _own_ends(self) -> sparse.csr_array:
        return self._walk_ends(self._walk)

    @cached_property
    def _visitors(self) -> sparse.csr_array:
        return self._own_ends.T.tocsr()

    def _first_step(self, starts: "NeighborGraph") -> sparse.csr_array:
        """The chance of going to each neighbour. It is high only where each ranks the other well."""
        count, neighbors = starts.indexes.shape
        scaled = starts.distances / starts._scales[:, None] / self._scales[starts.indexes]
        outward = scaled.argsort(axis=1, kind="stable").argsort(axis=1)
        inward = sum(column[starts.indexes] < scaled * (1 - _LEAST_SCALE) for column in self._scaled.T)
        weights = np.exp(-_RANK_DECAY * np.maximum(outward, inward)) + _ONE_SIDED * np.exp(-_RANK_DECAY * outward)
        chances = weights / weights.sum(axis=1, keepdims=True)
        rows = np.arange(count + 1) * neighbors
        return sparse.csr_array((chances.ravel(), starts.indexes.flatten(), rows), (count, len(self.indexes)))

    def _walk_ends(self, chances: sparse.csr_array) -> sparse.csr_array:
        """Where walks end, as unit vectors whose products are Bhattacharyya coefficients."""
        chances = _pruned(chances)
        for _ in range(_STEPS):
            chances = _pruned(chances @ self._walk)
        return chances.sqrt()


def shorten(distances: Floats, overlaps: Floats) -> Floats:
    """The re-ranked distances: unchanged where walks never meet, and far less where they agree."""
    return distances * (1 - _MOST_SHORTENING * np.minimum(overlaps, 1))


def _pruned(chances: sparse.csr_array) -> sparse.csr_array:
    kept = chances.multiply(chances >= _NEGLIGIBLE).tocsr()
    kept.data /= np.repeat(kept.sum(axis=1), np.diff(kept.indptr))
    return kept
