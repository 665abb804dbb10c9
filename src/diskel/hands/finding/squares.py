"""Squares about hands, and their pixels. Points in a photo are complex numbers here: x + y j."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.hands.finding.resampling import border_color, resampled
from diskel.hands.model.bones import MIDDLE_KNUCKLE, WRIST

#: A square about a hand is this many of its spans wide.
SPANS_ACROSS = 1.36

_SLACK = 0.12  # of the side, by which squares that are nearly the same may differ


class Square(NamedTuple):
    """A square of a photo, by its middle and the vector from its top left corner to its top right."""

    middle: complex
    across: complex

    @classmethod
    def about(cls, middle: complex, span: float, direction: complex) -> "Square":
        """The square in which a hand stands upright, given the unit direction in which it points."""
        return cls(middle, SPANS_ACROSS * span * 1j * direction)

    @classmethod
    def around(cls, joints: Array) -> "Square":
        """The square in which the hand with these joints stands upright."""
        return cls.about(*enclosing(joints), pointing(joints))

    @property
    def span(self) -> float:
        """Of the hand that it is about."""
        return abs(self.across) / SPANS_ACROSS

    def overlaps(self, other: "Square") -> bool:
        """Whether the two are so near that they are about one hand."""
        return abs(self.middle - other.middle) < 0.4 * max(self.span, other.span)

    def is_nearly(self, other: "Square") -> bool:
        """Whether the two differ so little that a look at one is as good as at the other."""
        return abs(self.middle - other.middle) + abs(self.across - other.across) / 2 < _SLACK * abs(self.across)

    def to_photo(self, points: Array, side: int) -> Array:
        """Where the points of a picture of the square, `side` pixels wide, lie in the photo."""
        return self.middle + (points - (side - 1) / 2 * (1 + 1j)) * self.across / side

    def from_photo(self, points: Array, side: int) -> Array:
        """The inverse of `to_photo`."""
        return (points - self.middle) * side / self.across + (side - 1) / 2 * (1 + 1j)

    def cut(self, pixels: Array, side: int, beyond: Floats | None = None) -> Array:
        """That picture, from (height, width, 3) bytes. Past their edge is `beyond`, or their border's colour."""
        corner = self.middle - self.across * (0.5 + 0.5j)
        return resampled(
            pixels, corner, self.across / side, (side, side), border_color(pixels) if beyond is None else beyond
        )


def enclosing(joints: Array) -> tuple[complex, float]:
    """The middle between the two joints farthest apart, and the span: twice the distance from it to the farthest."""
    first, second = divmod(int(np.abs(joints[:, None] - joints).argmax()), len(joints))
    middle = (joints[first] + joints[second]) / 2
    return complex(middle), 2 * float(np.abs(joints - middle).max())


def pointing(joints: Array) -> complex:
    """The direction from the wrist to the middle knuckle, at unit length."""
    return complex(np.exp(1j * np.angle(joints[MIDDLE_KNUCKLE] - joints[WRIST])))
