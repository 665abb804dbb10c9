"""Five views of a shape, which leave out different details. Two shapes are near if they are near in any one."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats
from diskel.core.compiled import kernel
from diskel.matching.describing._simplifying import drop_narrows, even_samples, restore_area, unstretch
from diskel.skeleton.extraction import STEP_SMOOTHING
from diskel.skeleton.outline import UNIT

SAMPLES = 256


class Simplification(NamedTuple):
    """What a view leaves out. Lengths are in cells."""

    twigs: float = 0.0  # the widest mouth of a twig that is left out
    pockets: float = 0.0  # and of a pocket
    unstretch: float = 0.0  # 0 keeps the proportions; 1 makes the second moments a disc's
    blur: float = 0.0
    roughness: float = 0.0  # the height of bumps that do not count


class View(NamedTuple):
    """What a view measures, how much it is trusted, and what it leaves out."""

    name: str
    features: str  # which projection it takes: "inner", "plain" or "skeleton"
    handicap: float  # a factor on distances: less detail makes any two shapes look closer
    simplification: Simplification = Simplification()


VIEWS = (
    View("whole", "inner", 1.0),
    View("trunk", "plain", 1.05, Simplification(twigs=UNIT / 8)),  # thin limbs vary most
    # no cracks, no slant
    View("gist", "plain", 1.2, Simplification(pockets=UNIT / 9, unstretch=0.75, blur=2.5, roughness=0.5)),
    # what a mask of 32 pixels would keep
    View("coarse", "plain", 0.85, Simplification(twigs=2.5, pockets=3.0, blur=5.0)),
    View("skeleton", "skeleton", 1.1),
)
WHOLE, TRUNK, GIST, COARSE, SKELETON = range(len(VIEWS))


@kernel
def simplify(ring: Floats, how: Simplification, pixel: float) -> tuple[Floats, Floats]:
    """Simplify an (m, 2) ring with samples a cell apart, which was traced from pixels of `pixel` cells.

    Gives (SAMPLES, 2) evenly spaced points, and (k, 3) for the area and centroid of each pocket that was left out.
    """
    pockets: Floats = np.empty((0, 3))
    if how.pockets:
        ring, pockets = drop_narrows(ring, True, how.pockets)
    if how.twigs:
        ring, _ = drop_narrows(ring, False, how.twigs)
    if how.unstretch:
        ring = unstretch(ring, how.unstretch)
    # Some blur has already taken the steps out of a traced outline.
    ring = even_samples(ring, math.sqrt(max(how.blur**2 - (STEP_SMOOTHING * pixel) ** 2, 0.0)), SAMPLES)
    if how.blur:
        restore_area(ring)
    return ring, pockets


def soft_minimum(distances: Floats, axis: int) -> Floats:
    """The distance that those of several views make together: a little under the least of them.

    >>> soft_minimum(np.array([[0.5, 0.5], [0.5, 2.0]]), axis=1).round(2)
    array([0.42, 0.5 ])
    """
    with np.errstate(divide="ignore"):
        return 1 / np.sqrt(np.sqrt((1 / np.square(np.square(distances))).sum(axis=axis)))
