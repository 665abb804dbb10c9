"""Cheapest ways through a grid, by fast marching. Nodes count along the rows of flattened arrays."""

import math

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.core.heap import pop, push
from diskel.skeleton.fields._grid import greatest, neighbors

NO_NODE = -1

_STRAIGHT_RINGS = 6  # marching is least accurate at its source, so nearby nodes take the straight way
_LEAST_DEPTH = np.float32(0.5)  # cells; all that is thinner is a hairline
_RELAXATIONS = 6
_PROBE = 1.0  # how far inside a sample its node is sought


@kernel
def march(links: Integers, depth: Floats, along_ridges: bool, sources: Integers, goal: int) -> Floats:
    """What it costs to reach each node from the nearest source; infinite for those that lie beyond the `goal`.

    A step costs its length or, `along_ridges`, that over the sixth power of the depth.
    """
    count, width, depths = len(links), depth.shape[1], depth.ravel()
    totals, costs, settled = np.empty(count), np.empty(count, np.float32), np.empty(count, np.bool_)
    deepest = depths[greatest(depths)]
    for node in range(count):
        ratio = deepest / max(depths[node], _LEAST_DEPTH) if along_ridges else np.float32(1)
        square = np.float64(ratio * ratio)
        totals[node], costs[node], settled[node] = np.inf, square * square * square, False
    keys, heap = np.empty(4 * count), np.empty(4 * count, np.int64)
    size = len(sources)
    for k in range(size):
        totals[sources[k]], keys[k], heap[k] = 0, 0, sources[k]
    while size:
        node = heap[0]
        size = pop(keys, heap, size)
        if node == goal:
            break
        if settled[np.uint64(node)]:
            continue
        settled[np.uint64(node)] = True
        for other in neighbors(links, width, node):
            at = np.uint64(other)  # An unsigned index needs no test for wrapping around.
            if settled[at]:
                continue
            left, right, up, below = neighbors(links, width, other)
            across = min(totals[np.uint64(left)], totals[np.uint64(right)])
            down = min(totals[np.uint64(up)], totals[np.uint64(below)])
            cost, gap = float(costs[at]), abs(across - down)
            total = min(across, down) + (cost if not gap < cost else (gap + math.sqrt(2 * cost**2 - gap**2)) / 2)
            if total < _STRAIGHT_RINGS:
                for source in sources:
                    straight = math.hypot(other % width - source % width, other // width - source // width) * cost
                    total = min(total, max(straight, totals[node] + 1e-9))
            if total < totals[at]:
                totals[at] = total
                size = push(keys, heap, size, total, other)
    return totals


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
        left, right, up, below = neighbors(links, width, node)
        across, down = left if totals[left] <= totals[right] else right, up if totals[up] <= totals[below] else below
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
    return path[:count]


@kernel
def reach_outline(width: int, distances: Floats, points: Floats) -> tuple[Floats, Integers]:
    """Carry the distances of nodes out to the outline's samples. Gives the node just inside each sample too."""
    count = len(points)
    reach, nodes, alone = np.empty(count), np.empty(count, np.int64), np.empty(count, np.bool_)
    for i in range(count):
        x, y = points[i, 0], points[i, 1]
        inward = math.atan2(
            points[(i + 1) % count, 0] - points[i - 1, 0], points[i - 1, 1] - points[(i + 1) % count, 1]
        )
        inward_x, inward_y = math.cos(inward), math.sin(inward)
        nearest, reach[i], nodes[i] = np.inf, np.inf, NO_NODE
        for row in range(int(y) - 1, int(y) + 3):
            for column in range(int(x) - 1, int(x) + 3):
                # A node on the outer side may lie across a slit.
                if distances[row * width + column] < np.inf and (column - x) * inward_x + (row - y) * inward_y > 0:
                    gap = (column - x - _PROBE * inward_x) ** 2 + (row - y - _PROBE * inward_y) ** 2
                    if gap < nearest:
                        nearest, nodes[i] = gap, row * width + column
        alone[i] = nodes[i] == NO_NODE
        if not alone[i]:
            reach[i] = distances[nodes[i]] + math.hypot(nodes[i] % width - x, nodes[i] // width - y)
    # Samples at the very point of a spike have no node near; they are reached along the outline.
    for step in (1, -1):
        for k in range(2 * count):
            i, previous = (step * k) % count, (step * (k - 1)) % count
            if alone[i] and reach[i] > reach[previous] + 1:
                reach[i], nodes[i] = reach[previous] + 1, nodes[previous]
    return reach, nodes
