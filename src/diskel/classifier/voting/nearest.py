"""Each query's nearest examples, found by aligning it with those on its shortlists."""

from typing import NamedTuple

import numpy as np

from diskel.classifier.voting.aligner import Aligner
from diskel.classifier.voting.shortlists import Shortlists, smallest_in_rows
from diskel.core.arrays import Booleans, Floats, Integers

_BEST_ALIGNED = 24  # The other voters come from the oriented shortlist.
_SIZE_WEIGHT = 2.0  # of the logarithm of the ratio of two sizes, against a distance


class NearestExamples(NamedTuple):
    """k examples for each of m queries, nearest first."""

    rows: Integers  # (m, k)
    distances: Floats  # (m, k, 4): in each mode of aligning; infinite for an example that may not be used

    def take(self, queries: Integers) -> "NearestExamples":
        """Those of some of the queries."""
        return NearestExamples(self.rows[queries], self.distances[queries])

    def without(self, barred: Booleans) -> "NearestExamples":
        """Bar some of the (m, k) examples."""
        return NearestExamples(self.rows, np.where(barred[..., None], np.inf, self.distances))

    def with_sizes(self, queries: Floats, examples: Floats) -> "NearestExamples":
        """Let the (m,) and (n,) logarithms of their sizes part the shapes too."""
        gaps = _SIZE_WEIGHT * (queries[:, None] - examples[self.rows])
        return NearestExamples(self.rows, np.hypot(self.distances, gaps[..., None]))


class ExampleSearch(NamedTuple):
    """An aligner, and the numbers by which it knows m queries and n examples."""

    aligner: Aligner
    queries: Integers
    examples: Integers

    def nearest(self, lists: Shortlists) -> NearestExamples:
        """The best aligned of each query's invariant shortlist, and then the first others of its oriented one."""
        queries = self.queries[:, None]
        shortlisted = self.aligner.distances(queries, self.examples[lists.invariant])
        best = np.take_along_axis(lists.invariant, smallest_in_rows(shortlisted, _BEST_ALIGNED), axis=1)
        repeated = (lists.oriented[:, :, None] == best[:, None]).any(axis=2)
        others = repeated.argsort(axis=1, kind="stable")[:, : lists.oriented.shape[1] - best.shape[1]]
        rows = np.hstack([best, np.take_along_axis(lists.oriented, others, axis=1)])
        requested = self.aligner.distances(queries, self.examples[rows])
        distances = np.dstack([requested, self.aligner.restricted_distances(queries, self.examples[rows])])
        order = np.arange(len(rows))[:, None], requested.argsort(axis=1, kind="stable")
        return NearestExamples(rows[order], distances[order])

    def distance(self, query: int, example: int) -> float:
        """Between one query and one example."""
        return self.aligner.distances(self.queries[[query]], self.examples[[example]])[0]
