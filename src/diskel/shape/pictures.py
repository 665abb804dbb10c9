"""Which pixels of a picture are the shape, and which the ground."""

from typing import Literal

import numpy as np
import shapely
from PIL import Image

from diskel.core.arrays import Array, Booleans
from diskel.errors import InputError
from diskel.io.pictures import frame_of, is_cut_out, to_bytes, value_range
from diskel.shape.entries import NoShapeError
from diskel.shape.masks import trace

Ground = Literal["auto", "dark", "light"]

# The brightest and darkest pixels, which may be faults of the sensor, do not set the first guess at a level.
_OUTLIER_SHARE = 0.0005
_LEVEL_ROUNDS = 8
# The rest are shares of the contrast between shape and ground.
_MOST_GROUND_SPREAD = 0.45
_FLAT_SHAPE_SPREAD = 0.15
_FLAT_GROUND_SPREAD = 0.04
_SHADED_LEVEL = 0.15

_PHOTO_ADVICE = (
    "this looks like a photo, not a silhouette: it has no plain ground. Cut the object out with a segmentation tool"
    ' and give its mask, or set ground to "dark" or "light" to split it by brightness'
)


def two_levels(plane: Array) -> Booleans | None:
    """Where a plane has the higher of its values, if it has no more than two."""
    high = plane == plane.max()
    count = np.count_nonzero(high)
    return high if count == plane.size or count + np.count_nonzero(plane == plane.min()) == plane.size else None


def without_idle_channels(pixels: Array) -> Array:
    """The same picture without an alpha channel that is constant, and as one plane if it is grey."""
    if pixels.ndim == 3 and pixels.shape[2] in (2, 4) and pixels[..., -1].min() == pixels[..., -1].max():
        pixels = pixels[..., :-1]
    if pixels.ndim == 3 and pixels.shape[2] in (1, 3):
        first, *others = np.moveaxis(pixels, 2, 0)
        if all(np.array_equal(first, other) for other in others):
            return np.ascontiguousarray(first)
    return pixels


def trace_mask(light: Booleans, ground: Ground) -> shapely.Polygon:
    """The shape in a picture of two levels, given where it has the lighter."""
    if light.all() or not light.any():
        raise NoShapeError("there is no shape: the image is all one colour")
    return trace(~light if _is_ground(frame_of(light), ground) else light)


def trace_picture(pixels: Array, ground: Ground) -> shapely.Polygon:
    """The shape in a grey (h, w) or colour (h, w, channels) picture that has no idle channels."""
    if is_cut_out(pixels):
        pixels, ground = pixels[..., -1], "dark"
    if pixels.ndim == 2:
        light = two_levels(pixels)
        return _trace_grey(_as_bytes(pixels), ground) if light is None else trace_mask(light, ground)
    if ground != "auto":
        return trace_picture(np.asarray(Image.fromarray(_as_bytes(pixels)).convert("L")), ground)

    difference = _difference_from_ground(_as_bytes(pixels))
    if (light := two_levels(difference)) is not None:
        return trace_mask(light, "dark")
    counts = _histogram(difference)
    level = _level(counts)
    _check_plain_ground(counts, level, floor=0)
    shape_low, shape_middle, shape_high = _quantiles(counts[level + 1 :], 0.25, 0.5, 0.75) + level + 1
    (ground_high,) = _quantiles(counts[: level + 1], 0.75)
    if shape_high - shape_low <= _FLAT_SHAPE_SPREAD * shape_middle:
        return trace(difference, level)
    # A shaded object has dim parts, which only a backdrop of one flat colour sets off.
    if ground_high > _FLAT_GROUND_SPREAD * shape_middle:
        raise InputError(_PHOTO_ADVICE)
    return trace(difference, int(_SHADED_LEVEL * shape_middle))


def _trace_grey(grey: Array, ground: Ground) -> shapely.Polygon:
    counts = _histogram(grey)
    level = _level(counts)
    if _is_ground(frame_of(grey) > level, ground):
        grey, counts, level = ~grey, counts[::-1], 254 - level
    if ground == "auto":
        _check_plain_ground(counts, level)
    return trace(grey, level)


def _is_ground(light_frame: Booleans, ground: Ground) -> bool:
    """Whether the light pixels are the ground."""
    return bool(light_frame.mean() > 0.5) if ground == "auto" else ground == "light"


def _as_bytes(pixels: Array) -> Array:
    return to_bytes(pixels, None if pixels.dtype == np.uint8 else value_range(pixels))


def _difference_from_ground(colours: Array) -> Array:
    """How far each pixel is from the frame's usual colour, in the channel where they differ most."""
    if colours.shape[2] != 3:  # The colour under a clear pixel means nothing.
        image = Image.fromarray(colours)
        colours = np.asarray(image.convert(image.mode.replace("A", "a")))
    frame = frame_of(colours)
    usual = frame[np.abs(frame - np.median(frame, axis=0)).sum(axis=1).argmin()]
    difference = np.zeros(colours.shape[:2], np.uint8)
    for channel, value in zip(np.moveaxis(colours, 2, 0), usual, strict=True):
        plane = np.ascontiguousarray(channel)
        np.maximum(difference, np.maximum(plane, value) - np.minimum(plane, value), out=difference)
    return difference


def _histogram(grey: Array) -> Array:
    return np.array(Image.fromarray(grey).histogram())


def _quantiles(counts: Array, *shares: float) -> Array:
    totals = counts.cumsum()
    return totals.searchsorted(np.multiply(shares, totals[-1]))


def _level(counts: Array) -> int:
    """The grey midway between the medians of the pixels up to it and of those above it.

    Unlike Otsu's level, this does not drift into a noisy ground when the shape is small.
    """
    least, most = np.flatnonzero(counts)[[0, -1]]
    low, high = _quantiles(counts, _OUTLIER_SHARE, 1 - _OUTLIER_SHARE)
    quarter, three_quarters = _quantiles(counts, 0.25, 0.75)
    spread = three_quarters - quarter
    # Plain noise spans about 5 times the spread of its quartiles. If that is all there is, the outliers are the shape.
    if 3 * spread <= high - low <= 6 * (spread + 1) and most - least > 2 * (high - low):
        low, high = least, most
    level = min((low + high) // 2, most - 1)
    for _ in range(_LEVEL_ROUNDS):
        level = (_quantiles(counts[: level + 1], 0.5)[0] + _quantiles(counts[level + 1 :], 0.5)[0] + level + 1) // 2
    return int(level)


def _check_plain_ground(counts: Array, level: int, floor: int | None = None) -> None:
    """Refuse a picture whose ground, the pixels up to `level`, varies by much of its contrast with the shape."""
    low, middle, high = _quantiles(counts[: level + 1], 0.1, 0.5, 0.9)
    contrast = _quantiles(counts[level + 1 :], 0.5)[0] + level + 1 - middle
    if high - (low if floor is None else floor) > _MOST_GROUND_SPREAD * contrast:
        raise InputError(_PHOTO_ADVICE)
