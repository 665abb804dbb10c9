"""From the coordinates of maps, which have north up and may be in degrees, to those of pictures."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import shapely

from diskel.core.arrays import Array, Floats
from diskel.errors import InputError
from diskel.shape.outlines import pieces_from_geometry, pieces_from_points
from diskel.shape.read_options import Coordinates, ReadOptions

_GEOGRAPHIC = re.compile(r"CRS(84|83|27)|^GEOG|(\b|::)4\d{3}$")
_WIDEST_PICTURE = 1 << 18


def trace_points(points: Array, options: ReadOptions) -> list[shapely.Polygon]:
    """The pieces within an (n, 2) outline whose coordinates are of the kind that the options name."""
    return pieces_from_points(_as_pixels(points, options) if options.coordinates in ("map", "degrees") else points)


def trace_geometry(geometry: shapely.Geometry, options: ReadOptions) -> list[shapely.Polygon]:
    """The pieces of a geometry whose coordinates are of the kind that the options name."""
    if options.coordinates in ("map", "degrees") and not geometry.is_empty:
        geometry = shapely.transform(geometry, partial(_as_pixels, options=options))
    return pieces_from_geometry(geometry)


def guess_coordinates(geometries: Sequence[Any], system: str | None, usual: Coordinates = "pixels") -> Coordinates:
    """What some geometries are in, given the name of their reference system, if known, and their format's `usual`."""
    bounds = shapely.bounds(geometries).reshape(-1, 4)
    bounds = bounds[np.isfinite(bounds).all(axis=1)]
    if not len(bounds):
        return usual
    if (np.abs(bounds) <= (360, 90.001, 360, 90.001)).all():
        # No outline in pixels or metres is under one across, yet far from the origin.
        is_small = np.median((bounds[:, 2:] - bounds[:, :2]).max(axis=1)) < 1 < np.abs(bounds).max()
        if is_small or (_GEOGRAPHIC.search(system) if system else usual == "degrees"):
            return "degrees"
    return "map" if system or np.abs(bounds).max() > _WIDEST_PICTURE else "pixels"


def _as_pixels(points: Floats, options: ReadOptions) -> Floats:
    """Turn y down. Degrees go through the sinusoidal projection about the shape's middle, which keeps areas true."""
    x, y = points.astype(float).T
    if options.coordinates == "degrees":
        if np.abs(y).max() > 90.001:
            raise InputError("these cannot be degrees: the second of each pair, the latitude, must be within 90")
        if np.ptp(x) > 270 and 0 < np.ptp(x % 360) < 180:
            if options.pieces == "auto":
                raise InputError('it lies on both sides of the antimeridian; set pieces to "join" or "split"')
            x = x % 360
        middle = (x.min() + x.max()) / 2
        x = middle + (x - middle) * np.cos(np.radians(y))
    return np.column_stack([x, -y])
