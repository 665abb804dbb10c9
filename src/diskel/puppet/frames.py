"""Frames: where they come from and go to, their form as arrays, and square boxes in them."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.core.compiled import vector_kernel
from diskel.errors import InputError, LimitError
from diskel.io.pictures import PictureLike, read_rgb
from diskel.io.recording import record as record
from diskel.io.video import Camera as Camera
from diskel.io.video import Video as Video

MIN_SIDE = 16
MAX_SIDE = 8192
MAX_ASPECT = 16
#: The side of the box of the model hand, which is 190 mm long.
BOX_MM = 230.0

_TAPS = 3  # samples across each pixel of a reduced picture


class Box(NamedTuple):
    """A square in a frame: its centre and its side, in pixels.

    Examples
    --------
    >>> Box(x=110, y=50, size=40).overhang(100, 100)
    0.25
    """

    x: float
    y: float
    size: float

    def overhang(self, width: int, height: int) -> float:
        """By how many sides the centre lies outside a frame. It is negative inside.

        Parameters
        ----------
        width, height : int

        Returns
        -------
        float
        """
        return max(-self.x, self.x - width, -self.y, self.y - height) / self.size


def as_rgb(frame: PictureLike) -> Array:
    """A read-only (height, width, 3) array of bytes, from grey, RGB or RGBA in bytes, 16 bits or floats up to 1."""
    pixels = read_rgb(frame, "the frame")
    height, width, _ = pixels.shape
    if min(width, height) < MIN_SIDE:
        raise InputError(f"a frame of {width} x {height} pixels is too small; each side needs {MIN_SIDE}")
    if max(width, height) > min(MAX_SIDE, MAX_ASPECT * min(width, height)):
        limit = f"{MAX_SIDE} a side and {MAX_ASPECT} to 1"
        raise LimitError(f"a frame of {width} x {height} pixels is over the limits of {limit}")
    return pixels


def sample_frame(frame: Array, x: float, y: float, step: float, rows: int, columns: int) -> Floats:
    """A (rows, columns, 3) picture centred on a point, each of its pixels `step` of the frame's wide."""
    picture = np.zeros((rows, columns, 3), np.float32)
    _average_squares(frame, float(x - step * columns / 2), float(y - step * rows / 2), float(step), picture)
    return picture


def shrink_frame(frame: Array, step: float) -> Floats:
    """The whole frame, with pixels `step` times as wide."""
    height, width, _ = frame.shape
    return sample_frame(frame, (width - 1) / 2, (height - 1) / 2, step, round(height / step), round(width / step))


@vector_kernel
def _average_squares(frame: Array, left: float, top: float, step: float, out: Floats) -> None:
    """Average the frame over squares of side `step`. Past its border, the nearest pixel stands in."""
    rows, columns, _ = out.shape
    xs = np.empty(columns * _TAPS, np.uint32)
    for tap in range(len(xs)):
        xs[tap] = min(max(left + (tap + 0.5) * step / _TAPS + 0.5, 0), frame.shape[1] - 1)
    for tap in range(rows * _TAPS):
        y = np.uint32(min(max(top + (tap + 0.5) * step / _TAPS + 0.5, 0), frame.shape[0] - 1))
        for column in range(columns):
            first, second, third = xs[_TAPS * column], xs[_TAPS * column + 1], xs[_TAPS * column + 2]
            for channel in range(3):
                total = np.int32(frame[y, first, channel]) + frame[y, second, channel] + frame[y, third, channel]
                out[tap // _TAPS, column, channel] += np.float32(total) * np.float32(1 / _TAPS**2)
