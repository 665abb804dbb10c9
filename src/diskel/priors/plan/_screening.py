"""A quick comparison of boundaries with every example, point by point at an even pace, through a few harmonics."""

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers
from diskel.core.compiled import leaf_kernel
from diskel.priors.plan.boundaries import DIRECTION, GAUGE, POINTS, POSITION, STEPS

SHIFTS = STEPS[::4]  # where on an example a boundary's first point may lie
HARMONICS = np.arange(-12, 13)

# The shortlists. The first two take every shift that beats those beside it, and the last each example's best.
ANY_TURN, UPRIGHT, UNTURNED = range(3)

_PHASES = -2 * np.pi * np.outer(HARMONICS, SHIFTS) / POINTS
_COSINES, _SINES = np.cos(_PHASES).astype(np.float32), np.sin(_PHASES).astype(np.float32)


@leaf_kernel
def screen(
    spectra: Array, examples: Array, barred: Booleans, squares: Floats, picks: Integers, turns: Array, room: Floats
) -> None:
    """Fill three shortlists for each of (n, 3, harmonics) spectra, from m examples that are not `barred`, (n, m).

    `squares`, `picks` and `turns` are (n, 3, k), best first: the mean square difference, which starts infinite;
    the index into (m, shifts); and a number whose angle lays the example on the boundary. `room` is (4, shifts).
    """
    count = room.shape[1]
    xs, ys, gauges, found = room[0], room[1], room[2], room[3]
    for n in range(len(spectra)):
        for m in range(len(examples)):
            if barred[n, m]:
                continue
            own, other, energy = spectra[n], examples[m], np.float32(0)
            for shift in range(count):
                xs[shift] = ys[shift] = gauges[shift] = 0
            for h in range(len(HARMONICS)):
                turning = own[POSITION, h] * other[POSITION, h].conjugate()
                turning += own[DIRECTION, h] * other[DIRECTION, h].conjugate()
                gauge = own[GAUGE, h] * other[GAUGE, h].conjugate()
                for trait in range(3):
                    a, b = own[trait, h], other[trait, h]
                    energy += a.real * a.real + a.imag * a.imag + b.real * b.real + b.imag * b.imag
                for shift in range(count):
                    xs[shift] += turning.real * _COSINES[h, shift] - turning.imag * _SINES[h, shift]
                    ys[shift] += turning.real * _SINES[h, shift] + turning.imag * _COSINES[h, shift]
                    gauges[shift] += gauge.real * _COSINES[h, shift] - gauge.imag * _SINES[h, shift]

            best = 0
            for shift in range(count):
                found[shift] = energy - 2 * (gauges[shift] + np.sqrt(xs[shift] * xs[shift] + ys[shift] * ys[shift]))
                if gauges[shift] + xs[shift] > gauges[best] + xs[best]:
                    best = shift
            for shift in range(count):
                if shift != best and not found[shift - 1] >= found[shift] <= found[shift + 1 - count]:
                    continue
                for kind in range(3):
                    square = found[shift]
                    if kind == UNTURNED:
                        square, qualifies = energy - 2 * (gauges[shift] + xs[shift]), shift == best
                    else:
                        qualifies = found[shift - 1] >= square <= found[shift + 1 - count]
                        qualifies &= kind == ANY_TURN or xs[shift] > abs(ys[shift])
                    if qualifies and square < squares[n, kind, -1]:
                        turn = complex(xs[shift], ys[shift])
                        _enter(square, m * count + shift, turn, squares[n, kind], picks[n, kind], turns[n, kind])


@leaf_kernel
def _enter(square: float, pick: int, turn: complex, squares: Floats, picks: Integers, turns: Array) -> None:
    """Put an entry at its rank in one shortlist, whose last drops out."""
    rank = len(squares) - 1
    while rank and squares[rank - 1] > square:
        squares[rank], picks[rank], turns[rank] = squares[rank - 1], picks[rank - 1], turns[rank - 1]
        rank -= 1
    squares[rank], picks[rank], turns[rank] = square, pick, turn
