"""What the rest of an outline looks like from one of its points."""

import math

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers
from diskel.core.compiled import kernel, vector_kernel

RINGS, SECTORS = 5, 12

# A path is one number, its length above the vertex that it heads for, so that one minimum updates both.
_HEADING_BITS = 7
_HEADING = (1 << _HEADING_BITS) - 1
_STEPS_A_CELL = 256
_FAR = 1 << 29
_RING_GROWTH, _OUTER_RING = 2.0, 2.2  # rings widen outward; the last lies at this many mean distances


def inner_paths(points: Array) -> tuple[Floats, Integers]:
    """The shortest ways inside a polygon between its n complex vertices, of which there are at most 128.

    Gives their (n, n) lengths, and the vertex for which each heads first.
    """
    closed = np.append(points, points[0])
    paths, reflex = np.empty((len(points), len(points)), np.int32), np.empty(len(points), bool)
    _link_visible(closed.real.copy(), closed.imag.copy(), paths, reflex)
    _shorten_paths(paths, reflex)
    return (paths >> _HEADING_BITS).astype(np.float32) / _STEPS_A_CELL, paths & _HEADING


@vector_kernel
def _link_visible(x: Floats, y: Floats, paths: Integers, reflex: Booleans) -> None:
    """Enter the straight path between each two vertices that see each other. `x` and `y` end as they begin."""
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
def _shorten_paths(paths: Integers, reflex: Booleans) -> None:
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


def polar_histograms(distances: Floats, bearings: Floats) -> Floats:
    """(n, RINGS, SECTORS): where the others lie, from (n, m) distances and bearings, each shared among four bins.

    Square roots of the shares make the Euclidean distance between histograms Hellinger's.
    """
    rings = np.log1p(distances * (_RING_GROWTH / distances.mean())) * (
        (RINGS - 1) / math.log1p(_RING_GROWTH * _OUTER_RING)
    )
    counts = np.zeros((len(distances), RINGS, SECTORS), np.float32)
    _count(rings, bearings * (SECTORS / math.tau) + SECTORS, counts)
    return np.sqrt(counts / distances.shape[1])


@kernel
def _count(rings: Floats, sectors: Floats, counts: Floats) -> None:
    for i in range(len(rings)):
        for j in range(rings.shape[1]):
            if rings[i, j] > 0:
                ring, sector = min(int(rings[i, j]), RINGS - 2), int(sectors[i, j])
                outer, later = min(rings[i, j] - ring, 1.0), sectors[i, j] - sector
                here, there = sector % SECTORS, (sector + 1) % SECTORS
                counts[i, ring, here] += (1 - outer) * (1 - later)
                counts[i, ring, there] += (1 - outer) * later
                counts[i, ring + 1, here] += outer * (1 - later)
                counts[i, ring + 1, there] += outer * later


@vector_kernel
def touching_curvatures(x: Floats, y: Floats, normals: Floats, curvatures: Floats) -> None:
    """Fill (n, 2) with the curvature of the largest empty disc that touches each point: inside, then outside."""
    count = len(x)
    bends = np.empty(count, np.float32)
    for i in range(count):
        for j in range(count):
            dx, dy = x[j] - x[i], y[j] - y[i]
            # The added cell keeps roughness next to the point from counting as a wall.
            bends[j] = np.float32(2) * (dx * normals[i, 0] + dy * normals[i, 1]) / (dx * dx + dy * dy + np.float32(1))
        inside = outside = np.float32(0)
        for j in range(count):
            inside, outside = max(inside, bends[j]), min(outside, bends[j])
        curvatures[i, 0], curvatures[i, 1] = inside, -outside
