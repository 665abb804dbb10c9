"""The image of a box that eigenimages are taken of: 16 x 16 cells of hand colour, shading and edges.

Raw brightness would mostly record the ground and the light. Each window has unit length, so that a blank wall is far
from every hand.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers
from diskel.puppet.appearance import _pixels
from diskel.puppet.appearance.colors import hand_chance
from diskel.puppet.frames import Box, sample_frame

CELLS = 16
WINDOW_SHAPE = (CELLS, CELLS, _pixels.CHANNELS)

_FOCUS = 0.42  # of the box's side: the spread of the weights, which fade toward the ground in the corners
_FADE = np.exp(-0.5 * ((np.arange(CELLS) - (CELLS - 1) / 2) / (_FOCUS * CELLS)) ** 2)
_WEIGHTS = np.outer(_FADE, _FADE.repeat(_pixels.CHANNELS)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Region:
    """Part of a frame, described once for all the overlapping boxes of one size in it. They lie a cell apart."""

    middle: Box
    cells: Floats

    @classmethod
    def around(cls, frame: Array, colors: Floats, middle: Box, rows: int = 1, columns: int = 1) -> Self:
        """Describe `rows` by `columns` boxes, centred on `middle`."""
        cells = np.zeros((rows + CELLS - 1, columns + CELLS - 1, _pixels.CHANNELS), np.float32)
        step = middle.size / (2 * CELLS)
        picture = sample_frame(frame, middle.x, middle.y, step, 2 * cells.shape[0] + 2, 2 * cells.shape[1] + 2)
        _pixels.sum_cells(picture, hand_chance(picture, colors), cells)
        return cls(middle, cells)

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of boxes."""
        return self.cells.shape[0] - CELLS + 1, self.cells.shape[1] - CELLS + 1

    def centers(self) -> tuple[Floats, Floats]:
        """The x of each column of boxes, and the y of each row."""
        down, across = ((np.arange(count) - (count - 1) / 2) * self.middle.size / CELLS for count in self.shape)
        return self.middle.x + across, self.middle.y + down

    def box(self, row: int, column: int) -> Box:
        """One box."""
        (rows, columns), (x, y, size) = self.shape, self.middle
        return Box(x + (column - (columns - 1) / 2) * size / CELLS, y + (row - (rows - 1) / 2) * size / CELLS, size)

    def windows(self, places: Integers) -> Floats:
        """The images of the boxes at (n, 2) rows and columns."""
        windows = np.empty((len(places), *_WEIGHTS.shape), np.float32)
        _pixels.cut_windows(self.cells.reshape(len(self.cells), -1), _WEIGHTS, np.ascontiguousarray(places), windows)
        return windows.reshape(-1, *WINDOW_SHAPE)

    def correlate(self, pattern: Floats, wanted: Booleans) -> Floats:
        """The product of `pattern` with each wanted box's window. The others get minus infinity."""
        products = np.full(self.shape, -np.inf, np.float32)
        _pixels.pattern_products(
            self.cells.reshape(len(self.cells), -1), pattern.reshape(CELLS, -1), _WEIGHTS, wanted, products
        )
        return products


def window_of(frame: Array, colors: Floats, box: Box) -> Floats:
    """The image of one box in a frame."""
    return Region.around(frame, colors, box).windows(np.zeros((1, 2), int))[0]
