"""Sections, and the coordinates that say how each is posed whatever its size, turn or shear."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Array, Floats, Integers, as_complex, as_points
from diskel.core.forks import cached_property
from diskel.errors import InputError

Frame = Literal["affine", "bookstein"]
# The affine frame; Bookstein's on the two indentations; and his on the end point and one of them.
FrameName = Literal["affine", "bookstein", "bookstein-before", "bookstein-after"]
FRAME_NAMES: tuple[FrameName, ...] = get_args(FrameName)

LEAST_ANGLE = 20.0  # degrees from a straight line, below which the affine frame magnifies noise
MOST_RATIO = 3.0  # of the far indentation's distance to the near one's


def la_coordinates(end: ArrayLike, before: ArrayLike, after: ArrayLike, tip: ArrayLike) -> Floats:
    """Local affine-invariant coordinates: (a, b) with ``tip - end = a (before - end) + b (after - end)``.

    Parameters
    ----------
    end, before, after, tip : (..., 2) array
        The corners of one section, or of many.

    Returns
    -------
    (..., 2) array

    Examples
    --------
    >>> la_coordinates((1, 1), (3, 1), (1, 2), (5, 4))
    array([2., 3.])
    """
    origin = _checked(end)
    first, second, target = (_checked(point) - origin for point in (before, after, tip))
    area = _cross(first, second)
    if np.any(abs(area) <= 1e-12 * abs(first * second)):
        raise InputError("end, before and after lie on one line, so they span no frame; use bookstein_coordinates")
    return np.stack([_cross(target, second) / area, _cross(first, target) / area], axis=-1)


def bookstein_coordinates(first: ArrayLike, second: ArrayLike, tip: ArrayLike) -> Floats:
    """Where `tip` goes under the similarity that takes `first` to (0, 0) and `second` to (1, 0).

    Parameters
    ----------
    first, second, tip : (..., 2) array
        One point each, or many.

    Returns
    -------
    (..., 2) array

    Examples
    --------
    >>> bookstein_coordinates((1, 1), (1, 3), (0, 2))
    array([0.5, 0.5])
    """
    origin = _checked(first)
    baseline = _checked(second) - origin
    if np.any(baseline == 0):
        raise InputError("first and second are the same point, so they make no baseline")
    place = (_checked(tip) - origin) / baseline
    return as_points(place)


def choose_frames(end: Floats, before: Floats, after: Floats) -> Integers:
    """For (..., 2) corners of sections, the index in `FRAME_NAMES` of the frame that is sound for each."""
    first, second = as_complex(before - end), as_complex(after - end)
    near, far = np.minimum(abs(first), abs(second)), np.maximum(abs(first), abs(second))
    lopsided = (first == second) | ((far > MOST_RATIO * near) & (near > 0))
    flat = abs(_cross(first, second)) <= math.sin(math.radians(LEAST_ANGLE)) * near * far
    return np.where(lopsided, 2 + (abs(first) > near), flat)


@dataclass(frozen=True, eq=False)
class Section:
    """A protrusion with the two indentations beside it: the part of a shape that may move.

    Attributes
    ----------
    end, tip : (2,) array
        The two ends of the protrusion.
    before, after : (2,) array
        The tips of the indentations before and after it along the outline.

    Examples
    --------
    >>> section = Section(*np.array([(0, 0), (1, 0), (0, 1), (2, 3)], float))
    >>> section.frame, section.coordinates
    ('affine', array([2., 3.]))
    """

    end: Floats
    before: Floats
    after: Floats
    tip: Floats

    def __repr__(self) -> str:
        a, b = self.coordinates
        return f"Section({self.frame} coordinates ({a:.2f}, {b:.2f}), tip at ({self.tip[0]:.1f}, {self.tip[1]:.1f}))"

    @cached_property
    def baseline(self) -> tuple[Floats, Floats] | None:
        """The two points that carry a Bookstein frame, or None where the affine frame is sound.

        If one indentation is far off, or both are the same, they are the end point and the near indentation.
        If the end point is nearly in line with both indentations, they are those two.
        """
        baselines = None, (self.before, self.after), (self.end, self.before), (self.end, self.after)
        return baselines[int(choose_frames(self.end, self.before, self.after))]

    @property
    def frame(self) -> Frame:
        """Which kind of coordinates the section has."""
        return "affine" if self.baseline is None else "bookstein"

    @property
    def coordinates(self) -> Floats:
        """The tip in the section's own frame."""
        if (baseline := self.baseline) is None:
            return la_coordinates(self.end, self.before, self.after, self.tip)
        return bookstein_coordinates(*baseline, self.tip)

    @property
    def corners(self) -> Floats:
        """The quadrangle of an affine section, or the triangle of a Bookstein one."""
        if (baseline := self.baseline) is None:
            return np.array([self.end, self.before, self.tip, self.after])
        return np.array([*baseline, self.tip])


def _checked(points: ArrayLike) -> Array:
    array = np.asarray(points, float)
    if array.shape[-1:] != (2,) or not np.isfinite(array).all():
        raise InputError(f"a point is two finite numbers, not {points!r}")
    return as_complex(array)


def _cross(a: Array | complex, b: Array | complex) -> Floats:
    return np.imag(np.conj(a) * b)
