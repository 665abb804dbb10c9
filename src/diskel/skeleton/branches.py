"""Branches: ways inward along a field's ridges, each ending where it melts into a greater one."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers, step_lengths
from diskel.core.compiled import kernel
from diskel.skeleton.fields.centers import Centers
from diskel.skeleton.fields.field import Field

# A branch claims the ground within this share of the depth. Near a centre it claims only a wedge,
# so that branches from other sides arrive there too.
_CLAIM = 0.6
_WEDGE = math.sin(math.radians(35))
_AT_CENTER = 3.0  # cells
_FULL_DEPTH = 3.0  # cells; a thinner stretch of a way counts for less than its length

Kind = Literal["protrusion", "indentation"]
_KINDS = get_args(Kind)


@dataclass(frozen=True, eq=False)
class Branch:
    """A local symmetry axis that runs from the outline inward.

    Attributes
    ----------
    kind : "protrusion" or "indentation"
    path : (n, 2) array
        From the tip to the end point, in pixels.
    major : bool
        Whether it reaches a centre.
    sample : int
        Which of the skeleton's outline samples is its tip.
    bulk : float
        How much of the shape lies along a protrusion's way to the centre. Of two that meet, the bulkier goes on.

    Examples
    --------
    >>> import diskel
    >>> branch = diskel.skeletonize([(0, 0), (100, 0), (100, 20), (0, 20)]).protrusions[0]
    >>> branch.kind, branch.major, round(branch.length)
    ('protrusion', True, 50)
    """

    kind: Kind
    path: Floats
    major: bool
    sample: int
    bulk: float

    @property
    def tip(self) -> Floats:
        """Where the branch starts, on the outline."""
        return self.path[0]

    @property
    def end(self) -> Floats:
        """Where the branch ceases, which for a limb is near its joint."""
        return self.path[-1]

    @property
    def length(self) -> float:
        """The length of the path, in pixels."""
        return path_length(self.path)

    def __repr__(self) -> str:
        tip, end = (f"({x:.1f}, {y:.1f})" for x, y in (self.tip, self.end))
        return f"Branch({'major ' * self.major}{self.kind} from {tip} to {end}, length {self.length:.1f})"


def path_length(path: Floats) -> float:
    """The length of the line through (n, 2) points."""
    return float(step_lengths(path).sum())


def trace_branches(field: Field, centers: Centers, tips: Integers, inner_nodes: Integers) -> tuple[Branch, ...]:
    """The branches from (k, 2) samples of the outline: each protrusion, and the indentation after it."""
    outline, samples = field.outline, tips.ravel().tolist()
    ways = field.ways_to(centers.nodes, inner_nodes[samples])
    claimed = np.zeros(field.depth.shape, bool)
    if len(centers.nodes) > 1:
        [neck] = field.ways_to(centers.nodes[:1], centers.nodes[1:])
        _claim(neck, field.depth, centers.points, claimed)

    # Bulk decides which of two limbs goes on, not length, so a muzzle wins over an ear.
    bulks = [_bulk(way, field.depth) for way in ways[::2]]
    limbs = (2 * limb for limb in sorted(range(len(tips)), key=lambda limb: -bulks[limb]))
    branches = {}
    for i in (*limbs, *range(1, len(samples), 2)):
        path, major = _advance(ways[i], field.depth, centers.points, claimed, i % 2 == 0)
        pixels = outline.to_pixels(path)
        pixels[0] = outline.exact[samples[i]]
        branches[i] = Branch(_KINDS[i % 2], pixels, major, samples[i], bulks[i // 2] if i % 2 == 0 else 0.0)
    return tuple(branches[i] for i in range(len(samples)))


@kernel
def _bulk(way: Floats, depth: Floats) -> float:
    """The length of a way, less a share where it runs through a twig."""
    total = 0.0
    for k in range(1, len(way)):
        step = math.hypot(way[k, 0] - way[k - 1, 0], way[k, 1] - way[k - 1, 1])
        total += step * min(depth[round(way[k, 1]), round(way[k, 0])], _FULL_DEPTH)
    return total


@kernel
def _advance(way: Floats, depth: Floats, centers: Floats, claimed: Booleans, claims: bool) -> tuple[Floats, bool]:
    """As much of a way as is unclaimed, with a first row to spare for the tip, and whether it reaches a centre."""
    count = 1
    while count < len(way) and not claimed[round(way[count, 1]), round(way[count, 0])]:
        count += 1
    path, major = np.empty((count + 2, 2)), False
    for k in range(count):
        path[k + 1, 0], path[k + 1, 1] = way[k, 0], way[k, 1]
    for center in range(len(centers)):
        x, y = centers[center, 0], centers[center, 1]
        if not major and math.hypot(path[count, 0] - x, path[count, 1] - y) < _AT_CENTER:
            count, major = max(count - 1, 2), True
            path[count, 0], path[count, 1] = x, y
    if claims:
        _claim(path[1 : count + 1], depth, centers, claimed)
    path[0, 0] = path[0, 1] = 0
    return path[int(count > 2) : count + 1], major  # In a longer way, the tip takes the place of the first node.


@kernel
def _claim(path: Floats, depth: Floats, centers: Floats, claimed: Booleans) -> None:
    for k in range(len(path)):
        x, y = path[k, 0], path[k, 1]
        radius = max(_CLAIM * depth[round(y), round(x)], 1.0)
        for center in range(len(centers)):
            radius = min(radius, _WEDGE * math.hypot(x - centers[center, 0], y - centers[center, 1]))
        for row in range(max(math.ceil(y - radius), 0), min(int(y + radius) + 1, claimed.shape[0])):
            half = math.sqrt(max(radius**2 - (row - y) ** 2, 0.0))
            for column in range(max(math.ceil(x - half), 0), min(int(x + half) + 1, claimed.shape[1])):
                claimed[row, column] = True
