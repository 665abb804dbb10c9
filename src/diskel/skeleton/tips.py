"""Which bumps of the outline deserve a branch."""

import math

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel, leaf_kernel
from diskel.core.rings import smooth
from diskel.skeleton.fields._grid import greatest

_REACH_SMOOTHING, _NARROWNESS_SMOOTHING = 3.0, 1.5  # in samples
# A tip is the middle of the stretch within this many cells of the extreme, so that a blunt end has a steady tip.
_PLATEAU = 3.2
# A narrow end stands higher over the chord between its flanks than this share of that chord; a square corner does not.
_BLUNT = 0.5
_FLANKS = (5, 8, 12, 17)  # samples to either side


@kernel
def find_tips(points: Floats, reach: Floats, least_prominence: float) -> Integers:
    """(k, 2): the samples at which each protrusion and the indentation after it start, the farthest first.

    They are the peaks and dips of reach. A narrow end counts for more, since reach alone misses a stalk in a notch.
    """
    count = len(points)
    profile = smooth(reach.reshape(count, 1), _REACH_SMOOTHING).ravel()
    narrowness = smooth(_narrowness(points), _NARROWNESS_SMOOTHING)
    for i in range(count):
        profile[i] += narrowness[i, 0]
    found, farthest = _turning_points(profile, least_prominence), 0
    for k in range(len(found)):
        if reach[found[k, 0]] > reach[found[farthest, 0]]:
            farthest = k
    tips = np.empty(found.shape, np.int64)
    for k in range(len(found)):
        tips[k - farthest, 0], tips[k - farthest, 1] = found[k, 0], found[k, 1]
    return tips


@kernel
def _narrowness(points: Floats) -> Floats:
    """(m, 1): by how many cells the outline stands out more than a blunt end would."""
    count = len(points)
    excess = np.zeros((count, 1))
    for i in range(count):
        for span in _FLANKS:
            before, after = (i - span) % count, (i + span) % count
            ax, ay = points[before, 0] - points[i, 0], points[before, 1] - points[i, 1]
            bx, by = points[after, 0] - points[i, 0], points[after, 1] - points[i, 1]
            if bx * ay - by * ax >= 0:
                height, chord = math.hypot(ax + bx, ay + by) / 2, math.hypot(ax - bx, ay - by)
                excess[i, 0] = max(excess[i, 0], height - _BLUNT * chord)
    return excess


@kernel
def _turning_points(profile: Floats, least_prominence: float) -> Integers:
    """(k, 2): each peak of a closed profile and the dip after it, where they differ by over `least_prominence`."""
    count, top = len(profile), greatest(profile)
    tips = np.empty((count, 2), np.int64)
    found, extreme, sign = 0, top, 1.0
    for step in range(1, count + 1):
        i = (top + step) % count
        retreat = sign * (profile[extreme] - profile[i])
        if retreat < 0:
            extreme = i
        elif retreat > least_prominence:
            tips[found // 2, found % 2] = _middle_of_plateau(profile, extreme, sign, min(_PLATEAU, least_prominence))
            found, extreme, sign = found + 1, i, -sign
    return tips[: found // 2]


@leaf_kernel
def _middle_of_plateau(profile: Floats, extreme: int, sign: float, depth: float) -> int:
    count = len(profile)
    mass, moment = depth, 0.0
    for step in (1, -1):
        for offset in range(1, count):
            height = depth - sign * (profile[extreme] - profile[(extreme + step * offset) % count])
            if height <= 0:
                break
            mass += height
            moment += height * step * offset
    return (extreme + round(moment / mass)) % count
