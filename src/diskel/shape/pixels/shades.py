"""The shape in a picture with shades: a scan, a photo on a plain ground, or a segmenter's scores."""

import math

import numpy as np
import shapely
from PIL import Image

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.io.pictures import frame_of, to_bytes, value_range
from diskel.shape.entries import NoShapeError
from diskel.shape.masks import trace_pieces
from diskel.shape.pixels.ground import is_light_ground, usual_value
from diskel.shape.pixels.levels import trace_mask, two_levels
from diskel.shape.read_options import Ground

# The brightest and darkest pixels, which may be faults of the sensor, do not set the first guess at a level.
_OUTLIER_SHARE = 0.0005
_LEVEL_ROUNDS = 8
# Shares of the contrast between shape and ground.
_MOST_GROUND_SPREAD = 0.45
_FLAT_SHAPE_SPREAD = 0.15
_FLAT_GROUND_SPREAD = 0.04
_SHADED_LEVEL = 0.15
# Dim parts count if they are this share of the shape, and their rim is this many times as steep as their inside.
_LEAST_DIM = 0.05
_RIM_STEP = 1.5
_LINES_JUDGED = 256
_BAND_ROWS = 256

_PHOTO_ADVICE = (
    "this looks like a photo, not a silhouette: it has no plain ground. Cut the object out with a segmentation tool"
    " and give its mask, or set threshold to the grey that parts it from its ground"
)


def trace_shades(pixels: Array, ground: Ground) -> list[shapely.Polygon]:
    """The pieces of the shape in a grey (h, w) or colour (h, w, channels) picture of more than two levels."""
    if pixels.ndim == 3:
        return _trace_colours(_stretched(pixels))
    if pixels.dtype.kind == "f" and (pieces := _trace_scores(pixels, ground)):
        return pieces
    grey = _stretched(pixels)
    counts = _histogram(grey)
    level = _midway(counts)
    if _is_light_ground(grey, counts, level, ground):  # A shadow shows on a light ground, so dim parts are left out.
        grey, counts, level = ~grey, counts[::-1], 254 - level
    else:
        level = _below_dim_parts(grey, counts, level)
    if ground == "auto":
        _check_plain_ground(counts, level)
    return trace_pieces(grey, level)


def brightness(pixels: Array) -> Array:
    """One grey for each pixel, on the scale of its channels."""
    if pixels.ndim == 2 or pixels.shape[2] == 2:
        return pixels if pixels.ndim == 2 else pixels[..., 0]
    if pixels.dtype == np.uint8:
        return np.asarray(Image.fromarray(pixels).convert("L"))
    return pixels[..., :3] @ np.array([0.299, 0.587, 0.114], np.float32)


def _trace_scores(scores: Array, ground: Ground) -> list[shapely.Polygon]:
    """Logits are cut at 0 and probabilities at a half. Other floats give nothing here."""
    low, high = value_range(scores)
    # Resampling takes a mask a little below 0, and noise takes a photo there.
    negatives = scores[scores < 0]
    is_logits = len(negatives) > np.count_nonzero(np.abs(scores) < -0.01 * low) and np.median(negatives) < -0.03 * high
    is_probability = not is_logits and high <= 1 and ground != "light" and np.median(frame_of(scores)) < 0.5
    if not (is_logits or is_probability):
        return []
    cut, reach = (0.0, min(-low, high)) if is_logits else (0.5, 0.5)
    if high <= cut:
        raise NoShapeError(
            f"there is no shape: no value is over {cut:g}, as in a prediction of nothing; else set a lower threshold"
        )
    grey = to_bytes(scores, (cut - reach, cut + reach))
    if is_logits:
        return trace_pieces(~grey if is_light_ground(scores > 0, ground) else grey, 127)
    counts = _histogram(grey)
    if (level := _below_dim_parts(grey, counts, 127)) != 127:
        raise InputError(
            "it has dim parts, which belong to the shape in a photo but not among probabilities;"
            f" set threshold to {level / 255:.2f} to keep them, or to 0.5"
        )
    if ground == "auto":
        _check_plain_ground(counts, 127)
    return trace_pieces(grey, 127)


def _trace_colours(colours: Array) -> list[shapely.Polygon]:
    usual = usual_value(frame_of(colours))
    difference = _difference_from(colours, usual)
    if levels := two_levels(difference):
        if not levels[1]:
            raise NoShapeError("there is no shape: the image is all one colour")
        is_lighter = usual.sum() > colours[np.unravel_index(difference.argmax(), difference.shape)].sum()
        return trace_mask((difference == 0) == is_lighter, "auto")
    counts = _histogram(difference)
    midway = _midway(counts)
    shape_low, shape_middle, shape_high = _quantiles(counts[midway + 1 :], 0.25, 0.5, 0.75) + midway + 1
    level = _below_dim_parts(difference, counts, midway) if usual[:3].max() < midway else midway
    _check_plain_ground(counts, level, floor=0)
    if level < midway or shape_high - shape_low <= _FLAT_SHAPE_SPREAD * shape_middle:
        return trace_pieces(difference, level)
    # Only a backdrop of one flat colour sets off parts that fade into it.
    if _quantiles(counts[: level + 1], 0.75)[0] > _FLAT_GROUND_SPREAD * shape_middle:
        raise InputError(_PHOTO_ADVICE)
    return trace_pieces(difference, int(_SHADED_LEVEL * shape_middle))


def _is_light_ground(grey: Array, counts: Array, level: int, ground: Ground) -> bool:
    try:
        return is_light_ground(grey > level, ground)
    except InputError:
        _check_plain_ground(counts, level)  # Either way round, a photo gets the advice for photos.
        _check_plain_ground(counts[::-1], 254 - level)
        raise


def _stretched(pixels: Array) -> Array:
    return to_bytes(pixels, None if pixels.dtype == np.uint8 else value_range(pixels))


def _difference_from(colours: Array, usual: Array) -> Array:
    """How far each pixel is from a colour, in the channel where they differ most."""
    difference = np.zeros(colours.shape[:2], np.uint8)
    for row in range(0, len(colours), _BAND_ROWS):
        band = difference[row : row + _BAND_ROWS]
        for channel, value in enumerate(usual):
            plane = np.ascontiguousarray(colours[row : row + _BAND_ROWS, :, channel])
            np.maximum(band, np.maximum(plane, value) - np.minimum(plane, value), out=band)
    return difference


def _histogram(grey: Array) -> Array:
    return np.array(Image.fromarray(grey).histogram())


def _quantiles(counts: Array, *shares: float) -> Array:
    totals = counts.cumsum()
    return totals.searchsorted(np.multiply(shares, totals[-1]))


def _midway(counts: Array) -> int:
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


def _below_dim_parts(grey: Array, counts: Array, level: int) -> int:
    """The grey between a dark ground and the dim parts of a shaded shape; `level` if it has none.

    Dim parts end in a step down to the ground. A blurred edge only grows gentler toward it.
    """
    bright = counts[level + 1 :]
    floor = int(np.quantile(frame_of(grey), 0.6))
    least = max(_LEAST_DIM * bright.sum(), 1)
    is_mask = counts[floor] > 0.5 * counts[: level + 1].sum() and 2 * bright[np.flatnonzero(bright)[-1]] > bright.sum()
    if is_mask or counts[floor + 1 : level + 1].sum() < least:
        return level
    density = np.convolve(counts, np.ones(math.ceil((level - floor) / 8)), "same")[floor : level + 1]
    has_dim_above = counts[floor : level + 1][::-1].cumsum()[::-1] >= least
    # The rarest grey, by a margin that favours the darker of two gaps.
    rarity = np.where(has_dim_above, density, np.inf)
    is_rare = rarity <= 2 * rarity.min()
    first = int(is_rare.argmax())
    lower = floor + first + min(int(np.append(is_rare[first:], False).argmin()), first + 1) // 2

    lines = grey[:: len(grey) // _LINES_JUDGED + 1], grey.T[:: grey.shape[1] // _LINES_JUDGED + 1]
    low, high = (
        np.concatenate([pick(part[:, 1:], part[:, :-1]).ravel() for part in lines]) for pick in (np.minimum, np.maximum)
    )
    steps = high - low
    at_rim, within = steps[(low <= lower) & (high > lower)], steps[(low > lower) & (low <= level)]
    return lower if len(within) > len(at_rim) > 0 and at_rim.mean() > _RIM_STEP * within.mean() else level


def _check_plain_ground(counts: Array, level: int, floor: int | None = None) -> None:
    """Refuse a picture whose ground, the pixels up to `level`, varies by much of its contrast with the shape."""
    low, middle, high = _quantiles(counts[: level + 1], 0.1, 0.5, 0.9)
    contrast = _quantiles(counts[level + 1 :], 0.5)[0] + level + 1 - middle
    if high - (low if floor is None else floor) > _MOST_GROUND_SPREAD * contrast:
        raise InputError(_PHOTO_ADVICE)
