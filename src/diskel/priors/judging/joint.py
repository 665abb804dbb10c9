"""One Gaussian over all sections and the body's thickness, which learns what moves together."""

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.priors.gaussian import Gaussian
from diskel.priors.plan.boundaries import GAUGE
from diskel.priors.plan.limbs import Limbs

_THICKNESS_NOISE = 0.02
_ASSUMED_EXAMPLES = 0.25  # for each dimension, that say that nothing moves together
_WEIGHT = 0.5  # in a shape's oddness
_USUAL_DEPARTURE = 1.5  # standard deviations for each dimension


def thicknesses(traits: Array, places: Floats, limbs: Limbs) -> Floats:
    """(n, m + 1): the mean thickness of each limb, and of the whole."""
    on_limbs = limbs.cover(places, margin=0.5).swapaxes(0, 1)
    thickness = traits[:, GAUGE].real.astype(float)
    whole = thickness.mean(axis=1, keepdims=True)
    return np.hstack([((on_limbs * thickness[:, None]).sum(axis=2) + whole) / (on_limbs.sum(axis=2) + 1), whole])


def fit_joint(points: Floats, count: int, noise: Floats) -> Gaussian:
    """The Gaussian of (n, d) points from `count` examples. Few examples show few correlations, so those are shrunk.

    `noise` is the least variance of the first coordinates; the rest are thicknesses.
    """
    offsets = points - points.mean(axis=0)
    covariance = offsets.T @ offsets / len(points)
    trust = count / (count + _ASSUMED_EXAMPLES * points.shape[1])
    floor = np.append(noise, np.full(points.shape[1] - len(noise), _THICKNESS_NOISE**2))
    return Gaussian(points.mean(axis=0), trust * covariance + np.diag((1 - trust) * covariance.diagonal() + floor))


def departures(joint: Gaussian, points: Floats) -> Floats:
    """(n,): what lying unusually far out in the joint Gaussian adds to the oddness of each shape."""
    usual = _USUAL_DEPARTURE * np.sqrt(len(joint.mean))
    return _WEIGHT * np.log(np.maximum(joint.mahalanobis(points) / usual, 1))
