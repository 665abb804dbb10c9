"""What a puppet is taught from. A saved puppet keeps it, so that any release can learn from it again."""

from dataclasses import dataclass

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers
from diskel.puppet.frames import Box, sample_frame

MIN_EXAMPLES = 3
MAX_EXAMPLES = 500

PATCH_SIDE = 72
PATCH_MARGIN = 12
#: Where the hand's box lies in a patch. The margin lets training move the box about.
PATCH_BOX = Box((PATCH_SIDE - 1) / 2, (PATCH_SIDE - 1) / 2, PATCH_SIDE - 2.0 * PATCH_MARGIN)

SCENE_BOX_SIDE = 32.0

_MAX_SCENE_SIDE = 192


@dataclass(frozen=True, eq=False)
class TrainingSet:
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
        A few frames, reduced. There are none if the examples came as crops.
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
        return self.patches[:, PATCH_MARGIN:-PATCH_MARGIN, PATCH_MARGIN:-PATCH_MARGIN]

    @property
    def posed(self) -> Booleans:
        """Which examples have a pose value."""
        return np.isfinite(self.poses).sum(axis=1) > 0


def choose_examples(poses: Floats) -> Integers:
    """The rows to keep, in order: all, or an even spread that favours those with the scarcest pose values."""
    given = ~np.isnan(poses)
    chosen = np.empty(0, int)
    for done, column in enumerate(given.sum(axis=0).argsort()):
        share = (MAX_EXAMPLES - len(chosen)) // (given.shape[1] - done)
        chosen = np.union1d(chosen, spread_out(np.setdiff1d(np.flatnonzero(given[:, column]), chosen), share))
    return np.union1d(chosen, spread_out(np.setdiff1d(np.arange(len(poses)), chosen), MAX_EXAMPLES - len(chosen)))


def spread_out(items: Array, count: int) -> Array:
    """At most `count` of the items, evenly spaced."""
    return items[np.linspace(0, len(items) - 1, min(count, len(items))).round().astype(int)]


def cut_patch(frame: Array, box: Box) -> Array:
    """The box and its margin, at the size of all patches."""
    return sample_frame(frame, box.x, box.y, box.size / PATCH_BOX.size, PATCH_SIDE, PATCH_SIDE).round().astype(np.uint8)


def cut_scene(frame: Array, box: Box, usual_size: float) -> tuple[Array, Box]:
    """The frame for some way around the hand, with no more detail than tracking uses, and the box within it."""
    step, sides = usual_size / SCENE_BOX_SIDE, np.array(frame.shape[1::-1])
    counts = np.ceil(sides / step).clip(max=_MAX_SCENE_SIDE).astype(int)
    spare = np.maximum(sides - counts * step, 0) / 2
    middle = np.clip(box[:2], (sides - 1) / 2 - spare, (sides - 1) / 2 + spare)
    scene = sample_frame(frame, middle[0], middle[1], step, counts[1], counts[0]).round().astype(np.uint8)
    x, y = (box[:2] - middle) / step + (counts - 1) / 2
    return scene, Box(x, y, box.size / step)
