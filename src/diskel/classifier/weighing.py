"""Learning weights by how likely they make the classes of examples that were held out.

Every weight starts from a usual value, and pays for the logarithm of its change. So a few examples move it little,
and a set with no errors does not make every answer certain.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.optimize import minimize
from scipy.special import log_softmax

from diskel.core.arrays import Booleans, Floats, Integers

_TRAIT_FIRMNESS = 2.0
_EVIDENCE_FIRMNESS = 1.5
_USUAL_SHARPNESS = 12.0
_TRAIT_STEPS = 8
_MOST_CHANGE = 4.0  # of a logarithm


def weigh_traits(kernels: Floats, usual: Floats, classes: Integers, families: Integers) -> Floats:
    """The weights of (t, n, n) kernels, and then the ridge, from their t + 1 `usual` values.

    Each example is scored by ridge regression without its own family, for which there is a closed form.
    """
    classes = np.unique(classes, return_inverse=True)[1]
    truth, kin = np.eye(classes.max() + 1)[classes], families[:, None] == families
    scored = ((classes[:, None] == classes) & ~kin).any(axis=1)

    def loss(weights: Floats) -> tuple[float, Floats]:
        *shares, ridge, sharpness = weights
        inverse = _inverse(np.tensordot(np.array(shares, np.float32), kernels, 1) + 1 + ridge * np.eye(len(kin)))
        within = _inverse(inverse * kin) if kin.sum() > len(kin) else np.diag(1 / inverse.diagonal())
        duals = inverse @ truth
        misses = within @ duals
        value, slopes = _cross_entropy(sharpness * (truth - misses), classes, scored)
        pulls = sharpness * within @ slopes
        inverse32 = inverse.astype(np.float32)
        by_kernel = (inverse @ pulls @ duals.T).astype(np.float32)
        by_kernel -= inverse32 @ (kin * (pulls @ misses.T)).astype(np.float32) @ inverse32
        by_share = kernels.reshape(len(kernels), -1) @ by_kernel.ravel()
        return value, np.array([*by_share, by_kernel.trace(), (slopes * (truth - misses)).sum()])

    if not scored.any():
        return usual
    return _likeliest(loss, np.append(usual, _USUAL_SHARPNESS), _TRAIT_FIRMNESS, _TRAIT_STEPS)[:-1]


def weigh_evidence(evidence: Floats, usual: Floats, truth: Integers) -> Floats:
    """The weights that turn (e, m, classes) scores into the log odds of the m true classes."""

    def loss(weights: Floats) -> tuple[float, Floats]:
        value, slopes = _cross_entropy(np.tensordot(weights, evidence, 1), truth, np.ones(len(truth), bool))
        return value, np.tensordot(evidence, slopes, 2)

    return _likeliest(loss, usual, _EVIDENCE_FIRMNESS, 30) if len(truth) else usual


def _cross_entropy(logits: Floats, truth: Integers, scored: Booleans) -> tuple[float, Floats]:
    """Its sum over the scored rows, and its slope by each logit."""
    chances, rows = log_softmax(logits, axis=1), np.arange(len(truth))
    slopes = np.exp(chances)
    slopes[rows, truth] -= 1
    return -float(chances[rows, truth][scored].sum()), slopes * scored[:, None]


def _likeliest(loss: Callable[[Floats], tuple[float, Floats]], usual: Floats, firmness: float, steps: int) -> Floats:
    def objective(changes: Floats) -> tuple[float, Floats]:
        weights = usual * np.exp(changes)
        value, slopes = loss(weights)
        return value + firmness * float(changes @ changes) / 2, slopes * weights + firmness * changes

    # Without bounds the first step has length 1, where with them it would be as long as the slope.
    found = minimize(objective, np.zeros(len(usual)), jac=True, method="L-BFGS-B", options={"maxfun": steps})
    return usual * np.exp(found.x.clip(-_MOST_CHANGE, _MOST_CHANGE))


def _inverse(matrix: Floats) -> Floats:
    """Of a symmetric positive definite matrix."""
    lower = np.tril(linalg.lapack.dpotri(linalg.cholesky(matrix, lower=True, check_finite=False), lower=True)[0])
    return lower + np.tril(lower, -1).T
