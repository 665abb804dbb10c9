"""Compiled pairing of the model's contours with a photo's edges, and what each pair costs."""

import math

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel, vector_kernel
from diskel.hands.model._capsules import CAPSULE, INNER, NORMAL_X, NORMAL_Y, WEIGHT, X, Y
from diskel.hands.model.surface import ARM_CAPSULES

# A pair is one integer, so that one minimum finds it: the squared distance in eighths, above the bits of an index.
_INDEX_BITS = 12
_INDEX_MASK = (1 << _INDEX_BITS) - 1
_EIGHTHS = np.float32(8)
_FARTHEST = np.float32((1 << 31 - _INDEX_BITS) - 64)
_ONE, _TWO = np.float32(1), np.float32(2)


# What a fit pays. Distances are in pixels of the canonical frame, and costs are for each pixel along an edge.
# These are added to the squared distance between edges at right angles, and between an outline and an inner edge.
_TURNED, _UNLIKE = np.float32(40), np.float32(3)
_TOLERANCE = 2.0  # the distance past which an edge's pull fades
# An inner contour of the model has a cost, and gains if it lies on a clear edge. So does a clear edge on a contour.
_CONTOUR_COST, _CONTOUR_GAIN, _EDGE_GAIN = 0.9, 2.0, 1.0
_WRIST_SHARE = 0.3  # how much the outline counts where the arm is cut off


@kernel
def pair_up(contours: Floats, edges: Floats, spacing: float, reach: float) -> tuple[float, float, Floats]:
    """The cost of the outline and of the inner edges, and each contour point's stiffness and pull along its normal.

    The pulls come from `reach` times as far as the tolerance that the cost is measured with.
    """
    count = contours.shape[1]
    from_model, from_photo = _nearest(contours, edges)
    springs = np.empty((2, count), np.float32)
    for point in range(count):
        springs[0, point] = springs[1, point] = 0
    if count == 0:
        return math.inf, 0.0, springs
    outline_cost = inner_cost = 0.0
    for pair in range(count + edges.shape[1]):
        if pair < count:
            key = from_model[pair]
            point, edge = pair, key & _INDEX_MASK
            inner, gain = contours[INNER, point], _CONTOUR_GAIN
            inner_cost += _CONTOUR_COST * inner
        else:
            key = from_photo[pair - count]
            point, edge = key & _INDEX_MASK, pair - count
            inner, gain = edges[INNER, edge], _EDGE_GAIN
        gap_x, gap_y = edges[X, edge] - contours[X, point], edges[Y, edge] - contours[Y, point]
        normal_x, normal_y = contours[NORMAL_X, point], contours[NORMAL_Y, point]
        # Each point stands for a stretch of its line, along which a gap is no error.
        slack = min((gap_x * normal_y - gap_y * normal_x) ** 2, spacing**2 / 4)
        squared = max((key >> _INDEX_BITS) / _EIGHTHS - slack, 0.0)
        if inner:
            gain *= edges[WEIGHT, edge]
            inner_cost -= gain / (1 + squared / _TOLERANCE**2)
            width = (reach * _TOLERANCE) ** 2
            stiffness = spacing * gain * width / (width + squared) ** 2
        else:
            share = _WRIST_SHARE if contours[CAPSULE, point] < ARM_CAPSULES else 1.0
            outline_cost += share * math.log(1 + squared / _TOLERANCE**2)
            stiffness = spacing * share / ((reach * _TOLERANCE) ** 2 + squared)
        springs[0, point] += stiffness
        springs[1, point] += stiffness * (gap_x * normal_x + gap_y * normal_y)
    return spacing * outline_cost, spacing * inner_cost, springs


@vector_kernel
def _nearest(contours: Floats, edges: Floats) -> tuple[Integers, Integers]:
    """For each contour point the nearest edge point, and the reverse: the squared distance above the index."""
    from_model = np.empty(contours.shape[1], np.int32)
    from_photo = np.empty(edges.shape[1], np.int32)
    for edge in range(edges.shape[1]):
        from_photo[edge] = 2**31 - 1
    for point in range(contours.shape[1]):
        x, y, inner = contours[X, point], contours[Y, point], contours[INNER, point]
        normal_x, normal_y = contours[NORMAL_X, point], contours[NORMAL_Y, point]
        least = np.int32(2**31 - 1)
        for edge in range(edges.shape[1]):
            dx, dy = edges[X, edge] - x, edges[Y, edge] - y
            agreement = edges[NORMAL_X, edge] * normal_x + edges[NORMAL_Y, edge] * normal_y
            # An edge inside the hand does not say which side is in front.
            agreement = max(agreement, agreement * (_ONE - _TWO * edges[INNER, edge]))
            squared = dx * dx + dy * dy + _TURNED * abs(_ONE - agreement) + _UNLIKE * abs(edges[INNER, edge] - inner)
            key = np.int32(np.int32(min(squared * _EIGHTHS, _FARTHEST)) << _INDEX_BITS)
            least = min(least, np.int32(key | edge))
            from_photo[edge] = min(from_photo[edge], np.int32(key | point))
        from_model[point] = least
    return from_model, from_photo
