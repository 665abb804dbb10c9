"""What a skeleton and its parts say of each point of the outline, and of the shape's proportions as a whole."""

import math

import numpy as np

from diskel.core.arrays import Floats
from diskel.core.compiled import kernel
from diskel.core.rings import arc_lengths, smooth
from diskel.matching.aligning.layout import POINTS
from diskel.matching.describing.features import clearances, inward_normals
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


def marked_ring(skeleton: Skeleton) -> Floats:
    """(m, 8): the outline's samples in cells, and the first six `PROFILES`.

    Lengths are logarithms, each with a floor under which a difference is noise.
    """
    outline = skeleton.outline
    reach = skeleton.reach / outline.cell
    steepness = skeleton.field.depth.ravel()[skeleton.inner_nodes]
    lengths = np.column_stack([reach, steepness, _part_sizes(skeleton)]) + np.array([UNIT / 5, 0.5, 8, 4])
    return np.hstack([outline.points, _tip_bumps(skeleton, reach), np.log(lengths)])


def _tip_bumps(skeleton: Skeleton, reach: Floats) -> Floats:
    """(m, 2): bumps at the tips of protrusions, and at those of indentations."""
    samples = np.array([branch.sample for branch in skeleton.branches], int)
    kinds = np.array([branch.kind == "indentation" for branch in skeleton.branches], int)
    order, count = np.arange(len(samples)), len(reach)
    steps = np.abs(reach[samples] - reach[samples[order - 1]])
    bumps = np.zeros((count, 2))
    bumps[samples, kinds] = np.tanh(np.minimum(steps, steps[order + 1 - len(order)]) / _FULL_TIP) * (count / POINTS)
    return smooth(bumps, count / SAMPLES)


def _part_sizes(skeleton: Skeleton) -> Floats:
    """(m, 2): half the way round the limb that each sample lies on, and its base. The body counts as a square."""
    points = skeleton.outline.points
    sizes, waiting = np.full((len(points), 2), UNIT), [*skeleton.cuts]
    while waiting:  # parents first, so that their children overwrite them
        cut = waiting.pop()
        base = math.dist(points[cut.start % len(points)], points[cut.end % len(points)])
        sizes[np.arange(cut.start, cut.end + 1) % len(points)] = (cut.end - cut.start) / 2, base
        waiting += cut.children
    return sizes


def skeleton_profiles(skeleton: Skeleton, ring: Floats) -> Floats:
    """(len(PROFILES), SAMPLES) along a view of the `marked_ring`."""
    axes = np.concatenate([skeleton.centers, *(branch.path for branch in skeleton.protrusions)])
    return _profiles(ring, skeleton.outline.to_cells(axes), len(skeleton.centers))


@kernel
def _profiles(ring: Floats, axes: Floats, centers: int) -> Floats:
    """The first one or two points of the axes are the centres."""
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


def measure_proportions(ring: Floats, profiles: Floats) -> Floats:
    """What bending the limbs leaves alone: the outline's length, and how its reach and thickness are distributed."""
    ordered = np.sort(profiles[[_REACH, _THICKNESS]])
    octiles = ordered.reshape(2 * _OCTILES, -1).mean(axis=1)
    return np.concatenate([[math.log(arc_lengths(ring)[-1])], ordered[:, -1], octiles])
