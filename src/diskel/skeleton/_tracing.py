"""Following a branch from its tip to the point where it ceases to exist.

Along a level curve, the field is least steep on a protrusion and steepest on an indentation. So branches lie where
the change of steepness along the curve, here called the skew, is zero. A branch ends where that zero vanishes.
"""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.skeleton._grid import DOWN, LEFT, OUTSIDE, RIGHT, UP, Grid

PROTRUSION, INDENTATION = 1.0, -1.0
NOBODY = -1

_UPHILL_X, _UPHILL_Y, _SKEW = range(3)
_SIDE_STEP, _SIDE_STEPS = 0.5, 4  # how far sideways a branch is sought after each step of one cell
_DRIFT = 2  # side steps taken toward a branch that is out of reach
_STEPS_TO_TRUST = 3
_LEAST_PROGRESS = 0.5  # cells inward for each step; a branch that gains less is only swaying from side to side
_AT_CENTER = 2.5
_CLEARANCE = 2  # cells from the outline within which the skew is too rough to end a branch


class Terrain(NamedTuple):
    """All that a branch needs to find its way."""

    grid: Grid
    values: Floats
    reach: Floats  # from the nearest centre
    slopes: Floats
    centers: Floats


@kernel
def measure_slopes(grid: Grid, values: Floats) -> Floats:
    """(height, width, 3): the uphill unit vector and the skew, which is NaN next to the outline and outside."""
    slopes = np.full((*grid.nodes.shape, 3), np.nan)
    log_steepness = np.full(len(values) + 1, np.nan)  # the spare entry is what OUTSIDE indexes
    for node in range(len(values)):
        dx, dy = _derivative(grid, values, node, LEFT), _derivative(grid, values, node, UP)
        steepness = math.sqrt(dx * dx + dy * dy) + 1e-12
        x, y = grid.points[node, 0], grid.points[node, 1]
        slopes[y, x, _UPHILL_X], slopes[y, x, _UPHILL_Y] = dx / steepness, dy / steepness
        log_steepness[node] = math.log(steepness * values[node])
    for node in range(len(values)):
        dx = log_steepness[grid.neighbours[node, RIGHT]] - log_steepness[grid.neighbours[node, LEFT]]
        dy = log_steepness[grid.neighbours[node, DOWN]] - log_steepness[grid.neighbours[node, UP]]
        x, y = grid.points[node, 0], grid.points[node, 1]
        slopes[y, x, _SKEW] = dy * slopes[y, x, _UPHILL_X] - dx * slopes[y, x, _UPHILL_Y]
    return slopes


@kernel
def _derivative(grid: Grid, values: Floats, node: int, backward: int) -> float:
    """The slope of a parabola through a node and its two arms, over the node's value, which may be tiny."""
    before, after = grid.neighbours[node, backward], grid.neighbours[node, backward + 1]
    back, ahead = grid.arms[node, backward], grid.arms[node, backward + 1]
    rise_before = 1.0 if before == OUTSIDE else 1 - values[before] / values[node]
    rise_after = -1.0 if after == OUTSIDE else values[after] / values[node] - 1
    return (rise_before * ahead / back + rise_after * back / ahead) / (back + ahead)


@kernel
def trace(
    terrain: Terrain, owners: Integers, branch: int, kind: float, node: int, base: float, patience: int
) -> tuple[Floats, bool]:
    """The path inward from a node beside the outline, in cells, and whether it reached a centre.

    The branch cannot end while its reach exceeds `base`, where its limb joins the rest. After that it ends where
    its zero vanishes, unless within `patience` steps it finds another that no branch owns. It then owns its nodes.
    """
    grid, values, reach, slopes, centers = terrain
    path, visited = np.empty((len(values) + 1, 2)), np.full(len(values) + 1, OUTSIDE)
    x, y = float(grid.points[node, 0]), float(grid.points[node, 1])
    count = kept = lost = found = 0
    major = False
    while count < len(values):
        path[count, 0], path[count, 1], visited[count] = x, y, node
        count += 1
        if not lost:
            kept = count
        for k in range(len(centers)):
            if not lost and math.hypot(x - centers[k, 0], y - centers[k, 1]) < _AT_CENTER:
                path[count, 0], path[count, 1], kept, major = centers[k, 0], centers[k, 1], count + 1, True
        may_end = reach[node] <= base
        if major or (may_end and owners[node] != NOBODY and owners[node] != branch):
            break
        next_x, next_y, on_branch = _step_along_branch(slopes, x, y, kind)
        if on_branch:
            found += 1
            lost = 0 if found >= _STEPS_TO_TRUST else lost
        elif lost or (may_end and _is_clear(slopes, x, y)):
            lost, found = lost + 1, 0
        if lost > patience:
            break
        ahead = OUTSIDE if math.isnan(next_x) else grid.nodes[round(next_y), round(next_x)]
        steps = min(count, _STEPS_TO_TRUST)
        if reach[ahead] < reach[visited[count - steps]] - _LEAST_PROGRESS * (steps - 1):
            x, y, node = next_x, next_y, ahead
        else:
            node = _highest_inward_neighbour(grid, values, reach, node)
            if node == OUTSIDE:
                break
            x, y = float(grid.points[node, 0]), float(grid.points[node, 1])
    for k in range(kept - major):
        for direction in range(4):
            beside = grid.neighbours[visited[k], direction]
            if owners[beside] == NOBODY:
                owners[beside] = branch
    return _relax(path, kept), major


@kernel
def _step_along_branch(slopes: Floats, x: float, y: float, kind: float) -> tuple[float, float, bool]:
    """Go one cell uphill, then sideways toward the branch. Gives NaN near the outline, and whether it was found."""
    up_x, up_y, skew = _interpolate(slopes, x, y)
    if math.isnan(skew):
        return np.nan, np.nan, False
    x, y = x + up_x, y + up_y
    skew = kind * _interpolate(slopes, x, y)[_SKEW]
    if math.isnan(skew):
        return np.nan, np.nan, False
    side = -_SIDE_STEP if skew > 0 else _SIDE_STEP
    side_x, side_y = -up_y * side, up_x * side
    for steps in range(_SIDE_STEPS):
        further = kind * _interpolate(slopes, x + (steps + 1) * side_x, y + (steps + 1) * side_y)[_SKEW]
        if math.isnan(further):
            return x, y, False
        if (further > 0) != (skew > 0):
            part = steps + skew / (skew - further)
            return x + part * side_x, y + part * side_y, True
        skew = further
    return x + _DRIFT * side_x, y + _DRIFT * side_y, False


@kernel
def _interpolate(slopes: Floats, x: float, y: float) -> tuple[float, float, float]:
    left, top = int(x), int(y)
    up_x = up_y = skew = 0.0
    for row in range(top, top + 2):
        for column in range(left, left + 2):
            weight = (1 - abs(x - column)) * (1 - abs(y - row))
            up_x += weight * slopes[row, column, _UPHILL_X]
            up_y += weight * slopes[row, column, _UPHILL_Y]
            skew += weight * slopes[row, column, _SKEW]
    return up_x, up_y, skew


@kernel
def _is_clear(slopes: Floats, x: float, y: float) -> bool:
    for row in range(round(y) - _CLEARANCE, round(y) + _CLEARANCE + 1):
        for column in range(round(x) - _CLEARANCE, round(x) + _CLEARANCE + 1):
            if math.isnan(slopes[row, column, _SKEW]):
                return False
    return True


@kernel
def _highest_inward_neighbour(grid: Grid, values: Floats, reach: Floats, node: int) -> int:
    """The way on through a limb too thin to measure slopes in."""
    best = OUTSIDE
    for direction in range(4):
        other = grid.neighbours[node, direction]
        if reach[other] < reach[node] and (best == OUTSIDE or values[other] > values[best]):
            best = other
    return best


@kernel
def _relax(path: Floats, count: int) -> Floats:
    """The first `count` points with the grid's steps smoothed out. The ends stay."""
    for _ in range(3):
        for axis in range(2):
            previous = path[0, axis]
            for k in range(1, count - 1):
                here = path[k, axis]
                path[k, axis], previous = (previous + 2 * here + path[k + 1, axis]) / 4, here
    return path[:count]
