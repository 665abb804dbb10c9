"""What is learned from the examples and their classes, and the log odds that it gives a whole shape."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from diskel.classifier.evidence.neighbors import AS_IT_IS, ASKED, Neighbors, Projection
from diskel.classifier.evidence.similarity import Scales, weighted_similarities
from diskel.classifier.evidence.traits import Traits
from diskel.classifier.evidence.voting import class_distances
from diskel.core.arrays import Floats, Integers

_COMPARED = 3  # examples by whose traits a query's stance is judged
_TURNED_AT = 1.3  # the mean of a query's two signs of being turned, each of which is 1 at the examples' ninth decile
_TURNED_WIDTH = 0.3
_LEAST_SIGN = 0.01

# The traits of a mask that is far coarser or finer than the examples mislead, whereas the alignment allows for it.
# These are each rule's evidence weights for one whose pixels are twice the size of any example's, or half.
_WEIGHTS_AT_OTHER_DETAIL = np.array([[1, 14, 0, 0, 0], [2, 10, 0, 2, 2]])
_FINE_PIXEL = 1.3  # in cells; smaller pixels hide nothing


class Lookup(NamedTuple):
    """The n examples as a query meets them."""

    scales: Scales
    projection: Projection
    points: Floats  # (n, 2, components): their projected traits
    sizes: Floats  # (n,): the logarithms of their sizes, or no values if size does not count
    classes: Integers  # (n,): from 0
    crowding: Floats  # (n,): what each one's distances are divided by

    def votes(self, found: Neighbors, crowded: Floats | float = 1) -> Floats:
        """(4, m, classes): how near each query is to each class, in each way of aligning.

        `crowded`, (m, 1), is how far the crowding of the examples holds at each query's detail.
        """
        ways = np.moveaxis(found.distances / (self.crowding[found.rows] ** crowded)[..., None], 2, 0)
        return -np.array([class_distances(way, self.classes[found.rows], self.classes.max() + 1) for way in ways])

    def turn_signs(self, points: Floats, found: Neighbors) -> Floats:
        """(m, 2): how much farther each query is from the examples as it stands, by alignment and by traits."""
        as_one = np.zeros_like(found.rows)
        free, bound = (class_distances(found.distances[..., way], as_one, 1)[:, 0] for way in (ASKED, AS_IT_IS))
        squares = ((points[:, None] - self.points[found.rows]) ** 2).sum(axis=3)
        squares[np.isinf(found.distances[..., ASKED])] = squares.max(initial=0)
        turned, upright = np.sqrt(np.sort(squares, axis=1)[:, :_COMPARED].mean(axis=1)).T
        return np.column_stack([np.exp(bound) - np.exp(free), upright - turned])


class Rule(NamedTuple):
    """One way from a query's traits and votes to its log odds."""

    trait_weights: Floats  # one for each of the `Traits`
    coefficients: Floats  # (landmarks, classes)
    evidence_weights: Floats  # of the regression's scores, and then of each way's votes


class Opinion(NamedTuple):
    """What the model makes of m queries, supposing that they are whole."""

    log_odds: Floats  # (m, classes)
    trait_scores: Floats  # (m, classes): the regression alone, from about 0 to about 1
    strangeness: Floats  # (m,): the logarithm of the distance to the nearest class


class Model(NamedTuple):
    """Two rules, and what held-out examples were like."""

    lookup: Lookup
    landmarks: Traits  # scaled
    any_turn: Rule  # ignores which way is up, and handedness
    as_taught: Rule  # is for a query that stands as the examples do
    usual_signs: Floats  # (2, 2): the median and the ninth decile of each sign of being turned
    pixel_range: Floats  # (2,): of the examples' `Descriptions.pixels`, but for the extremes
    strangeness: Floats  # of the examples that were held out

    def opinion(self, traits: Traits, points: Floats, found: Neighbors, pixels: Floats) -> Opinion:
        """From the queries' scaled and projected traits, their neighbours, and the sizes of their pixels."""
        pixels = pixels.clip(_FINE_PIXEL)
        mismatch = np.abs(np.log2(pixels / pixels.clip(*self.pixel_range.clip(_FINE_PIXEL)))).clip(0, 1)[:, None]
        votes, (median, high) = self.lookup.votes(found, 1 - mismatch), self.usual_signs
        signs = (self.lookup.turn_signs(points, found) - median) / (high - median + _LEAST_SIGN)
        trust = expit((_TURNED_AT - signs.mean(axis=1, keepdims=True)) / _TURNED_WIDTH)
        rules = self.any_turn, self.as_taught
        kernels = weighted_similarities(traits, self.landmarks, np.array([rule.trait_weights for rule in rules]))
        log_odds, trait_scores = np.zeros((2, *votes.shape[1:]))
        for rule, kernel, other, share in zip(
            rules, kernels, _WEIGHTS_AT_OTHER_DETAIL, (1 - trust, trust), strict=True
        ):
            evidence = np.array([kernel @ rule.coefficients, *votes])
            weights = (1 - mismatch) * rule.evidence_weights + mismatch * other
            log_odds += share * np.einsum("me,emc->mc", weights, evidence)
            trait_scores += share * evidence[0]
        return Opinion(log_odds, trait_scores, -self.lookup.votes(found)[ASKED].max(axis=1))
