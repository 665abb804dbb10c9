"""From a point's many features to the few bytes that are compared.

The projection keeps the directions in which generated shapes differ most from one another, for how much they
differ from bent and warped copies of themselves. ``tools/learn_projection.py`` makes it.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.io import storage
from diskel.matching.features import POINTS, Feature

PATH = Path(__file__).with_name("projection.diskel")

OUTLINE_FEATURES = ("straight context", "inner context", "turning", "clearance")
SKELETON_FEATURES = ("anchors", "limb width", "reach")


class Block(NamedTuple):
    """A run of a point's values that comes from one source and has one parity."""

    features: tuple[str, ...]
    parity: str
    size: int

    def gather(self, measured: dict[str, Feature]) -> Floats:
        """The features that the block is made from, side by side."""
        return np.hstack([getattr(measured[name], self.parity) for name in self.features])


# The skeleton's values stand apart, so that leaving them out gives the outline measure.
BLOCKS = {
    "outline even": Block(OUTLINE_FEATURES, "even", 14),
    "skeleton even": Block(SKELETON_FEATURES, "even", 4),
    "outline odd": Block(OUTLINE_FEATURES, "odd", 12),
    "skeleton odd": Block(SKELETON_FEATURES, "odd", 2),
}
VALUES = sum(block.size for block in BLOCKS.values())
EVEN_VALUES = sum(block.size for block in BLOCKS.values() if block.parity == "even")  # these come first
FROM_OUTLINE = np.concatenate([[block.features == OUTLINE_FEATURES] * block.size for block in BLOCKS.values()])
TYPICAL_DISTANCE = 150  # between the values of two unrelated points


def project(measured: dict[str, Feature]) -> Integers:
    """(POINTS, VALUES) bytes. Those of the skeleton are 0 if it was not measured."""
    learned = _learned()
    values = [
        block.gather(measured) @ learned[name][:-1] + learned[name][-1]
        if block.features[0] in measured
        else np.zeros((POINTS, block.size))
        for name, block in BLOCKS.items()
    ]
    return np.hstack(values).round().clip(-127, 127).astype(np.int8)


@cache
def _learned() -> dict[str, Floats]:
    """A matrix for each block, whose last row is an offset."""
    return storage.load(PATH, "projection").arrays
