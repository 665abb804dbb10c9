"""How good a chord of the outline is as the base of a limb.

People cut from notch to notch, by a short way, where something stands out (Hoffman and Singh's rules).
A chord's merit adds up those three, and it is a base if the sum is above zero.
"""

import math

import numpy as np

from diskel.core.arrays import Array, Floats, Integers
from diskel.core.compiled import kernel
from diskel.skeleton.outline import UNIT

MOST_SHARE = 0.48  # of the area, for one limb

# What speaks for a chord, each from -1 to 1.
_SHARP_NOTCHES = 1.75  # how sharply the outline turns at the blunter end
_DEEPER_NOTCH, _SHALLOWER_NOTCH = 1.25, 0.8  # how far it turns at each end, at the chord's own scale
_FLARE = 1.5  # how fast the body widens behind it
# What speaks against it.
_FLATNESS = 1.9  # its length, over the way round the limb
_THICKNESS = 1.4  # its length, over the shape's greatest depth
_LENGTH = 1.1  # its length, over the root of the area
_SHARE = 2.8  # the limb's share of the area
_ALLOWANCE = 1.8

_CLEAR = -1
_LEAST_NOTCH = 0.1
_MOST_FLATNESS = 0.8
_WIDEST = 3.2  # depths
_SHORTEST_FLANK, _LONGEST_FLANK = 4, 20  # samples over which the outline's direction is taken
_NEAR, _NEAR_SHARE = 4, 0.35  # chords whose ends lie within these samples and this share of their length are one


@kernel
def rate_chords(
    points: Array, blurred: Array, sharpness: Floats, ends: Integers, tips_before: Integers, depth: float
) -> Floats:
    """(n, 4): the first sample, the samples spanned, the area and the merit of each chord that could be a base.

    `points` and `blurred` are the outline as complex numbers, and chords join the samples in `ends`.
    ``tips_before[k]`` counts the tips before sample k, twice round the outline.
    """
    count = len(points)
    swept = np.zeros(2 * count + 1)
    for k in range(2 * count):
        swept[k + 1] = swept[k] + _cross(points[k % count], points[(k + 1) % count]) / 2
    found, rows = np.empty((1024, 4)), 0
    for first in range(len(ends)):
        i = blocked = ends[first]
        for other in range(first + 1, first + len(ends)):
            j = ends[other] if other < len(ends) else ends[other - len(ends)]
            span = j - i if j > i else j - i + count
            chord = points[j] - points[i]
            square = chord.real**2 + chord.imag**2
            if not 0 < square < min(_WIDEST * depth, _MOST_FLATNESS * span) ** 2:
                continue
            area = swept[i + span] - swept[i] + _cross(points[j], points[i]) / 2
            if tips_before[i + span] == tips_before[i + 1] or not 0 < area < MOST_SHARE * swept[count]:
                continue
            length = math.sqrt(square)
            flank = int(min(max(length / 2, _SHORTEST_FLANK), _LONGEST_FLANK))
            behind = points[(j + flank) % count] - points[(i - flank) % count]
            merit = (
                _ALLOWANCE
                + _SHARP_NOTCHES * min(sharpness[i], sharpness[j])
                + _FLARE * ((behind * chord.conjugate()).real / length - length) / (2 * flank)
                - length * (_FLATNESS / span + _THICKNESS / depth + _LENGTH / UNIT)
                - _SHARE * area / swept[count]
            )
            if merit + _DEEPER_NOTCH + _SHALLOWER_NOTCH <= 0 or max(sharpness[i], sharpness[j]) < _LEAST_NOTCH / 2:
                continue
            one, another = notch(blurred, i, flank), notch(blurred, j, flank)
            merit += _DEEPER_NOTCH * max(one, another) + _SHALLOWER_NOTCH * min(one, another)
            if merit <= 0 or max(one, another) <= _LEAST_NOTCH:
                continue
            # What blocked the last chord nearly always blocks this one too.
            obstacle = _obstacle(points, i, j, max(blocked - _SHORTEST_FLANK, 0))
            if obstacle != _CLEAR:
                blocked = obstacle
            else:
                if rows == len(found):
                    found = np.concatenate((found, found))
                found[rows, 0], found[rows, 1], found[rows, 2], found[rows, 3] = i, span, area / swept[count], merit
                rows += 1
    return found[:rows]


@kernel
def notch(points: Array, i: int, flank: int) -> float:
    """How far the outline turns outward at a sample: 0 where it is straight, and toward 1 in a deep notch."""
    back, ahead = points[i] - points[(i - flank) % len(points)], points[(i + flank) % len(points)] - points[i]
    turn = back * ahead.conjugate()
    return math.tanh(math.atan2(turn.imag, turn.real))


@kernel
def sharpnesses(points: Array) -> Floats:
    """The `notch` of each sample, at the finest scale."""
    values = np.empty(len(points))
    for i in range(len(points)):
        values[i] = notch(points, i, _SHORTEST_FLANK)
    return values


@kernel
def local_bests(chords: Floats, points: Array) -> Array:
    """Which of the rated chords, given best first, have no better one close by."""
    count = len(points)
    best = np.ones(len(chords), np.bool_)
    for k in range(len(chords)):
        start, span = int(chords[k, 0]), int(chords[k, 1])
        near = _NEAR + _NEAR_SHARE * abs(points[(start + span) % count] - points[start])
        for better in range(k):
            shift = chords[better, 0] - start
            shift -= count * round(shift / count)
            if abs(shift) <= near and abs(shift + chords[better, 1] - span) <= near:
                best[k] = False
                break
    return best


@kernel
def _obstacle(points: Array, i: int, j: int, first: int) -> int:
    """An edge of the outline that the chord between two samples crosses, or _CLEAR. The search starts at `first`."""
    length = abs(points[j] - points[i])
    level = (points[j] - points[i]).conjugate() / length
    step = 0
    while step < len(points):
        k = first + step - (len(points) if first + step >= len(points) else 0)
        after = k + 1 if k + 1 < len(points) else 0
        a, b = (points[k] - points[i]) * level, (points[after] - points[i]) * level
        crosses = (a.imag > 0) != (b.imag > 0) and 0 < _cross(a, b) / (b.imag - a.imag) < length
        if crosses and k != i and k != j and after != i and after != j:
            return k
        step += max(1, int(max(abs(a.imag), -a.real, a.real - length)) - 1)  # samples are a cell apart
    return _CLEAR


@kernel
def _cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real
