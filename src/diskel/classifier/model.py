"""What is learned from the examples and their classes, and the log odds that it gives a whole shape.

There are two rules. One ignores how a shape is turned or mirrored. The other uses that, and so tells a b from a d. A
query gets a blend of the two, by how far it seems to be oriented as the examples are.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from diskel.classifier.features.kernels import combined_kernels
from diskel.classifier.features.scaling import Reducer, Scaler
from diskel.classifier.features.vectors import Features
from diskel.classifier.voting.aligner import AS_REQUESTED, UPRIGHT_UNMIRRORED
from diskel.classifier.voting.nearest import NearestExamples
from diskel.classifier.voting.votes import log_class_distances
from diskel.core.arrays import Floats, Integers

_COMPARED = 3  # examples by whose features a query's orientation is judged
# The rules count equally at this misorientation, on a scale where the examples' median is 0 and their ninth decile 1.
_EVEN_MISORIENTATION = 1.3
_MISORIENTATION_WIDTH = 0.3
_LEAST_MISORIENTATION_SPREAD = 0.01

# The features of a mask that is far coarser or finer than the examples mislead, whereas the alignment allows for it.
# These are each rule's evidence weights for one whose pixels are twice the size of any example's, or half.
_WEIGHTS_AT_OTHER_RESOLUTION = np.array([[1, 14, 0, 0, 0], [2, 10, 0, 2, 2]])
_FINE_PIXEL = 1.3  # in cells; smaller pixels hide nothing


class ExampleIndex(NamedTuple):
    """What it takes to find a query's nearest among n examples, and to count their votes."""

    scaler: Scaler
    reducer: Reducer
    reduced: Floats  # (n, 2, components): the examples' reduced features
    sizes: Floats  # (n,): the logarithms of their sizes, or no values if size does not count
    classes: Integers  # (n,): from 0
    local_scales: Floats  # (n,): what each one's distances are divided by

    def votes(self, nearest: NearestExamples, scaling: Floats | float = 1) -> Floats:
        """(4, m, classes): how near each query is to each class, in each mode of aligning.

        `scaling`, (m, 1) from 0 to 1, is how far the local scales apply to each query.
        """
        modes = np.moveaxis(nearest.distances / (self.local_scales[nearest.rows] ** scaling)[..., None], 2, 0)
        classes, count = self.classes[nearest.rows], self.classes.max() + 1
        return -np.array([log_class_distances(distances, classes, count) for distances in modes])

    def novelty(self, nearest: NearestExamples) -> Floats:
        """(m,): the logarithm of each query's distance from the nearest class."""
        return -self.votes(nearest)[AS_REQUESTED].max(axis=1)

    def misorientation(self, reduced: Floats, nearest: NearestExamples) -> Floats:
        """(m, 2): how much farther each query is from the examples if it may not turn, by alignment and by features."""
        one_class = np.zeros_like(nearest.rows)
        free, fixed = (
            np.exp(log_class_distances(nearest.distances[..., mode], one_class, 1)[:, 0])
            for mode in (AS_REQUESTED, UPRIGHT_UNMIRRORED)
        )
        gaps = self.reduced[nearest.rows]
        gaps -= reduced[:, None]
        squares = np.vecdot(gaps, gaps)
        squares[np.isinf(nearest.distances[..., AS_REQUESTED])] = squares.max(initial=0)
        invariant, oriented = np.sqrt(np.sort(squares, axis=1)[:, :_COMPARED].mean(axis=1)).T
        return np.column_stack([fixed - free, oriented - invariant])


class Rule(NamedTuple):
    """One way from a query's features and votes to its log odds."""

    feature_weights: Floats  # of the kernel of each of the `Features`
    coefficients: Floats  # (basis, classes): of the regression
    evidence_weights: Floats  # of the regression's scores, and then of each mode's votes


class ClassScores(NamedTuple):
    """(m, classes): what the model makes of m queries, supposing that they are whole."""

    log_odds: Floats
    regression: Floats  # by the features alone, from about 0 to about 1


class Model(NamedTuple):
    """The two rules, and what was usual among examples that were held out."""

    examples: ExampleIndex
    basis: Features  # scaled: those of the examples with which the regression compares a query
    invariant: Rule
    oriented: Rule
    usual_misorientation: Floats  # (2, 2): the median and the ninth decile of both its measures
    pixel_range: Floats  # (2,): of the examples' `Descriptions.pixels`, but for the extremes
    held_out_novelty: Floats

    def scores(self, scaled: Features, reduced: Floats, nearest: NearestExamples, pixels: Floats) -> ClassScores:
        """From the queries' scaled and reduced features, their nearest examples, and the sizes of their pixels."""
        mismatch, trust = self._resolution_mismatch(pixels), self._trust_in_orientation(reduced, nearest)
        votes, rules = self.examples.votes(nearest, 1 - mismatch), (self.invariant, self.oriented)
        kernels = combined_kernels(scaled, self.basis, np.array([rule.feature_weights for rule in rules]))
        log_odds, regression = np.zeros((2, *votes.shape[1:]))
        for rule, kernel, fallback, share in zip(
            rules, kernels, _WEIGHTS_AT_OTHER_RESOLUTION, (1 - trust, trust), strict=True
        ):
            evidence = np.array([kernel @ rule.coefficients, *votes])
            weights = (1 - mismatch) * rule.evidence_weights + mismatch * fallback
            log_odds += share * np.einsum("me,emc->mc", weights, evidence)
            regression += share * evidence[0]
        return ClassScores(log_odds, regression)

    def _resolution_mismatch(self, pixels: Floats) -> Floats:
        """(m, 1): 0 within the range of the examples' pixels, and 1 from a factor of two beyond it."""
        pixels = pixels.clip(_FINE_PIXEL)
        return np.abs(np.log2(pixels / pixels.clip(*self.pixel_range.clip(_FINE_PIXEL)))).clip(0, 1)[:, None]

    def _trust_in_orientation(self, reduced: Floats, nearest: NearestExamples) -> Floats:
        """(m, 1): the share of the oriented rule."""
        median, high = self.usual_misorientation
        spread = high - median + _LEAST_MISORIENTATION_SPREAD
        excess = (self.examples.misorientation(reduced, nearest) - median) / spread
        return expit((_EVEN_MISORIENTATION - excess.mean(axis=1, keepdims=True)) / _MISORIENTATION_WIDTH)
