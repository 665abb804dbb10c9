"""What is compared of each branch, as one row of numbers. Lengths are shares of the root of the area."""

import numpy as np

from diskel.core.arrays import Floats
from diskel.matching.features import outline_shares
from diskel.skeleton import Skeleton
from diskel.skeleton.outline import UNIT

# Points are relative to the middle of the centres. RISE and FALL are the changes of reach from the branch
# before and to the branch after. ARC is the share of the outline that lies between those two.
POSITION, BEARING, WEIGHT, TIP_X, TIP_Y, END_X, END_Y, LENGTH, REACH, RADIUS, ARC, GIRTH, RISE, FALL = range(14)
COLUMNS = 14


def tabulate_branches(skeleton: Skeleton) -> Floats:
    """(branches, COLUMNS). Even rows are protrusions, and odd rows indentations."""
    table = np.empty((len(skeleton.branches), COLUMNS), np.float32)
    if not skeleton.branches:
        return table
    unit = UNIT * skeleton.outline.cell
    ends = (np.array([(branch.tip, branch.end) for branch in skeleton.branches]) - skeleton.centers.mean(axis=0)) / unit
    tips = ends[:, 0, 0] + 1j * ends[:, 0, 1]
    lengths = np.array([branch.length for branch in skeleton.branches]) / unit
    reach = skeleton.reach[[branch.sample for branch in skeleton.branches]] / unit
    positions = outline_shares(skeleton)[[branch.sample for branch in skeleton.branches]]
    before, after = np.arange(len(table)) - 1, np.arange(1, len(table) + 1) % len(table)

    table[:, POSITION] = positions
    table[:, BEARING] = np.angle(tips) / (2 * np.pi)
    table[:, WEIGHT] = lengths / lengths.sum()
    table[:, TIP_X : END_Y + 1] = ends.reshape(-1, 4)
    table[:, LENGTH] = lengths
    table[:, REACH] = reach
    table[:, RADIUS] = np.abs(tips)
    table[:, ARC] = (positions[after] - positions) % 1 + (positions - positions[before]) % 1
    table[:, GIRTH] = _girths(skeleton) / unit
    table[:, RISE] = np.abs(reach - reach[before])
    table[:, FALL] = np.abs(reach - reach[after])
    return table


def _girths(skeleton: Skeleton) -> Floats:
    """How far apart the two sides of each limb or notch are, some way back from its tip."""
    ring = skeleton.outline.exact
    samples = np.array([branch.sample for branch in skeleton.branches])[:, None]
    back = (UNIT * np.array([0.15, 0.3, 0.45])).astype(int)
    return np.linalg.norm(ring[(samples + back) % len(ring)] - ring[(samples - back) % len(ring)], axis=2).mean(axis=1)
