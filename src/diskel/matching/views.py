"""Three ways of seeing an outline. Shapes are near if they are near in any one of them."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Floats
from diskel.core.compiled import kernel
from diskel.skeleton.outline import UNIT, arc_lengths, moments, resample, smooth

SAMPLES = 256

POCKETS, NOTHING, TWIGS = 1, 0, -1

_WIDEST_MOUTH = UNIT / 8
_LEAST_DEPTH = 3  # the way round a pocket or twig, over the way across its mouth
_LARGEST_TWIG = 0.15  # of the area
_MOST_ELONGATION = 20


class View(NamedTuple):
    """What a view leaves out, and how much it is trusted."""

    drops: int
    anchored: bool  # whether the skeleton takes part; it describes only the whole outline
    unstretch: float  # 0 keeps the proportions; 1 makes the second moments a disc's
    blur: float  # in samples
    handicap: float  # a factor on distances: less detail makes any two shapes look closer


VIEWS = (
    View(NOTHING, anchored=True, unstretch=0.0, blur=0.5, handicap=1.0),  # the whole outline
    View(TWIGS, anchored=False, unstretch=0.0, blur=0.5, handicap=1.1),  # the trunk: thin limbs vary most
    View(POCKETS, anchored=False, unstretch=0.75, blur=2.0, handicap=1.35),  # the gist: no cracks, no slant
)


def soft_minimum(distances: Floats, axis: int) -> Floats:
    """The distance that those of several views make together: a little under the least of them."""
    with np.errstate(divide="ignore"):
        return (1 / np.square(np.square(distances))).sum(axis=axis) ** -0.25


def see(view: View, ring: Floats) -> Floats:
    """`SAMPLES` even samples of an (m, 2 + c) ring: points in cells, and c values that are carried along."""
    if view.drops != NOTHING:
        dropped = np.zeros(len(ring), bool)
        _mark_dropped(ring, view.drops, dropped)
        if np.count_nonzero(~dropped) > UNIT:
            ring = ring[~dropped]
    if view.unstretch:
        ring = np.hstack([_unstretch(ring[:, :2], view.unstretch), ring[:, 2:]])
    return smooth(resample(ring, arc_lengths(ring[:, :2]), SAMPLES), view.blur)


def _unstretch(points: Floats, power: float) -> Floats:
    """Squeeze along the long axis and widen across it, keeping the area."""
    region = moments(points)
    stretch = min(region.elongation, _MOST_ELONGATION) ** (power / 2)
    cosine, sine = math.cos(region.angle), math.sin(region.angle)
    axes = np.array([[cosine, -sine], [sine, cosine]])
    return points @ (axes * (1 / stretch, stretch)) @ axes.T


@kernel
def _mark_dropped(ring: Floats, side: int, dropped: Booleans) -> None:
    """Mark each long stretch whose ends face one another across a narrow mouth, outside the shape or inside it."""
    count = len(ring)
    swept = np.zeros(2 * count + 1)  # twice the area, summed along the ring
    for i in range(2 * count):
        a, b = i % count, (i + 1) % count
        swept[i + 1] = swept[i] + ring[a, 0] * ring[b, 1] - ring[a, 1] * ring[b, 0]
    for i in range(count):
        span = count - _LEAST_DEPTH
        while span > _LEAST_DEPTH:
            j = (i + span) % count
            dx, dy = ring[j, 0] - ring[i, 0], ring[j, 1] - ring[i, 1]
            mouth = math.sqrt(dx * dx + dy * dy)
            if mouth <= _WIDEST_MOUTH and span >= _LEAST_DEPTH * mouth + 2:
                enclosed = swept[i + span] - swept[i] + ring[j, 0] * ring[i, 1] - ring[j, 1] * ring[i, 0]
                facing = side * _inward(ring, i, dx, dy) < 0 < side * _inward(ring, j, dx, dy)
                if facing and side * enclosed < 0 and enclosed < _LARGEST_TWIG * swept[count]:
                    for k in range(i + 1, i + span):
                        dropped[k % count] = True
                    break
            span -= max(1, int(mouth - _WIDEST_MOUTH))  # samples are a cell apart, so those between are too far


@kernel
def _inward(ring: Floats, i: int, dx: float, dy: float) -> float:
    """Positive if the direction (dx, dy) points into the shape at sample i."""
    after = (i + 1) % len(ring)
    return (ring[after, 0] - ring[i - 1, 0]) * dy - (ring[after, 1] - ring[i - 1, 1]) * dx
