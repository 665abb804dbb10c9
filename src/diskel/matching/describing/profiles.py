"""What a skeleton and its parts say of each point of the outline, and of the shape's proportions as a whole."""

import math

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.core.rings import arc_lengths, smooth
from diskel.matching.aligning.layout import POINTS
from diskel.matching.describing._simplifying import even_samples
from diskel.matching.describing.features import PROFILE, MeasuredView, at_scales, clearances, inward_normals
from diskel.matching.describing.views import SAMPLES
from diskel.skeleton import Skeleton
from diskel.skeleton.outline import UNIT

PROFILES = {
    "protrusion": "whether one starts here",
    "indentation": "whether one starts here",
    "reach": "how far the centre is, inside the shape",
    "steepness": "how fast the field rises from here",
    "part length": "of the part that the point lies on",
    "part base": "the width at which that part joins its parent",
    "axis": "how far the nearest protrusion or centre is",
    "sweep": "how squarely the point faces the centre",
    "thickness": "the radius of the largest disc inside that touches the point",
}

_REACH, _AXIS, _SWEEP, _THICKNESS = map([*PROFILES].index, ("reach", "axis", "sweep", "thickness"))
_COUNT = len(PROFILES)
_FULL_TIP = UNIT / 5  # a branch that stands out this far marks its tip with most of its strength
_OCTILES = 8
# Lengths are logarithms, each with a floor under which a difference is noise.
_REACH_FLOOR, _STEEPNESS_FLOOR, _LENGTH_FLOOR, _BASE_FLOOR = UNIT / 5, 0.5, 8.0, 4.0


def measure_skeleton(skeleton: Skeleton) -> tuple[MeasuredView, Floats]:
    """The skeleton's view, whose ring has the first six `PROFILES` as further columns; and the shape's proportions.

    Those are what bending the limbs leaves alone: the outline's length, and how reach and thickness are distributed.
    """
    outline, cuts, waiting = skeleton.outline, [], [*skeleton.cuts]
    while waiting:  # parents first, so that their children overwrite them
        cuts.append(waiting.pop())
        waiting += cuts[-1].children
    limbs = np.array([(cut.start, cut.end, cut.base) for cut in cuts], float).reshape(-1, 3)
    tips = np.array([branch.sample for branch in skeleton.branches], np.int64)
    axes = outline.to_cells(np.concatenate([skeleton.centers, *(branch.path for branch in skeleton.protrusions)]))
    reach, steepness = skeleton.reach / outline.cell, skeleton.field.depth.take(skeleton.inner_nodes)
    ring, features, ordered, length = _measure(
        outline.points, reach, steepness, tips, limbs, axes, len(skeleton.centers)
    )
    ordered.sort()
    octiles = ordered.reshape(2 * _OCTILES, -1).sum(axis=1) / (SAMPLES // _OCTILES)
    return MeasuredView(ring, np.empty((0, 3)), features), np.concatenate([[math.log(length)], ordered[:, -1], octiles])


@kernel
def _measure(
    points: Floats, reach: Floats, steepness: Floats, tips: Integers, limbs: Floats, axes: Floats, centers: int
) -> tuple[Floats, Floats, Floats, float]:
    """The view's ring and features, (2, SAMPLES) for reach and thickness, and the ring's length."""
    ring = even_samples(_ring_with_profiles(points, reach, steepness, tips, limbs), 0.0, SAMPLES)
    profiles = _profiles(ring, axes, centers)
    features, sizes = np.empty((_COUNT * PROFILE, POINTS), np.float32), np.empty((2, SAMPLES), np.float32)
    at_scales(profiles, features)
    for i in range(SAMPLES):
        sizes[0, i], sizes[1, i] = profiles[_REACH, i], profiles[_THICKNESS, i]
    return ring, features, sizes, arc_lengths(ring)[-1]


@kernel
def _ring_with_profiles(points: Floats, reach: Floats, steepness: Floats, tips: Integers, limbs: Floats) -> Floats:
    """(m, 8). `tips` are those of protrusions and indentations in turn, and `limbs` have a start, an end and a base."""
    count = len(points)
    marks, ring = np.zeros((count, 2)), np.empty((count, 2 + _AXIS))
    for k in range(len(tips)):
        here = reach[tips[k]]
        prominence = min(abs(here - reach[tips[k - 1]]), abs(here - reach[tips[k + 1 - len(tips)]]))
        marks[tips[k], k % 2] = math.tanh(prominence / _FULL_TIP) * (count / POINTS)
    bumps = smooth(marks, count / SAMPLES)
    for i in range(count):
        ring[i, 0], ring[i, 1], ring[i, 2], ring[i, 3] = points[i, 0], points[i, 1], bumps[i, 0], bumps[i, 1]
        ring[i, 4], ring[i, 5] = math.log(reach[i] + _REACH_FLOOR), math.log(steepness[i] + _STEEPNESS_FLOOR)
        ring[i, 6], ring[i, 7] = math.log(UNIT + _LENGTH_FLOOR), math.log(UNIT + _BASE_FLOOR)  # The body is a square.
    for k in range(len(limbs)):
        start, end = int(limbs[k, 0]), int(limbs[k, 1])
        length, base = math.log((end - start) / 2 + _LENGTH_FLOOR), math.log(limbs[k, 2] + _BASE_FLOOR)
        for i in range(start - count, end + 1 - count):  # negative indexes wrap
            ring[i, 6], ring[i, 7] = length, base
    return ring


@kernel
def _profiles(ring: Floats, axes: Floats, centers: int) -> Floats:
    """(len(PROFILES), SAMPLES). The first one or two points of the axes are the centres."""
    profiles, normals = np.empty((_COUNT, SAMPLES), np.float32), inward_normals(ring)
    x, y, squares, thickness = profiles[0], profiles[1], profiles[_AXIS], clearances(ring, normals, 0.0)[0]
    for i in range(SAMPLES):
        x[i], y[i], squares[i] = ring[i, 0], ring[i, 1], np.inf
    for j in range(len(axes)):
        axis_x, axis_y = np.float32(axes[j, 0]), np.float32(axes[j, 1])
        for i in range(SAMPLES):
            squares[i] = min(squares[i], (x[i] - axis_x) * (x[i] - axis_x) + (y[i] - axis_y) * (y[i] - axis_y))
    for i in range(SAMPLES):
        dx, dy = (axes[0, 0] + axes[centers - 1, 0]) / 2 - x[i], (axes[0, 1] + axes[centers - 1, 1]) / 2 - y[i]
        for row in range(_AXIS):
            profiles[row, i] = ring[i, 2 + row]
        profiles[_AXIS, i], profiles[_THICKNESS, i] = math.log(math.sqrt(squares[i]) + 2), thickness[i]
        profiles[_SWEEP, i] = (normals[i, 0] * dx + normals[i, 1] * dy) / (math.sqrt(dx * dx + dy * dy) + 2)
    return profiles
