"""What order-preserving pairings of two rings share, whether of branches with branches or of limbs with sections."""

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel

NO_PARTNER = -1


@kernel
def read_partners(totals: Floats, rows: int, columns: int, i0: int, j0: int, way: int, partners: Integers) -> None:
    """Walk back through the best totals of two rings, cut open at i0 and j0. The first was taken in direction `way`."""
    column = columns
    for row in range(rows, 0, -1):
        while column and totals[row, column] == totals[row, column - 1]:
            column -= 1
        paired = column > 0 and totals[row, column] > totals[row - 1, column]
        column -= paired
        partners[(i0 + way * (row - 1)) % rows] = (j0 + column) % columns if paired else NO_PARTNER


@kernel
def wrap(turns: float) -> float:
    """The same direction, from -1/2 to 1/2."""
    return turns - np.floor(turns + 0.5)
