"""Where a field diffuses to: one centre, or two for a dumbbell."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import leaf_kernel
from diskel.skeleton.fields._grid import neighbors
from diskel.skeleton.fields._marching import NO_NODE
from diskel.skeleton.fields.solver import Solver

# A fixed count keeps the centre a continuous function of the shape; stopping when one peak is left would not.
_DIFFUSIONS = 3
_FADE = 2.0  # the source halves where the squared distance from the centroid is this many times its mean
_TINY = float(np.finfo(np.float32).tiny)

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
    flat = depth.ravel()
    nodes = (flat > 0).nonzero()[0]
    descending = nodes[(-flat[nodes]).argsort()]
    lobe, neck = _find_second_lobe(links, depth.shape[1], flat, descending, *np.empty((2, len(flat)), np.int64))
    if lobe != NO_NODE:
        return _centers_at([int(depth.argmax()), lobe], depth, neck)

    # A source that fades away from the centroid settles what depth leaves open, as along a ribbon.
    fade, values = np.zeros(depth.shape), depth**2
    _fade_outward(depth, fade)
    for _ in range(_DIFFUSIONS):
        values = solver(values * fade)
    peak = int(values.argmax())
    return _centers_at([peak], values, peak)


def _centers_at(peaks: list[int], values: Floats, middle: int) -> Centers:
    """Each lies at the top of a parabola through its peak and that one's neighbours."""
    width = values.shape[1]

    def shift(peak: int, step: int) -> float:
        before, after = values.item(peak) - values.item(peak - step), values.item(peak) - values.item(peak + step)
        return min(max((before - after) / (2 * abs(before + after) + _TINY), -0.5), 0.5)

    points = [(peak % width + shift(peak, 1), peak // width + shift(peak, width)) for peak in peaks]
    return Centers(np.array(peaks), np.array(points), middle)


@leaf_kernel
def _fade_outward(depth: Floats, fade: Floats) -> None:
    count = sum_x = sum_y = sum_squares = 0
    for y in range(depth.shape[0]):
        for x in range(depth.shape[1]):
            if depth[y, x] > 0:
                count, sum_x, sum_y, sum_squares = count + 1, sum_x + x, sum_y + y, sum_squares + x * x + y * y
    mean_x, mean_y = sum_x / count, sum_y / count
    halved_at = _FADE * (sum_squares / count - mean_x * mean_x - mean_y * mean_y) + 1
    for y in range(depth.shape[0]):
        for x in range(depth.shape[1]):
            fade[y, x] = halved_at / (halved_at + (x - mean_x) * (x - mean_x) + (y - mean_y) * (y - mean_y))


@leaf_kernel
def _find_second_lobe(
    links: Integers, width: int, depth: Floats, descending: Integers, island: Integers, areas: Integers
) -> tuple[int, int]:
    """The peak of a dumbbell's lesser lobe and the neck that leads to it, or NO_NODE twice.

    Lowers a water level from the top; where two islands meet, the lower one's peak has found its neck.
    `island` and `areas` are scratch, with a place for each node.
    """
    for node in range(len(depth)):
        island[node] = NO_NODE
    lobe_depth, high_islands = _LOBE_DEPTH * depth[descending[0]], 0
    lobes, lobe, neck, compact = 0, NO_NODE, NO_NODE, False
    for node in descending:
        if depth[node] <= lobe_depth and high_islands == 1:
            break
        island[node] = peak = node
        areas[node] = 1
        high_islands += depth[node] > lobe_depth
        for other in neighbors(links, width, node):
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
            high_islands -= depth[other] > lobe_depth
            if depth[other] > lobe_depth and depth[node] < _NECK_DEPTH * depth[other]:
                lobes, lobe, neck = lobes + 1, other, node
                compact = max(areas[other], areas[peak]) < _MOST_LOBE_AREA * depth[other] ** 2
            areas[peak] += areas[other]
    return (lobe, neck) if lobes == 1 and compact else (NO_NODE, NO_NODE)
