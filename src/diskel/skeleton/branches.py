"""Branches: ways inward along a field's ridges, each ending where it melts into a greater one."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers, step_lengths
from diskel.core.compiled import kernel, leaf_kernel
from diskel.core.heap import pop, push
from diskel.skeleton.fields._marching import descend
from diskel.skeleton.fields.centers import Centers
from diskel.skeleton.fields.field import Field

# A branch claims the ground within this share of the depth. Near a centre it claims only a wedge,
# so that branches from other sides arrive there too.
_CLAIM = 0.6
_WEDGE = math.sin(math.radians(35))
_AT_CENTER = 3.0  # cells
_FULL_DEPTH = 3.0  # cells; a thinner stretch of a way counts for less than its length
_TIE_BREAK = 1e-9  # Of two equal limbs, the first goes on.

Kind = Literal["protrusion", "indentation"]
_KINDS = get_args(Kind)


@dataclass(frozen=True, eq=False)
class Branch:
    """A line of the skeleton. It runs from the outline inward, along the middle of a limb or between two limbs.

    Attributes
    ----------
    kind : "protrusion" or "indentation"
    path : (n, 2) array
        From the tip to the end point, in pixels.
    major : bool
        Whether it reaches a centre.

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
    sample: int  # which of the skeleton's outline samples is its tip
    bulk: float  # how much of the shape lies along a protrusion's way to the centre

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
    outline, samples = field.outline, tips.ravel()
    neck = field.way(centers.nodes[1], centers.nodes[0]) if len(centers.nodes) > 1 else np.empty((0, 2))
    totals = field.costs_to(centers.nodes)
    cells, spans, major, bulks = _trace(field.links, field.depth, totals, inner_nodes[samples], centers.points, neck)
    pixels = outline.to_pixels(cells)
    pixels[spans[:, 0]] = outline.exact[samples]
    return tuple(
        Branch(_KINDS[i % 2], pixels[start:end], major.item(i), samples.item(i), bulks.item(i))
        for i, (start, end) in enumerate(spans.tolist())
    )


@kernel
def _trace(
    links: Integers, depth: Floats, totals: Floats, starts: Integers, centers: Floats, neck: Floats
) -> tuple[Floats, Integers, Booleans, Floats]:
    """All paths end to end; and for each branch its rows there, whether it is major, and its bulk.

    The first row of each is left for its tip. Protrusions are the even branches.
    """
    count, width, room = len(starts), depth.shape[1], 0
    bulks, keys, waiting = np.zeros(count), np.empty(count), np.empty(count, np.int64)
    for i in range(count):
        way = descend(links, width, totals, starts[i])
        room += len(way) + 2
        if i % 2 == 0:
            bulks[i] = _bulk(way, depth)
        # Bulk decides which of two limbs goes on, not length, so a muzzle wins over an ear. Indentations come last.
        push(keys, waiting, i, i * _TIE_BREAK - bulks[i] if i % 2 == 0 else float(i), i)

    claimed = np.zeros(depth.shape, np.bool_)
    _claim(neck, depth, centers, claimed)
    paths, spans, major, used = np.zeros((room, 2)), np.empty((count, 2), np.int64), np.empty(count, np.bool_), 0
    for left in range(count, 0, -1):
        i = waiting[0]
        pop(keys, waiting, left)
        path = paths[used:]
        length, major[i] = _advance(descend(links, width, totals, starts[i]), centers, claimed, path)
        if i % 2 == 0:
            _claim(path[1:length], depth, centers, claimed)
        # In a longer way, the tip takes the place of the first node.
        spans[i, 0], spans[i, 1] = used + (length > 3), used + length
        used += length
    return paths[:used], spans, major, bulks


@leaf_kernel
def _bulk(way: Floats, depth: Floats) -> float:
    """The length of a way, less a share where it runs through a twig."""
    total = 0.0
    for k in range(1, len(way)):
        step = math.hypot(way[k, 0] - way[k - 1, 0], way[k, 1] - way[k - 1, 1])
        total += step * min(depth[round(way[k, 1]), round(way[k, 0])], _FULL_DEPTH)
    return total


@leaf_kernel
def _advance(way: Floats, centers: Floats, claimed: Booleans, path: Floats) -> tuple[int, bool]:
    """Copy what is unclaimed of a way to `path`, from its second row. Gives the rows used, and whether it is major."""
    count = 1
    while count < len(way) and not claimed[round(way[count, 1]), round(way[count, 0])]:
        count += 1
    major = False
    for k in range(count):
        path[k + 1, 0], path[k + 1, 1] = way[k, 0], way[k, 1]
    for center in range(len(centers)):
        x, y = centers[center, 0], centers[center, 1]
        if not major and math.hypot(path[count, 0] - x, path[count, 1] - y) < _AT_CENTER:
            count, major = max(count - 1, 2), True
            path[count, 0], path[count, 1] = x, y
    return count + 1, major


@leaf_kernel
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
