"""How matching takes an articulation prior, without knowing what one is made of."""

from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.matching.description import Descriptions

UNKNOWN = -1


class Poses(NamedTuple):
    """What a prior makes of each of p protrusions, in the order of the branch tables."""

    coordinates: Floats  # (p, frames, 2, 2): the section in every frame, as it is and mirrored
    frames: Integers  # (p,): the frame in which the prior measures this section, or UNKNOWN
    sides: Integers  # (p,): 1 if the prior measures it mirrored
    metrics: Floats  # (p, 2, 2): M such that x' M x is the squared Mahalanobis length of x, over theta squared

    @staticmethod
    def unknown(count: int) -> "Poses":
        """Poses about which nothing is known."""
        frames, sides = np.full(count, UNKNOWN), np.zeros(count, np.int64)
        return Poses(np.zeros((count, 0, 2, 2)), frames, sides, np.zeros((count, 2, 2)))


@runtime_checkable
class Prior(Protocol):
    """Anything that can say how far apart two poses of a section are."""

    def poses(self, shapes: Descriptions) -> Poses:
        """Find which section each protrusion is. A shape's result must not depend on the other shapes."""


@kernel
def pose_similarity(first: Poses, i: int, second: Poses, j: int, mirrored: int) -> float:
    """The paper's 1 / (1 + d^2 / theta^2) for two protrusions; 1 if the prior knows neither.

    The prior may take them for different sections, so each measures the other and the two results are averaged.
    """
    known = (first.frames[i] != UNKNOWN) + (second.frames[j] != UNKNOWN)
    squares = _square(first, i, second, j, mirrored) + _square(second, j, first, i, mirrored)
    return 1 / (1 + squares / max(known, 1))


@kernel
def _square(own: Poses, i: int, other: Poses, j: int, mirrored: int) -> float:
    frame, side = own.frames[i], own.sides[i]
    if frame == UNKNOWN:
        return 0.0
    a = own.coordinates[i, frame, side, 0] - other.coordinates[j, frame, side ^ mirrored, 0]
    b = own.coordinates[i, frame, side, 1] - other.coordinates[j, frame, side ^ mirrored, 1]
    return a * a * own.metrics[i, 0, 0] + 2 * a * b * own.metrics[i, 0, 1] + b * b * own.metrics[i, 1, 1]
