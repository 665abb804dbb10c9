"""Exact distances to the nearest edge pixel.

One sweep down and up the image gives each pixel's gap to the nearest edge in its own column. The distance at a point is
then the least, along its row, of gap squared plus offset squared. Both steps use vector instructions, and the second is
paid only at the points that are asked for, which for edges is a few in a hundred.
"""

import math

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel, leaf_kernel

# Farther than any two pixels, yet small enough that its square fits 32 bits.
_NO_EDGE = 1 << 14


@kernel
def distance_maps(
    points: Integers, starts: Integers, indexes: Integers, height: int, width: int, stride: int
) -> Floats:
    """The distance to some images' edges, at every `stride`-th row and column."""
    maps = np.empty((len(indexes), (height - 1) // stride + 1, (width - 1) // stride + 1), np.float32)
    gaps = np.empty((height, width), np.int32)
    offsets = _squared_offsets(width)
    for place in range(len(indexes)):
        _column_gaps(points[starts[indexes[place]] : starts[indexes[place] + 1]], gaps)
        for row in range(maps.shape[1]):
            for column in range(maps.shape[2]):
                maps[place, row, column] = _distance_at(gaps, offsets, column * stride, row * stride)
    return maps


@kernel
def chamfer_distances(
    points: Integers, starts: Integers, indexes: Integers, query: Integers, to_query: Floats
) -> Floats:
    """The chamfer distance to some images from a query, given as its points and its distance map."""
    height, width = to_query.shape
    distances = np.empty(len(indexes))
    gaps = np.empty((height, width), np.int32)
    offsets = _squared_offsets(width)
    for place in range(len(indexes)):
        edges = points[starts[indexes[place]] : starts[indexes[place] + 1]]
        _column_gaps(edges, gaps)
        inward = outward = 0.0
        for point in range(len(edges)):
            inward += to_query[min(edges[point, 1], height - 1), min(edges[point, 0], width - 1)]
        for point in range(len(query)):
            outward += _distance_at(gaps, offsets, query[point, 0], query[point, 1])
        distances[place] = inward / len(edges) + outward / len(query)
    return distances


@kernel
def _squared_offsets(width: int) -> Integers:
    offsets = np.empty(2 * width, np.int32)
    for place in range(2 * width):
        offsets[place] = (place - width) * (place - width)
    return offsets


@leaf_kernel
def _column_gaps(edges: Integers, gaps: Integers) -> None:
    height, width = gaps.shape
    for row in range(height):
        for column in range(width):
            gaps[row, column] = _NO_EDGE
    for point in range(len(edges)):
        # Points from a file may lie anywhere, and nothing checks the bounds here.
        gaps[min(edges[point, 1], height - 1), min(edges[point, 0], width - 1)] = 0
    for row in range(1, height):
        _spread_gaps(gaps[row - 1], gaps[row])
    for row in range(height - 1, 0, -1):
        _spread_gaps(gaps[row], gaps[row - 1])


@leaf_kernel
def _spread_gaps(source: Integers, target: Integers) -> None:
    for column in range(len(target)):
        target[column] = min(target[column], np.int32(source[column] + 1))


@leaf_kernel
def _distance_at(gaps: Integers, offsets: Integers, x: int, y: int) -> float:
    width = gaps.shape[1]
    row, shift = np.uint64(y), np.uint64(width - np.int64(x))  # unsigned, to spare the loop a test for negative indexes
    least = np.int32(2**31 - 1)
    for column in range(width):
        least = min(least, np.int32(gaps[row, column] * gaps[row, column] + offsets[shift + np.uint64(column)]))
    return math.sqrt(np.float32(least))
