"""From labelled examples to a `Model`."""

from typing import NamedTuple

import numpy as np

from diskel.classifier.features.kernels import gaussian_kernel
from diskel.classifier.features.scaling import Reducer, Scaler
from diskel.classifier.features.vectors import Features
from diskel.classifier.model import ExampleIndex, Model, Rule
from diskel.classifier.training.folds import Fold, choose_folds, merge_copies, sample_by_class, scored_rows
from diskel.classifier.training.ridge import Regression, RidgeSetting
from diskel.classifier.training.weights import tune_evidence, tune_ridge
from diskel.classifier.voting.aligner import AS_REQUESTED, UNMIRRORED
from diskel.classifier.voting.nearest import ExampleSearch, NearestExamples
from diskel.classifier.voting.shortlists import Shortlists
from diskel.classifier.voting.votes import local_scales
from diskel.core.arrays import Floats, Integers, join_rows
from diskel.core.batch import batches, map_on_threads


class _Defaults(NamedTuple):
    """The weights of a `Rule` from which learning starts."""

    features: Floats
    evidence: Floats


_INVARIANT = _Defaults(np.array([2, 1.5, 3, 2, 0.8, 0, 0, 3]), np.array([7.0, 12, 0, 0, 0]))
_ORIENTED = _Defaults(np.array([2, 1.5, 3, 2, 0.8, 4, 2, 3]), np.array([9.0, 5, 1, 2, 2]))
_DEFAULT_RIDGE = 0.035
_UNTESTED = np.array([0.5, 1, 1, 1, 1])  # with nothing to hold out, a regression that fits perfectly is trusted less

# The median misorientation by alignment, in sets that are filed upright and in sets that lie at all rotations.
_UPRIGHT_SET, _SCRAMBLED_SET = 0.025, 0.06
_DEFAULT_MISORIENTATION = np.array([[0.01, 0.1], [0.04, 0.3]])
_DEFAULT_MISORIENTATION_WORTH = 5  # in examples

_EXACT_UP_TO = 2500  # examples, all of which are then the regression's basis
_SAMPLED_BASIS = 1800
_MOST_FOR_TUNING = 600  # examples by which the features are weighed
_CLASSMATES_FOR_TUNING = 10
_MOST_HELD_OUT = 2000
_MOST_SCORES = 1_000_000  # of held-out examples for classes
_BATCH_SIZE = 64
_ALIGNED_AT_ONCE = 2048  # examples, each with about a hundred others


class LabelledExamples(NamedTuple):
    """n examples. Their classes and groups are numbered from 0."""

    features: Features
    pixels: Floats  # as in `Descriptions`
    classes: Integers
    groups: Integers
    search: ExampleSearch  # whose queries are the examples themselves


class HeldOut(NamedTuple):
    """The examples by which the weights were learned."""

    folds: list[Fold]
    log_odds: Floats  # (rows, classes): of each fold's scored rows, without that fold


def train(examples: LabelledExamples, size: bool, n_jobs: int | None) -> tuple[Model, HeldOut]:
    """Learn a model, in which size counts if `size`."""
    features, classes = examples.features, examples.classes
    basis = features.take(_basis_rows(len(classes)))
    scaler = Scaler.fit(basis)
    basis = scaler.apply(basis)
    reducer, rows = Reducer.fit(basis, size), batches(len(classes), _BATCH_SIZE)
    reduced = np.vstack(map_on_threads(lambda batch: reducer.apply(scaler.apply(features.take(batch))), rows, n_jobs))
    sizes = features.size[:, 0].astype(np.float32) if size else np.empty(0, np.float32)

    nearest = _nearest_in_other_groups(examples, reduced, n_jobs)
    nearest = nearest.with_sizes(sizes, sizes) if size else nearest
    groups = merge_copies(nearest, classes, examples.groups)
    nearest = nearest.without(groups[nearest.rows] == groups[:, None])
    index = ExampleIndex(scaler, reducer, reduced, sizes, classes, local_scales(nearest))

    folds = choose_folds(classes, groups, min(_MOST_HELD_OUT, _MOST_SCORES // (classes.max() + 1)))
    held_out = scored_rows(folds)
    nearest = nearest.take(held_out)
    # An example whose neighbours are all of its own group tells nothing of how far others lie.
    informative = np.isfinite(nearest.distances[..., AS_REQUESTED]).any(axis=1)
    misorientation = _usual_misorientation(index.misorientation(reduced[held_out], nearest)[informative])
    regression, defaults = Regression(features, classes, scaler, basis, folds), _defaults(misorientation[0, 0], size)
    (invariant, _), (oriented, log_odds) = _learn_rules(regression, groups, index.votes(nearest), defaults, n_jobs)
    pixel_range, novelty = np.quantile(examples.pixels, [0.05, 0.95]), index.novelty(nearest)[informative]
    return Model(index, basis, invariant, oriented, misorientation, pixel_range, novelty), HeldOut(folds, log_odds)


def _basis_rows(count: int) -> Integers:
    if count <= _EXACT_UP_TO:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).permutation(count)[:_SAMPLED_BASIS])


def _nearest_in_other_groups(examples: LabelledExamples, reduced: Floats, n_jobs: int | None) -> NearestExamples:
    groups, search = examples.groups, examples.search

    def pick(rows: Integers) -> Shortlists:
        return Shortlists.pick(reduced[rows], reduced, barred=groups[rows, None] == groups)

    def align(rows: Integers) -> NearestExamples:
        lists = map_on_threads(pick, [*map(rows.take, batches(len(rows), _BATCH_SIZE))], n_jobs)
        return search._replace(queries=search.queries[rows]).nearest(join_rows(lists))

    nearest = join_rows(map(align, batches(len(groups), _ALIGNED_AT_ONCE)))
    return nearest.without(groups[nearest.rows] == groups[:, None])


def _usual_misorientation(measured: Floats) -> Floats:
    share = len(measured) / (len(measured) + _DEFAULT_MISORIENTATION_WORTH)
    return (1 - share) * _DEFAULT_MISORIENTATION + (share * np.quantile(measured, [0.5, 0.9], axis=0) if share else 0)


def _defaults(misorientation: float, size: bool) -> list[_Defaults]:
    """Those of both rules. If the examples lie at all rotations, orientation starts with little say even in its own."""
    uprightness = np.interp(misorientation, (_UPRIGHT_SET, _SCRAMBLED_SET), (1, 0.05))
    oriented = _Defaults._make(
        free + uprightness * (fixed - free) for free, fixed in zip(_INVARIANT, _ORIENTED, strict=True)
    )
    oriented.evidence[1 + UNMIRRORED] = _ORIENTED.evidence[1 + UNMIRRORED]  # Handedness outlasts any rotation.
    counted = size | (np.array(Features._fields) != "size")
    return [one._replace(features=one.features * counted) for one in (_INVARIANT, oriented)]


def _learn_rules(
    regression: Regression, groups: Integers, votes: Floats, defaults: list[_Defaults], n_jobs: int | None
) -> list[tuple[Rule, Floats]]:
    """Each rule, with the log odds that it gives the held-out examples, whose `votes` are given."""
    classes = regression.classes
    sample = sample_by_class(classes, _MOST_FOR_TUNING, _CLASSMATES_FOR_TUNING)
    kernels = np.array([gaussian_kernel(one, one) for one in regression.scaler.apply(regression.features.take(sample))])
    starts = [RidgeSetting(one.features / one.features.sum(), _DEFAULT_RIDGE) for one in defaults]
    settings = map_on_threads(lambda start: tune_ridge(kernels, start, classes[sample], groups[sample]), starts, n_jobs)

    truth, rules = classes[scored_rows(regression.folds)], []
    for default, setting, solution in zip(defaults, settings, regression.solve(settings, n_jobs), strict=True):
        evidence = np.array([solution.held_out_scores, *votes])
        weights = tune_evidence(evidence, default.evidence, truth) if len(truth) else default.evidence * _UNTESTED
        rule = Rule(setting.feature_weights, solution.coefficients, weights)
        rules.append((rule, np.tensordot(weights, evidence, 1)))
    return rules
