"""Where a field diffuses to: one centre, or two for a dumbbell."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel, leaf_kernel
from diskel.core.heap import pop, push
from diskel.skeleton.fields._cholesky import Factor, solve
from diskel.skeleton.fields._grid import greatest, neighbors
from diskel.skeleton.fields._marching import NO_NODE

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


@kernel
def find_centers(factor: Factor, links: Integers, depth: Floats) -> tuple[Integers, Floats, int]:
    """The fields of `Centers`. It diffuses the depth until its highest peak stands in the bulk of the shape."""
    values: Floats = np.empty(depth.shape)
    nodes = np.empty(2, np.int64)
    flat, depths = values.ravel(), depth.ravel()
    nodes[1], middle = _find_second_lobe(links, depth.shape[1], depths)
    is_dumbbell = middle != NO_NODE
    for node in range(len(flat)):
        flat[node] = depths[node] if is_dumbbell else depths[node] * depths[node]
    if not is_dumbbell:
        # A source that fades away from the centroid settles what depth leaves open, as along a ribbon.
        for _ in range(_DIFFUSIONS):
            _fade_outward(depth, values)
            values = solve(factor, values)
    flat, points = values.ravel(), np.empty((1 + is_dumbbell, 2))
    nodes[0] = greatest(flat)
    for k in range(len(points)):
        y, x = divmod(nodes[k], depth.shape[1])
        points[k, 0], points[k, 1] = x + _summit(flat, nodes[k], 1), y + _summit(flat, nodes[k], depth.shape[1])
    return nodes[: len(points)], points, middle if is_dumbbell else nodes[0]


@leaf_kernel
def _summit(values: Floats, peak: int, step: int) -> float:
    """How many steps from a peak lies the top of the parabola through it and its neighbours."""
    before, after = values[peak] - values[peak - step], values[peak] - values[peak + step]
    return min(max((before - after) / (2 * abs(before + after) + _TINY), -0.5), 0.5)


@leaf_kernel
def _fade_outward(depth: Floats, values: Floats) -> None:
    count = sum_x = sum_y = sum_squares = 0
    for y in range(depth.shape[0]):
        for x in range(depth.shape[1]):
            if depth[y, x] > 0:
                count, sum_x, sum_y, sum_squares = count + 1, sum_x + x, sum_y + y, sum_squares + x * x + y * y
    mean_x, mean_y = sum_x / count, sum_y / count
    halved_at = _FADE * (sum_squares / count - mean_x * mean_x - mean_y * mean_y) + 1
    for y in range(depth.shape[0]):
        for x in range(depth.shape[1]):
            values[y, x] *= halved_at / (halved_at + (x - mean_x) * (x - mean_x) + (y - mean_y) * (y - mean_y))


@kernel
def _find_second_lobe(links: Integers, width: int, depth: Floats) -> tuple[int, int]:
    """The peak of a dumbbell's lesser lobe and the neck that leads to it, or NO_NODE twice.

    Lowers a water level from the top; where two islands meet, the lower one's peak has found its neck.
    """
    island, areas = np.empty(len(depth), np.int64), np.empty(len(depth), np.int64)
    keys, heap, size = np.empty(len(depth)), np.empty(len(depth), np.int64), 0
    for node in range(len(depth)):
        island[node] = NO_NODE
        if depth[node] > 0:
            size = push(keys, heap, size, -np.float64(depth[node]), node)
    lobe_depth, high_islands = _LOBE_DEPTH * depth[greatest(depth)], 0
    lobes, lobe, neck, compact = 0, NO_NODE, NO_NODE, False
    while size:
        node = heap[0]
        size = pop(keys, heap, size)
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
