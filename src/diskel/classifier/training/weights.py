"""Learning weights by how likely they make the classes of examples that were held out.

Every weight has a log-normal prior about a default value. So a few examples move it little, and a set with no errors
does not make every answer certain.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from diskel.classifier.training.folds import has_classmate_elsewhere
from diskel.classifier.training.ridge import RidgeSetting, inverse_root
from diskel.core.arrays import Booleans, Floats, Integers

Loss = Callable[[Floats], tuple[float, Floats]]  # from weights to a value and its gradient

# The priors' precisions, in logarithms of the weights.
_FEATURE_PRECISION = 2.0
_EVIDENCE_PRECISION = 1.5
_FEATURE_STEPS = 8
_EVIDENCE_STEPS = 30
_DEFAULT_SHARPNESS = 12.0  # log odds for each unit of a regression's score
_MOST_CHANGE = 4.0  # of a logarithm


def tune_ridge(kernels: Floats, default: RidgeSetting, classes: Integers, groups: Integers) -> RidgeSetting:
    """The weights of the features' (f, n, n) kernels, and the ridge. A weight of 0 stays so."""
    if not has_classmate_elsewhere(classes, groups).any():
        return default
    used, weights = default.feature_weights > 0, default.feature_weights.copy()
    start = np.array([*weights[used], default.ridge, _DEFAULT_SHARPNESS])
    loss = leave_group_out_loss(kernels[used], classes, groups)
    *weights[used], ridge, _ = _minimize_with_prior(loss, start, _FEATURE_PRECISION, _FEATURE_STEPS)
    return RidgeSetting(weights, ridge)


def leave_group_out_loss(kernels: Floats, classes: Integers, groups: Integers) -> Loss:
    """The cross-entropy of scoring each example by ridge regression without its group, which has a closed form.

    It is a function of the kernels' weights, then the ridge, and then the factor that turns scores into log odds.
    """
    classes = np.unique(classes, return_inverse=True)[1]
    targets, same_group = np.eye(classes.max() + 1)[classes], groups[:, None] == groups
    scored, in_company = has_classmate_elsewhere(classes, groups), np.flatnonzero(same_group.sum(axis=1) > 1)
    blocks = np.ix_(in_company, in_company)

    def loss(weights: Floats) -> tuple[float, Floats]:
        *shares, ridge, sharpness = weights
        system = np.add(np.tensordot(np.array(shares, np.float32), kernels, 1), 1, dtype=float)
        system[np.diag_indices_from(system)] += ridge
        inverse = _inverse(system)
        within_groups = _inverse(inverse[blocks] * same_group[blocks]) if len(in_company) else np.empty((0, 0))

        def divided_by_group_blocks(values: Floats) -> Floats:
            divided = values / inverse.diagonal()[:, None]
            divided[in_company] = within_groups @ values[in_company]
            return divided

        coefficients = inverse @ targets
        errors = divided_by_group_blocks(coefficients)
        value, by_logit = _cross_entropy(sharpness * (targets - errors), classes, scored)
        # The chain rule, from the logits back to the entries of the system. Single precision is enough for a gradient.
        adjoint = sharpness * divided_by_group_blocks(by_logit)
        by_block, inverse32 = (same_group * (adjoint @ errors.T)).astype(np.float32), inverse.astype(np.float32)
        by_entry = (inverse @ adjoint @ coefficients.T).astype(np.float32) - inverse32 @ by_block @ inverse32
        by_share = kernels.reshape(len(kernels), -1) @ by_entry.ravel()
        return value, np.array([*by_share, by_entry.trace(), (by_logit * (targets - errors)).sum()])

    return loss


def tune_evidence(evidence: Floats, default: Floats, truth: Integers) -> Floats:
    """The weights that turn (e, m, classes) scores into the log odds of the m true classes."""

    def loss(weights: Floats) -> tuple[float, Floats]:
        value, by_logit = _cross_entropy(np.tensordot(weights, evidence, 1), truth, np.ones(len(truth), bool))
        return value, np.tensordot(evidence, by_logit, 2)

    return _minimize_with_prior(loss, default, _EVIDENCE_PRECISION, _EVIDENCE_STEPS)


def _cross_entropy(logits: Floats, truth: Integers, scored: Booleans) -> tuple[float, Floats]:
    """Its sum over the scored rows, and its gradient."""
    log_probabilities, rows = log_softmax(logits, axis=1), np.arange(len(truth))
    gradient = np.exp(log_probabilities)
    gradient[rows, truth] -= 1
    return -float(log_probabilities[rows, truth][scored].sum()), gradient * scored[:, None]


def _minimize_with_prior(loss: Loss, default: Floats, precision: float, steps: int) -> Floats:
    def changed(changes: Floats) -> Floats:
        return default * np.exp(changes.clip(-_MOST_CHANGE, _MOST_CHANGE))  # A line search may try any length of step.

    def objective(changes: Floats) -> tuple[float, Floats]:
        weights = changed(changes)
        value, gradient = loss(weights)
        gradient = gradient * weights * (np.abs(changes) < _MOST_CHANGE)
        return value + precision * float(changes @ changes) / 2, gradient + precision * changes

    # Without bounds the first step has length 1, where with them it would be as long as the gradient.
    found = minimize(objective, np.zeros(len(default)), jac=True, method="L-BFGS-B", options={"maxfun": steps})
    return changed(found.x)


def _inverse(matrix: Floats) -> Floats:
    root = inverse_root(matrix)
    return root @ root.T
