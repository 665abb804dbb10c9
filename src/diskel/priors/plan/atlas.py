"""Examples that all lie one way and share one numbering of their outlines, and carrying that onto new shapes."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers, join_rows
from diskel.priors.plan.boundaries import POINTS, POSITION, STEPS, follow, invert, oriented, values_at
from diskel.priors.plan.misfits import find_misfits
from diskel.priors.plan.rows import in_batches, take
from diskel.priors.plan.warps import Warps, nearest_starts, spectra, turned_starts, warp_examples

SAME_TURN = np.radians(45)

_VOTERS = 7
_SHARPNESS = 3  # an example's weight falls by this power of its cost
_TURNED_HANDICAP = 1.25  # where the examples stand upright, a shape must fit this much better if it is turned
_CLOSE_CALL = 0.2  # in log cost
_JUMP_COST = 1.0  # in log cost: what a sequence must gain by a sudden turn between two frames
_FLIP_COST = 2.0  # and further, by facing the other way


class Orientations(NamedTuple):
    """(..., k) ways in which shapes may lie. One comes to lie as the plan does if it is mirrored, and then turned."""

    mirrored: Booleans
    turns: Array
    costs: Floats  # logarithms; infinite where a row is only filled up

    def alike(self, other: "Orientations") -> Booleans:
        """(..., k, j): whether two ways are much the same."""
        is_near = (self.turns[..., None] * other.turns[..., None, :].conj()).real > np.cos(SAME_TURN)
        return is_near & (self.mirrored[..., None] == other.mirrored[..., None, :])


class Placements(NamedTuple):
    """The plan on n shapes."""

    mirrored: Booleans  # (n,)
    turns: Array  # (n,)
    traits: Array  # (n, 3, POINTS): each shape's own, mirrored and turned
    places: Floats  # (n, POINTS): where each of these points lies round the plan, rising
    costs: Floats  # (n, 16): of the nearest examples, best first; infinite past the last
    misfits: Floats  # (n, ASPECTS, POINTS): how far each stretch differs from the example that it is most like

    def mean_costs(self, count: int) -> Floats:
        """(n,): of so many of the nearest examples, or of all if there are fewer."""
        return self.costs[:, :count].mean(axis=1, where=np.isfinite(self.costs[:, :count]))


class Atlas(NamedTuple):
    """m boundaries as they lie in the plan.

    The methods take the (n, 3, POINTS) traits of some shapes. `barred`, (n, m), marks what each may not be placed by.
    """

    traits: Array  # (m, 3, POINTS)
    spectra: Array
    places: Floats  # (m, POINTS): where each point lies round the plan, rising
    examples: Integers  # (m,): which example each is. A symmetric kind has each twice, once mirrored
    mirrored: Booleans  # (m,)
    turns: Array  # (m,)

    @staticmethod
    def of(traits: Array, places: Floats, examples: Integers, mirrored: Booleans, turns: Array) -> "Atlas":
        """From the traits of all examples, as they were given."""
        lying = oriented(traits[examples], mirrored, turns)
        return Atlas(lying, spectra(lying), places, examples, mirrored, turns)

    @property
    def size(self) -> int:
        """The number of boundaries."""
        return len(self.examples)

    def take(self, rows: Integers | Booleans | slice) -> "Atlas":
        """Some of the boundaries."""
        return take(self, rows)

    def joined(self, other: "Atlas") -> "Atlas":
        """The boundaries of both."""
        return join_rows([self, other])

    def place_all(
        self, traits: Array, may_mirror: bool, upright: bool, n_jobs: int | None, barred: Booleans | None = None
    ) -> Placements:
        """As `place`, for any number of shapes."""

        def place_some(rows: slice) -> Placements:
            return self.place(traits[rows], may_mirror, upright, None if barred is None else barred[rows])

        return in_batches(place_some, len(traits), n_jobs)

    def place(self, traits: Array, may_mirror: bool, upright: bool, barred: Booleans | None = None) -> Placements:
        """Find how each shape lies, and carry the plan onto it. A close call is settled by a full look at both ways."""
        rows, ways = np.arange(len(traits)), self.orientations(traits, may_mirror, upright, barred)
        best = ways.costs.argmin(axis=1)
        found = self.place_as(traits, ways.mirrored[rows, best], ways.turns[rows, best], barred)
        rivals = np.where(ways.alike(ways)[rows, best], np.inf, ways.costs)
        close = np.flatnonzero(rivals.min(axis=1) < ways.costs[rows, best] + _CLOSE_CALL)
        if len(close):
            second, barred = (close, rivals[close].argmin(axis=1)), None if barred is None else barred[close]
            other = self.place_as(traits[close], ways.mirrored[second], ways.turns[second], barred)
            wins = _overall_misfits(other, upright) < _overall_misfits(found, upright)[close]
            for array, better in zip(found, other, strict=True):
                array[close[wins]] = better[wins]
        return found

    def orientations(
        self, traits: Array, may_mirror: bool, upright: bool, barred: Booleans | None = None
    ) -> Orientations:
        """The likeliest ways in which each shape lies, each with the support of all that are like it."""
        count, sides = len(traits), 1 + may_mirror
        mirrored = np.tile(np.arange(sides) == 1, count)
        both = oriented(traits.repeat(sides, axis=0), mirrored, 1)
        starts = turned_starts(both, self.spectra, self._barred(barred, count).repeat(sides, axis=0), upright)
        found = warp_examples(both, self.traits, starts, stride=2)
        tries = found.costs.shape[1]
        columns = mirrored.repeat(tries), found.turns.conj(), np.log(found.costs)
        ways = Orientations._make(column.reshape(count, sides * tries) for column in columns)

        weights = np.exp(-2 * _SHARPNESS * (ways.costs + _handicaps(ways.turns, upright)))
        support = ways.alike(ways) * weights[:, None]
        turns = np.exp(1j * np.angle((support * ways.turns[:, None]).sum(axis=2)))
        # A way's own fit counts twice, so that many poor examples do not outvote one good one.
        with np.errstate(divide="ignore"):
            return Orientations(ways.mirrored, turns, -np.log(support.sum(axis=2) * weights**2) / (6 * _SHARPNESS))

    def place_as(self, traits: Array, mirrored: Booleans, turns: Array, barred: Booleans | None = None) -> Placements:
        """Let the nearest examples vote on where each point lies in the plan, once the shapes are so oriented."""
        lying = oriented(traits, mirrored, turns)
        found = self.neighbors(lying, barred)
        votes = follow(self.places[found.examples[:, :_VOTERS]], found.places[:, :_VOTERS])
        votes -= POINTS * np.rint((votes - votes[:, :1]).mean(axis=2, keepdims=True) / POINTS)
        places = _weighted_medians(votes, found.costs[:, :_VOTERS] ** -_SHARPNESS)
        places -= POINTS * (places[:, :1] // POINTS)
        return Placements(mirrored, turns, lying, places, found.costs, find_misfits(lying, found))

    def neighbors(self, traits: Array, barred: Booleans | None = None) -> Warps:
        """The nearest examples, best first, laid on shapes that already lie as the plan does."""
        starts = nearest_starts(traits, self.spectra, self._barred(barred, len(traits)))
        return warp_examples(traits, self.traits, starts).best_first()

    def _barred(self, barred: Booleans | None, count: int) -> Booleans:
        return np.zeros((count, self.size), bool) if barred is None else barred


def plan_points(traits: Array, places: Floats) -> Array:
    """(n, POINTS): where each point of the plan lies in boundaries whose own points lie at (n, POINTS) places."""
    return values_at(traits[:, POSITION], invert(places, STEPS))


def steadiest(ways: Orientations) -> tuple[Booleans, Array]:
    """How each frame of a sequence is mirrored and turned: the cheapest choice, if sudden changes cost (Viterbi)."""
    totals, origins = ways.costs[0], []
    for before, after in pairwise(map(Orientations, *ways)):
        options = totals + _JUMP_COST * ~after.alike(before) + _FLIP_COST * (after.mirrored[:, None] != before.mirrored)
        origins.append(options.argmin(axis=1))
        totals = after.costs + options.min(axis=1)
    path = [totals.argmin()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    chosen = np.arange(len(path)), path[::-1]
    return ways.mirrored[chosen], ways.turns[chosen]


def _overall_misfits(placements: Placements, upright: bool) -> Floats:
    """Positions are left out, since they differ most between good shapes."""
    return placements.misfits[:, :-1].mean(axis=(1, 2)) + _handicaps(placements.turns, upright)


def _handicaps(turns: Array, upright: bool) -> Floats:
    return np.log(_TURNED_HANDICAP) * (upright & (abs(np.angle(turns)) > SAME_TURN))


def _weighted_medians(votes: Floats, weights: Floats) -> Floats:
    """(n, POINTS), of (n, k, POINTS) votes with (n, k) weights. If all votes rise, then so do the medians."""
    up_to = ((votes[:, None] <= votes[:, :, None]) * weights[:, None, :, None]).sum(axis=2)
    return votes.min(axis=1, where=up_to >= weights.sum(axis=1)[:, None, None] / 2, initial=np.inf)
