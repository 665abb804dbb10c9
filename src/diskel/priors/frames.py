"""The four frames in which a section can be measured, and how far each magnifies noise."""

from typing import Literal, get_args

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.priors.limbs import AFTER, BEFORE, END, TIP
from diskel.skeleton import bookstein_coordinates, la_coordinates

# Plain "bookstein" has the two indentations for its baseline; the others, the end point and one of them.
FrameName = Literal["affine", "bookstein", "bookstein-before", "bookstein-after"]
FRAMES: tuple[FrameName, ...] = get_args(FrameName)

_BASELINES = {"bookstein": (BEFORE, AFTER), "bookstein-before": (END, BEFORE), "bookstein-after": (END, AFTER)}
_SHORTEST = 0.01  # a frame that has collapsed is opened this far, so that every section has coordinates
_STRETCH = 4.0  # a limb's share of change in length, for each unit of noise in its corners
_STEP = 1e-5


def coordinates(corners: Array, frame: FrameName) -> Floats:
    """(..., 2): the tip of each section with the given (..., 4) corners."""
    origin, first, second = _axes(corners, frame)
    tip = _as_points(corners[..., TIP] - origin)
    if frame == "affine":
        return la_coordinates((0, 0), _as_points(first), _as_points(second), tip)
    return bookstein_coordinates((0, 0), _as_points(first), tip)


def log_areas(corners: Array, frame: FrameName) -> Floats:
    """The logarithm of the area on the shape that a unit square of coordinates covers."""
    _, first, second = _axes(corners, frame)
    return np.log(np.abs((first.conj() * second).imag))


def noise_covariance(corners: Array, frame: FrameName) -> Floats:
    """How the coordinates of the typical one of (n, 4) sections scatter, for unit noise in each corner."""
    steps = np.zeros((len(corners), 9, 4), complex)
    steps[:, :4], steps[:, 4:8] = np.eye(4), 1j * np.eye(4)
    steps[:, 8, TIP] = _STRETCH * (corners[:, TIP] - base(corners))
    slopes = (coordinates(corners[:, None] + _STEP * steps, frame) - coordinates(corners[:, None], frame)) / _STEP
    typical = slopes[np.argsort((slopes**2).sum(axis=(1, 2)))[len(slopes) // 2]]
    return typical.T @ typical


def base(corners: Array) -> Array:
    """The middle of each section's two indentations."""
    return (corners[..., BEFORE] + corners[..., AFTER]) / 2


def _axes(corners: Array, frame: FrameName) -> tuple[Array, Array, Array]:
    origin, toward = _BASELINES.get(frame, (END, BEFORE))
    first = corners[..., toward] - corners[..., origin]
    first = np.where(np.abs(first) < _SHORTEST, _SHORTEST, first)
    if frame != "affine":
        return corners[..., origin], first, 1j * first
    ratio = (corners[..., AFTER] - corners[..., END]) / first
    return (
        corners[..., END],
        first,
        first * np.where(np.abs(ratio.imag) < _SHORTEST, ratio.real + 1j * _SHORTEST, ratio),
    )


def _as_points(places: Array) -> Floats:
    return np.stack([places.real, places.imag], axis=-1)
