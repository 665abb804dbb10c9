"""Laying examples on boundaries: which ones, how turned, and which of their points on which."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers
from diskel.priors.plan._screening import ANY_TURN, HARMONICS, SHIFTS, UNTURNED, UPRIGHT, screen
from diskel.priors.plan._warping import LANES, LEAST_COST, Tables, superimpose, warp
from diskel.priors.plan.boundaries import GAUGE, POINTS, STEPS, for_kernel, values_at
from diskel.priors.plan.rows import take

_TO_HARMONICS = (np.exp(-2j * np.pi * np.outer(STEPS, HARMONICS) / POINTS) / POINTS).astype(np.complex64)
_TO_SHIFTS = np.exp(-2j * np.pi * np.outer(HARMONICS, SHIFTS) / POINTS).astype(np.complex64)


class Starts(NamedTuple):
    """(n, k): rough ways to lay examples on each of n boundaries."""

    examples: Integers
    shifts: Floats  # where the boundary's first point lies round the example
    turns: Array  # their angles lay the examples on the boundary
    used: Booleans  # False where a row is only filled up, after the rest


class Warps(NamedTuple):
    """How k examples lie on each of n boundaries."""

    examples: Integers  # (n, k)
    costs: Floats  # (n, k): the mean misfit of the traits; infinite where a row is only filled up
    turns: Array  # (n, k): of length 1
    places: Floats  # (n, k, POINTS): where each point of the boundary lies round the example
    traits: Array  # (n, k, 3, POINTS): the example's own, once it is laid on the boundary

    def best_first(self) -> "Warps":
        """With each row in order of cost."""
        rows, order = np.arange(len(self.costs))[:, None], np.argsort(self.costs, kind="stable")
        return take(self, (rows, order))

    def matched_traits(self) -> Array:
        """(n, k, 3, POINTS): the traits of each example at the places of the boundary's points."""
        return values_at(self.traits, self.places)


def spectra(traits: Array) -> Array:
    """(..., 3, harmonics): the coarse form of (..., 3, POINTS) traits."""
    return traits @ _TO_HARMONICS


def rough_squares(traits: Array, example_spectra: Array) -> Floats:
    """(m,): the mean square difference of each example from one boundary, at the best start and turn."""
    own = spectra(traits)
    products = own * example_spectra.conj()
    agreement = abs(products[:, :GAUGE].sum(axis=1) @ _TO_SHIFTS) + (products[:, GAUGE] @ _TO_SHIFTS).real
    return (abs(own) ** 2).sum() + (abs(example_spectra) ** 2).sum(axis=(1, 2)) - 2 * agreement.max(axis=1)


def nearest_starts(traits: Array, example_spectra: Array, barred: Booleans) -> Starts:
    """The 16 examples that are most like each of (n, 3, POINTS) boundaries as they lie, and not `barred`, (n, m)."""
    return Starts._make(array[:, UNTURNED] for array in _shortlists(traits, example_spectra, barred, LANES))


def turned_starts(traits: Array, example_spectra: Array, barred: Booleans, upright: bool) -> Starts:
    """As `nearest_starts`, but the best 8 at any turn and, if `upright`, the best 8 at a turn of under 45 degrees."""
    lists = _shortlists(traits, example_spectra, barred, LANES // 2)
    if not upright:
        return Starts._make(array[:, ANY_TURN] for array in lists)
    keys = lists.examples * POINTS + lists.shifts
    lists.used[:, UPRIGHT] &= (keys[:, UPRIGHT, :, None] != keys[:, ANY_TURN, None]).all(axis=2)
    both = Starts._make(np.hstack([array[:, ANY_TURN], array[:, UPRIGHT]]) for array in lists)
    rows, order = np.arange(len(traits))[:, None], np.argsort(~both.used, kind="stable")
    return take(both, (rows, order))


def warp_examples(traits: Array, example_traits: Array, starts: Starts, stride: int = 1) -> Warps:
    """Warp examples onto each of (n, 3, POINTS) boundaries, lay each where the two agree best, and warp again.

    The first warp uses every other point, and the second every `stride`-th.
    """
    traits, counts = for_kernel(traits, np.complex64), starts.used.sum(axis=1)
    laid = for_kernel(example_traits[starts.examples], np.complex64)
    turns = for_kernel(np.exp(1j * np.angle(starts.turns)), complex)
    laid[:, :, :GAUGE] *= turns.astype(np.complex64)[..., None, None]
    places, costs = np.zeros((*turns.shape, POINTS)), np.full(turns.shape, np.inf)
    coarse = Tables.make(2)
    warp(traits, laid, counts, for_kernel(starts.shifts, float), coarse, places, costs)
    superimpose(traits, laid, counts, places, turns, np.empty(POINTS))
    shifts = places.mean(axis=2) - STEPS.mean()
    warp(traits, laid, counts, shifts, coarse if stride == coarse.stride else Tables.make(stride), places, costs)
    return Warps(starts.examples, costs + LEAST_COST, turns, places, laid)


def _shortlists(traits: Array, example_spectra: Array, barred: Booleans, length: int) -> Starts:
    size = len(traits), 3, length
    squares, picks, turns = np.full(size, np.inf), np.zeros(size, np.int64), np.ones(size, complex)
    own, others = for_kernel(spectra(traits), np.complex64), for_kernel(example_spectra, np.complex64)
    screen(own, others, for_kernel(barred, bool), squares, picks, turns, np.empty((4, len(SHIFTS)), np.float32))
    examples, shifts = np.divmod(picks, len(SHIFTS))
    return Starts(examples, SHIFTS[shifts].astype(float), turns, np.isfinite(squares))
