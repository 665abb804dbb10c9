"""Examples that all lie one way and share one numbering of their outlines, and carrying that onto a new shape."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers
from diskel.priors.plan.alignment import Alignments, align, guess, spectra
from diskel.priors.plan.contours import POINTS, POSITION, STEPS, follow, invert, oriented, values_at
from diskel.priors.plan.misfits import misfits

SAME_TURN = np.radians(45)

_TRIES = 8  # alignments that say how a shape lies, at any turn; as many again are upright
_NEIGHBOURS = 16
_VOTERS = 7
_SHARPNESS = 3  # an example's say falls by this power of its cost
_TURNED_HANDICAP = 1.25  # where the examples stand upright, a turned reading must fit this much better
_CLOSE_CALL = 0.2  # in log cost
_JUMP_COST = 1.0  # in log cost: what a sequence must gain by a sudden turn between two frames
_FLIP_COST = 2.0  # and further, by facing the other way


class Orientations(NamedTuple):
    """k ways in which a shape may lie. It comes to lie as the plan does if it is mirrored, and then turned."""

    mirrored: Booleans
    turns: Array
    costs: Floats  # logarithms

    def alike(self, other: "Orientations") -> Booleans:
        """(k, j): whether two ways are much the same."""
        is_near = abs(np.angle(self.turns[:, None] / other.turns)) < SAME_TURN
        return is_near & (self.mirrored[:, None] == other.mirrored)


class Placement(NamedTuple):
    """The plan on one shape."""

    mirrored: bool
    turn: complex
    traits: Array  # (3, POINTS): the shape's own, mirrored and turned
    places: Floats  # (POINTS,): where each of these points lies round the plan, rising
    neighbours: Alignments  # the nearest examples, best first

    def misfits(self) -> Floats:
        """(ASPECTS, POINTS): how far each stretch differs from the example that it is most like."""
        return misfits(self.traits, self.neighbours)


class Atlas(NamedTuple):
    """n contours as they lie in the plan."""

    traits: Array  # (n, 3, POINTS)
    spectra: Array
    places: Floats  # (n, POINTS): where each point lies round the plan, rising
    examples: Integers  # (n,): which example each is. A symmetric kind has each twice, once mirrored
    mirrored: Booleans  # (n,)
    turns: Array  # (n,)

    @staticmethod
    def of(traits: Array, places: Floats, examples: Integers, mirrored: Booleans, turns: Array) -> "Atlas":
        """From the traits of all examples, as they were given."""
        lying = oriented(traits[examples], mirrored, turns)
        return Atlas(lying, spectra(lying), places, examples, mirrored, turns)

    @property
    def size(self) -> int:
        """The number of contours."""
        return len(self.examples)

    def take(self, rows: Integers | Booleans | slice) -> "Atlas":
        """Some of the contours."""
        return Atlas._make(array[rows] for array in self)

    def joined(self, other: "Atlas") -> "Atlas":
        """The contours of both."""
        return Atlas._make(map(np.concatenate, zip(self, other, strict=True)))

    def outlines(self) -> Array:
        """(n, POINTS): where each point of the plan lies in each contour."""
        return plan_points(self.traits, self.places)

    def orientations(self, traits: Array, may_mirror: bool, upright: bool) -> Orientations:
        """The likeliest ways in which a contour lies, each with the support of all that are like it."""
        found = [self._try_turns(oriented(traits, side, 1), side, upright) for side in (False, True)[: 1 + may_mirror]]
        ways = Orientations._make(map(np.concatenate, zip(*found, strict=True)))
        costs = ways.costs + _handicaps(ways.turns, upright)
        says = np.exp(-2 * _SHARPNESS * costs)
        support = ways.alike(ways) * says
        # A way's own fit counts twice, so that many poor examples do not outvote one good one.
        return ways._replace(
            turns=np.exp(1j * np.angle(support @ ways.turns)),
            costs=-np.log(support.sum(axis=1) * says**2) / (6 * _SHARPNESS),
        )

    def read(self, traits: Array, may_mirror: bool, upright: bool) -> Placement:
        """`place` a contour the way in which it lies. A close call is settled by a full look at both ways."""
        ways = self.orientations(traits, may_mirror, upright)
        best = ways.costs.argmin()
        rivals = np.where(ways.alike(ways)[best], np.inf, ways.costs)
        chosen = [best, rivals.argmin()][: 1 + (rivals.min() < ways.costs[best] + _CLOSE_CALL)]
        found = [self.place(traits, bool(ways.mirrored[way]), complex(ways.turns[way])) for way in chosen]
        if len(found) == 1:
            return found[0]
        return min(found, key=lambda one: one.misfits()[:-1].mean() + _handicaps(np.array(one.turn), upright))

    def place(self, traits: Array, mirrored: bool, turn: complex) -> Placement:
        """Align a contour with its nearest examples, and let them vote on where each of its points lies in the plan."""
        lying = oriented(traits, mirrored, turn)
        guesses = guess(spectra(lying), self.spectra)
        nearest = np.argsort(guesses.unturned_squares.min(axis=1), kind="stable")[:_NEIGHBOURS]
        starts = guesses.unturned_squares[nearest].argmin(axis=1)
        found = align(lying, self.traits, nearest, guesses.shifts(starts), guesses.correlations[nearest, starts])
        found = found.take(np.argsort(found.costs, kind="stable"))

        votes = follow(self.places[found.examples[:_VOTERS]], found.places[:_VOTERS])
        votes -= POINTS * np.rint((votes - votes[0]).mean(axis=1, keepdims=True) / POINTS)
        places = _weighted_medians(votes, found.costs[:_VOTERS] ** -_SHARPNESS)
        return Placement(mirrored, turn, lying, places - POINTS * (places[0] // POINTS), found)

    def _try_turns(self, traits: Array, mirrored: bool, upright: bool) -> Orientations:
        guesses = guess(spectra(traits), self.spectra)
        squares = guesses.squares
        is_best = (squares <= np.roll(squares, 1, axis=1)) & (squares <= np.roll(squares, -1, axis=1))
        tries = np.flatnonzero(is_best)
        tries = tries[np.argsort(squares.flat[tries], kind="stable")]
        chosen = tries[:_TRIES]
        if upright:
            is_upright = abs(np.angle(guesses.correlations.flat[tries])) < SAME_TURN
            chosen = np.union1d(chosen, tries[is_upright][:_TRIES])
        rows, starts = np.unravel_index(chosen, squares.shape)
        found = align(traits, self.traits, rows, guesses.shifts(starts), guesses.correlations[rows, starts], stride=2)
        return Orientations(np.full(len(rows), mirrored), found.turns.conj(), np.log(found.costs))


def plan_points(traits: Array, places: Floats) -> Array:
    """(n, POINTS): where each point of the plan lies in contours whose own points lie at (n, POINTS) places."""
    return values_at(traits[:, POSITION], invert(places, STEPS))


def steadiest(frames: Sequence[Orientations]) -> list[tuple[bool, complex]]:
    """How each frame of a sequence lies: the cheapest choice when every sudden change has a cost (Viterbi)."""
    totals, origins = frames[0].costs, []
    for before, after in pairwise(frames):
        options = totals + _JUMP_COST * ~after.alike(before) + _FLIP_COST * (after.mirrored[:, None] != before.mirrored)
        origins.append(options.argmin(axis=1))
        totals = after.costs + options.min(axis=1)
    path = [totals.argmin()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return [(bool(ways.mirrored[k]), complex(ways.turns[k])) for ways, k in zip(frames, path[::-1], strict=True)]


def _handicaps(turns: Array, upright: bool) -> Floats:
    return np.log(_TURNED_HANDICAP) * (upright & (abs(np.angle(turns)) > SAME_TURN))


def _weighted_medians(votes: Floats, weights: Floats) -> Floats:
    """Of each column. If all rows rise, then so do the medians."""
    order = np.argsort(votes, axis=0)
    middle = (weights[order].cumsum(axis=0) < weights.sum() / 2).sum(axis=0)
    return votes[order[middle, STEPS], STEPS]
