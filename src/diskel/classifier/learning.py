"""From labelled examples to a `Model`."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from diskel.classifier.evidence.neighbors import ASKED, SAME_HAND, Neighbors, Projection, Shortlists
from diskel.classifier.evidence.similarity import Scales, similarities
from diskel.classifier.evidence.traits import Traits
from diskel.classifier.evidence.voting import crowding_scales
from diskel.classifier.holding_out import Fold, choose_folds, find_families, sample_classes
from diskel.classifier.model import Lookup, Model, Rule
from diskel.classifier.ridge import Regression
from diskel.classifier.weighing import weigh_evidence, weigh_traits
from diskel.core.arrays import Floats, Integers
from diskel.core.batch import batches, map_in_parallel

# Aligns the examples of some rows with those on their lists.
Finder = Callable[[Integers, Shortlists], Neighbors]


class _Weights(NamedTuple):
    """Those from which learning starts."""

    traits: Floats  # of each of the `Traits`
    evidence: Floats  # of the regression, and then of each way's votes


_ANY_TURN = _Weights(np.array([2, 1.5, 3, 2, 0.8, 0, 0, 3]), np.array([7.0, 12, 0, 0, 0]))
_UPRIGHT = _Weights(np.array([2, 1.5, 3, 2, 0.8, 4, 2, 3]), np.array([9.0, 5, 1, 2, 2]))
_UPRIGHT_AND_TURNED_SIGNS = (0.025, 0.06)  # the median sign of being turned, by alignment, in sets of either kind
_RIDGE = 0.035
_UNTESTED = np.array([0.5, 1, 1, 1, 1])  # with nothing to hold out, a regression that fits perfectly is trusted less

_USUAL_SIGNS = np.array([[0.01, 0.1], [0.04, 0.3]])
_USUAL_SIGNS_WORTH = 5  # in examples

_MOST_LANDMARKS = 1800
_MOST_WEIGHED = 600  # examples by which the traits are weighed
_CLASSMATES = 10
_MOST_HELD_OUT = 2000
_MOST_SCORES = 1_000_000  # of held-out examples for classes
_AT_ONCE = 64


class HeldOut(NamedTuple):
    """The examples by which the weights were learned."""

    folds: list[Fold]
    rows: Integers  # those that were scored, fold by fold
    log_odds: Floats  # (rows, classes), each without its fold


def learn(
    traits: Traits, pixels: Floats, classes: Integers, groups: Integers, find: Finder, size: bool, n_jobs: int | None
) -> tuple[Model, HeldOut]:
    """The model of n examples. Classes and groups are numbered from 0."""
    marks = traits.take(np.sort(np.random.default_rng(0).permutation(len(classes))[:_MOST_LANDMARKS]))
    scales = Scales.fit(marks)
    landmarks, rows = scales.apply(marks), batches(len(classes), _AT_ONCE)
    projection = Projection.fit(landmarks, size)
    points = np.vstack([projection.apply(scales.apply(traits.take(batch))) for batch in rows])
    sizes = traits.size[: None if size else 0, 0].astype(np.float32)

    found = map_in_parallel(partial(_find_others, find, points, groups), rows, "aligning", n_jobs)
    own = Neighbors._make(map(np.concatenate, zip(*found, strict=True)))
    own = own.with_sizes(sizes, sizes) if size else own
    families = find_families(own, classes, groups)
    own = own.without(families[own.rows] == families[:, None])
    lookup = Lookup(scales, projection, points, sizes, classes, crowding_scales(own))

    folds = choose_folds(classes, families, min(_MOST_HELD_OUT, _MOST_SCORES // (classes.max() + 1)))
    held = np.concatenate([np.arange(0), *(fold.scored for fold in folds)])
    votes, signs = lookup.votes(own.take(held)), lookup.turn_signs(points[held], own.take(held))
    # An example whose neighbours are all of its family tells nothing of how far others lie.
    told = np.isfinite(own.distances[held, :, ASKED]).any(axis=1)
    usual_signs, strangeness = _usual_signs(signs[told]), -votes[ASKED, told].max(axis=1)
    regression, starts = Regression(traits, classes, scales, landmarks), _usual_weights(usual_signs[0, 0], size)
    (any_turn, _), (as_taught, log_odds) = _learn_rules(regression, families, folds, votes, starts)
    model = Model(lookup, landmarks, any_turn, as_taught, usual_signs, np.quantile(pixels, [0.05, 0.95]), strangeness)
    return model, HeldOut(folds, held, log_odds)


def _find_others(find: Finder, points: Floats, groups: Integers, rows: Integers) -> Neighbors:
    found = find(rows, Shortlists.pick(points[rows], points, groups[rows, None] == groups))
    return found.without(groups[found.rows] == groups[rows, None])


def _usual_weights(turn_sign: float, size: bool) -> list[_Weights]:
    """Where each rule starts. If the examples lie at all turns, the way that a shape stands starts with little say."""
    uprightness = np.interp(turn_sign, _UPRIGHT_AND_TURNED_SIGNS, [1, 0.05])
    as_taught = _Weights._make(
        free + uprightness * (bound - free) for free, bound in zip(_ANY_TURN, _UPRIGHT, strict=True)
    )
    as_taught.evidence[1 + SAME_HAND] = _UPRIGHT.evidence[1 + SAME_HAND]
    counted = size | (np.array(Traits._fields) != "size")
    return [one._replace(traits=one.traits * counted) for one in (_ANY_TURN, as_taught)]


def _learn_rules(
    regression: Regression, families: Integers, folds: list[Fold], votes: Floats, starts: list[_Weights]
) -> Iterator[tuple[Rule, Floats]]:
    """Each rule, with the log odds that it gives the held-out examples."""
    classes = regression.classes
    sample = sample_classes(classes, _MOST_WEIGHED, _CLASSMATES)
    kernels = np.array([similarities(one, one) for one in regression.scales.apply(regression.traits.take(sample))])
    truth = np.concatenate([np.arange(0), *(classes[fold.scored] for fold in folds)])
    for usual_traits, usual_evidence in starts:
        weights, used = usual_traits.copy(), usual_traits > 0
        usual = np.append(weights[used] / weights.sum(), _RIDGE)
        *weights[used], ridge = weigh_traits(kernels[used], usual, classes[sample], families[sample])
        coefficients, scores = regression.solve(weights, ridge, folds)
        evidence = np.array([scores, *votes])
        shares = weigh_evidence(evidence, usual_evidence, truth) if len(truth) else usual_evidence * _UNTESTED
        yield Rule(weights, coefficients, shares), np.tensordot(shares, evidence, 1)


def _usual_signs(signs: Floats) -> Floats:
    share = len(signs) / (len(signs) + _USUAL_SIGNS_WORTH)
    return (1 - share) * _USUAL_SIGNS + (share * np.quantile(signs, [0.5, 0.9], axis=0) if share else 0)
