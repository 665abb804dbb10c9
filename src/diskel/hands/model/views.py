"""The orientations at which the database holds each shape, and the frame in which hands are compared."""

import numpy as np
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Floats
from diskel.core.compiled import kernel
from diskel.hands.model._capsules import INNER, NORMAL_X, NORMAL_Y, X, Y, visible_contours
from diskel.hands.model.flesh import CAPSULES, CLEARANCES

SIDE = 128
MIDDLE = (SIDE - 1) / 2
#: The root mean square distance of a silhouette's pixels from their centroid, once it is in the frame.
SPREAD = 25.0
#: Pixels of the frame between the edge points that are compared.
SPACING = 3.0

_ROUGH_SPACING_MM = 2.0
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def viewpoints(count: int) -> Floats:
    """Rotation matrices that show the hand from directions spread evenly over the sphere, the palm's side first."""
    place = np.arange(count)
    tilt, heading = np.arccos(1 - (2 * place + 1) / count), place * _GOLDEN_ANGLE
    return Rotation.from_rotvec(
        tilt[:, None] * np.column_stack([np.cos(heading), np.sin(heading), np.zeros(count)])
    ).as_matrix()


def turns(count: int) -> Floats:
    """Rotation matrices for equal steps around the camera's axis."""
    return Rotation.from_rotvec(np.outer(np.arange(count) * 2 * np.pi / count, (0, 0, 1))).as_matrix()


def contours_of(balls: Floats, rotation: Floats, spacing: float) -> Floats:
    """The table of edge points of a hand's flesh, turned by a matrix."""
    turned = balls.copy()
    turned[:, :3] = balls[:, :3] @ rotation.T
    return visible_contours(turned, CAPSULES, CLEARANCES, spacing)


def placement(balls: Floats, rotation: Floats) -> tuple[float, float, float]:
    """The shift in x and y, and the scale, that put a hand's flesh in the frame once it is turned."""
    x, y, scale = bring_to_frame(contours_of(balls, rotation, _ROUGH_SPACING_MM))
    return -x * scale, -y * scale, scale


@kernel
def bring_to_frame(points: Floats) -> tuple[float, float, float]:
    """Centre and scale a table of evenly spaced edge points in place, and give the centroid's x and y and the zoom.

    Neither depends on how the hand is turned. The silhouette's moments come from its outline, by Green's theorem.
    """
    count = origin_x = origin_y = 0.0
    for point in range(points.shape[1]):
        share = 1.0 - points[INNER, point]
        count, origin_x, origin_y = (
            count + share,
            origin_x + share * points[X, point],
            origin_y + share * points[Y, point],
        )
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
