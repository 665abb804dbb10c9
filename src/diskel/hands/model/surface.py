"""The hand's surface: balls carried by the bones, joined in pairs by tapered capsules."""

from itertools import pairwise

import numpy as np

from diskel.core.arrays import Floats
from diskel.hands.model.bones import DIGITS, JOINT_NAMES

_JOINT_RADII = {
    "thumb": (19.0, 13.0, 10.5, 8.5),
    "index": (12.5, 10.0, 8.5, 7.3),
    "middle": (12.5, 10.0, 8.6, 7.4),
    "ring": (12.0, 9.5, 8.2, 7.0),
    "little": (11.5, 8.6, 7.5, 6.5),
}
# Balls between the joints: the joints that carry each, with their shares, then its offset and its radius.
_PADS: dict[str, tuple[dict[str, float], tuple[float, float, float], float]] = {
    "inner_wrist": ({"wrist": 1}, (11, -4, 0), 18.5),
    "outer_wrist": ({"wrist": 1}, (-11, -4, 0), 18.5),
    "inner_arm": ({"wrist": 1}, (11, 2, 0), 18.0),
    "outer_arm": ({"wrist": 1}, (-11, 2, 0), 18.0),
    "heel": ({"wrist": 0.6, "little1": 0.4}, (-9, 0, -4), 18.0),
    "thumb_web": ({"index1": 0.75, "wrist": 0.25}, (4, 0, -2), 11.0),
    **{f"{digit}_web": ({f"{digit}1": 0.72, f"{digit}2": 0.28}, (0, 0, -2), 7.0) for digit in DIGITS[1:]},
}
_PALM_CAPSULES = [
    ("inner_arm", "inner_wrist"),
    ("outer_arm", "outer_wrist"),
    ("inner_arm", "outer_arm"),
    ("inner_wrist", "index1"),
    ("wrist", "middle1"),
    ("outer_wrist", "ring1"),
    ("outer_wrist", "heel"),
    ("heel", "little1"),
    ("thumb1", "thumb2"),
    ("thumb_web", "thumb2"),
    *((f"{first}_web", f"{second}_web") for first, second in pairwise(DIGITS[1:])),
]
_DIGIT_CAPSULES = [
    (f"{digit}{n}", f"{digit}{n + 1}") for digit in DIGITS for n in (1, 2, 3) if (digit, n) != ("thumb", 1)
]

_BALL_NAMES = [*JOINT_NAMES, *_PADS]
_WRIST_RADIUS = 18.0
_RADII = np.array([_WRIST_RADIUS, *np.ravel([*_JOINT_RADII.values()]), *(radius for *_, radius in _PADS.values())])
_SHARES = np.array([[shares.get(joint, 0) for joint in JOINT_NAMES] for shares, *_ in _PADS.values()])
_OFFSETS = np.array([offset for _, offset, _ in _PADS.values()])

ARM_BALLS = [_BALL_NAMES.index("inner_arm"), _BALL_NAMES.index("outer_arm")]
CAPSULES = np.array([[_BALL_NAMES.index(ball) for ball in pair] for pair in _PALM_CAPSULES + _DIGIT_CAPSULES])
IN_PALM = np.arange(len(CAPSULES)) < len(_PALM_CAPSULES)
ARM_CAPSULES = 3  # The first few, which end at the cut.

_FOLD_DEPTH = 9.0
_CREASE_DEPTH = -6.0


def _clearances() -> Floats:
    """How far the rim of one capsule (row) must stand before another (column) to show as a contour on it.

    A surface that runs on smoothly needs a real step. Separate parts show a crease even when pressed together.
    """
    starts_at_palm = np.array([first.endswith("1") or first == "thumb2" for first, _ in _DIGIT_CAPSULES])
    rooted = np.concatenate([IN_PALM[IN_PALM], starts_at_palm])
    share_a_ball = (CAPSULES[:, None, :, None] == CAPSULES[None, :, None, :]).any(axis=(2, 3))
    smooth = share_a_ball | np.outer(IN_PALM, rooted) | np.outer(rooted, IN_PALM)
    clearances = np.where(smooth, _FOLD_DEPTH, _CREASE_DEPTH)
    clearances[np.ix_(IN_PALM, IN_PALM)] = 2 * _FOLD_DEPTH
    return clearances.astype(np.float32)


CLEARANCES = _clearances()


def balls_around(joints: Floats) -> Floats:
    """The balls, as rows of x, y, z and radius, for (..., 21, 3) joints. The first 21 sit on the joints."""
    centers = np.concatenate([joints, _SHARES @ joints + _OFFSETS], axis=-2)
    return np.concatenate([centers, np.broadcast_to(_RADII[:, None], (*centers.shape[:-1], 1))], axis=-1)
