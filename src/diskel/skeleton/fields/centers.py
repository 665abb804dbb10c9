"""Where a field diffuses to: one centre, or two for a dumbbell."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.skeleton.fields._grid import neighbour
from diskel.skeleton.fields._marching import NO_NODE
from diskel.skeleton.fields.solver import Solver

# A fixed count keeps the centre a continuous function of the shape; stopping when one peak is left would not.
_DIFFUSIONS = 3
_FADE = 2.0  # the source halves where the squared distance from the centroid is this many times its mean

# A dumbbell has just one other peak nearly as deep as its first, with a narrow neck between them.
_LOBE_DEPTH = 0.8
_NECK_DEPTH = 0.6
_MOST_LOBE_AREA = 16  # squares of its depth; a longer lobe is a stretch of a ribbon


class Centers(NamedTuple):
    """The centres of a field."""

    nodes: Integers  # (k,)
    points: Floats  # (k, 2) in cells, between the nodes
    middle: int  # the node from which limbs are measured: the centre, or a dumbbell's neck


def find_centers(solver: Solver, links: Integers, depth: Floats) -> Centers:
    """Diffuse the depth until its highest peak stands in the bulk of the shape."""
    nodes = np.flatnonzero(solver.inside)
    flat = depth.ravel()
    lobe, neck = _find_second_lobe(links.ravel(), depth.shape[1], flat, nodes[np.argsort(-flat[nodes])])
    if lobe != NO_NODE:
        peaks = np.array([depth.argmax(), lobe])
        return Centers(peaks, _summits(depth, peaks), neck)

    # A source that fades away from the centroid settles what depth leaves open, as along a ribbon.
    y, x = np.divmod(nodes, depth.shape[1])
    squares = (x - x.mean()) ** 2 + (y - y.mean()) ** 2
    fade = np.zeros(depth.shape)
    fade[solver.inside] = 1 / (1 + squares / (_FADE * squares.mean() + 1))
    values = depth**2
    for _ in range(_DIFFUSIONS):
        values = solver.solve(values * fade)
    peaks = np.array([values.argmax()])
    return Centers(peaks, _summits(values, peaks), int(peaks[0]))


def _summits(values: Floats, peaks: Integers) -> Floats:
    """The top of a parabola through each peak and its neighbours."""
    flat, steps = values.ravel(), np.array([1, values.shape[1]])
    before, after = (flat[peaks, None] - flat[peaks[:, None] + sign * steps] for sign in (-1, 1))
    shift = (before - after) / (2 * np.abs(before + after) + np.finfo(np.float32).tiny)
    return np.transpose(np.divmod(peaks, values.shape[1])[::-1]) + shift.clip(-0.5, 0.5)


@kernel
def _find_second_lobe(links: Integers, width: int, depth: Floats, descending: Integers) -> tuple[int, int]:
    """The peak of a dumbbell's lesser lobe and the neck that leads to it, or NO_NODE twice.

    Lowers a water level from the top; where two islands meet, the lower one's peak has found its neck.
    """
    island, areas = np.full(len(depth), NO_NODE), np.full(len(depth), 1)
    lobes, lobe, neck, compact = 0, NO_NODE, NO_NODE, False
    for node in descending:
        island[node] = peak = node
        for direction in range(4):
            other = neighbour(links, width, node, direction)
            if island[other] == NO_NODE:
                continue
            while island[other] != other:
                island[other] = island[island[other]]
                other = island[other]
            if other == peak:
                continue
            if depth[other] >= depth[peak]:
                peak, other = other, peak
            island[other] = peak
            if depth[other] > _LOBE_DEPTH * depth[descending[0]] and depth[node] < _NECK_DEPTH * depth[other]:
                lobes, lobe, neck = lobes + 1, other, node
                compact = max(areas[other], areas[peak]) < _MOST_LOBE_AREA * depth[other] ** 2
            areas[peak] += areas[other]
    return (lobe, neck) if lobes == 1 and compact else (NO_NODE, NO_NODE)
