"""From the cost of aligning each view of two shapes to the distance in that view.

Two views take a second look at pairs that are near, and bring them nearer if they pass it: whole outlines that also
lie on each other without bending, and skeletons that also have the same proportions.
"""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.matching.describing.description import Descriptions
from diskel.matching.describing.views import COARSE, SKELETON, VIEWS, WHOLE

NEAR = 0.9  # whole outlines that are farther apart get no second look

_HANDICAPS = np.array([view.handicap for view in VIEWS])
_FINE_PIXEL, _COARSE_PIXEL = 1.5, 3.0  # in cells: from the first to the second, the coarse view comes to count in full
_RIGID_GAIN = 0.6  # the most that the distance of rigid copies shrinks
_RIGID_MISFIT = 0.48  # at which half of that is gained, for each unit of both intricacies
_SAME_PROPORTIONS, _SAME_SKELETON = 0.35, 0.65  # the differences under which two skeletons pass for one individual's
VOID_WEIGHT = 0.7
SPECK = 0.01  # of the area; larger voids count by the root of their share, which is their width
_SCALE = 1.17  # puts things of different kinds over about 0.8


class Costs(NamedTuple):
    """What aligning p pairs gives, for each of some limits on the turn. What was not measured is infinitely far."""

    distances: Floats  # (limits, p, views, sides)
    surcharges: Floats  # likewise: the part of each that is due to the limit, as the side of a right triangle; or 0
    misfits: Floats  # (limits, p, sides): the `rigid_misfit` of near whole outlines


def handicaps(shapes: Descriptions, pairs: Integers) -> Floats:
    """(p, views): the factor on each view's distance. It is infinite for the coarse view of two fine shapes."""
    factors = np.tile(_HANDICAPS, (len(pairs), 1))
    coarseness = (np.maximum(*shapes.pixels[pairs.T]) - _FINE_PIXEL) / (_COARSE_PIXEL - _FINE_PIXEL)
    with np.errstate(divide="ignore"):
        factors[:, COARSE] /= np.sqrt(coarseness.clip(0, 1))
    return factors


def weigh(shapes: Descriptions, pairs: Integers, costs: Costs, holes: bool) -> Floats:
    """(limits, p, views, sides): the distances of which `soft_minimum` makes one."""
    distances = costs.distances.copy()
    distances[:, :, WHOLE] *= _rigidity_factors(shapes, pairs, costs)
    distances[:, :, SKELETON] *= _proportion_factors(shapes, pairs, costs)
    # A second look does not forgive a turn past the limit.
    distances = np.maximum(distances, costs.surcharges) * handicaps(shapes, pairs)[..., None]
    voids = _squared_distances(np.sqrt(shapes.voids[:, int(holes)] + SPECK), pairs)
    # Fourth powers let holes decide between like outlines, and add little where the outlines differ more.
    return _SCALE * np.sqrt(np.sqrt(_fourth(distances) + np.square(VOID_WEIGHT**2 * voids)[..., None]))


def _rigidity_factors(shapes: Descriptions, pairs: Integers, costs: Costs) -> Floats:
    """Any two plain outlines lie well on each other, so the more intricate they are, the more a fit says."""
    misfits = costs.misfits / (_RIGID_MISFIT * np.multiply(*shapes.intricacies[pairs.T])[:, None])
    nearness = (1 - _fourth(costs.distances[:, :, WHOLE] / NEAR)).clip(0)
    return 1 - _RIGID_GAIN * nearness / (1 + _fourth(misfits))


def _proportion_factors(shapes: Descriptions, pairs: Integers, costs: Costs) -> Floats:
    apart = _squared_distances(shapes.proportions, pairs)[:, None] / _SAME_PROPORTIONS**2
    unlikeness = _fourth(apart + np.square(costs.distances[:, :, SKELETON] / _SAME_SKELETON))
    return np.sqrt(np.sqrt(1 - 1 / (1 + unlikeness)))


def _squared_distances(vectors: Floats, pairs: Integers) -> Floats:
    differences = np.subtract(*vectors[pairs.T])
    return np.einsum("...i,...i->...", differences, differences)


def _fourth(values: Floats) -> Floats:
    return np.square(np.square(values))  # ten times as fast as a power
