"""Which side of a picture is the ground, and where a margin ends."""

import numpy as np

from diskel.core.arrays import Array, Booleans
from diskel.errors import InputError
from diskel.io.pictures import frame_of
from diskel.shape.pieces import SPECK_SHARE
from diskel.shape.read_options import Ground

_JUDGED_SIDE = 2048
_LINES_SAMPLED = 65
_LEAST_PANEL = 0.2  # of the picture's area
_FRINGE = 0.05  # of its height and width
_ALIKE = 0.12  # of the range of values
BORDER_WIDTH = 3  # pixels that a ruled line or a blended edge may take

_EITHER_WAY = 'both its dark and its light part could be the shape; set ground to "dark" or "light"'


def is_light_ground(light: Booleans, ground: Ground) -> bool:
    """Whether the light pixels are the ground. By default it is what holds most of the frame, and its corners.

    A shape cropped to its box may hold most of the frame too. It is then one piece, and cuts the ground into several.
    """
    if ground != "auto":
        return ground == "light"
    frame = frame_of(light)
    share = np.count_nonzero(frame) / len(frame)
    if share in (0, 1):
        return bool(share)
    corners = np.count_nonzero(light[[0, 0, -1, -1], [0, -1, 0, -1]])
    if share <= 0.5 and corners < 4:  # White on black is the custom, so only a good sign casts doubt on it.
        sides = sum(side.any() for side in (light[0], light[-1], light[:, 0], light[:, -1]))
        if not ((sides > 2 and _is_cut_apart(light)) or (sides > 1 and _is_fringe(light))):
            return False
    else:
        lights, darks = _pieces_on_frame(light), _pieces_on_frame(~light)
        is_round_dark = darks == 0 and corners > 2
        is_cut_by_dark = darks == 1 and lights > 1
        if is_round_dark or is_cut_by_dark or (corners == 4 and (darks == 1 or lights > 1)):
            return True
        if lights == 1 and darks > 1 and not (corners > 2 and share > 0.5):
            return False
    raise InputError(_EITHER_WAY)


def ground_of_ones(ones: Booleans, is_float: bool) -> Ground:
    """A 1 marks the shape, unless it is all round some zeros. Among floats it may also be the white of a picture."""
    if frame_of(ones).all():
        return "dark" if ones.all() and not is_float else "auto"
    if not (is_float and is_light_ground(ones, "auto")):
        return "dark"
    if not _is_cut_apart(ones):
        raise InputError(_EITHER_WAY)
    return "light"


def without_margin(pixels: Array, ground: Ground) -> Array:
    """The same pixels, or a copy in which a margin or ruled border round the real picture has that picture's ground.

    Such a picture looks just like a rectangular plate with a pattern cut in it, so `ground` has to say which it is.
    """
    low, high = float(pixels.min()), float(pixels.max())
    tolerance = _ALIKE * (high - low)
    if (box := _panel(pixels, tolerance)) is None:
        return pixels
    inside = pixels[box]
    frame = frame_of(inside)
    usual = usual_value(frame)
    step = max(inside.shape) // _JUDGED_SIDE + 1
    contents = _differs(inside[::step, ::step], usual, tolerance)
    if _differs(frame[None], usual, tolerance).mean() > 0.25 or contents[2:-2, 2:-2].mean() < SPECK_SHARE:
        return pixels
    if ground == "auto":
        raise InputError(
            "this is either a picture within a margin or border, or a rectangle with a pattern in it;"
            ' set ground to "dark" or "light", whichever lies right beside the shape'
        )
    if (np.mean(usual) > np.mean(inside[::step, ::step][contents])) != (ground == "light"):
        return pixels
    cleared = np.full_like(pixels, usual)
    cleared[box] = inside
    return cleared


def usual_value(values: Array) -> Array:
    """The one among some greys or colours that is nearest their median."""
    gaps = np.abs(values - np.median(values.astype(float), axis=0))
    return values[gaps.reshape(len(values), -1).sum(axis=1).argmin()]


def _is_cut_apart(mask: Booleans) -> bool:
    """Whether a mask lies along the frame in several pieces, and the rest in one, like the ground of a tight crop."""
    return _pieces_on_frame(mask) > 1 and _pieces_on_frame(~mask) == 1


def _is_fringe(mask: Booleans) -> bool:
    """Whether a mask keeps to the very edge, like what a nearly upright bar leaves of its box."""
    down, across = (round(_FRINGE * side) for side in mask.shape)
    return not mask[down : len(mask) - down, across : mask.shape[1] - across].any()


def _pieces_on_frame(mask: Booleans) -> int:
    """How many pieces of a mask the frame cuts; none if most of the mask is clear of it."""
    from scipy import ndimage  # Slow to import, and most pictures have a plain frame.

    step = max(mask.shape) // _JUDGED_SIDE + 1
    pieces, _ = ndimage.label(mask[::step, ::step], np.ones((3, 3)))
    areas = np.bincount(pieces.ravel())
    cut = areas[np.setdiff1d(frame_of(pieces), 0)]
    return int(np.count_nonzero(cut >= 0.01 * cut.max())) if 2 * cut.sum() > areas[1:].sum() else 0


def _panel(pixels: Array, tolerance: float) -> tuple[slice, slice] | None:
    """The inside of a large upright rectangle whose edge differs all round from the picture's corner.

    Medians over many lines find it in spite of a plot's title, ticks and colour bar.
    """
    height, width = pixels.shape[:2]
    corner = pixels[0, 0]
    across = _differs(pixels[:: height // _LINES_SAMPLED + 1], corner, tolerance)
    down = _differs(pixels[:, :: width // _LINES_SAMPLED + 1], corner, tolerance).T
    if not (across.any() and down.any()):
        return None
    left, top, below = (
        int(np.median(lines[lines.any(axis=1)].argmax(axis=1))) for lines in (across, down, down[:, ::-1])
    )
    bottom = height - below
    start = left + BORDER_WIDTH  # The corner itself may be faint.
    right = start + int(np.append(_differs(pixels[top : top + 1, start:], corner, tolerance), False).argmin())
    if not (left or top) or min(right - left, bottom - top) <= 6 * BORDER_WIDTH:
        return None
    edge = _differs(frame_of(pixels[top:bottom, left:right])[None], corner, tolerance)
    if (right - left) * (bottom - top) < _LEAST_PANEL * height * width or edge.mean() < 0.995:
        return None
    return slice(top + BORDER_WIDTH, bottom - BORDER_WIDTH), slice(left + BORDER_WIDTH, right - BORDER_WIDTH)


def _differs(pixels: Array, value: Array, tolerance: float) -> Booleans:
    """Where any channel is far from a grey or colour. NumPy is slow along a short last axis, so each goes alone."""
    channels = zip(np.moveaxis(np.atleast_3d(pixels), 2, 0), np.ravel(value).astype(float), strict=True)
    return np.any([np.abs(channel - level) > tolerance for channel, level in channels], axis=0)
