"""The shape in a picture of two levels."""

import numpy as np
import shapely

from diskel.core.arrays import Array, Booleans
from diskel.shape._borders import byte_levels
from diskel.shape.entries import NoShapeError
from diskel.shape.masks import plain_bytes, trace_pieces
from diskel.shape.pixels.ground import BORDER_WIDTH, ground_of_ones, is_light_ground, without_margin
from diskel.shape.read_options import Ground

_FULL = 0.9  # the share of its box that a rectangle fills, and of its hull that a plain hole does


def two_levels(plane: Array) -> tuple[float, float] | None:
    """The least and greatest value of a plane, if it has no others."""
    if plane.dtype in (np.uint8, bool):
        low, high, is_two = byte_levels(plain_bytes(plane).ravel())
        return (low, high) if is_two else None
    low, high = plane.min(), plane.max()
    return (low, high) if low == high or not ((plane != low) & (plane != high)).any() else None


def trace_levels(plane: Array, low: float, high: float, ground: Ground) -> list[shapely.Polygon]:
    """The pieces of the shape in a plane that has only the values `low` and `high`."""
    light = plane == high
    if ground == "auto" and high == 1 and low in (0, 1):
        ground = ground_of_ones(light, is_float=plane.dtype.kind == "f")
    if low == high and not (ground == "dark" and high > 0):
        raise NoShapeError("there is no shape: the image is all one colour")
    return trace_mask(light, ground)


def trace_mask(light: Booleans, ground: Ground) -> list[shapely.Polygon]:
    """The pieces of the shape, given where a picture has the lighter of its two levels."""
    is_inverted = is_light_ground(light, ground)
    pieces = trace_pieces(~light if is_inverted else light)
    has_corner = light[0, 0] != is_inverted
    if has_corner or any(_may_be_panel(piece, light.shape, is_inverted) for piece in pieces):
        cleared = without_margin(light, ground)
        if cleared is not light:
            return trace_pieces(~cleared if is_inverted else cleared)
    return pieces


def _may_be_panel(piece: shapely.Polygon, grid: tuple[int, ...], is_dark: bool) -> bool:
    """Whether a piece is a rectangle with holes, other than a white plate with plain holes on a wide black ground."""
    if not shapely.get_num_interior_rings(piece):
        return False
    left, top, right, bottom = piece.bounds
    if shapely.polygons(piece.exterior).area < _FULL * (right - left) * (bottom - top):
        return False
    filled = shapely.polygons(shapely.get_rings(piece))
    areas = shapely.area(filled)
    is_tight = max(left, top, grid[1] - 1 - right, grid[0] - 1 - bottom) < BORDER_WIDTH
    is_plain = (areas > _FULL * shapely.area(shapely.convex_hull(filled))).all()
    return bool(is_dark or is_tight or not is_plain)
