"""A second view of a photo, in which whatever is not of a skin's hue is flat grey."""

import numpy as np

from diskel.core.arrays import Array
from diskel.core.compiled import vector_kernel

# Skin of every tone reflects more red than green. Between these shares more, a pixel goes from grey to its own colour.
_REDNESS = (0.06, 0.16)
_GREY = 45
# With less of such hues there is no hand to show, and with more, muting the rest shows nothing new.
_SHARES = (0.002, 0.25)
_NOISE = 12


def muted(pixels: Array) -> Array | None:
    """That view of (height, width, 3) bytes, or None if it would be of no use."""
    source = np.broadcast_to(pixels, pixels.shape)  # Read-only or not, it is then one type to the compiler.
    view = np.empty_like(pixels)
    return view if _SHARES[0] < _mute(source.reshape(-1), view.reshape(-1)) < _SHARES[1] else None


@vector_kernel
def _mute(levels: Array, view: Array) -> float:
    """Give the share of the pixels that is kept."""
    kept, slope = np.float32(0), np.float32(1 / (_REDNESS[1] - _REDNESS[0]))
    for pixel in range(len(levels) // 3):
        red, green = np.float32(levels[3 * pixel]), np.float32(levels[3 * pixel + 1])
        share = slope * ((red - green) / (green + np.float32(_NOISE)) - np.float32(_REDNESS[0]))
        share = min(max(share, np.float32(0)), np.float32(1))
        for channel in range(3):
            level = np.float32(levels[3 * pixel + channel])
            view[3 * pixel + channel] = np.int32(np.float32(_GREY) + share * (level - np.float32(_GREY)))
        kept += share
    return float(kept) / (len(levels) // 3)
