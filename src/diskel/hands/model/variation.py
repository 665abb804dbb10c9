"""The ways in which real hands that make one shape differ from the model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Floats, Integers
from diskel.hands.model.bones import ANGLE_LIMITS, DIGIT_JOINTS, joint_positions
from diskel.hands.model.shapes import OTHER_STYLES
from diskel.hands.model.surface import ARM_BALLS, balls_around

# Standard deviations. Angles are in degrees: spread, base, middle and end.
_THUMB_ANGLES = (9.0, 10.0, 12.0, 15.0)
_FINGER_SPREAD = 3.5
_FINGER_BASE = 9.0
_FINGER_CURL = (4.0, 10.0)  # straight, and bent
_FAN = 0.25  # a share of how far the fingers are fanned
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
# A finger that starts more than its width from its place is drawn to its neighbour's edges, so fans get several starts.
_FAN_STYLES = (0.45, 1.7)
_LEAST_FAN = 8.0


@dataclass(frozen=True, eq=False)
class VariableHands:
    """Hand shapes in their styles, with modes: independent changes of one standard deviation, to first order.

    Attributes
    ----------
    shapes : (styles,) array
        The shape that each style is a way to make. The first styles are the shapes themselves, in order.
    angles : (styles, 20) array
    balls : (styles, balls, 4) array
        Each style's balls, about its own middle.
    angle_modes : (styles, 20, modes) array
    ball_modes : (styles, balls, 4, modes) array
    """

    shapes: Integers
    angles: Floats
    balls: Floats
    angle_modes: Floats
    ball_modes: Floats

    @classmethod
    def of(cls, shape_angles: Floats) -> "VariableHands":
        """For a (shapes, 20) array of angles."""
        others = [(shape, style) for shape, angles in enumerate(shape_angles) for style in _other_styles(angles)]
        shapes, angles = map(np.array, zip(*enumerate(shape_angles), *others, strict=True))
        balls = balls_around(joint_positions(angles))
        balls[:, ARM_BALLS, 1] += _USUAL_ARM_MM
        balls[..., :3] -= balls[..., :3].mean(axis=1, keepdims=True)
        modes = (np.moveaxis(each, 1, -1) for each in map(np.stack, zip(*map(_modes, angles), strict=True)))
        return cls(shapes, angles, *(np.ascontiguousarray(each, np.float32) for each in (balls, *modes)))


def _other_styles(angles: Floats) -> Iterator[Floats]:
    if (style := OTHER_STYLES.get(tuple(angles))) is not None:
        yield np.array(style)
    fan = _fan(angles.reshape(5, 4)).ravel()
    if np.abs(fan).max() > _LEAST_FAN:
        yield from ((angles + (share - 1) * fan).clip(*ANGLE_LIMITS.T) for share in _FAN_STYLES)


def _bent(angles: Floats) -> Floats:
    """For each digit, from 0 if it is straight to 1 if it is well bent."""
    return (angles[:, 2] / 45).clip(0, 1)


def _fan(angles: Floats) -> Floats:
    """The part of (5, 4) angles that spreads the straight fingers."""
    fan = np.zeros_like(angles)
    fan[1:, 0] = angles[1:, 0] * (1 - _bent(angles)[1:])
    return fan


def _modes(angles: Floats) -> tuple[Floats, Floats]:
    """What each mode does to the angles, and to the balls."""
    turns = _angle_changes(angles.reshape(5, 4)).reshape(-1, angles.size)
    moved = balls_around(joint_positions(angles + np.stack([turns, -turns])))
    builds = _build_changes(joint_positions(angles))
    return np.pad(turns, ((0, len(builds)), (0, 0))), np.concatenate([(moved[0] - moved[1]) / 2, builds])


def _angle_changes(angles: Floats) -> Floats:
    def change(where: Any, degrees: ArrayLike) -> Floats:
        changes = np.zeros_like(angles)
        changes[where] = degrees
        return changes

    bent = _bent(angles)
    curls = np.interp(bent, (0, 1), _FINGER_CURL)
    return np.stack(
        [
            _FAN * _fan(angles),
            *(change((0, joint), degrees) for joint, degrees in enumerate(_THUMB_ANGLES)),
            *(change((finger, 0), _FINGER_SPREAD) for finger in range(1, 5)),
            *(change((finger, 1), _FINGER_BASE) for finger in range(1, 5)),
            *(change(np.s_[finger, 2:], curls[finger]) for finger in range(1, 5)),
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

    def only(which: Any, change: ArrayLike) -> Floats:
        changes = np.zeros_like(balls)
        changes[which] = change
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
