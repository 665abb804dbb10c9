"""A local fit of many posed hands to one query, in rounds that each drop the worst."""

from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.spatial.transform import Rotation

from diskel.arrays import Floats, Integers
from diskel.hands import _matching
from diskel.hands._matching import RIGID, Weights
from diskel.hands.flesh import ARM_CAPSULES, CAPSULES, CLEARANCES
from diskel.hands.variation import VariableHands
from diskel.hands.views import SPACING

#: For each round, how many hands take a step, and from how many tolerances away the photo's edges pull on them.
ROUNDS = ((24, 2.5), (24, 2.0), (12, 1.5), (8, 1.0), (4, 1.0), (2, 1.0))

_WEIGHTS = Weights()
_MODE_COST = 2.0  # for one standard deviation
# People mostly show a camera the flat of the hand, and more often the palm. These costs settle near ties.
_SIDE_ON_COST, _END_ON_COST, _BACK_COST = 5.0, 25.0, 5.0
_DAMPING = (30.0, 30.0, 30.0, 30.0, 0.01, 0.01)
_MODE_DAMPING = 1.0
_MOST_DEVIATIONS = 4.0
_LARGEST_STEP = 0.4  # radians, and the logarithm of the scale
_SAME_POSE_DEGREES = 12.0


@dataclass(frozen=True)
class Fits:
    """Right hands placed in the frame, with a row of each array for each.

    Attributes
    ----------
    poses : the database's pose that each started from
    shapes : the index of its hand shape
    sides : 0 if it is compared with the photo, 1 if with its mirror image
    rotations, scales, shifts : (3, 3) matrices, pixels to a millimetre, and (x, y)
    amounts : how far it has moved along each mode of its shape
    """

    poses: Integers
    shapes: Integers
    sides: Integers
    rotations: Floats
    scales: Floats
    shifts: Floats
    amounts: Floats

    def __getitem__(self, which: Integers | slice) -> "Fits":
        return Fits(*(getattr(self, field.name)[which] for field in fields(self)))

    def __setitem__(self, which: Integers, other: "Fits") -> None:
        for field in fields(self):
            getattr(self, field.name)[which] = getattr(other, field.name)

    def balls(self, hands: VariableHands) -> Floats:
        """Each hand's flesh in millimetres, turned but not shifted."""
        balls = hands.balls[self.shapes]
        modes = hands.ball_modes[self.shapes].reshape(len(balls), -1, self.amounts.shape[1])
        balls += (modes @ self.amounts[..., None]).reshape(balls.shape)
        balls[..., :3] = balls[..., :3] @ self.rotations.mT
        return balls


def view_costs(rotations: Floats) -> Floats:
    """How unusual it is to see a hand so turned."""
    sideways, lengthways, facing = rotations[:, 2].T
    return _SIDE_ON_COST * sideways**2 + _END_ON_COST * lengthways**2 + _BACK_COST * np.maximum(-facing, 0)


def fit(starts: Fits, hands: VariableHands, tables: Floats) -> tuple[Fits, Floats]:
    """The best state that each hand reached, best first, and its costs: outline, inner edges and oddness.

    Of hands that arrive at one pose, only the best is kept.
    """
    order = np.arange(len(starts.poses))
    best, best_costs = starts[order], np.full((len(order), 3), np.inf)
    current, running = starts, order
    for number, (count, reach) in enumerate([*ROUNDS, (0, 1.0)]):
        costs, curvatures, descents = _assess(current, hands, tables, reach)
        better = costs.sum(axis=1) < best_costs[running].sum(axis=1)
        best[running[better]], best_costs[running[better]] = current[better], costs[better]
        if count:
            ranked = np.argsort(best_costs[running].sum(axis=1), kind="stable")
            going = (_distinct(current, ranked) if number else ranked)[:count]
            current, running = _stepped(current[going], curvatures[going], descents[going]), running[going]
    order = _distinct(best, np.argsort(best_costs.sum(axis=1), kind="stable"))
    return best[order], best_costs[order]


def _assess(fits: Fits, hands: VariableHands, tables: Floats, reach: float) -> tuple[Floats, Floats, Floats]:
    placement = (fits.shapes, fits.sides, fits.rotations, fits.scales, fits.shifts)
    flesh = (hands.ball_modes, CAPSULES, CLEARANCES, ARM_CAPSULES)
    costs, *equations = _matching.assess(fits.balls(hands), *placement, *flesh, tables, SPACING, _WEIGHTS, reach)
    oddness = view_costs(fits.rotations) + _MODE_COST * (fits.amounts**2).sum(axis=1)
    return np.column_stack([costs, oddness]), *equations


def _stepped(fits: Fits, curvatures: Floats, descents: Floats) -> Fits:
    """One damped Gauss-Newton step, in which oddness pulls against the photo's edges."""
    curvatures += np.diag([*_DAMPING, *fits.amounts.shape[1] * [_MODE_COST + _MODE_DAMPING]]).astype(np.float32)
    descents[:, RIGID:] -= _MODE_COST * fits.amounts
    # How turns about x and y tip the hand's own x and y axes toward the camera.
    tipping = fits.rotations[:, 1::-1, :2] * [[1], [-1]]
    weighted = tipping * (_SIDE_ON_COST, _END_ON_COST)
    curvatures[:, :2, :2] += weighted @ tipping.mT
    descents[:, :2] -= (weighted @ fits.rotations[:, 2, :2, None])[..., 0]
    steps = np.linalg.solve(curvatures, descents[..., None])[..., 0]
    rigid = steps[:, :4].clip(-_LARGEST_STEP, _LARGEST_STEP).astype(float)
    return replace(
        fits,
        rotations=Rotation.from_rotvec(rigid[:, :3]).as_matrix() @ fits.rotations,
        scales=fits.scales * np.exp(rigid[:, 3]),
        shifts=fits.shifts + steps[:, 4:RIGID],
        amounts=(fits.amounts + steps[:, RIGID:]).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS),
    )


def _distinct(fits: Fits, ranked: Integers) -> Integers:
    """The ranked hands, less those that repeat an earlier one."""
    kinds, rotations = (2 * fits.shapes + fits.sides)[ranked], fits.rotations[ranked].reshape(-1, 9)
    same = (kinds[:, None] == kinds) & (rotations @ rotations.T > 1 + 2 * np.cos(np.radians(_SAME_POSE_DEGREES)))
    return ranked[same.argmax(axis=1) == np.arange(len(ranked))]
