"""The protrusions of many shapes, measured in ways that a stray bump beside them does not upset."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers
from diskel.core.compiled import kernel
from diskel.matching import Descriptions
from diskel.matching import branch_table as table

# Two places in turns, and then logarithms of lengths. RISE and FALL are the heights over the notch before and after.
POSITION, BEARING, REACH, RADIUS, GIRTH, RISE, FALL = range(7)
FEATURES = 7
PLACES = slice(POSITION, REACH)

END, BEFORE, AFTER, TIP = range(4)

_SOFTENING = 0.1  # added to lengths before their logarithm, since short ones are mostly noise
_BUMP = 0.2  # a neighbour smaller than this, and than _BUMP_SHARE of a limb, is a bump on that limb's side
_BUMP_SHARE = 0.25
_PEER_SHARE = 0.5  # a neighbour this large bounds a section even if the prior does not expect it


class Limbs(NamedTuple):
    """The p protrusions of n shapes. Lengths are shares of the root of the area, and points are complex."""

    features: Floats  # (2, p, FEATURES): as given, and mirrored
    sizes: Floats  # (p,): how far each stands out before it merges with one that reaches farther
    owners: Integers  # (p,): each one's shape
    starts: Integers  # (n + 1,)
    lengths: Floats  # (p,): of the branches
    ends: Array  # (p,)
    tips: Array  # (p,)
    notches: Array  # (p,): the tip of the indentation that follows each
    depths: Floats  # (p,): the reach of that tip

    @property
    def shape_count(self) -> int:
        """The number of shapes, some of which may have no limbs."""
        return len(self.starts) - 1

    def per_shape(self, values: Array) -> Array:
        """The sum over each shape of (p,) values."""
        return np.bincount(self.owners, values, self.shape_count)

    def heights(self) -> Floats:
        """How far each limb stands clear of the nearer of its two notches."""
        return np.exp(self.features[0, :, RISE:].min(axis=1)) - _SOFTENING

    def corners(self, expected: Booleans) -> Array:
        """(p, 4): the END, BEFORE, AFTER and TIP of each section.

        A section takes in small neighbours that are not `expected`, such as the toes of a foot. It reaches to the
        deepest notch beyond them, and ends where the longest of their branches does.
        """
        before, after = _find_notches(self.starts, self.depths, self.sizes, expected, _PEER_SHARE * self.sizes)
        ends = self.ends[_longest_between(self.starts, self.lengths, before, after)]
        return np.column_stack([ends, self.notches[before], self.notches[after], self.tips])


def mirrored(corners: Array) -> Array:
    """The (..., 4) corners of sections, as they are in the mirror image."""
    return corners[..., [END, AFTER, BEFORE, TIP]].conj()


def measure_limbs(shapes: Descriptions) -> Limbs:
    """The limbs of described shapes. Only their branch tables are read."""
    branches, starts = shapes.branches.astype(float), shapes.starts // 2
    limbs, notches = branches[0::2], branches[1::2]
    reach, depths = limbs[:, table.REACH].copy(), notches[:, table.REACH].copy()
    sizes = _find_sizes(starts, reach, depths)
    before, after = _find_notches(starts, depths, sizes, sizes < 0, np.minimum(_BUMP, _BUMP_SHARE * sizes))

    features = np.empty((2, len(limbs), FEATURES))
    features[0, :, :RISE] = limbs[:, [table.POSITION, table.BEARING, table.REACH, table.RADIUS, table.GIRTH]]
    features[0, :, RISE], features[0, :, FALL] = reach - depths[before], reach - depths[after]
    features[0, :, REACH:] = np.log(np.abs(features[0, :, REACH:]) + _SOFTENING)
    features[1] = features[0][:, [POSITION, BEARING, REACH, RADIUS, GIRTH, FALL, RISE]]
    features[1, :, PLACES] *= -1

    tips = branches[:, table.TIP_X] + 1j * branches[:, table.TIP_Y]
    ends = limbs[:, table.END_X] + 1j * limbs[:, table.END_Y]
    owners = np.repeat(np.arange(shapes.size), np.diff(starts))
    lengths = limbs[:, table.LENGTH].copy()
    return Limbs(features, sizes, owners, starts, lengths, ends, tips[0::2].copy(), tips[1::2].copy(), depths)


@kernel
def _find_sizes(starts: Integers, reach: Floats, depths: Floats) -> Floats:
    """Each limb's topographic prominence along the outline."""
    sizes = np.empty(len(reach))
    for shape in range(len(starts) - 1):
        first, count = starts[shape], starts[shape + 1] - starts[shape]
        for i in range(count):
            saddle = -np.inf
            for way in (-1, 1):
                lowest = np.inf
                for step in range(1, count + 1):
                    other = (i + way * step) % count
                    lowest = min(lowest, depths[first + (other - (way > 0)) % count])
                    if reach[first + other] > reach[first + i]:
                        break
                saddle = max(saddle, lowest)
            sizes[first + i] = max(reach[first + i] - saddle, 0.0)
    return sizes


@kernel
def _find_notches(starts: Integers, depths: Floats, sizes: Floats, expected: Booleans, least: Floats) -> Integers:
    """(2, p): the deepest notch before and after each limb, up to a neighbour that is expected or of the least size."""
    notches = np.empty((2, len(sizes)), np.int64)
    for shape in range(len(starts) - 1):
        first, count = starts[shape], starts[shape + 1] - starts[shape]
        for i in range(count):
            for after in range(2):
                deepest = notches[after, first + i] = first + (i - 1 + after) % count
                for step in range(1, count):
                    other = (i + (2 * after - 1) * step) % count
                    if expected[first + other] or sizes[first + other] >= least[first + i]:
                        notches[after, first + i] = deepest
                        break
                    beyond = first + (other - 1 + after) % count
                    if depths[beyond] < depths[deepest]:
                        deepest = beyond
    return notches


@kernel
def _longest_between(starts: Integers, lengths: Floats, before: Integers, after: Integers) -> Integers:
    """For each limb, the one with the longest branch between its two notches."""
    longest = np.arange(len(lengths))
    for shape in range(len(starts) - 1):
        first, count = starts[shape], starts[shape + 1] - starts[shape]
        for i in range(first, first + count):
            for step in range((after[i] - before[i]) % count):
                other = first + (before[i] - first + 1 + step) % count
                if lengths[other] > lengths[longest[i]]:
                    longest[i] = other
    return longest
