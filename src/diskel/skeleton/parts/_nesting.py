"""Which chords can be cut together, and which lies within which.

A stretch is a row of three numbers of outline samples: its first, how many it spans, and its tip.
"""

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel, leaf_kernel
from diskel.skeleton.parts._chords import SPAN, START

NO_PARENT = -1

_START, _SPAN, _TIP = range(3)
_SLACK = 8  # a limb lies within another if it juts out by under one in this many of its samples
_SHARED = 2  # samples by which neighbours may overlap


@kernel
def nest_chords(chords: Floats, tips: Integers, count: int) -> Integers:
    """Take rated chords, best first, unless they cross one already taken. `tips` are samples, the foremost first.

    Gives (k, 3), longest first: the index of each chord taken, that of its foremost tip, and its parent's row.
    """
    stretches, taken = np.empty((len(chords), 3), np.int64), np.empty((len(chords), 3), np.int64)
    rows = 0
    for chord in range(len(chords)):
        start, span, tip = int(chords[chord, START]), int(chords[chord, SPAN]), 0
        while not holds(start, span, tips[tip], count):
            tip += 1
        stretches[chord, _START], stretches[chord, _SPAN], stretches[chord, _TIP] = start, span, tips[tip]
        row = 0
        while row < rows and not _conflict(stretches[chord], stretches[taken[row, 0]], count):
            row += 1
        if row == rows:
            while row and stretches[taken[row - 1, 0], _SPAN] < span:
                taken[row, 0], taken[row, 1] = taken[row - 1, 0], taken[row - 1, 1]
                row -= 1
            taken[row, 0], taken[row, 1], rows = chord, tip, rows + 1
    for row in range(rows):
        taken[row, 2] = NO_PARENT
        for other in range(row):
            if taken[other, 2] == taken[row, 2] and _within(
                stretches[taken[row, 0]], stretches[taken[other, 0]], count
            ):
                taken[row, 2] = other
    return taken[:rows]


@leaf_kernel
def holds(start: int, span: int, sample: int, count: int) -> bool:
    """Whether a sample lies on a stretch, of the `count` that the outline has."""
    return 0 < (sample - start) % count < span


@leaf_kernel
def _within(inner: Integers, outer: Integers, count: int) -> bool:
    slack = inner[_SPAN] // _SLACK
    end = (inner[_START] - outer[_START] + slack) % count - slack + inner[_SPAN]
    return end <= outer[_SPAN] + slack and holds(outer[_START], outer[_SPAN], inner[_TIP], count)


@leaf_kernel
def _conflict(one: Integers, other: Integers, count: int) -> bool:
    if holds(one[_START], one[_SPAN], other[_TIP], count) or holds(other[_START], other[_SPAN], one[_TIP], count):
        return not (_within(one, other, count) or _within(other, one, count))
    return not one[_SPAN] - _SHARED <= (other[_START] - one[_START]) % count <= count - other[_SPAN] + _SHARED
