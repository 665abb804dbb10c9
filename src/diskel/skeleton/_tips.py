"""Which bumps of the outline deserve a branch."""

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel

# A tip is the middle of the stretch within this many cells of the extreme, so that a blunt end has a steady tip.
_PLATEAU = 3.2


@kernel
def find_tips(reach: Floats, least_prominence: float) -> Integers:
    """Samples at which a closed profile turns after rising or falling by more than `least_prominence`.

    Returns (k, 2): each peak and the valley after it, in order from the highest peak.
    """
    count = len(reach)
    top = 0
    for i in range(count):
        if reach[i] > reach[top]:
            top = i
    tips = np.full((count, 2), 0)
    found, extreme, sign = 0, top, 1.0
    for step in range(1, count + 1):
        i = (top + step) % count
        retreat = sign * (reach[extreme] - reach[i])
        if retreat < 0:
            extreme = i
        elif retreat > least_prominence:
            tips[found // 2, found % 2] = _middle_of_plateau(reach, extreme, sign, min(_PLATEAU, least_prominence))
            found, extreme, sign = found + 1, i, -sign
    return tips[: found // 2]


@kernel
def _middle_of_plateau(reach: Floats, extreme: int, sign: float, depth: float) -> int:
    count = len(reach)
    mass, moment = depth, 0.0
    for step in (1, -1):
        for offset in range(1, count):
            height = depth - sign * (reach[extreme] - reach[(extreme + step * offset) % count])
            if height <= 0:
                break
            mass += height
            moment += height * step * offset
    return (extreme + round(moment / mass)) % count
