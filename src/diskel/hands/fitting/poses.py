"""The poses of a database: each style of some hand shapes, from each viewpoint, at each turn."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Array, Floats, Integers
from diskel.hands.fitting._descent import COSTS
from diskel.hands.fitting.fits import Fits
from diskel.hands.model.canonical import placement, turned_balls
from diskel.hands.model.variation import VariableHands

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


@dataclass(frozen=True, eq=False)
class PoseTable:
    """What every search needs. A view is one style from one viewpoint, and views are numbered style by style.

    Attributes
    ----------
    hands : VariableHands
    viewpoints, turns : (n, 3, 3) arrays
    placements : (views, 3) array
        The shift and the scale that put each view in the canonical frame.
    """

    hands: VariableHands
    viewpoints: Floats
    turns: Floats
    placements: Floats

    @classmethod
    def build(cls, angles: Floats, viewpoints: int, turns: int) -> "PoseTable":
        """For a (shapes, 20) array of angles."""
        hands, rotations = VariableHands.of(angles), _spread_viewpoints(viewpoints)
        placements = [placement(turned) for balls in hands.balls for turned in turned_balls(balls, rotations)]
        return cls(hands, rotations, _equal_turns(turns), np.array(placements))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "PoseTable":
        """The inverse of `to_arrays`."""
        hands = VariableHands(*(arrays[name] for name in VariableHands.__dataclass_fields__))
        return cls(hands, arrays["viewpoints"], arrays["turns"], arrays["placements"])

    def to_arrays(self) -> dict[str, Array]:
        """What to store."""
        return vars(self.hands) | {"viewpoints": self.viewpoints, "turns": self.turns, "placements": self.placements}

    def placed(self, sides: Integers, view: Integers, turn: Integers) -> Fits:
        """Some views at some turns, in the canonical frame and ready to be fitted."""
        styles, viewpoint = np.divmod(view, len(self.viewpoints))
        rotations = (self.turns[turn] @ self.viewpoints[viewpoint]).reshape(-1, 9)
        shifts = (self.turns[turn, :2, :2] @ self.placements[view, :2, None])[..., 0]
        amounts = np.zeros((len(view), self.hands.ball_modes.shape[-1]))
        states = np.column_stack([rotations, self.placements[view, 2], shifts, amounts])
        shapes = self.hands.shapes[styles]
        poses = (shapes * len(self.viewpoints) + viewpoint) * len(self.turns) + turn
        return Fits(poses, shapes, styles, sides, states.astype(np.float32), np.zeros((len(poses), COSTS)))


def _spread_viewpoints(count: int) -> Floats:
    """Rotation matrices that show the hand from directions spread evenly over the sphere, the palm's side first."""
    place = np.arange(count)
    tilt, heading = np.arccos(1 - (2 * place + 1) / count), place * _GOLDEN_ANGLE
    axes = np.column_stack([np.cos(heading), np.sin(heading), np.zeros(count)])
    return Rotation.from_rotvec(tilt[:, None] * axes).as_matrix()


def _equal_turns(count: int) -> Floats:
    """Rotation matrices for equal steps around the camera's axis."""
    return Rotation.from_rotvec(np.outer(np.arange(count) * 2 * np.pi / count, (0, 0, 1))).as_matrix()
