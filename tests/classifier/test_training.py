"""The closed forms, against brute force."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import log_softmax
from sklearn.kernel_ridge import KernelRidge

from diskel.classifier.features.kernels import combined_kernels, gaussian_kernel
from diskel.classifier.features.scaling import Scaler
from diskel.classifier.features.vectors import Features
from diskel.classifier.predicting.novelty import are_rejected
from diskel.classifier.training.folds import assign_folds, choose_folds
from diskel.classifier.training.ridge import Regression, RidgeSetting
from diskel.classifier.training.weights import _minimize_with_prior, leave_group_out_loss, tune_evidence, tune_ridge

CLASSES = np.arange(30) % 3
FEATURES = Features._make(np.random.default_rng(0).normal(CLASSES[:, None], 1, (8, 30, 4)).astype(np.float32))


def brute_scores(kernel, ridge, taught, asked):
    fitted = KernelRidge(ridge, kernel="precomputed").fit(kernel[np.ix_(taught, taught)], np.eye(3)[CLASSES[taught]])
    return fitted.predict(kernel[np.ix_(asked, taught)])


@pytest.mark.parametrize(("basis_size", "tolerance"), [(30, 1e-4), (31, 0.01)], ids=["exact", "nystrom"])
def test_held_out_scores_are_those_of_fitting_again(basis_size, tolerance):
    """Nyström's approximation loses nothing with a basis that holds every example, and one of them twice."""
    scaler, weights = Scaler.fit(FEATURES), np.linspace(0.1, 0.3, 8)
    scaled, folds, rows = scaler.apply(FEATURES), choose_folds(CLASSES, np.arange(30) // 2, 25), np.arange(30)
    basis = scaled.take(np.arange(basis_size) % 30)
    [(coefficients, scores)] = Regression(FEATURES, CLASSES, scaler, basis, folds).solve(
        [RidgeSetting(weights, 0.1)], 1
    )
    [kernel] = combined_kernels(scaled, scaled, weights[None]).astype(float)
    expected = [brute_scores(kernel, 0.1, np.delete(rows, fold.left_out), fold.scored) for fold in folds]
    assert scores == pytest.approx(np.vstack(expected), abs=tolerance)
    fitted = combined_kernels(scaled, basis, weights[None])[0] @ coefficients
    assert fitted == pytest.approx(brute_scores(kernel, 0.1, rows, rows), abs=tolerance)


@pytest.mark.parametrize("groups", [np.arange(30), np.arange(30) // 5, np.maximum(np.arange(30), 7)])
def test_the_loss_and_its_gradient_are_those_of_leaving_each_group_out(groups):
    kernels = np.array([gaussian_kernel(feature, feature) for feature in FEATURES[:2]])

    def brute(weights):
        kernel = np.tensordot(weights[:2], kernels, 1) + 1
        scores = [brute_scores(kernel, weights[2], groups != one, groups == one) for one in np.unique(groups)]
        return -log_softmax(weights[3] * np.vstack(scores), axis=1)[np.arange(30), CLASSES].sum()

    weights = np.array([0.4, 0.7, 0.2, 5])
    value, gradient = leave_group_out_loss(kernels, CLASSES, groups)(weights)
    assert value == pytest.approx(brute(weights), 1e-4)
    assert gradient == pytest.approx(approx_fprime(weights, brute, 1e-6), 1e-2)


def test_a_feature_that_decides_gains_on_one_that_is_noise():
    noise = np.random.default_rng(1).normal(size=(30, 4)).astype(np.float32)
    kernels = np.array([gaussian_kernel(one / 3, one / 3) for one in (FEATURES.margin, noise)])
    (telling, idle), _ = tune_ridge(kernels, RidgeSetting(np.array([0.5, 0.5]), 0.05), CLASSES, np.arange(30))
    assert telling > 2 * idle


def test_evidence_that_is_noise_loses_its_weight():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=2000)
    # With unit noise about one-hot means, the true log odds are the scores themselves.
    evidence = rng.normal(size=(2, 2000, 3)) + np.array([np.eye(3)[truth], np.zeros((2000, 3))])
    assert tune_evidence(evidence, np.array([3.0, 3.0]), truth) == pytest.approx([1, 0], abs=0.12)


def test_weights_stay_finite_however_steeply_the_loss_falls():
    tried = []
    found = _minimize_with_prior(lambda w: tried.append(w[0]) or (-1e3 * np.log(w[0]), -1e3 / w), np.ones(1), 1, 30)
    assert 1 < found[0] <= max(tried) <= np.exp(4)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 20)), min_size=1, max_size=40))
def test_folds_keep_groups_whole_and_score_only_classes_still_taught(examples):
    classes, groups = np.transpose(examples)
    dealt = assign_folds(classes, groups, 5)
    assert all(len({*dealt[groups == one]}) == 1 for one in groups)
    for left_out, scored in choose_folds(classes, groups, 25):
        assert not {*groups[left_out]} & {*np.delete(groups, left_out)}
        assert {*classes[scored]} <= {*np.delete(classes, left_out)}


@pytest.mark.parametrize("bad", [0, 3])
def test_the_refused_share_is_the_stated_one(bad):
    rng, shares = np.random.default_rng(0), []
    for _ in range(200):
        held_out = np.append(rng.normal(-0.6, 0.1, 40), np.full(bad, 0.2))
        shares.append(are_rejected(rng.normal(-0.6, 0.1, 100), np.ones(100), held_out, 0.1).mean())
    assert np.mean(shares) == pytest.approx(0.1, abs=0.015)
