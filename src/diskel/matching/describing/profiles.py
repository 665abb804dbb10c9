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
_LENGTH_FLOORS = np.array([[UNIT / 5], [0.5], [8], [4]])  # of reach, steepness, part length and part base


def marked_ring(skeleton: Skeleton) -> Floats:
    """(m, 8): the outline's samples in cells, and the first six `PROFILES`.

    Lengths are logarithms, each with a floor under which a difference is noise.
    """
    outline = skeleton.outline
    reach = skeleton.reach / outline.cell
    steepness = skeleton.field.depth.take(skeleton.inner_nodes)
    lengths = np.log(np.array([reach, steepness, *_part_sizes(skeleton)]) + _LENGTH_FLOORS)
    return np.concatenate([outline.points.T, _tip_bumps(skeleton, reach).T, lengths]).T.copy()


def _tip_bumps(skeleton: Skeleton, reach: Floats) -> Floats:
    """(m, 2): bumps at the tips of protrusions, and at those of indentations."""
    count, branches = len(reach), skeleton.branches
    bumps, reaches = np.zeros((count, 2)), [reach.item(branch.sample) for branch in branches]
    for i, branch in enumerate(branches):
        prominence = min(abs(reaches[i] - reaches[i - 1]), abs(reaches[i] - reaches[i + 1 - len(branches)]))
        bumps[branch.sample, int(branch.kind == "indentation")] = math.tanh(prominence / _FULL_TIP) * (count / POINTS)
    return smooth(bumps, count / SAMPLES)


def _part_sizes(skeleton: Skeleton) -> tuple[Floats, Floats]:
    """For each sample: half the way round the limb that it lies on, and that one's base. The body is a square."""
    count, waiting = len(skeleton.reach), [*skeleton.cuts]
    lengths, bases = np.full((2, count), UNIT)
    while waiting:  # parents first, so that their children overwrite them
        cut = waiting.pop()
        for stretch in slice(cut.start, cut.end + 1), slice(max(cut.end + 1 - count, 0)):
            lengths[stretch], bases[stretch] = (cut.end - cut.start) / 2, cut.base
        waiting += cut.children
    return lengths, bases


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
    ordered = profiles.take([_REACH, _THICKNESS], axis=0)
    ordered.sort()
    octiles = ordered.reshape(2 * _OCTILES, -1).sum(axis=1) / (SAMPLES // _OCTILES)
    return np.concatenate([[math.log(arc_lengths(ring)[-1])], ordered[:, -1], octiles])
