"""Labels that the hand tracker gives a video, in place of a person's."""

import math
from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from diskel.core.arrays import Floats
from diskel.core.batch import progress
from diskel.errors import InputError
from diskel.hands import HAND_SHAPES, Estimate, HandDatabase, joint_positions
from diskel.hands.detection import LEAST_CONFIDENCE
from diskel.hands.model.bones import FINGERTIPS, MIDDLE_KNUCKLE, WRIST
from diskel.io.pictures import PictureLike
from diskel.puppet.frames import BOX_MM
from diskel.puppet.training_set import MIN_EXAMPLES

Row = dict[str, float]

_SIZE_FRAMES = 61  # a fit's size wavers with its shape, so each is the median of so many


def tracker_labels(frames: Iterable[PictureLike]) -> tuple[list[Row], list[Row]]:
    """Rows for the frames in which the tracker is sure of a hand, and for those in which it only still holds one."""
    sure: list[Row] = []
    unsure: list[Row] = []
    estimates = progress(HandDatabase.default().track(frames), "finding the hand", getattr(frames, "length", None))
    for number, estimate in enumerate(estimates):
        if estimate:
            (sure if estimate.confidence >= LEAST_CONFIDENCE else unsure).append({"frame": number, **_label(estimate)})
    if len(sure) < MIN_EXAMPLES:
        raise InputError(
            f"{getattr(frames, 'path', 'the frames')}: a hand was found in {len(sure)} frames, and {MIN_EXAMPLES} are"
            " needed; show the whole hand in good light, or label some frames"
        )
    sizes = ndimage.median_filter([row["size"] for row in sure], min(_SIZE_FRAMES, len(sure)))
    return [row | {"size": size} for row, size in zip(sure, sizes.tolist(), strict=True)], unsure


def _label(estimate: Estimate) -> Row:
    x, y, _ = estimate.joints[MIDDLE_KNUCKLE].tolist()
    # Whichever of the palm and the back shows is the side that faces.
    normal = estimate.orientation.apply([0, 0, 1])
    right, down, toward = normal * (-1, -1, 1) * math.copysign(1, normal[2])
    reach, fist, flat = _reaches(np.array([estimate.angles, HAND_SHAPES["s"], HAND_SHAPES["5"]])).tolist()
    return {
        "x": x,
        "y": y,
        "size": BOX_MM * estimate.rendering.scale,
        "yaw": math.degrees(math.atan2(right, toward)),
        "pitch": math.degrees(math.atan2(-down, math.hypot(right, toward))),
        "open": (reach - fist) / (flat - fist),
    }


def _reaches(angles: Floats) -> Floats:
    """For (n, 20) angles, the mean distance of the fingers' tips, without the thumb's, from the wrist."""
    joints = joint_positions(angles)
    return np.linalg.norm(joints[:, FINGERTIPS[1:]] - joints[:, [WRIST]], axis=2).mean(axis=1)
