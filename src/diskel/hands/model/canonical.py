"""The canonical frame, in which hands are compared: a square picture with the hand centred and at a standard size."""

import numpy as np

from diskel.core.arrays import Floats
from diskel.core.compiled import leaf_kernel
from diskel.hands.model._capsules import INNER, NORMAL_X, NORMAL_Y, X, Y, visible_contours

SIDE = 128
MIDDLE = (SIDE - 1) / 2
#: The root mean square distance of a silhouette's pixels from their centroid, once it is in the canonical frame.
SPREAD = 25.0
#: Pixels of the canonical frame between the edge points that are compared.
SPACING = 3.0

_ROUGH_SPACING_MM = 2.0


def turned_balls(balls: Floats, rotations: Floats) -> Floats:
    """(..., balls, 4) balls, turned by each of (n, 3, 3) matrices."""
    turned = np.array(np.broadcast_to(balls, (len(rotations), *balls.shape[-2:])), order="C")
    turned[..., :3] = turned[..., :3] @ rotations.mT
    return turned


def placement(balls: Floats) -> tuple[float, float, float]:
    """The shift in x and y, and the scale, that put a hand's balls in the canonical frame."""
    x, y, scale = make_canonical(visible_contours(balls, _ROUGH_SPACING_MM))
    return -x * scale, -y * scale, scale


@leaf_kernel
def make_canonical(points: Floats) -> tuple[float, float, float]:
    """Centre and scale a table of evenly spaced edge points in place, and give the centroid's x and y and the zoom.

    Neither depends on how the hand is turned. The silhouette's moments come from its outline, by Green's theorem.
    """
    count = origin_x = origin_y = 0.0
    for point in range(points.shape[1]):
        share = 1.0 - points[INNER, point]
        count += share
        origin_x += share * points[X, point]
        origin_y += share * points[Y, point]
    origin_x, origin_y = origin_x / count, origin_y / count
    area = moment_x = moment_y = inertia = 0.0
    for point in range(points.shape[1]):
        x, y = points[X, point] - origin_x, points[Y, point] - origin_y
        flux = (1.0 - points[INNER, point]) * (x * points[NORMAL_X, point] + y * points[NORMAL_Y, point])
        area, moment_x, moment_y = area + flux / 2, moment_x + flux * x / 3, moment_y + flux * y / 3
        inertia += flux * (x * x + y * y) / 4
    zoom = SPREAD / np.sqrt((inertia - (moment_x**2 + moment_y**2) / area) / area)
    center_x, center_y = origin_x + moment_x / area, origin_y + moment_y / area
    for point in range(points.shape[1]):
        points[X, point], points[Y, point] = (points[X, point] - center_x) * zoom, (points[Y, point] - center_y) * zoom
    return center_x, center_y, zoom
