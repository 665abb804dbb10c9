"""From a query's nearest examples to a score and a probability for each class."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.retrieval.galleries.reranking import NeighborGraph

_CROWD = 10  # neighbours by which an example's surroundings are judged
_SOFTNESS = 16  # the power of the soft minimum over a class's examples
_NOISE = 0.02  # distances this small say nothing more than "the same"
_USUAL_SHARPNESS = 30.0
_ENOUGH_HELD_OUT = 10
_UNRELATED = 0.8  # shapes of different kinds are seldom nearer than this
_NEAR_COPY = 0.3


class Voting(NamedTuple):
    """What is learned from how n examples lie among one another."""

    classes: Integers  # (n,): each one's class, from 0
    scales: Floats  # (n,): an example in a crowd is near to everything, so its distances count for more
    held_out: Floats  # the score that each example with classmates has for its own class, if it is left out
    sharpness: Floats  # (): what turns differences of scores into log odds

    @staticmethod
    def fit(graph: NeighborGraph, classes: Integers) -> "Voting":
        """Learn from the examples' own neighbour graph."""
        if len(classes) == 1:
            return Voting(classes, np.ones(1), np.empty(0), np.array(_USUAL_SHARPNESS))
        scales = np.sqrt(graph.distances[:, :_CROWD].mean(axis=1, dtype=float).clip(_NEAR_COPY))
        voting = Voting(classes, scales, np.empty(0), np.array(_USUAL_SHARPNESS))
        has_mates = np.bincount(classes)[classes] > 1
        scores, truth = voting.scores(graph)[has_mates], classes[has_mates]
        return voting._replace(held_out=scores[np.arange(len(truth)), truth], sharpness=_fit_sharpness(scores, truth))

    def scores(self, found: NeighborGraph) -> Floats:
        """(m, classes): the logarithm of how far each query is from each class."""
        weights = (found.distances.clip(_NOISE) / self.scales[found.indexes]) ** -_SOFTNESS
        totals = np.zeros((len(weights), self.classes.max() + 1))
        np.add.at(totals, (np.arange(len(weights))[:, None], self.classes[found.indexes]), weights)
        # A class with no example among the nearest is somewhat farther than the last of them.
        return -np.log(np.maximum(totals, weights.min(axis=1, keepdims=True) / 2)) / _SOFTNESS

    def probabilities(self, scores: Floats) -> Floats:
        """(m, classes), each row summing to 1."""
        return np.exp(log_softmax(-self.sharpness * scores, axis=1))

    def strangers(self, found: NeighborGraph, share: float) -> Booleans:
        """Which queries are farther from every class than all but a `share` of the examples are from their own."""
        if len(self.held_out) < _ENOUGH_HELD_OUT:
            return found.distances[:, 0] > _UNRELATED
        limit = np.quantile(self.held_out, 1 - share, method="higher")
        return (self.scores(found).min(axis=1) > limit) & (found.distances[:, 0] > _NEAR_COPY)


def _fit_sharpness(scores: Floats, truth: Integers) -> Floats:
    """The likeliest, held near the usual value so that a set with no errors does not make every answer certain."""

    def loss(logarithm: float) -> float:
        chances = log_softmax(-_USUAL_SHARPNESS * np.exp(logarithm) * scores, axis=1)
        return -chances[np.arange(len(truth)), truth].sum() + 4 * logarithm**2

    return np.array(_USUAL_SHARPNESS * np.exp(minimize_scalar(loss, bounds=(-4, 1), method="bounded").x))
