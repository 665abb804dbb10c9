"""Reading an alignment's tables: which points it joins, how far it turns the shape, and where it fits badly."""

import math

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.matching._alignment import BAND, GAP, SLACK, STEP, Workspace, cost_between, squared_step
from diskel.matching._lanes import LANES
from diskel.matching.features import POINTS


@kernel
def trace_best(work: Workspace, mirrored: int, spots: Integers, others: Integers, limit: float, price: float) -> float:
    """After `align`, put in ``work.path`` the best alignment, where each radian turned past `limit` has a price.

    `spots` and `others` are the (POINTS, 2) points of the two shapes. Gives the alignment's total.
    """
    totals, ends = work.totals[mirrored, POINTS], work.ends
    for lane in range(LANES):
        ends[lane] = BAND
        for end in range(BAND - SLACK, BAND + SLACK + 1):
            if totals[end, lane] < totals[ends[lane], lane]:
                ends[lane] = end
    best, best_lane, tried = math.inf, 0, 0
    while True:  # cheapest first, so that few are traced
        lane, total = -1, best
        for other in range(LANES):
            if not tried >> other & 1 and totals[ends[other], other] < total:
                lane, total = other, totals[ends[other], other]
        _trace(work, mirrored, best_lane if lane < 0 else lane)
        if lane < 0:
            return best
        excess = abs(_turn(work.path, mirrored, spots, others)) - limit
        if excess <= 0:
            return total
        tried |= 1 << lane
        if math.hypot(total, price * excess) < best:
            best, best_lane = math.hypot(total, price * excess), lane


@kernel
def _trace(work: Workspace, mirrored: int, lane: int) -> None:
    """Fill ``work.path`` with the point of the second shape, counted on past POINTS, for each point of the first."""
    totals, offset = work.totals[mirrored], work.ends[lane]
    for point in range(POINTS - 1, -1, -1):
        while offset and totals[point + 1, offset, lane] == totals[point + 1, offset - 1, lane] + GAP:
            offset -= 1
        skipped = totals[point + 1, offset, lane] == totals[point, offset + 1, lane] + GAP
        work.path[point] = POINTS + lane * STEP + point + offset - BAND + 0.5 * skipped
        offset += skipped


@kernel
def _turn(path: Floats, mirrored: int, spots: Integers, others: Integers) -> float:
    way, along, across = 1 - 2 * mirrored, 0, 0
    for point in range(POINTS):
        i, j = way * point % POINTS, int(path[point]) % POINTS
        along += way * spots[i, 0] * others[j, 0] + spots[i, 1] * others[j, 1]
        across += way * spots[i, 0] * others[j, 1] - spots[i, 1] * others[j, 0]
    return math.atan2(across, along)


@kernel
def refine_path(work: Workspace, mirrored: int) -> None:
    """Slide each point of ``work.path`` to where it fits best between two points, and make the path one smooth lap."""
    path, rough = work.path, work.spare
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


@kernel
def read_path(work: Workspace, mirrored: int, backward: bool, places: Floats, costs: Floats) -> None:
    """Fill in each point's place on the other shape and its cost, for the first shape or, `backward`, the second."""
    path, way = work.path, 1 - 2 * mirrored
    if backward:
        path, i = work.spare, -3 * POINTS
        for j in range(POINTS):
            while _at(work.path, i + 1) <= j:
                i += 1
            path[j] = i + (j - _at(work.path, i)) / (_at(work.path, i + 1) - _at(work.path, i))
    for k in range(POINTS):
        partner = math.floor(path[k] + 0.5)
        i, j = (partner, k) if backward else (k, partner)
        point = k if backward else way * k % POINTS
        places[point] = (way if backward else 1) * path[k] / POINTS + 4
        places[point] -= np.floor(places[point])
        stretch = abs((_at(path, k + 1) - _at(path, k - 1)) / 2 - 1)
        costs[point] = cost_between(work, mirrored, i, j) + GAP * stretch


@kernel
def _at(path: Floats, point: int) -> float:
    """A path's value at any point, on whichever lap."""
    return path[point % POINTS] + point // POINTS * POINTS
