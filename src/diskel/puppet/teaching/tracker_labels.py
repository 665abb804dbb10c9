"""Labels that the hand tracker gives a video, in place of a person's."""

import math
from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from diskel.core.arrays import Floats
from diskel.core.batch import progress
from diskel.errors import InputError
from diskel.hands import HAND_SHAPES, JOINT_NAMES, Estimate, HandDatabase, joint_positions
from diskel.io.pictures import PictureLike
from diskel.puppet.examples import MIN_EXAMPLES
from diskel.puppet.frames import BOX_MM

Row = dict[str, float]

_SURE = 0.5
_SIZE_FRAMES = 61  # a fit's size wavers with its shape, so each is the median of so many

_KNUCKLE = JOINT_NAMES.index("middle1")
_FINGERTIPS = [JOINT_NAMES.index(f"{finger}4") for finger in ("index", "middle", "ring", "little")]


def tracker_labels(frames: Iterable[PictureLike]) -> tuple[list[Row], list[Row]]:
    """Rows for the frames in which the tracker is sure of a hand, and for those in which it only still holds one."""
    sure: list[Row] = []
    unsure: list[Row] = []
    estimates = progress(HandDatabase.default().track(frames), "finding the hand", getattr(frames, "length", None))
    for number, estimate in enumerate(estimates):
        if estimate:
            (sure if estimate.confidence >= _SURE else unsure).append({"frame": number, **_label(estimate)})
    if len(sure) < MIN_EXAMPLES:
        raise InputError(
            f"{getattr(frames, 'path', 'the frames')}: a hand was found in {len(sure)} frames, and {MIN_EXAMPLES} are"
            " needed; show the whole hand in good light, or label some frames"
        )
    sizes = ndimage.median_filter([row["size"] for row in sure], min(_SIZE_FRAMES, len(sure)))
    return [row | {"size": size} for row, size in zip(sure, sizes.tolist(), strict=True)], unsure


def _label(estimate: Estimate) -> Row:
    x, y, _ = estimate.joints[_KNUCKLE].tolist()
    # Whichever of the palm and the back shows is the side that faces.
    normal = estimate.orientation.apply([0, 0, 1])
    right, down, toward = normal * (-1, -1, 1) * math.copysign(1, normal[2])
    fist, flat = (_reach(np.array(HAND_SHAPES[shape])) for shape in "s5")
    return {
        "x": x,
        "y": y,
        "size": BOX_MM * estimate.rendering.scale,
        "yaw": math.degrees(math.atan2(right, toward)),
        "pitch": math.degrees(math.atan2(-down, math.hypot(right, toward))),
        "open": (_reach(estimate.angles) - fist) / (flat - fist),
    }


def _reach(angles: Floats) -> float:
    """The mean distance of the fingertips from the wrist."""
    joints = joint_positions(angles)
    return float(np.linalg.norm(joints[_FINGERTIPS] - joints[JOINT_NAMES.index("wrist")], axis=1).mean())
