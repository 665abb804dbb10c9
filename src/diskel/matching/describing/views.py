"""Five views of a shape, which leave out different details. Two shapes are near if they are near in any one."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats
from diskel.matching.describing._simplifying import drop_narrows, even_samples, restore_area, unstretch
from diskel.skeleton.outline import UNIT

SAMPLES = 256


class View(NamedTuple):
    """What a view measures, what it leaves out, and how much it is trusted. Lengths are in cells."""

    name: str
    features: str  # which projection it takes: "inner", "plain" or "skeleton"
    handicap: float  # a factor on distances: less detail makes any two shapes look closer
    twigs: float = 0  # the widest mouth of a twig that is left out
    pockets: float = 0  # and of a pocket
    unstretch: float = 0  # 0 keeps the proportions; 1 makes the second moments a disc's
    blur: float = 0
    roughness: float = 0.0  # the height of bumps that do not count


VIEWS = (
    View("whole", "inner", 1.0),
    View("trunk", "plain", 1.05, twigs=UNIT / 8),  # thin limbs vary most
    View("gist", "plain", 1.2, pockets=UNIT / 9, unstretch=0.75, blur=2.5, roughness=0.5),  # no cracks, no slant
    View("coarse", "plain", 0.85, twigs=2.5, pockets=3.0, blur=5.0),  # what a mask of 32 pixels would keep
    View("skeleton", "skeleton", 1.1),
)
WHOLE, TRUNK, GIST, COARSE, SKELETON = range(len(VIEWS))

_SMOOTHED = 0.7  # in pixels: the blur that has already taken the steps out of a traced outline


class Simplified(NamedTuple):
    """One shape in one view, in cells."""

    ring: Floats  # (SAMPLES, 2 + c), evenly spaced: x, y, and values that were carried along
    pockets: Floats  # (k, 3): the area and centroid of each pocket that was left out


def simplify(view: View, ring: Floats, pixel: float) -> Simplified:
    """The view of an (m, 2 + c) ring with samples a cell apart, which was traced from pixels of `pixel` cells."""
    pockets: Floats = np.empty((0, 3))
    if view.pockets:
        ring, pockets = drop_narrows(ring, True, float(view.pockets))
    if view.twigs:
        ring, _ = drop_narrows(ring, False, float(view.twigs))
    if view.unstretch:
        ring = unstretch(ring, view.unstretch)
    ring = even_samples(ring, math.sqrt(max(view.blur**2 - (_SMOOTHED * pixel) ** 2, 0)), SAMPLES)
    if view.blur:
        restore_area(ring)
    return Simplified(ring, pockets)


def soft_minimum(distances: Floats, axis: int) -> Floats:
    """The distance that those of several views make together: a little under the least of them.

    >>> soft_minimum(np.array([[0.5, 0.5], [0.5, 2.0]]), axis=1).round(2)
    array([0.42, 0.5 ])
    """
    with np.errstate(divide="ignore"):
        return 1 / np.sqrt(np.sqrt((1 / np.square(np.square(distances))).sum(axis=axis)))
