"""Compiled pairing of the model's contours with a photo's edges, and what each pair costs."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel, vector_kernel
from diskel.hands.model._capsules import CAPSULE, INNER, NORMAL_X, NORMAL_Y, WEIGHT, X, Y
from diskel.hands.model.flesh import ARM_CAPSULES

_INDEX_BITS = 12
_INDEX_MASK = (1 << _INDEX_BITS) - 1
_STEPS = np.float32(8)
_FARTHEST = np.float32((1 << 31 - _INDEX_BITS) - 64)
_ONE, _TWO = np.float32(1), np.float32(2)


class Weights(NamedTuple):
    """What a fit pays. Distances are in pixels of the frame, and costs are for each pixel along an edge."""

    #: The squared distance that is added between edges at right angles.
    turned: float = 40.0
    #: The same between an outline and an inner edge.
    unlike: float = 3.0
    #: The distance past which an outline's pull fades, and the same for an inner edge.
    tolerance: float = 2.0
    inner_tolerance: float = 2.0
    #: The cost of an inner contour of the model, and what is gained back if it lies on a clear edge.
    drawn: float = 0.9
    seen: float = 2.0
    #: The gain for a clear inner edge of the photo that lies on a contour.
    explained: float = 1.0
    #: How much the outline counts where the arm is cut off.
    wrist: float = 0.3
    #: The cost of a joint that is as far from where it was seen as it may well be.
    joint: float = 9.0
    #: The cost of one standard deviation along one mode.
    deviation: float = 5.0
    #: People mostly show a camera the flat of the hand, and more often its palm. These costs settle near ties.
    side_on: float = 15.0
    end_on: float = 40.0
    back: float = 15.0
    #: What a step pays for a deviation squared, and for a radian squared.
    damping: float = 4.0
    turn_damping: float = 400.0


@kernel
def pair_up(
    contours: Floats, edges: Floats, spacing: float, reach: float, weights: Weights
) -> tuple[float, float, Floats]:
    """The cost of the outline and of the inner edges, and each contour point's stiffness and pull along its normal.

    The pulls come from `reach` times as far as the tolerances that the cost is measured with.
    """
    count = contours.shape[1]
    from_model, from_photo = _nearest(contours, edges, np.float32(weights.turned), np.float32(weights.unlike))
    springs = np.zeros((2, count), np.float32)
    if count == 0:
        return math.inf, 0.0, springs
    outline_cost = inner_cost = 0.0
    for pair in range(count + edges.shape[1]):
        if pair < count:
            key = from_model[pair]
            point, edge = pair, key & _INDEX_MASK
            inner, gain = contours[INNER, point], weights.seen
            inner_cost += weights.drawn * inner
        else:
            key = from_photo[pair - count]
            point, edge = key & _INDEX_MASK, pair - count
            inner, gain = edges[INNER, edge], weights.explained
        gap_x, gap_y = edges[X, edge] - contours[X, point], edges[Y, edge] - contours[Y, point]
        normal_x, normal_y = contours[NORMAL_X, point], contours[NORMAL_Y, point]
        # Each point stands for a stretch of its line, along which a gap is no error.
        slack = min((gap_x * normal_y - gap_y * normal_x) ** 2, spacing**2 / 4)
        squared = max((key >> _INDEX_BITS) / _STEPS - slack, 0.0)
        if inner:
            gain *= edges[WEIGHT, edge]
            inner_cost -= gain / (1 + squared / weights.inner_tolerance**2)
            width = (reach * weights.inner_tolerance) ** 2
            stiffness = spacing * gain * width / (width + squared) ** 2
        else:
            share = weights.wrist if contours[CAPSULE, point] < ARM_CAPSULES else 1.0
            outline_cost += share * math.log(1 + squared / weights.tolerance**2)
            stiffness = spacing * share / ((reach * weights.tolerance) ** 2 + squared)
        springs[0, point] += stiffness
        springs[1, point] += stiffness * (gap_x * normal_x + gap_y * normal_y)
    return spacing * outline_cost, spacing * inner_cost, springs


@vector_kernel
def _nearest(contours: Floats, edges: Floats, turned: np.float32, unlike: np.float32) -> tuple[Integers, Integers]:
    """For each contour point the nearest edge point, and the reverse: the squared distance above the index."""
    from_model = np.empty(contours.shape[1], np.int32)
    from_photo = np.empty(edges.shape[1], np.int32)
    from_photo[:] = 2**31 - 1
    for point in range(contours.shape[1]):
        x, y, inner = contours[X, point], contours[Y, point], contours[INNER, point]
        normal_x, normal_y = contours[NORMAL_X, point], contours[NORMAL_Y, point]
        least = np.int32(2**31 - 1)
        for edge in range(edges.shape[1]):
            dx, dy = edges[X, edge] - x, edges[Y, edge] - y
            agreement = edges[NORMAL_X, edge] * normal_x + edges[NORMAL_Y, edge] * normal_y
            # An edge inside the hand does not say which side is in front.
            agreement = max(agreement, agreement * (_ONE - _TWO * edges[INNER, edge]))
            squared = dx * dx + dy * dy + turned * abs(_ONE - agreement) + unlike * abs(edges[INNER, edge] - inner)
            key = np.int32(np.int32(min(squared * _STEPS, _FARTHEST)) << _INDEX_BITS)
            least = min(least, np.int32(key | edge))
            from_photo[edge] = min(from_photo[edge], np.int32(key | point))
        from_model[point] = least
    return from_model, from_photo
