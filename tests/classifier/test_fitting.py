"""The closed forms, against brute force."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import log_softmax
from sklearn.kernel_ridge import KernelRidge

from diskel.classifier import weighing
from diskel.classifier.doubt import are_strangers
from diskel.classifier.evidence.similarity import Scales, similarities, weighted_similarities
from diskel.classifier.evidence.traits import Traits
from diskel.classifier.holding_out import choose_folds, deal_folds
from diskel.classifier.ridge import Regression

CLASSES = np.arange(30) % 3
TRAITS = Traits._make(np.random.default_rng(0).normal(CLASSES[:, None], 1, (8, 30, 4)).astype(np.float32))


def brute_scores(kernel, ridge, taught, asked):
    fitted = KernelRidge(ridge, kernel="precomputed").fit(kernel[np.ix_(taught, taught)], np.eye(3)[CLASSES[taught]])
    return fitted.predict(kernel[np.ix_(asked, taught)])


def test_held_out_scores_are_those_of_fitting_again():
    scales, weights = Scales.fit(TRAITS), np.linspace(0.1, 0.3, 8)
    scaled, folds, rows = scales.apply(TRAITS), choose_folds(CLASSES, np.arange(30) // 2, 100), np.arange(30)
    coefficients, scores = Regression(TRAITS, CLASSES, scales, scaled).solve(weights, 0.1, folds)
    [kernel] = weighted_similarities(scaled, scaled, weights[None]).astype(float)
    expected = [brute_scores(kernel, 0.1, np.delete(rows, fold.left_out), fold.scored) for fold in folds]
    assert scores == pytest.approx(np.vstack(expected), abs=0.01)
    assert kernel @ coefficients == pytest.approx(brute_scores(kernel, 0.1, rows, rows), abs=0.01)


@pytest.mark.parametrize("family_size", [1, 5])
def test_the_loss_and_its_slopes_are_those_of_leaving_each_family_out(family_size, monkeypatch):
    losses, families = [], np.arange(30) // family_size
    monkeypatch.setattr(weighing, "_likeliest", lambda loss, usual, *_: losses.append(loss) or usual)
    kernels = np.array([similarities(trait, trait) for trait in TRAITS[:2]])
    weighing.weigh_traits(kernels, np.ones(3), CLASSES, families)

    def brute(weights):
        kernel = np.tensordot(weights[:2], kernels, 1) + 1
        scores = [brute_scores(kernel, weights[2], families != one, families == one) for one in np.unique(families)]
        return -log_softmax(weights[3] * np.vstack(scores), axis=1)[np.arange(30), CLASSES].sum()

    weights = np.array([0.4, 0.7, 0.2, 5])
    value, slopes = losses[0](weights)
    assert value == pytest.approx(brute(weights), 1e-4)
    assert slopes == pytest.approx(approx_fprime(weights, brute, 1e-6), 1e-2)


def test_a_trait_that_decides_gains_on_one_that_is_noise():
    noise = np.random.default_rng(1).normal(size=(30, 4)).astype(np.float32)
    kernels = np.array([similarities(trait / 3, trait / 3) for trait in (TRAITS.margin, noise)])
    telling, idle, _ = weighing.weigh_traits(kernels, np.array([0.5, 0.5, 0.05]), CLASSES, np.arange(30))
    assert telling > 2 * idle


def test_evidence_that_is_noise_loses_its_weight():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=2000)
    # With unit noise about one-hot means, the true log odds are the scores themselves.
    evidence = rng.normal(size=(2, 2000, 3)) + np.array([np.eye(3)[truth], np.zeros((2000, 3))])
    assert weighing.weigh_evidence(evidence, np.array([3.0, 3.0]), truth) == pytest.approx([1, 0], abs=0.12)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 20)), min_size=1, max_size=40))
def test_folds_keep_families_whole_and_score_only_classes_still_taught(examples):
    classes, families = np.transpose(examples)
    dealt = deal_folds(classes, families, 5)
    assert all(len({*dealt[families == one]}) == 1 for one in families)
    for left_out, scored in choose_folds(classes, families, 25):
        assert not {*families[left_out]} & {*np.delete(families, left_out)}
        assert {*classes[scored]} <= {*np.delete(classes, left_out)}


@pytest.mark.parametrize("bad", [0, 3])
def test_the_refused_share_is_the_stated_one(bad):
    rng, shares = np.random.default_rng(0), []
    for _ in range(200):
        held_out = np.append(rng.normal(-0.6, 0.1, 40), np.full(bad, 0.2))
        shares.append(are_strangers(rng.normal(-0.6, 0.1, 100), np.ones(100), held_out, 0.1).mean())
    assert np.mean(shares) == pytest.approx(0.1, abs=0.015)
