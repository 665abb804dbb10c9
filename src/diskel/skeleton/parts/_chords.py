"""How good a chord of the outline is as the base of a limb.

People cut from notch to notch, by a short way, where something stands out (Hoffman and Singh's rules).
A chord's merit adds up those three, and it is a base if the sum is above zero.
"""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats, Integers
from diskel.core.compiled import kernel, leaf_kernel
from diskel.core.heap import pop, push
from diskel.core.rings import smooth
from diskel.skeleton.outline import UNIT

_MOST_SHARE = 0.48  # of the area, for one limb

# What speaks for a chord, each from -1 to 1.
_SHARP_NOTCHES = 1.75  # how sharply the outline turns at the blunter end
_DEEPER_NOTCH, _SHALLOWER_NOTCH = 1.25, 0.8  # how far it turns at each end, at the chord's own scale
_FLARE = 1.5  # how fast the body widens behind it
# What speaks against it.
_FLATNESS_COST = 1.9  # its length, over the way round the limb
_THICKNESS_COST = 1.4  # its length, over the shape's greatest depth
_LENGTH_COST = 1.1  # its length, over the root of the area
_SHARE_COST = 2.8  # the limb's share of the area
_ALLOWANCE = 1.8

_CLEAR = -1
_LEAST_NOTCH = 0.1
_MOST_FLATNESS = 0.8
_WIDEST = 3.2  # depths
_SHORTEST_FLANK, _LONGEST_FLANK = 4, 20  # samples over which the outline's direction is taken
_NEAR, _NEAR_SHARE = 4, 0.35  # chords whose ends lie within these samples and this share of their length are one
_NOTCH_SMOOTHING = 2.0  # in samples
_MOST_ENDS = 600  # samples, besides the notches, between which chords are tried
_USUAL_CHORDS = 4096
_TIE_BREAK = 1e-14  # Of two equal chords, the first wins.

_COLUMNS = 5
START, SPAN, SHARE, MERIT, LENGTH = range(_COLUMNS)  # the columns of a table of chords; the share is of the area


class _Samples(NamedTuple):
    """What is known of an outline's m samples."""

    points: Array  # (m,) complex
    blurred: Array
    notches: Floats  # (m, _LONGEST_FLANK + 1): the `_notch` over each flank, or infinity until it is needed
    swept: Floats  # (2 m + 1,): the area from the origin, summed twice round the outline
    tips_before: Floats  # (2 m + 1,): how many tips precede each sample, over two laps


@kernel
def best_chords(points: Floats, tips: Integers, depth: float) -> Floats:
    """(n, 5): the chords of an (m, 2) outline that could be the base of a limb and have no better one close by.

    The best comes first. `tips` are samples, and `depth` is the shape's greatest.
    """
    count = len(points)
    samples = _Samples(
        _as_complex(points),
        _as_complex(smooth(points, _NOTCH_SMOOTHING)),
        np.full((count, _LONGEST_FLANK + 1), np.inf),
        np.zeros(2 * count + 1),
        np.zeros(2 * count + 1),
    )
    ends, chords = np.empty(2 * count, np.int64), np.empty((_USUAL_CHORDS, _COLUMNS))
    ends = ends[: _choose_ends(samples, tips, ends)]
    rows = _rate_chords(samples, ends, depth, chords)
    if rows > len(chords):
        chords = np.empty((rows, _COLUMNS))
        _rate_chords(samples, ends, depth, chords)
    return _local_bests(chords[:rows], count)


@kernel
def _as_complex(points: Floats) -> Array:
    numbers = np.empty(len(points), np.complex128)
    for i in range(len(points)):
        numbers[i] = complex(points[i, 0], points[i, 1])
    return numbers


@leaf_kernel
def _choose_ends(samples: _Samples, tips: Integers, ends: Integers) -> int:
    """Fill in the sums of `samples`, and list the notches and evenly spaced others twice round. Gives how many."""
    points, blurred, notches, swept, tips_before = samples
    count, found = len(points), 0
    for i in range(count):
        _notch(blurred, notches, i, _SHORTEST_FLANK)
    for tip in tips:
        tips_before[tip + 1] += 1
        tips_before[tip + count + 1] += 1
    for k in range(2 * count):
        i = k if k < count else k - count
        swept[k + 1] = swept[k] + _cross(points[i], points[i + 1 - count]) / 2
        tips_before[k + 1] += tips_before[k]
        here, before, after = notches[i], notches[i - 1], notches[i + 1 - count]
        is_notch = 0 < here[_SHORTEST_FLANK] >= max(before[_SHORTEST_FLANK], after[_SHORTEST_FLANK])
        if is_notch or i % max(2, count // _MOST_ENDS) == 0:
            ends[found] = k
            found += 1
    return found


@leaf_kernel
def _rate_chords(samples: _Samples, ends: Integers, depth: float, chords: Floats) -> int:
    """List the chords between `ends` that have merit. Gives their number, which may exceed the rows of `chords`."""
    points, blurred, notches, swept, tips_before = samples
    count, lap, rows, past_tip = len(points), len(ends) // 2, 0, 0
    for first in range(lap):
        i = blocked = ends[first]
        while past_tip < len(ends) and (past_tip <= first or tips_before[ends[past_tip]] == tips_before[i + 1]):
            past_tip += 1
        for other in range(past_tip, first + lap):
            end = ends[np.uint64(other)]
            j, span = end if end < count else end - count, end - i
            chord = points[np.uint64(j)] - points[i]
            square = chord.real * chord.real + chord.imag * chord.imag
            longest = min(_WIDEST * depth, _MOST_FLATNESS * span)
            area = swept[np.uint64(end)] - swept[i] + _cross(points[np.uint64(j)], points[i]) / 2
            if not (square > 0) & (square < longest * longest) & (area > 0) & (area < _MOST_SHARE * swept[count]):
                continue
            sharpness, its_sharpness = notches[i, _SHORTEST_FLANK], notches[j, _SHORTEST_FLANK]
            if max(sharpness, its_sharpness) < _LEAST_NOTCH / 2:
                continue
            length = math.sqrt(square)
            flank = int(min(max(length / 2, _SHORTEST_FLANK), _LONGEST_FLANK))
            behind = points[(j + flank) % count] - points[(i - flank) % count]
            merit = (
                _ALLOWANCE
                + _SHARP_NOTCHES * min(sharpness, its_sharpness)
                + _FLARE * ((behind * chord.conjugate()).real / length - length) / (2 * flank)
                - length * (_FLATNESS_COST / span + _THICKNESS_COST / depth + _LENGTH_COST / UNIT)
                - _SHARE_COST * area / swept[count]
            )
            if merit + _DEEPER_NOTCH + _SHALLOWER_NOTCH <= 0:
                continue
            one, another = _notch(blurred, notches, i, flank), _notch(blurred, notches, j, flank)
            merit += _DEEPER_NOTCH * max(one, another) + _SHALLOWER_NOTCH * min(one, another)
            if merit <= 0 or max(one, another) <= _LEAST_NOTCH:
                continue
            # What blocked the last chord nearly always blocks this one too.
            obstacle = _obstacle(points, i, j, max(blocked - _SHORTEST_FLANK, 0))
            if obstacle != _CLEAR:
                blocked = obstacle
                continue
            if rows < len(chords):
                chords[rows, START], chords[rows, SPAN], chords[rows, LENGTH] = i, span, length
                chords[rows, SHARE], chords[rows, MERIT] = area / swept[count], merit
            rows += 1
    return rows


@leaf_kernel
def _notch(points: Array, known: Floats, i: int, flank: int) -> float:
    """How far the outline turns outward at a sample: 0 where it is straight, and toward 1 in a deep notch."""
    if known[i, flank] == math.inf:
        back, ahead = points[i] - points[(i - flank) % len(points)], points[(i + flank) % len(points)] - points[i]
        turn = back * ahead.conjugate()
        known[i, flank] = math.tanh(math.atan2(turn.imag, turn.real))
    return known[i, flank]


@kernel
def _local_bests(chords: Floats, count: int) -> Floats:
    """The chords that have no better one close by, best first. The outline has `count` samples."""
    rows, kept = len(chords), 0
    keys, waiting = np.empty(rows), np.empty(rows, np.int64)
    for row in range(rows):
        push(keys, waiting, row, row * _TIE_BREAK - chords[row, MERIT], row)
    best, starts, spans = np.empty((rows, _COLUMNS)), np.empty(rows), np.empty(rows)
    for k in range(rows):
        chord = chords[waiting[0]]
        pop(keys, waiting, rows - k)
        starts[k], spans[k] = start, span = chord[START], chord[SPAN]
        near = _NEAR + _NEAR_SHARE * chord[LENGTH]
        for better in range(k):
            shift = starts[better] - start
            shift -= count * np.rint(shift * (1 / count))
            if (abs(shift) <= near) & (abs(shift + spans[better] - span) <= near):
                break
        else:
            for column in range(_COLUMNS):
                best[kept, column] = chord[column]
            kept += 1
    return best[:kept]


@leaf_kernel
def _obstacle(points: Array, i: int, j: int, first: int) -> int:
    """An edge of the outline that the chord between two samples crosses, or _CLEAR. The search starts at `first`."""
    length = _length(points[j] - points[i])
    level = (points[j] - points[i]).conjugate() * (1 / length)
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


@leaf_kernel
def _length(step: complex) -> float:
    return math.sqrt(step.real * step.real + step.imag * step.imag)  # abs takes several times as long


@leaf_kernel
def _cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real
