"""What a gallery holds at one moment, and the search for its shapes that are nearest to a query."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.batch import batches, map_in_parallel, map_on_threads
from diskel.core.blas import single_threaded_blas
from diskel.core.forks import cached_property
from diskel.matching import Comparison, Descriptions, StoredShapes
from diskel.matching.fragments.contours import Contours
from diskel.matching.fragments.targets import partial_distances
from diskel.retrieval.class_labels import Label
from diskel.retrieval.galleries.cascade import Step, run_cascade
from diskel.retrieval.galleries.ranking import RoughMeasures, SearchTables
from diskel.retrieval.galleries.segments import Segment
from diskel.retrieval.search import Hit, check_count, smallest

EXACT_UP_TO = 2000

# How many shapes each step of a search takes in at first, and how far it may widen.
_CANDIDATES_PER_HIT, _LEAST_CANDIDATES = 4, 40
_ALIGNED_PER_CANDIDATE, _SPARE_ALIGNED = 2, 120
_CORRELATED_PER_ALIGNED = 16
_MOST_WIDENING = 40

_MEASURED_AT_ONCE = 256  # rows, which then stay in the processor's cache
_QUERIES_A_TASK = 16
_MOST_TASKS = 256


class Nearest(NamedTuple):
    """What one query found, nearest first."""

    places: Integers
    distances: Floats


@dataclass(frozen=True, eq=False)
class Catalog:
    """Shapes are kept in segments of falling size, so that adding a few neither copies nor reads the many.

    A shape's place is its position among all of them. Wherever places are given, they are in increasing order.
    """

    segments: tuple[Segment, ...]  # one at least
    indexes: Integers  # by which users know the shapes
    next_index: int

    def __len__(self) -> int:
        return len(self.indexes)

    @property
    def labels(self) -> list[Label]:
        return [segment.labels[row] for segment in self.segments for row in segment.rows.tolist()]

    @property
    def names(self) -> list[str]:
        return [segment.shapes.names[row] for segment in self.segments for row in segment.rows.tolist()]

    def extended(self, added: Segment) -> "Catalog":
        """With more shapes at the end."""
        segments = [*filter(len, self.segments), added]
        while len(segments) > 1 and len(segments[-2]) <= 2 * len(segments[-1]):
            segments[-2:] = [Segment.join(segments[-2:])]
        indexes = np.append(self.indexes, self.next_index + np.arange(len(added)))
        return Catalog(tuple(segments), indexes, self.next_index + len(added))

    def without(self, places: Integers) -> "Catalog":
        segments = [segment.without(rows) for segment, rows in self._by_segment(places)]
        return Catalog(tuple(filter(len, segments)) or (segments[0],), np.delete(self.indexes, places), self.next_index)

    def shapes(self, places: Integers) -> StoredShapes:
        taken = [segment.shapes.take(rows) for segment, rows in self._by_segment(places)]
        return taken[0] if len(taken) == 1 else StoredShapes.join(taken)

    def descriptions(self, places: Integers) -> Descriptions:
        taken = [segment.shapes.descriptions.take(rows) for segment, rows in self._by_segment(places)]
        return taken[0] if len(taken) == 1 else Descriptions.join(taken)

    def locate(self, place: int) -> tuple[Segment, int]:
        """The segment that holds a shape, and its row there."""
        for segment in self.segments:
            if place < len(segment):
                break
            place -= len(segment)
        return segment, int(segment.rows[place])

    def hits(self, found: Nearest) -> list[Hit]:
        hits = []
        for place, distance in zip(found.places.tolist(), found.distances.tolist(), strict=True):
            segment, row = self.locate(place)
            hits.append(Hit(int(self.indexes[place]), segment.shapes.names[row], segment.labels[row], distance))
        return hits

    def distances(self, query: Descriptions, places: Integers, comparison: Comparison, n_jobs: int | None) -> Floats:
        """From one query to each of some shapes."""

        def measure(batch: Integers) -> Floats:
            pairs = np.column_stack([np.zeros_like(batch), np.arange(1, len(batch) + 1)])
            return comparison.distances(Descriptions.join([query, self.descriptions(batch)]), pairs)

        return _in_batches(measure, places, n_jobs)

    def nearest(
        self,
        queries: Descriptions,
        k: int,
        comparison: Comparison,
        candidates: int | None = None,
        n_jobs: int | None = -1,
    ) -> list[Nearest]:
        """The `k` shapes that are nearest to each query, found among `candidates` that rough measures choose."""
        if candidates is not None:
            check_count("candidates", candidates)
        elif len(self) <= EXACT_UP_TO or comparison.measure == "skeleton":  # Spectra say little of branches alone.
            candidates = len(self)
        count = min(_MOST_TASKS, -(-queries.size // _QUERIES_A_TASK)) or 1
        search = partial(self._search, k, comparison, candidates, n_jobs if count == 1 else 1)
        tasks = map(queries.take, np.array_split(np.arange(queries.size), count))
        return [one for found in map_in_parallel(search, tasks, "searching", n_jobs, count) for one in found]

    @single_threaded_blas()
    def nearest_in_part(self, query: Contours, k: int, comparison: Comparison, n_jobs: int | None) -> Nearest:
        """The `k` shapes that leave the least of one query unexplained. Every shape is tried."""

        def measure(batch: Integers) -> Floats:
            return partial_distances(query, self.shapes(batch), comparison.mirror, comparison.max_turn)

        distances = _in_batches(measure, self._all_places, n_jobs)
        places = smallest(distances, k)
        return Nearest(places, distances[places])

    def _search(
        self, k: int, comparison: Comparison, candidates: int | None, n_jobs: int | None, queries: Descriptions
    ) -> list[Nearest]:
        found = []
        for query in map(queries.take, np.arange(queries.size)[:, None]):
            exact = partial(self._exact, query, k, comparison, n_jobs)
            if max(k, candidates or 0) >= len(self):
                distances = exact(self._all_places) if len(self) else np.empty(0)
                places = smallest(distances, k)
                found.append(Nearest(places, distances[places]))
            else:
                steps = self._steps(RoughMeasures(query, comparison), exact, k, candidates)
                found.append(Nearest(*run_cascade(steps, self._all_places, k)))
        return found

    def _steps(
        self, rough: RoughMeasures, exact: Callable[[Integers], Floats], k: int, candidates: int | None
    ) -> list[Step]:
        def step(measure: Callable[[Integers], Floats], width: int) -> Step:
            return Step(measure, width, min(width if candidates else _MOST_WIDENING * width, len(self)))

        def in_segments(measure: Callable[[SearchTables, Integers], Floats], places: Integers) -> Floats:
            return np.concatenate([measure(segment.tables, rows) for segment, rows in self._by_segment(places)])

        matched = max(k, candidates) if candidates else max(_CANDIDATES_PER_HIT * k, _LEAST_CANDIDATES)
        aligned = _ALIGNED_PER_CANDIDATE * matched + _SPARE_ALIGNED
        return [
            step(partial(in_segments, rough.by_summaries), len(self)),
            step(partial(in_segments, rough.by_harmonics), _CORRELATED_PER_ALIGNED * aligned),
            step(partial(in_segments, rough.by_alignment), aligned),
            step(exact, matched),
        ]

    @cached_property
    def _all_places(self) -> Integers:
        return np.arange(len(self))

    def _exact(
        self, query: Descriptions, k: int, comparison: Comparison, n_jobs: int | None, places: Integers
    ) -> Floats:
        """A prior only ever lengthens a distance, so it is not asked about shapes that are too far without it."""
        distances = self.distances(query, places, replace(comparison, prior=None), n_jobs)
        if comparison.prior is not None:
            best = np.sort(smallest(distances, k))
            within = distances <= self.distances(query, places[best], comparison, n_jobs).max()
            distances[within] = self.distances(query, places[within], comparison, n_jobs)
        return distances

    def _by_segment(self, places: Integers) -> Iterator[tuple[Segment, Integers]]:
        start = 0
        for segment in self.segments:
            first, last = places.searchsorted([start, start + len(segment)])
            yield segment, segment.rows if last - first == len(segment) else segment.rows[places[first:last] - start]
            start += len(segment)


def _in_batches(measure: Callable[[Integers], Floats], places: Integers, n_jobs: int | None) -> Floats:
    parts = [places[batch] for batch in batches(len(places), _MEASURED_AT_ONCE)]
    return np.concatenate([np.empty(0), *map_on_threads(measure, parts, n_jobs)])
