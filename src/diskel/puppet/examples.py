"""What a puppet is taught from. A saved puppet keeps it, so that any release can learn from it again."""

from dataclasses import dataclass

import numpy as np

from diskel.arrays import Array, Floats
from diskel.puppet.frames import Box, resample, shrink

PATCH_SIDE = 72
#: Where the hand's box lies in a patch. The margin lets training move the box about.
PATCH_BOX = Box((PATCH_SIDE - 1) / 2, (PATCH_SIDE - 1) / 2, 48.0)

_SCENE_BOX_PIXELS = 32
_MAX_SCENE_SIDE = 256


@dataclass(frozen=True, eq=False)
class Examples:
    """Pictures of one hand, some with pose values, and of the places where it was filmed.

    Attributes
    ----------
    patches : (n, 72, 72, 3) array of bytes
        Each is the hand's box with a margin of a quarter of its side.
    names : tuple of str
        The names of the pose values.
    poses : (n, len(names)) array
        NaN where a value was not given.
    size : float
        The usual side of the box, as a share of the frame's shorter side.
    scenes : (m, height, width, 3) array of bytes
        A few whole frames, reduced. There are none if the examples came as crops.
    scene_boxes : (m, 3) array
        The hand's box in each scene.
    """

    patches: Array
    names: tuple[str, ...]
    poses: Floats
    size: float
    scenes: Array
    scene_boxes: Floats

    @property
    def crops(self) -> Array:
        """The patches without their margins."""
        margin = round((PATCH_SIDE - PATCH_BOX.size) / 2)
        return self.patches[:, margin:-margin, margin:-margin]


def cut_patch(frame: Array, box: Box) -> Array:
    """The box and its margin, at the size of all patches."""
    return resample(frame, box.x, box.y, box.size / PATCH_BOX.size, PATCH_SIDE, PATCH_SIDE).round().astype(np.uint8)


def cut_scene(frame: Array, box: Box, usual_size: float) -> tuple[Array, Box]:
    """The frame with no more detail than tracking uses, and the box within it."""
    step = max(usual_size / _SCENE_BOX_PIXELS, max(frame.shape[:2]) / _MAX_SCENE_SIDE)
    scene = shrink(frame, step).round().astype(np.uint8)
    y, x = (np.array([box.y, box.x]) - np.subtract(frame.shape[:2], 1) / 2) / step + np.subtract(scene.shape[:2], 1) / 2
    return scene, Box(x, y, box.size / step)
