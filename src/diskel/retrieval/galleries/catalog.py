"""Stored shapes in rows, and the search for the rows that are nearest to a query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.batch import map_in_parallel, map_on_threads
from diskel.matching import Comparison, Descriptions, StoredShapes
from diskel.retrieval.galleries.spectra import Spectra, embed
from diskel.retrieval.search.refining import filter_and_refine, smallest

EXACT_UP_TO = 2000

_CANDIDATE_SHARE = 1 / 36
_MEASURED_AT_ONCE = 256  # rows, which then stay in the processor's cache
_QUERIES_A_TASK = 16
_MOST_TASKS = 256


class Nearest(NamedTuple):
    """What one query found, nearest first."""

    places: Integers  # among the rows that were searched
    distances: Floats


class Part(NamedTuple):
    """Some rows of a catalogue."""

    shapes: StoredShapes
    spectra: Spectra

    @staticmethod
    def embedding(shapes: StoredShapes) -> "Part":
        return Part(shapes, Spectra.of(shapes.descriptions))

    def take(self, rows: Integers) -> "Part":
        if len(rows) == self.shapes.size:
            return self
        return Part(self.shapes.take(rows), self.spectra.take(rows))

    @staticmethod
    def join(parts: Sequence["Part"]) -> "Part":
        if len(parts) == 1:
            return parts[0]
        shapes, spectra = zip(*parts, strict=True)
        return Part(StoredShapes.join(shapes), Spectra.join(spectra))


@dataclass(frozen=True, eq=False)
class Catalog:
    """Rows are kept in parts of falling size, so that adding a few neither copies nor reads the many.

    Wherever rows are given, they are in increasing order.
    """

    parts: tuple[Part, ...]

    def extended(self, part: Part) -> "Catalog":
        """With more rows at the end."""
        parts = [*self.parts, part]
        while len(parts) > 1 and parts[-2].shapes.size <= 2 * parts[-1].shapes.size:
            parts[-2:] = [Part.join(parts[-2:])]
        return Catalog(tuple(parts))

    def take(self, rows: Integers) -> Part:
        return Part.join([part.take(own) for part, own in self._by_part(rows)])

    def descriptions(self, rows: Integers) -> Descriptions:
        taken = [part.shapes.descriptions.take(own) for part, own in self._by_part(rows)]
        return taken[0] if len(taken) == 1 else Descriptions.join(taken)

    def locate(self, row: int) -> tuple[StoredShapes, int]:
        """The shapes among which a row is, and its place there."""
        return next((part.shapes, int(own[0])) for part, own in self._by_part(np.array([row])) if len(own))

    def distances(self, query: Descriptions, rows: Integers, comparison: Comparison, n_jobs: int | None) -> Floats:
        """From one query to each of the rows."""

        def measure(batch: Integers) -> Floats:
            pairs = np.column_stack([np.zeros_like(batch), np.arange(1, len(batch) + 1)])
            return comparison.distances(Descriptions.join([query, self.descriptions(batch)]), pairs)

        batches = np.array_split(rows, 1 + len(rows) // _MEASURED_AT_ONCE)
        return np.concatenate(map_on_threads(measure, batches, n_jobs))

    def nearest(
        self,
        queries: Descriptions,
        rows: Integers,
        k: int,
        comparison: Comparison,
        candidates: int | None = None,
        n_jobs: int | None = -1,
    ) -> list[Nearest]:
        """The `k` of some rows that are nearest to each query, found among `candidates` that spectra choose."""
        if candidates is None:
            # Spectra say little of what branches alone find near.
            share = 1 if comparison.measure == "skeleton" else _CANDIDATE_SHARE
            candidates = max(EXACT_UP_TO, 4 * k, round(share * len(rows)))
        count = min(_MOST_TASKS, -(-queries.size // _QUERIES_A_TASK)) or 1
        search = partial(self._search, rows, k, comparison, candidates, n_jobs if count == 1 else 1)
        tasks = map(queries.take, np.array_split(np.arange(queries.size), count))
        return [one for found in map_in_parallel(search, tasks, "searching", n_jobs, count) for one in found]

    def _search(
        self, rows: Integers, k: int, comparison: Comparison, candidates: int, n_jobs: int | None, queries: Descriptions
    ) -> list[Nearest]:
        found = []
        for query in map(queries.take, np.arange(queries.size)[:, None]):
            rough, exact = partial(self._rough, query, rows), partial(self._exact, query, rows, k, comparison, n_jobs)
            found.append(Nearest(*filter_and_refine(len(rows), k, rough=rough, exact=exact, candidates=candidates)))
        return found

    def _rough(self, query: Descriptions, rows: Integers) -> Floats:
        vector = embed(query)[0]
        return np.concatenate([part.spectra.rank(vector) for part in self.parts])[rows]

    def _exact(
        self, query: Descriptions, rows: Integers, k: int, comparison: Comparison, n_jobs: int | None, places: Integers
    ) -> Floats:
        """A prior only ever lengthens a distance, so it is not asked about rows that are too far without it."""
        rows = rows[places]
        distances = self.distances(query, rows, replace(comparison, prior=None), n_jobs)
        if comparison.prior is not None:
            best = np.sort(smallest(distances, k))
            within = distances <= self.distances(query, rows[best], comparison, n_jobs).max()
            distances[within] = self.distances(query, rows[within], comparison, n_jobs)
        return distances

    def _by_part(self, rows: Integers) -> Iterator[tuple[Part, Integers]]:
        start = 0
        for part in self.parts:
            first, last = np.searchsorted(rows, [start, start + part.shapes.size])
            yield part, rows[first:last] - start
            start += part.shapes.size
