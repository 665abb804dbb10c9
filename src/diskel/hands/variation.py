"""The ways in which real hands that make one shape differ from the model."""

from dataclasses import dataclass

import numpy as np

from diskel.arrays import Floats
from diskel.hands.flesh import ARM_BALLS, balls_around
from diskel.hands.model import DIGIT_JOINTS, joint_positions

# Standard deviations. Angles are in degrees: spread, base, middle and end.
_THUMB_ANGLES = (9.0, 10.0, 12.0, 15.0)
_FINGER_SPREAD = 3.5
_FINGER_BASE = 9.0
_FINGER_CURL = (4.0, 10.0)  # straight, and bent
_FAN = 0.35  # a share of how far the fingers are fanned
_LEAN = 4.0
_CLOSING = 8.0
_BREADTH = 0.13
_FINGER_LENGTH = 0.06
_DIGIT_LENGTH = 0.04
_THICKNESS = 0.06
_FINGER_THICKNESS = 0.08
_ARM_MM = (8.0, 16.0, 8.0)
_THENAR_MM = 3.0
# A hand in a photo is cut off a little past the wrist.
_USUAL_ARM_MM = 8.0


@dataclass(frozen=True, eq=False)
class VariableHands:
    """Hand shapes with their modes: independent changes, each of one standard deviation, that add up to first order.

    Attributes
    ----------
    angles : (shapes, 20) array
    balls : (shapes, balls, 4) array
        Each shape's flesh, about its own middle.
    angle_modes : (shapes, 20, modes) array
    ball_modes : (shapes, balls, 4, modes) array
    """

    angles: Floats
    balls: Floats
    angle_modes: Floats
    ball_modes: Floats

    @classmethod
    def of(cls, angles: Floats) -> "VariableHands":
        """For a (shapes, 20) array of angles."""
        balls = balls_around(joint_positions(angles))
        balls[:, ARM_BALLS, 1] += _USUAL_ARM_MM
        balls[..., :3] -= balls[..., :3].mean(axis=1, keepdims=True)
        modes = (np.moveaxis(each, 1, -1) for each in map(np.stack, zip(*map(_modes, angles), strict=True)))
        return cls(angles, *(np.ascontiguousarray(each, np.float32) for each in (balls, *modes)))


def _modes(angles: Floats) -> tuple[Floats, Floats]:
    """What each mode does to the angles, and to the balls."""
    turns = _angle_changes(angles.reshape(5, 4)).reshape(-1, angles.size)
    moved = balls_around(joint_positions(angles + np.stack([turns, -turns])))
    builds = _build_changes(joint_positions(angles))
    return np.pad(turns, ((0, len(builds)), (0, 0))), np.concatenate([(moved[0] - moved[1]) / 2, builds])


def _angle_changes(angles: Floats) -> Floats:
    def change(where: object, degrees: object) -> Floats:
        changes = np.zeros_like(angles)
        changes[where] = degrees  # type: ignore[index]
        return changes

    bent = np.minimum(angles[:, 2] / 45, 1)
    curls = np.interp(bent, (0, 1), _FINGER_CURL)
    straight_spreads = angles[1:, 0] * (1 - bent[1:])
    return np.stack(
        [
            *(change((0, joint), degrees) for joint, degrees in enumerate(_THUMB_ANGLES)),
            *(change((finger, 0), _FINGER_SPREAD) for finger in range(1, 5)),
            *(change((finger, 1), _FINGER_BASE) for finger in range(1, 5)),
            *(change(np.s_[finger, 2:], curls[finger]) for finger in range(1, 5)),
            change(np.s_[1:, 0], _FAN * straight_spreads),
            change(np.s_[1:, 0], _LEAN),
            change(np.s_[1:, 1], _CLOSING * bent[1:]),
        ]
    )


def _build_changes(joints: Floats) -> Floats:
    balls = balls_around(joints)

    def lengthened(digits: slice, share: float) -> Floats:
        longer = joints.copy()
        longer[DIGIT_JOINTS[digits]] += share * (joints[DIGIT_JOINTS[digits]] - joints[DIGIT_JOINTS[digits, :1]])
        return balls_around(longer) - balls

    def only(which: object, change: object) -> Floats:
        changes = np.zeros_like(balls)
        changes[which] = change  # type: ignore[index]
        return changes

    fingers = DIGIT_JOINTS[:, 1:].ravel()
    return np.stack(
        [
            balls * (_BREADTH, 0, _BREADTH, _BREADTH),
            balls * (0, 0, 0, _THICKNESS),
            only(fingers, balls[fingers] * (0, 0, 0, _FINGER_THICKNESS)),
            lengthened(np.s_[1:], _FINGER_LENGTH),
            *(lengthened(np.s_[digit : digit + 1], _DIGIT_LENGTH) for digit in range(5)),
            *(only(ARM_BALLS, change) for change in np.eye(3, 4) * np.array(_ARM_MM)[:, None]),
            only(DIGIT_JOINTS[0, 0], (_THENAR_MM, 0, 0, 0)),
        ]
    )
