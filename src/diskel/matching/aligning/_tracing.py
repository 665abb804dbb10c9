"""Reading an alignment's tables: which points it joins, how far it turns the shape, and where it fits badly."""

import math

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import leaf_kernel
from diskel.core.lanes import LANES
from diskel.matching.aligning._alignment import BAND, GAP, SLACK, Workspace, cost_between, gaps_left_out, squared_step
from diskel.matching.aligning.layout import POINTS, STEP

_CHORD = 2  # in points: the stretches whose directions and lengths tell whether two outlines differ rigidly


@leaf_kernel
def trace_best(work: Workspace, mirrored: int, spots: Integers, others: Integers, limit: float, price: float) -> float:
    """After `align`, put in ``work.paths[0]`` the best alignment, where each radian turned past `limit` has a price.

    `spots` and `others` are the (POINTS, 2) points of the two shapes. Gives the alignment's total.
    """
    best, best_lane, tried = math.inf, 0, 0
    while True:  # cheapest first, so that few are traced
        lane, total = -1, best
        for other in range(LANES):
            if not tried >> other & 1 and work.cheapest[other, mirrored] < total:
                lane, total = other, work.cheapest[other, mirrored]
        _trace(work, mirrored, best_lane if lane < 0 else lane)
        if lane < 0:
            return best
        excess = abs(_turn(work.paths[0], mirrored, spots, others)) - limit
        if excess <= 0:
            return total
        tried |= 1 << lane
        total = math.sqrt(total**2 + (price * excess) ** 2)
        if total < best:
            best, best_lane = total, lane


@leaf_kernel
def _trace(work: Workspace, mirrored: int, lane: int) -> None:
    """For each point of the first shape, find its point of the second, counted on past POINTS."""
    totals, offset = work.totals, BAND - SLACK
    while totals[POINTS, offset, lane, mirrored] + gaps_left_out(offset) != work.cheapest[lane, mirrored]:
        offset += 1
    for point in range(POINTS - 1, -1, -1):
        total = totals[point + 1, offset, lane, mirrored]
        while offset and total == totals[point + 1, offset - 1, lane, mirrored]:
            offset -= 1
        skipped = total == totals[point, offset + 1, lane, mirrored]
        work.paths[0, point] = POINTS + lane * STEP + point + offset - BAND + 0.5 * skipped
        offset += skipped


@leaf_kernel
def _turn(path: Floats, mirrored: int, spots: Integers, others: Integers) -> float:
    way, along, across = 1 - 2 * mirrored, 0, 0
    for point in range(POINTS):
        i, j = _own(point, mirrored), int(path[point]) % POINTS
        along += way * spots[i, 0] * others[j, 0] + spots[i, 1] * others[j, 1]
        across += way * spots[i, 0] * others[j, 1] - spots[i, 1] * others[j, 0]
    return math.atan2(across, along)


@leaf_kernel
def rigid_misfit(work: Workspace, mirrored: int, spots: Integers, others: Integers) -> float:
    """How much the chords that the path joins differ, after the best turn and scaling, as a share of their length."""
    path, own, other, along, across = work.paths[0], 0.0, 0.0, 0.0, 0.0
    for point in range(POINTS):
        i, before = _own(point, mirrored), _own(point - _CHORD, mirrored)
        x, y = (1 - 2 * mirrored) * (spots[i, 0] - spots[before, 0]), spots[i, 1] - spots[before, 1]
        (end_x, end_y), (start_x, start_y) = _spot(others, path[point]), _spot(others, path[point - _CHORD])
        u, v = end_x - start_x, end_y - start_y
        own, other = own + x * x + y * y, other + u * u + v * v
        along, across = along + x * u + y * v, across + x * v - y * u
    return math.sqrt(max(0.0, 1 - (along**2 + across**2) / (own * other)))


@leaf_kernel
def _spot(spots: Integers, place: float) -> tuple[float, float]:
    i, j, part = int(place) % POINTS, int(place + 1) % POINTS, place - int(place)
    return spots[i, 0] + part * (spots[j, 0] - spots[i, 0]), spots[i, 1] + part * (spots[j, 1] - spots[i, 1])


@leaf_kernel
def _own(point: int, mirrored: int) -> int:
    """Which of the first shape's points comes at some place on the path."""
    return (-1 - point if mirrored else point) % POINTS


@leaf_kernel
def refine_path(work: Workspace, mirrored: int) -> None:
    """Slide each point of the path to where it fits best between two points, and make the path one smooth lap."""
    path, rough = work.paths[0], work.paths[1]
    for i in range(POINTS):
        rough[i] = path[i]
        j = int(path[i])
        for way in range(-1, 2 if j == path[i] else -1, 2):
            step = squared_step(work, j, j + way) + 1
            here, there = cost_between(work, mirrored, i, j), cost_between(work, mirrored, i, j + way) + 1
            rough[i] += way * min(max(0.5 + (here**2 - there**2) / (2 * step), 0.0), 0.5)
    for i in range(1, POINTS):
        rough[i] = min(max(rough[i], rough[i - 1]), rough[0] + POINTS)
    for i in range(POINTS):
        path[i] = (_at(rough, i - 1) + 2 * rough[i] + _at(rough, i + 1)) / 4


@leaf_kernel
def read_path(work: Workspace, mirrored: int, backward: bool, places: Floats, costs: Floats) -> None:
    """Fill in each point's place on the other shape and its cost, for the first shape or, `backward`, the second."""
    path = forward = work.paths[0]
    if backward:
        path, i = work.paths[1], -3 * POINTS
        for j in range(POINTS):
            while _at(forward, i + 1) <= j:
                i += 1
            path[j] = i + (j - _at(forward, i)) / (_at(forward, i + 1) - _at(forward, i))
    for k in range(POINTS):
        partner = math.floor(path[k] + 0.5)
        i, j = (partner, k) if backward else (k, partner)
        point = k if backward else _own(k, mirrored)
        places[point] = (-1 - path[k] if backward and mirrored else path[k]) / POINTS + 4
        places[point] -= np.floor(places[point])
        stretch = abs((_at(path, k + 1) - _at(path, k - 1)) / 2 - 1)
        costs[point] = cost_between(work, mirrored, i, j) + GAP * stretch


@leaf_kernel
def _at(path: Floats, point: int) -> float:
    """A path's value at any point, on whichever lap."""
    return path[point % POINTS] + point // POINTS * POINTS
