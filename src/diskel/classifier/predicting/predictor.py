"""From measured queries to their probabilities, and the examples that stand behind them."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import softmax

from diskel.classifier.features.kernels import squared_distances
from diskel.classifier.features.scaling import INVARIANT
from diskel.classifier.features.vectors import Features
from diskel.classifier.model import Model
from diskel.classifier.predicting.novelty import spoiled_probabilities
from diskel.classifier.predicting.partial import PartialSearch
from diskel.classifier.voting.aligner import AS_REQUESTED
from diskel.classifier.voting.nearest import ExampleSearch
from diskel.classifier.voting.shortlists import Shortlists
from diskel.core.arrays import Floats, Integers
from diskel.matching import Descriptions
from diskel.matching.fragments.contours import Contours

if TYPE_CHECKING:
    from diskel.classifier.training.class_priors import ClassPriors

_CONVINCING = 0.3  # a query of which less is explained is just unusual, and is shown beside whole shapes


class Queries(NamedTuple):
    """A batch of shapes to classify."""

    descriptions: Descriptions
    contours: Contours
    features: Features
    search: ExampleSearch


class Decision(NamedTuple):
    """What is made of one query."""

    probabilities: Floats  # (classes,)
    novelty: float
    least_distance: float  # to any example, as a whole
    partial: bool  # whether it is taken for spoiled and named by stretches, which its distances then measure
    rows: Integers  # its nearest examples, among them one of its likeliest class
    distances: Floats

    @property
    def likeliest(self) -> int:
        """The number of a class."""
        return int(self.probabilities.argmax())

    def with_example(self, row: int, distance: float) -> "Decision":
        """With one more among the nearest examples."""
        at = np.searchsorted(self.distances, distance)
        return self._replace(rows=np.insert(self.rows, at, row), distances=np.insert(self.distances, at, distance))


class Predictor(NamedTuple):
    """Everything that has a say in a query's class."""

    model: Model
    partial_search: PartialSearch
    priors: "ClassPriors | None" = None

    def decide(self, queries: Queries) -> list[Decision]:
        """Classify each query as a whole and then, if it may be spoiled, by the stretches of its outline."""
        examples = self.model.examples
        scaled = examples.scaler.apply(queries.features)
        reduced = examples.reducer.apply(scaled)
        found = queries.search.nearest(Shortlists.pick(reduced, examples.reduced))
        nearest = found.with_sizes(queries.features.size[:, 0], examples.sizes) if len(examples.sizes) else found
        log_odds, regression = self.model.scores(scaled, reduced, nearest, queries.descriptions.pixels)
        if self.priors is not None:
            log_odds += self.priors.log_odds(queries.descriptions, log_odds)

        novelty, least = examples.novelty(nearest), nearest.distances[..., AS_REQUESTED].min(axis=1)
        spoiled, decisions = spoiled_probabilities(novelty, self.model.held_out_novelty), []
        for i, probabilities in enumerate(softmax(log_odds, axis=1)):
            contour, point = queries.contours.take(slice(i, i + 1)), reduced[i, INVARIANT]
            distances = found.distances[i, :, AS_REQUESTED]
            whole = Decision(probabilities, novelty[i], least[i], False, found.rows[i], distances)
            decision = self._with_partial_evidence(whole, spoiled[i], contour, point, regression[i])
            if decision.likeliest not in examples.classes[decision.rows]:  # The features alone can choose a class.
                row = self._most_similar_of_class(decision.likeliest, point)
                if decision.partial:
                    decision = decision.with_example(row, self.partial_search.distance(contour, row))
                else:
                    decision = decision.with_example(row, queries.search.distance(i, row))
            decisions.append(decision)
        return decisions

    def _with_partial_evidence(
        self, whole: Decision, spoiled: float, contour: Contours, point: Floats, regression: Floats
    ) -> Decision:
        second, first = np.sort(np.append(whole.probabilities, 0))[-2:]
        if spoiled <= (1 - spoiled) * (first - second):  # No stretch could change the answer.
            return whole
        best = self.partial_search.nearest(contour, point)
        if_spoiled = best.probabilities(self.model.examples.classes, regression)
        mixed = whole._replace(probabilities=(1 - spoiled) * whole.probabilities + spoiled * if_spoiled)
        if mixed.likeliest != whole.likeliest or (spoiled > 0.5 and best.explained > _CONVINCING):
            return mixed._replace(partial=True, rows=best.rows, distances=best.distances)
        return mixed

    def _most_similar_of_class(self, number: int, point: Floats) -> int:
        examples = self.model.examples
        members = np.flatnonzero(examples.classes == number)
        return int(members[squared_distances(point[None], examples.reduced[members, INVARIANT]).argmin()])
