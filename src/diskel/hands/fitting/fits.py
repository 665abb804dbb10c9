"""A local fit of many posed hands to one that was observed, in rounds that each drop the worst."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.hands.fitting._descent import PRIOR_COST, SCALE, gauss_newton_step, sample_contours
from diskel.hands.fitting.observation import Observation
from diskel.hands.model.canonical import SPACING
from diskel.hands.model.variation import VariableHands


class Round(NamedTuple):
    """How many hands take a step, the stride through the edge points, and from how many tolerances away edges pull."""

    hands: int
    stride: int
    reach: float


ROUNDS: tuple[Round, ...] = (
    Round(14, 2, 2.5),
    Round(10, 2, 2.0),
    Round(6, 2, 1.5),
    Round(4, 1, 1.0),
    Round(3, 1, 1.0),
    Round(2, 1, 1.0),
    Round(1, 1, 1.0),
)
#: For a hand that was fitted a moment ago.
BRIEF_ROUNDS = (Round(4, 2, 2.5), Round(3, 2, 1.5), Round(2, 1, 1.0), Round(1, 1, 1.0))

_SAME_POSE_DEGREES = 12.0
_CONTOUR_POINTS = 64


@dataclass(frozen=True)
class Fits:
    """Right hands placed in the canonical frame, with a row of each array for each.

    Attributes
    ----------
    poses : the database's pose that it started from
    shapes, styles : the indexes of its hand shape, and of its style among all
    sides : 0 if it is compared with the photo, 1 if with its mirror image
    states : its rotation, scale, shift and amounts, laid out as `_descent` says
    costs : of its outline, inner edges, joints and prior, in the columns that `_descent` names
    """

    poses: Integers
    shapes: Integers
    styles: Integers
    sides: Integers
    states: Floats
    costs: Floats

    def __getitem__(self, which: Integers | slice) -> "Fits":
        return Fits(*(values[which] for values in vars(self).values()))

    def followed_by(self, others: "Fits") -> "Fits":
        """These, and then the others."""
        return Fits(*map(np.concatenate, zip(vars(self).values(), vars(others).values(), strict=True)))

    @property
    def rotations(self) -> Floats:
        """A matrix for each."""
        return self.states[:, :SCALE].reshape(-1, 3, 3)


def starts_for(k: int) -> int:
    """How many hands to start with, so that `k` are likely to be left."""
    return max(ROUNDS[0].hands, 2 * k)


def fit_hands(
    starts: Fits, hands: VariableHands, observation: Observation, penalties: Floats, k: int, rounds: tuple[Round, ...]
) -> Fits:
    """The `k` best of some hands once they are fitted, best first. Of those that arrive at one pose, one is kept."""
    states, costs = starts.states.copy(), starts.costs.copy()
    fits, following = replace(starts, states=states, costs=costs), starts.states.copy()
    tables = observation.both_sides

    def step(which: Integers, stride: int, reach: float) -> None:
        """A state and its costs go together, so the state after the step waits in `following` for the next round."""
        states[which] = moved = following[which]
        measured, sides = costs[which], fits.sides[which]
        seen = np.ascontiguousarray(tables[..., ::stride]), observation.joints, SPACING * stride
        gauss_newton_step(moved, fits.styles[which], sides, hands.balls, hands.ball_modes, *seen, reach, measured)
        measured[:, PRIOR_COST] += penalties[sides, fits.shapes[which]]
        costs[which], following[which] = measured, moved

    def by_cost(which: Integers) -> Integers:
        return which[costs[which].sum(axis=1).argsort(kind="stable")]

    # Starts past the first round's only lengthen the list, so that asking for more matches does not change the best.
    everyone: Integers = np.arange(len(states))
    ranked, spare = np.split(everyone, [rounds[0].hands])
    if len(spare):
        step(spare, rounds[0].stride, rounds[0].reach)
    for count, stride, reach in rounds:
        step(ranked[:count], stride, reach)
        ranked[:count] = by_cost(ranked[:count])
        ranked = _distinct(fits, ranked)
    return fits[_distinct(fits, by_cost(np.concatenate([ranked, spare])))[:k]]


def contours_of_fits(fits: Fits, hands: VariableHands) -> Floats:
    """(fits, 4, points): the canonical places, and the normals, of some points along each hand's contours."""
    samples = np.zeros((len(fits.states), 4, _CONTOUR_POINTS), np.float32)
    sample_contours(fits.states, fits.styles, hands.balls, hands.ball_modes, 2 * SPACING, samples)
    return samples


def _distinct(fits: Fits, ranked: Integers) -> Integers:
    """The ranked hands, less those that repeat an earlier one."""
    kinds, rotations = (2 * fits.shapes + fits.sides)[ranked], fits.states[ranked, :SCALE]
    same = (kinds[:, None] == kinds) & (rotations @ rotations.T > 1 + 2 * np.cos(np.radians(_SAME_POSE_DEGREES)))
    return ranked[same.argmax(axis=1) == np.arange(len(ranked))]
