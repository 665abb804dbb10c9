"""Improving placements of targets on a query by iterated closest points, and rating them."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats, Integers
from diskel.core.compiled import vector_kernel
from diskel.matching.fragments.contours import HEADING, SAMPLES, TANGENT_X, TANGENT_Y, TARGET_SAMPLES, X, Y

# The table of closest points: its side, its number of headings, and how far it reaches past the query.
_CELLS = 40
_HEADINGS = 16
_MARGIN = 0.15

_HEADING_WEIGHT = 0.06  # of the squared difference of two unit tangents, against a squared distance
_TOLERANCE = 0.002  # the squared distance at which a point half fits
_LEAST_SCALE, _MOST_SCALE = 0.65, 1.8  # of a target against the query, once both have one area; others cover nothing
_ARCS = 32  # in which the query's coverage is counted
_DAMPING = 1e-3  # keeps the old factor when next to nothing fits


class Superpositions(NamedTuple):
    """p ways to lay a target on the query: its points, as complex numbers, go to ``factor * point + shift``."""

    targets: Integers
    factors: Array
    shifts: Array
    coverages: Floats  # the share of the query that fits
    query_anchors: Integers  # a sample amid the best fit
    target_anchors: Integers  # its partner

    def take(self, rows: Integers) -> "Superpositions":
        """A copy of some of them."""
        return Superpositions._make(array[rows] for array in self)


class ClosestPoints:
    """Which point of one query is the closest to each place and heading."""

    def __init__(self, channels: Floats) -> None:
        low, high = channels[[X, Y]].min(axis=1) - _MARGIN, channels[[X, Y]].max(axis=1) + _MARGIN
        self._channels, self._corner, self._cell = channels, complex(*low), float((high - low).max()) / _CELLS
        y, x = ((np.indices((_CELLS, _CELLS)).reshape(2, -1) + 0.5) * self._cell + low[::-1, None]).astype(np.float32)
        self._samples = np.zeros((_HEADINGS, _CELLS * _CELLS), np.int32)
        _fill_closest(channels, x, y, np.full(self._samples.shape, np.inf, np.float32), self._samples)

    def improve(self, targets: Floats, placements: Superpositions, stride: int, max_turn: float) -> None:
        """Rate the placements by every `stride`-th point of their targets, and then move them closer, in place."""
        scratch = np.empty(_ARCS), np.empty(TARGET_SAMPLES), np.empty(TARGET_SAMPLES, np.int64)
        _improve(
            self._channels, self._samples, self._corner, self._cell, targets, placements, stride, max_turn, *scratch
        )


@vector_kernel
def _fill_closest(channels: Floats, x: Floats, y: Floats, least: Floats, closest: Integers) -> None:
    for heading in range(_HEADINGS):
        angle = 2 * math.pi * heading / _HEADINGS
        best, sample = least[heading], closest[heading]
        for i in range(0, SAMPLES, 2):
            cosine = channels[TANGENT_X, i] * math.cos(angle) + channels[TANGENT_Y, i] * math.sin(angle)
            turned, own_x, own_y = np.float32(2 * _HEADING_WEIGHT * (1 - cosine)), channels[X, i], channels[Y, i]
            for cell in range(len(x)):
                square = (x[cell] - own_x) ** 2 + (y[cell] - own_y) ** 2 + turned
                sample[cell] = np.int32(i) if square < best[cell] else sample[cell]
                best[cell] = square if square < best[cell] else best[cell]


@vector_kernel
def _improve(
    query: Floats,
    closest: Integers,
    corner: complex,
    cell: float,
    targets: Floats,
    out: Superpositions,
    stride: int,
    max_turn: float,
    arcs: Floats,
    fits: Floats,
    partners: Integers,
) -> None:
    """One round for each placement: pair its points with the closest, weigh each by its fit, and solve for a move."""
    count, tolerance = TARGET_SAMPLES // stride, _TOLERANCE * math.sqrt(stride / 2)
    for p in range(len(out.targets)):
        t, factor, shift = out.targets[p], out.factors[p], out.shifts[p]
        if not _LEAST_SCALE**2 < _squared_size(factor) < _MOST_SCALE**2:
            out.coverages[p] = 0
            continue
        turn = factor * (1 / math.sqrt(_squared_size(factor)))
        heading = _HEADINGS * (math.atan2(factor.imag, factor.real) / (2 * math.pi) + 2) + 0.5
        for k in range(count):
            point = factor * complex(targets[t, X, k * stride], targets[t, Y, k * stride]) + shift
            cells = (point - corner) * (1 / cell)
            at = min(max(int(cells.imag), 0), _CELLS - 1) * _CELLS + min(max(int(cells.real), 0), _CELLS - 1)
            partners[k] = closest[int(heading + _HEADINGS * targets[t, HEADING, k * stride]) & (_HEADINGS - 1), at]
        # The sums of a weighted least-squares similarity from the sources to their goals.
        total, spread, sources, goals, products = 1e-9, 0.0, 0j, 0j, _DAMPING * factor
        for k in range(count):
            i, j = np.uint64(partners[k]), np.uint64(k * stride)
            source = complex(targets[t, X, j], targets[t, Y, j])
            tangent = complex(query[TANGENT_X, i], query[TANGENT_Y, i])
            point = factor * source + shift
            miss = (complex(query[X, i], query[Y, i]) - point) * tangent.conjugate()  # along the outline, and across
            turned = _squared_size(turn * complex(targets[t, TANGENT_X, j], targets[t, TANGENT_Y, j]) - tangent)
            square = miss.imag**2 + max(abs(miss.real) - cell, 0.0) ** 2 + _HEADING_WEIGHT * turned
            fits[k] = tolerance / (tolerance + square)
            # Points may slide along the outline, and overshoot across it so that few rounds are needed.
            goal, weight = point + complex(0.3 * miss.real, 1.5 * miss.imag) * tangent, fits[k] ** 2
            total, spread = total + weight, spread + weight * _squared_size(source)
            sources, goals = sources + weight * source, goals + weight * goal
            products += weight * goal * source.conjugate()
        products -= goals * sources.conjugate() * (1 / total)
        factor = _limit_turn(products * (1 / (spread - _squared_size(sources) / total + _DAMPING)), max_turn)
        out.factors[p], out.shifts[p] = factor, (goals - factor * sources) * (1 / total)
        out.coverages[p], k = _coverage(fits, partners, count, arcs)
        out.query_anchors[p], out.target_anchors[p] = partners[k], k * stride


@vector_kernel
def _coverage(fits: Floats, partners: Integers, count: int, arcs: Floats) -> tuple[float, int]:
    """The share of the query that `count` points fit, and the one amid the best fit."""
    for arc in range(_ARCS):
        arcs[arc] = 0
    coverage, most, best = 0.0, -1.0, 0
    for k in range(count):
        arc = partners[k] // (SAMPLES // _ARCS)
        arcs[arc] = max(arcs[arc], fits[k])
        around = fits[k]
        for step in range(-4, 5, 2):
            around += fits[(k + step) & (count - 1)]
        most, best = (around, k) if around > most else (most, best)
    for arc in range(_ARCS):
        coverage += arcs[arc] / _ARCS
    return coverage, best


@vector_kernel
def _limit_turn(factor: complex, max_turn: float) -> complex:
    if max_turn >= math.pi:
        return factor
    angle = min(max(math.atan2(factor.imag, factor.real), -max_turn), max_turn)
    return math.sqrt(_squared_size(factor)) * complex(math.cos(angle), math.sin(angle))


@vector_kernel
def _squared_size(number: complex) -> float:
    return number.real**2 + number.imag**2
