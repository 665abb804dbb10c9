"""Other views of a photo, for a hand that its own colours hide: with only the hues of skin, or in grey."""

import numpy as np

from diskel.core.arrays import Array, read_only
from diskel.core.compiled import leaf_vector_kernel

# Skin of every tone reflects more red than green. As red's excess over green goes from the first of these shares to
# the second, a pixel goes from flat grey to its own colour.
_REDNESS = (0.06, 0.16)
_FLAT_GREY = 45
_NOISE = 12  # added to green, so that noise in the dark is not red
# With a smaller share of skin hues there is no hand to show, and with a larger one the filter hides too little.
_USEFUL_SHARES = (0.002, 0.25)


def skin_only(pixels: Array) -> Array | None:
    """(height, width, 3) bytes with all but the hues of skin made flat grey, or None if that would be of no use."""
    view = np.empty_like(pixels)
    kept = _keep_skin(read_only(pixels).reshape(-1), view.reshape(-1))
    return view if _USEFUL_SHARES[0] < kept < _USEFUL_SHARES[1] else None


def in_grey(pixels: Array) -> Array:
    """(height, width, 3) bytes with their brightness in each channel."""
    view = np.empty_like(pixels)
    _keep_brightness(read_only(pixels).reshape(-1), view.reshape(-1))
    return view


@leaf_vector_kernel
def _keep_skin(levels: Array, view: Array) -> float:
    """Give the share of the pixels that is kept."""
    kept, slope = np.float32(0), np.float32(1 / (_REDNESS[1] - _REDNESS[0]))
    for pixel in range(len(levels) // 3):
        red, green = np.float32(levels[3 * pixel]), np.float32(levels[3 * pixel + 1])
        share = slope * ((red - green) / (green + np.float32(_NOISE)) - np.float32(_REDNESS[0]))
        share = min(max(share, np.float32(0)), np.float32(1))
        for channel in range(3):
            level = np.float32(levels[3 * pixel + channel])
            view[3 * pixel + channel] = np.int32(np.float32(_FLAT_GREY) + share * (level - np.float32(_FLAT_GREY)))
        kept += share
    return float(kept) / (len(levels) // 3)


@leaf_vector_kernel
def _keep_brightness(levels: Array, view: Array) -> None:
    """The luma of BT.601, in 16-bit fixed point. Pillow gives the same, but copies a large photo four times."""
    for pixel in range(len(levels) // 3):
        luma = 19595 * levels[3 * pixel] + 38470 * levels[3 * pixel + 1] + 7471 * levels[3 * pixel + 2]
        view[3 * pixel] = view[3 * pixel + 1] = view[3 * pixel + 2] = (luma + 32768) >> 16
