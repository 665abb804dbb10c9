"""What the rest of an outline looks like from one of its points."""

import math

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel, vector_kernel

RINGS, SECTORS = 5, 12

# A path is one number, its length above the vertex that it heads for, so that one minimum updates both.
_HEADING_BITS = 7
_HEADING = (1 << _HEADING_BITS) - 1
_STEPS_A_CELL = 256
_FAR = 1 << 29
_RING_GROWTH, _OUTER_RING = 1.6, 2.2  # in mean distances: where rings have grown fourfold, and where the last lies


@kernel
def inner_paths(x: Floats, y: Floats) -> Integers:
    """(n, n): the shortest ways inside a polygon between its vertices, of which there are at most 128.

    `x` and `y` end as they begin. `unpack_length` and `unpack_heading` read an entry.
    """
    count = len(x) - 1
    paths, reflex = np.empty((count, count), np.int32), np.empty(count, np.int32)
    _link_visible(x, y, paths, reflex)
    _shorten_paths(paths, reflex)
    return paths


@kernel
def unpack_length(path: int) -> np.float32:
    return np.float32(path >> _HEADING_BITS) * np.float32(1 / _STEPS_A_CELL)


@kernel
def unpack_heading(path: int) -> int:
    """The vertex for which a path heads first."""
    return path & _HEADING


@vector_kernel
def _link_visible(x: Floats, y: Floats, paths: Integers, reflex: Integers) -> None:
    """Enter the straight path between each two vertices that see each other."""
    count = len(paths)
    side = np.empty((count, count), np.float32)  # of each vertex, relative to each edge; positive is inside
    for i in range(count):
        for k in range(count):
            side[i, k] = (x[k + 1] - x[k]) * (y[i] - y[k]) - (y[k + 1] - y[k]) * (x[i] - x[k])
        side[i, i] = side[i, i - 1] = 0
    for i in range(count):
        convex = side[(i + 1) % count, i - 1] >= 0
        reflex[i] = not convex
        for j in range(i, count):
            dx, dy = x[j] - x[i], y[j] - y[i]
            visible = j <= i + 1 or j - i == count - 1
            if not visible and (side[j, i] >= 0) + (side[j, i - 1] >= 0) > convex:
                crossings = np.int32(0)
                for k in range(count):
                    ends = (dx * (y[k] - y[i]) - dy * (x[k] - x[i])) * (dx * (y[k + 1] - y[i]) - dy * (x[k + 1] - x[i]))
                    crossings = np.int32(crossings + ((side[i, k] * side[j, k] < 0) & (ends < 0)))
                visible = crossings == 0
            length = math.ceil(math.sqrt(dx * dx + dy * dy) * _STEPS_A_CELL) << _HEADING_BITS if visible else _FAR
            paths[i, j], paths[j, i] = length | j, length | i


@kernel
def _shorten_paths(paths: Integers, reflex: Integers) -> None:
    """Floyd and Warshall's shortest paths, in place.

    A path bends only at reflex vertices. The others are tried too if one is left without a path, which happens
    where the samples of a hairline cross.
    """
    count = len(paths)
    onward = np.empty(count, np.int32)
    for attempt in range(2):
        for via in range(count):
            if reflex[via] != attempt:
                for j in range(count):
                    onward[j] = paths[via, j] & ~_HEADING
                for i in range(count):
                    before = paths[i, via]
                    for j in range(count if before < _FAR and i != via else 0):
                        paths[i, j] = min(paths[i, j], np.int32(before + onward[j]))
        longest = np.int32(0)
        for i in range(count):
            for j in range(count):
                longest = max(longest, paths[i, j])
        if longest < _FAR:
            break


@vector_kernel
def polar_coordinates(x: Floats, y: Floats, normals: Floats, distances: Floats, sectors: Floats) -> None:
    """Fill (m, n) with how far each of m vertices is from n even ones among them, and in which sector of its normal.

    The sectors are those of a diamond: within four degrees of even ones, and far quicker to find.
    """
    count = distances.shape[1]
    own, one = np.empty((4, count), np.float32), np.float32(1)
    for i in range(count):
        vertex, sample = i * (len(distances) // count), i * (len(normals) // count)
        own[0, i], own[1, i], own[2, i], own[3, i] = x[vertex], y[vertex], normals[sample, 0], normals[sample, 1]
    for j in range(len(distances)):
        for i in range(count):
            dx, dy = x[j] - own[0, i], y[j] - own[1, i]
            ahead, aside = dx * own[2, i] + dy * own[3, i], dy * own[2, i] - dx * own[3, i]
            quarters = one - ahead / (abs(ahead) + abs(aside) + np.float32(1e-9))
            distances[j, i] = math.sqrt(dx * dx + dy * dy)
            sectors[j, i] = (quarters if aside >= 0 else np.float32(4) - quarters) * np.float32(SECTORS / 4)


@vector_kernel
def polar_histograms(distances: Floats, sectors: Floats, features: Floats) -> None:
    """Fill (RINGS * SECTORS, n) with the others' `polar_coordinates`, each shared among four bins.

    Square roots of the shares make the Euclidean distance between histograms Hellinger's.
    """
    others, count = distances.shape
    total, one = np.float32(0), np.float32(1)
    for j in range(others):
        for i in range(count):
            total += distances[j, i]
    growth = np.float32(_RING_GROWTH * total / distances.size)
    outermost = np.float32((RINGS - 1) * (1 + _RING_GROWTH / _OUTER_RING))
    # A spare ring and two spare sectors save a test for each at the edges.
    counts = np.zeros((count, RINGS + 1, SECTORS + 2), np.float32)
    rings = np.empty(count, np.float32)
    for j in range(others):
        for i in range(count):
            rings[i] = min(outermost * distances[j, i] / (distances[j, i] + growth), np.float32(RINGS - 1))
        for i in range(count):
            if rings[i] > 0:
                ring, sector = np.uint32(rings[i]), np.uint32(sectors[j, i])
                outer, later = rings[i] - np.float32(ring), sectors[j, i] - np.float32(sector)
                counts[i, ring, sector] += (one - outer) * (one - later)
                counts[i, ring, sector + np.uint32(1)] += (one - outer) * later
                counts[i, ring + np.uint32(1), sector] += outer * (one - later)
                counts[i, ring + np.uint32(1), sector + np.uint32(1)] += outer * later
    for i in range(count):
        for r in range(RINGS):
            counts[i, r, 0] += counts[i, r, SECTORS]
            for s in range(SECTORS):
                features[r * SECTORS + s, i] = math.sqrt(counts[i, r, s] / np.float32(others))


@vector_kernel
def touching_curvatures(x: Floats, y: Floats, normals: Floats, curvatures: Floats, slack: float = 0.0) -> None:
    """Fill (n, 2) with the curvature of the largest empty disc that touches each point: inside, then outside.

    Where a disc runs along the outline, roughness may reach into it by `slack`.
    """
    count = len(x)
    own = np.empty((4, count), np.float32)  # rows, so that the points are worked on side by side
    for i in range(count):
        own[0, i], own[1, i], own[2, i], own[3, i] = normals[i, 0], normals[i, 1], 0, 0
    normal_x, normal_y, inside, outside = own[0], own[1], own[2], own[3]
    for j in range(count):
        other_x, other_y = x[j], y[j]
        for i in range(count):
            dx, dy = other_x - x[i], other_y - y[i]
            # The added cell keeps roughness next to the point from counting as a wall.
            scale = np.float32(1) / (dx * dx + dy * dy + np.float32(1))
            ahead, aside = dx * normal_x[i] + dy * normal_y[i], dx * normal_y[i] - dy * normal_x[i]
            give = np.float32(slack) * aside * aside * scale
            inside[i], outside[i] = max(inside[i], (ahead - give) * scale), min(outside[i], (ahead + give) * scale)
    for i in range(count):
        curvatures[i, 0], curvatures[i, 1] = 2 * inside[i], -2 * outside[i]
