"""Laying examples on a contour: which ones, how turned, and which of their points on which."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats, Integers
from diskel.priors.plan._warping import warp
from diskel.priors.plan.contours import DIRECTION, GAUGE, POINTS, POSITION, STEPS, values_at

_SHIFTS = STEPS[::4]
_HARMONICS = np.arange(-12, 13)
_TO_HARMONICS = (np.exp(-2j * np.pi * np.outer(STEPS, _HARMONICS) / POINTS) / POINTS).astype(np.complex64)
_TO_SHIFTS = np.exp(-2j * np.pi * np.outer(_HARMONICS, _SHIFTS) / POINTS).astype(np.complex64)
_LEAST_COST = 0.02  # no tracing is so exact that smaller misfits mean anything


class Guesses(NamedTuple):
    """(..., shifts): a quick comparison with each example, for each place at which the two may start together."""

    squares: Floats  # the mean square difference, at the best turn
    unturned_squares: Floats
    correlations: Array  # their angles are the turns that lay the examples on the contour

    def shifts(self, indexes: Integers) -> Integers:
        """The places for some indexes along the last axis."""
        return _SHIFTS[indexes]


class Alignments(NamedTuple):
    """How k examples lie on a contour."""

    examples: Integers  # (k,)
    costs: Floats  # (k,): the mean misfit of the traits
    turns: Array  # (k,): of length 1
    places: Floats  # (k, POINTS): where each point of the contour lies round the example
    traits: Array  # (k, 3, POINTS): the example's own, once it is laid on the contour

    def take(self, indexes: Integers) -> "Alignments":
        """Some of the examples."""
        return Alignments._make(array[indexes] for array in self)


def spectra(traits: Array) -> Array:
    """(..., 3, harmonics): the coarse form of (..., 3, POINTS) traits."""
    return traits @ _TO_HARMONICS


def guess(contour: Array, examples: Array) -> Guesses:
    """Compare the `spectra` of one contour with those of n examples, point by point at an even pace."""
    products = contour * examples.conj()
    correlations = products[:, :GAUGE].sum(axis=1) @ _TO_SHIFTS
    energies = (abs(contour) ** 2).sum() + (abs(examples) ** 2).sum(axis=(1, 2))
    rest = energies[:, None] - 2 * (products[:, GAUGE] @ _TO_SHIFTS).real
    return Guesses(rest - 2 * abs(correlations), rest - 2 * correlations.real, correlations)


def align(
    contour: Array, library: Array, examples: Integers, shifts: Integers, turns: Array, stride: int = 1
) -> Alignments:
    """Warp some of a library's traits onto a contour's, lay each where the two agree best, and warp again.

    The first warp uses every other point, and the second every `stride`-th.
    """
    traits, turns = library[examples], np.exp(1j * np.angle(turns))
    traits[:, :GAUGE] *= turns[:, None, None]
    places = _warp(contour, traits, shifts, 2)[0]

    matched = np.take_along_axis(traits, np.rint(places).astype(int)[:, None] % POINTS, axis=2)
    misfits = np.linalg.norm(contour - matched, axis=1) + _LEAST_COST
    weights = (misfits + misfits.mean(axis=1, keepdims=True) / 2) ** -2  # a limb that has moved has little say
    weights /= weights.sum(axis=1, keepdims=True)
    target, middles = weights @ contour[POSITION], (weights * matched[:, POSITION]).sum(axis=1)
    offsets = matched[:, POSITION] - middles[:, None]
    factors = (weights * offsets.conj()) @ contour[POSITION] / (weights * abs(offsets) ** 2).sum(axis=1)
    further = np.exp(1j * np.angle(factors))
    traits[:, POSITION] = (traits[:, POSITION] - middles[:, None]) * factors[:, None] + target[:, None]
    traits[:, DIRECTION] *= further[:, None]

    places, costs = _warp(contour, traits, (places - STEPS).mean(axis=1), stride)
    return Alignments(examples, costs + _LEAST_COST, turns * further, places, traits)


def residuals(contour: Array, alignments: Alignments) -> Array:
    """(k, 3, POINTS): the traits of a contour, less those of each example at the same places."""
    places = np.repeat(alignments.places, len(contour), axis=0)
    return contour - values_at(alignments.traits.reshape(-1, POINTS), places).reshape(alignments.traits.shape)


def _warp(contour: Array, traits: Array, shifts: Floats | Integers, stride: int) -> tuple[Floats, Floats]:
    places, costs = np.empty((len(traits), POINTS // stride)), np.empty(len(traits))
    own, others = (np.ascontiguousarray(array[..., ::stride]) for array in (contour, traits))
    warp(own, others, np.rint(shifts / stride).astype(np.int64), places, costs)
    return np.repeat(places * stride, stride, axis=1) + STEPS % stride, costs
