"""The strokes that figures are put together from.

Points are complex numbers with y up, and a figure is about 1 long. Headings are in degrees, anticlockwise from +x.
"""

import cmath
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats

Pose = Mapping[str, float]

RIGHT, UP, LEFT, DOWN = 0, 90, 180, 270


def toward(heading: float, length: float = 1) -> complex:
    """A step of the given length and heading."""
    return cmath.rect(length, math.radians(heading))


class Bone(NamedTuple):
    """A rigid stretch of a limb. Its radii are evenly spaced, and the last lies at its far end."""

    joint: str  # the name of the joint at its near end, or "" for a bend that never moves
    turn: float  # from the bone before; for the first bone, its heading
    length: float
    radii: Sequence[float]


class Stroke(NamedTuple):
    """A line of varying radius, and what it encloses if it is `filled`."""

    points: Array
    radii: Floats
    fillet: float  # how far the stroke flows into those drawn before it
    filled: bool


class Sketch:
    """Collects the strokes, joints and tips of one individual. With no `rng`, that is the average one."""

    def __init__(self, rng: np.random.Generator | None) -> None:
        self.strokes: list[Stroke] = []
        self.joints: dict[str, complex] = {}
        self.tips: dict[str, complex] = {}
        self._rng = rng

    def vary(self, spread: float) -> float:
        """This individual's factor for one proportion, within `spread` of 1."""
        return 1.0 if self._rng is None else self._rng.triangular(1 - spread, 1, 1 + spread)

    def limb(
        self,
        name: str,
        root: complex,
        radius: float,
        bones: Sequence[Bone],
        fillet: float = 0.02,
        stretch: float = 1,
        girth: float = 1,
    ) -> complex:
        """Add a chain of bones, and return where it ends. If it has a name, its tip is recorded."""
        points, radii, heading = [root], [radius], 0.0
        for bone in bones:
            start, heading = points[-1], heading + bone.turn
            if bone.joint:
                self.joints[bone.joint] = start
            step = toward(heading, stretch * bone.length / len(bone.radii))
            points += [start + step * (count + 1) for count in range(len(bone.radii))]
            radii += bone.radii
        if name:
            self.tips[name] = points[-1] + toward(heading, girth * radii[-1])
        self.stroke(points, [girth * radius for radius in radii], fillet)
        return points[-1]

    def stroke(self, points: Sequence[complex], radii: Sequence[float], fillet: float = 0.02) -> None:
        """Add a smooth line from the first point to the last, guided by those between."""
        knots = np.column_stack([points, radii])
        for _ in range(2):
            knots = np.vstack([knots[0], _cut_corners(knots)[1:-1], knots[-1]])
        self.strokes.append(Stroke(knots[:, 0], knots[:, 1].real, fillet, filled=False))

    def loop(self, points: Sequence[complex], radius: float = 0, fillet: float = 0.02, filled: bool = True) -> None:
        """Add a smooth closed curve guided by the points. A point given twice makes a corner."""
        knots = np.array(points, complex)
        for _ in range(3):
            knots = _cut_corners(np.append(knots, knots[0]))
        self.strokes.append(Stroke(np.append(knots, knots[0]), np.full(len(knots) + 1, float(radius)), fillet, filled))


@dataclass(frozen=True)
class FigureKind:
    """How to draw one class of figure, and the range over which each of its joints usually moves."""

    draw: Callable[[Sketch, Pose], None]
    ranges: Mapping[str, tuple[float, float]]


def symmetric(right_half: Sequence[complex]) -> list[complex]:
    """The points, followed by their mirror images in the y axis in reverse."""
    return [*right_half, *(-point.conjugate() for point in reversed(right_half))]


def widened(points: Sequence[complex], across: float, upward: float = 1) -> list[complex]:
    """The points, scaled along x and along y."""
    return [complex(across * point.real, upward * point.imag) for point in points]


def _cut_corners(knots: Array) -> Array:
    """One round of Chaikin's subdivision, whose limit is a quadratic B-spline."""
    cut = np.repeat(knots, 2, axis=0)[1:-1]
    quarter = (knots[1:] - knots[:-1]) / 4
    cut[0::2] += quarter
    cut[1::2] -= quarter
    return cut
