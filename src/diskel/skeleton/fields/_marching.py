"""Cheapest ways through a grid, by fast marching. Nodes count along the rows of flattened arrays."""

import math

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.skeleton.fields._grid import DOWN, LEFT, RIGHT, UP, neighbour

NO_NODE = -1

_STRAIGHT_RINGS = 6  # marching is least accurate at its source, so nearby nodes take the straight way
_RELAXATIONS = 6
_PROBE = 1.0  # how far inside a sample its node is sought


@kernel
def march(links: Integers, width: int, costs: Floats, sources: Integers, goal: int) -> Floats:
    """What it costs to reach each node from the nearest source; infinite for those that lie beyond the `goal`."""
    totals, settled = np.full(len(links), np.inf), np.zeros(len(links), np.bool_)
    keys, heap = np.empty(4 * len(links)), np.empty(4 * len(links), np.int64)
    size = 0
    for source in sources:
        totals[source] = 0
        size = _push(keys, heap, size, 0.0, source)
    while size:
        node = heap[0]
        size = _pop(keys, heap, size)
        if node == goal:
            break
        if settled[node]:
            continue
        settled[node] = True
        for direction in range(4):
            other = neighbour(links, width, node, direction)
            if settled[other]:
                continue
            across = totals[_cheaper(links, width, totals, other, LEFT, RIGHT)]
            down = totals[_cheaper(links, width, totals, other, UP, DOWN)]
            cost, gap = float(costs[other]), abs(across - down)
            total = min(across, down) + (cost if not gap < cost else (gap + math.sqrt(2 * cost**2 - gap**2)) / 2)
            if total < _STRAIGHT_RINGS:
                for source in sources:
                    straight = math.hypot(other % width - source % width, other // width - source // width) * cost
                    total = min(total, max(straight, totals[node] + 1e-9))
            if total < totals[other]:
                totals[other] = total
                size = _push(keys, heap, size, total, other)
    return totals


@kernel
def _cheaper(links: Integers, width: int, totals: Floats, node: int, one_way: int, other_way: int) -> int:
    """The cheaper of a node's two neighbours along one axis. The node stands in for a missing one."""
    first, second = neighbour(links, width, node, one_way), neighbour(links, width, node, other_way)
    return first if totals[first] <= totals[second] else second


@kernel
def _push(keys: Floats, heap: Integers, size: int, key: float, node: int) -> int:
    place = size
    while place and keys[(place - 1) >> 1] > key:
        keys[place], heap[place] = keys[(place - 1) >> 1], heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    keys[place], heap[place] = key, node
    return size + 1


@kernel
def _pop(keys: Floats, heap: Integers, size: int) -> int:
    size -= 1
    place, child = 0, 1
    while child < size:
        child += keys[child + 1] < keys[child]
        if keys[size] <= keys[child]:
            break
        keys[place], heap[place] = keys[child], heap[child]
        place, child = child, 2 * child + 1
    keys[place], heap[place] = keys[size], heap[size]
    return size


@kernel
def descend(links: Integers, width: int, totals: Floats, node: int) -> Floats:
    """The cheapest way from a node back to its source, as (n, 2) smooth points in cells.

    Each step goes along a row or a column, whichever keeps nearer to the true slope.
    """
    path = np.empty((len(links), 2))
    count, owed = 0, 0.0  # how far the steps along rows have fallen behind their share
    while True:
        path[count, 0], path[count, 1] = node % width, node // width
        count += 1
        across, down = _cheaper(links, width, totals, node, LEFT, RIGHT), _cheaper(links, width, totals, node, UP, DOWN)
        fall_across, fall_down = max(totals[node] - totals[across], 0.0), max(totals[node] - totals[down], 0.0)
        if not 0 < fall_across + fall_down < np.inf:
            break
        owed += fall_across / (fall_across + fall_down)
        if owed >= 0.5 and fall_across > 0:
            node, owed = across, owed - 1
        else:
            node = down if fall_down > 0 else across
    for _ in range(_RELAXATIONS):
        for axis in range(2):
            previous = path[0, axis]
            for k in range(1, count - 1):
                here = path[k, axis]
                path[k, axis], previous = (previous + 2 * here + path[k + 1, axis]) / 4, here
    return path[:count].copy()


@kernel
def reach_outline(width: int, distances: Floats, points: Floats) -> tuple[Floats, Integers]:
    """Carry the distances of nodes out to the outline's samples. Gives the node just inside each sample too."""
    count = len(points)
    reach, nodes = np.full(count, np.inf), np.full(count, NO_NODE)
    for i in range(count):
        x, y = points[i, 0], points[i, 1]
        inward = math.atan2(
            points[(i + 1) % count, 0] - points[i - 1, 0], points[i - 1, 1] - points[(i + 1) % count, 1]
        )
        inward_x, inward_y = math.cos(inward), math.sin(inward)
        nearest = np.inf
        for row in range(int(y) - 1, int(y) + 3):
            for column in range(int(x) - 1, int(x) + 3):
                # A node on the outer side may lie across a slit.
                if distances[row * width + column] < np.inf and (column - x) * inward_x + (row - y) * inward_y > 0:
                    gap = (column - x - _PROBE * inward_x) ** 2 + (row - y - _PROBE * inward_y) ** 2
                    if gap < nearest:
                        nearest, nodes[i] = gap, row * width + column
        if nodes[i] != NO_NODE:
            reach[i] = distances[nodes[i]] + math.hypot(nodes[i] % width - x, nodes[i] // width - y)
    # Samples at the very point of a spike have no node near; they are reached along the outline.
    alone = nodes == NO_NODE
    for step in (1, -1):
        for k in range(2 * count):
            i, previous = (step * k) % count, (step * (k - 1)) % count
            if alone[i] and reach[i] > reach[previous] + 1:
                reach[i], nodes[i] = reach[previous] + 1, nodes[previous]
    return reach, nodes
