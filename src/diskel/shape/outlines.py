"""From points or a shapely geometry to one valid polygon."""

import numpy as np
import shapely

from diskel.arrays import Array
from diskel.errors import InputError
from diskel.shape.limits import MAX_COORDINATE, MAX_OUTLINE_POINTS, check_limit
from diskel.shape.pieces import join_pieces, polygons_in


def polygon_from_points(points: Array) -> shapely.Polygon:
    """The polygon within an (n, 2) outline, open or closed, in either direction."""
    _check_points(points)
    return polygon_from_geometry(shapely.Polygon(points))


def polygon_from_geometry(geometry: shapely.Geometry) -> shapely.Polygon:
    """One valid polygon that covers what the geometry encloses."""
    _check_points(shapely.get_coordinates(geometry))
    pieces = polygons_in(shapely.make_valid(shapely.force_2d(geometry), method="structure"))
    if not pieces:
        raise InputError("there is no shape: the outline encloses no area")
    return join_pieces(pieces)


def _check_points(points: Array) -> None:
    check_limit(len(points), MAX_OUTLINE_POINTS, "outline points")
    if not (np.abs(points) <= MAX_COORDINATE).all():
        raise InputError("the outline has coordinates that are not finite")
