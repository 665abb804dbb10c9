"""The bones of an adult right hand: a palm and five digits of three links, moved by 20 angles.

Lengths are millimetres from the wrist. At rest the palm faces the camera with the fingers up,
so x runs toward the thumb, y toward the elbow and z through the back of the hand.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Floats
from diskel.errors import InputError

DIGITS = ("thumb", "index", "middle", "ring", "little")
JOINT_NAMES = ("wrist", *(f"{digit}{number}" for digit in DIGITS for number in (1, 2, 3, 4)))
ANGLE_NAMES = tuple(f"{digit}_{angle}" for digit in DIGITS for angle in ("spread", "base", "middle", "end"))

DIGIT_JOINTS = np.arange(1, 21).reshape(5, 4)
WRIST, MIDDLE_KNUCKLE = JOINT_NAMES.index("wrist"), JOINT_NAMES.index("middle1")
FINGERTIPS = DIGIT_JOINTS[:, -1]
PALM_JOINTS = np.array([WRIST, *DIGIT_JOINTS[1:, 0]])

# Spread is positive toward the thumb's side; the other three are positive as the digit closes.
_THUMB_LIMITS = [(-30, 70), (-10, 70), (-20, 80), (-35, 90)]
_FINGER_LIMITS = [(-40, 30), (-25, 95), (-5, 115), (-10, 85)]
ANGLE_LIMITS = np.array(_THUMB_LIMITS + 4 * _FINGER_LIMITS, float)
ANGLE_LIMITS.flags.writeable = False

_BASES = np.array([(19, -20, -8), (25, -88, 0), (3, -91, 2), (-16, -86, 0), (-32, -77, -4)], float)
# After Buryanov and Kotiuk (2010). The last link ends at the centre of the rounded tip.
_LINK_LENGTHS = np.array([(44, 32, 22), (42, 24, 16), (46, 27, 17), (42, 26, 17), (34, 19, 16)], float)
# Each digit is rolled about its own axis, so that closing fingers converge and the thumb closes across the palm.
_ROLLS = np.array([55.0, 4, -2, -8, -15])
_THUMB_ROLL_PER_LIFT = 0.6
_ALONG_LINK = np.array([0.0, -1, 0])


def checked_angles(angles: ArrayLike, name: str = "the hand") -> Floats:
    """The 20 angles as a new flat array, or an error that names the first one past its joint's limits."""
    try:
        values = np.array(angles, float).reshape(len(ANGLE_NAMES))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} needs 20 angles: spread, base, middle and end for each digit, thumb first") from error
    for angle, value, (low, high) in zip(ANGLE_NAMES, values, ANGLE_LIMITS, strict=True):
        if not low <= value <= high:
            raise InputError(f"{name} has {angle} = {value:g}, outside the joint's limits of {low:g} to {high:g}")
    return values


def joint_positions(angles: ArrayLike) -> Floats:
    """Where the joints are, in millimetres in the hand's own frame.

    Parameters
    ----------
    angles : (..., 20) array
        Degrees, in the order of `ANGLE_NAMES`.

    Returns
    -------
    (..., 21, 3) array
        In the order of `JOINT_NAMES`.

    Examples
    --------
    >>> joint_positions(np.zeros(20))[JOINT_NAMES.index("middle4")].round()
    array([   3., -181.,    2.])
    """
    angles = np.asarray(angles, float)
    spread, base, middle, end = np.moveaxis(angles.reshape(-1, len(DIGITS), 4), -1, 0)
    is_thumb = np.arange(len(DIGITS)) == 0
    # The thumb's saddle joint rolls it further as it lifts from the palm, which is how it comes to face the fingers.
    roll_after = is_thumb * (_ROLLS + _THUMB_ROLL_PER_LIFT * base)
    link = _turn("y", np.broadcast_to(~is_thumb * _ROLLS, base.shape)) * _turn("x", base) * _turn("z", spread)
    link = link * _turn("y", roll_after)
    links = [link, link * _turn("x", middle), link * _turn("x", middle + end)]
    directions = np.stack([each.apply(_ALONG_LINK) for each in links], axis=1).reshape(-1, len(DIGITS), 3, 3)
    joints = np.zeros((len(directions), len(JOINT_NAMES), 3))
    joints[:, DIGIT_JOINTS] = _BASES[:, None]
    joints[:, DIGIT_JOINTS[:, 1:]] += np.cumsum(directions * _LINK_LENGTHS[..., None], axis=2)
    return joints.reshape(*angles.shape[:-1], len(JOINT_NAMES), 3)


def _turn(axis: str, degrees: Floats) -> Rotation:
    return Rotation.from_euler(axis, degrees.reshape(-1, 1), degrees=True)
