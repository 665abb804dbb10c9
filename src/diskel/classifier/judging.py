"""From described queries to their probabilities, and the examples that stand behind them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from diskel.classifier.doubt import spoiled_chances
from diskel.classifier.evidence.neighbors import ASKED, Alignments, Neighbors, Shortlists
from diskel.classifier.evidence.posing import ClassPriors
from diskel.classifier.evidence.similarity import squared_distances
from diskel.classifier.evidence.stretches import StretchSearch, stretch_probabilities
from diskel.classifier.evidence.traits import Traits
from diskel.classifier.model import Model
from diskel.core.arrays import Floats, Integers
from diskel.matching import Comparison, Descriptions, StoredShapes
from diskel.matching.fragments.contours import Contours
from diskel.matching.fragments.search import partial_distances

_CONVINCING = 0.3  # a query of which less is explained is just unusual, and is shown beside whole shapes


class Verdict(NamedTuple):
    """What is made of one query."""

    probabilities: Floats  # (classes,)
    strangeness: float
    least_distance: float  # to any example, as a whole
    partial: bool  # whether it is taken for spoiled and named by stretches, which its distances then measure
    rows: Integers  # its nearest examples, among them one of its likeliest class
    distances: Floats


@dataclass(frozen=True)
class Examples:
    """The shapes that a classifier was taught, which may be on disk, and how they are compared."""

    take: Callable[[Integers], StoredShapes]  # of rows in increasing order
    comparison: Comparison

    def nearest(self, queries: StoredShapes, lists: Shortlists) -> Neighbors:
        """Align each query with the examples on its lists."""
        used = np.union1d(*lists)
        places = np.zeros(used[-1] + 1, int)
        places[used] = queries.size + np.arange(len(used))
        shapes = Descriptions.join([queries.descriptions, self.take(used).descriptions])
        return Alignments(shapes, self.comparison).nearest(np.arange(queries.size), lists, places)

    def nearest_to_own(self, rows: Integers, lists: Shortlists) -> Neighbors:
        """The same, for some of the examples themselves."""
        return self.nearest(self.take(rows), lists)

    def distance(self, query: StoredShapes, row: int, partial: bool) -> float:
        """From one query to one example."""
        example, comparison = self.take(np.array([row])), self.comparison
        if partial:
            return partial_distances(Contours.of(query), example, comparison.mirror, comparison.max_turn)[0]
        return comparison.distances(Descriptions.join([query.descriptions, example.descriptions]), np.array([[0, 1]]))[
            0
        ]


@dataclass
class Judge:
    """A fitted classifier at work. It keeps the examples' contours as they are needed, so it is not for keeping."""

    model: Model
    examples: Examples
    priors: ClassPriors | None
    _search: StretchSearch = field(init=False)

    def __post_init__(self) -> None:
        self._search = StretchSearch(self.examples.take, self.model.lookup.points[:, 0], self.examples.comparison)

    def verdicts(self, queries: StoredShapes, traits: Traits, find: Callable[[Shortlists], Neighbors]) -> list[Verdict]:
        """For a batch of queries, which `find` aligns with the examples on their lists."""
        lookup = self.model.lookup
        scaled = lookup.scales.apply(traits)
        points = lookup.projection.apply(scaled)
        found = find(Shortlists.pick(points, lookup.points))
        weighed = found.with_sizes(traits.size[:, 0], lookup.sizes) if len(lookup.sizes) else found
        log_odds, trait_scores, strangeness = self.model.opinion(scaled, points, weighed, queries.descriptions.pixels)
        if self.priors is not None:
            log_odds += self.priors.log_odds(queries.descriptions, log_odds)

        spoiled = spoiled_chances(strangeness, self.model.strangeness)
        verdicts, least = [], weighed.distances[..., ASKED].min(axis=1)
        for i, chances in enumerate(softmax(log_odds, axis=1)):
            verdict = Verdict(chances, strangeness[i], least[i], False, found.rows[i], found.distances[i, :, ASKED])
            second, first = np.sort(np.append(chances, 0))[-2:]
            if spoiled[i] > (1 - spoiled[i]) * (first - second):  # or else no stretch could change the answer
                best = self._search.nearest(queries.take(np.array([i])), points[i, :1])
                mixed = chances + spoiled[i] * (stretch_probabilities(best, lookup.classes, trait_scores[i]) - chances)
                verdict = verdict._replace(probabilities=mixed)
                if mixed.argmax() != chances.argmax() or (spoiled[i] > 0.5 and best.explained > _CONVINCING):
                    verdict = verdict._replace(partial=True, rows=best.rows, distances=best.distances)
            if verdict.probabilities.argmax() not in lookup.classes[verdict.rows]:
                verdict = self._with_example(verdict, queries.take(np.array([i])), points[i, :1])
            verdicts.append(verdict)
        return verdicts

    def _with_example(self, verdict: Verdict, query: StoredShapes, point: Floats) -> Verdict:
        """The traits can choose a class that has no example among the nearest. This adds its likest one."""
        lookup = self.model.lookup
        members = np.flatnonzero(lookup.classes == verdict.probabilities.argmax())
        row = members[squared_distances(point, lookup.points[members, 0]).argmin()]
        distance = self.examples.distance(query, row, verdict.partial)
        at = np.searchsorted(verdict.distances, distance)
        return verdict._replace(
            rows=np.insert(verdict.rows, at, row), distances=np.insert(verdict.distances, at, distance)
        )
