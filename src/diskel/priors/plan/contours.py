"""Outer outlines as evenly spaced points, with what is compared at each. Points are complex numbers, x + iy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from diskel.core.arrays import Array, Booleans, Floats, Integers, as_complex, as_points
from diskel.core.rings import arc_lengths, resample, smooth
from diskel.matching import points_at, touching_curvatures

POINTS = 128
STEPS = np.arange(POINTS)

# The rows of a contour's traits. A gauge holds the thickness behind a point and, as its imaginary part, the clearance
# in front of it: the logarithms of the radii of the largest discs that touch the outline there.
POSITION, DIRECTION, GAUGE = range(3)

_DIRECTION_WEIGHT = 0.6
_GAUGE_WEIGHT = 0.5
_FINE_POINTS = 4 * POINTS
_ROUGHNESS = 0.055  # of the radius: smaller bumps are no wall for a disc
_THINNEST = 0.1  # of the radius: added to gauges, since small ones are mostly noise


class Contours(NamedTuple):
    """The outlines of n shapes. A shape's radius is the root mean square distance of its region from its centroid."""

    traits: Array  # (n, 3, POINTS), with positions about the centroid and in radii
    centres: Array  # (n,) in pixels
    radii: Floats  # (n,) in pixels

    @staticmethod
    def of(outlines: Array) -> "Contours":
        """Measure (n, POINTS) outlines, as `trace` gives them."""
        start = outlines - outlines[:, :1]
        end = np.roll(start, -1, axis=1)
        shares = (start.conj() * end).imag
        areas = shares.sum(axis=1, keepdims=True)
        shares /= np.where(areas, areas, 1)
        middles = (shares * (start + end)).sum(axis=1) / 3
        squares = (shares * (abs(start) ** 2 + (start * end.conj()).real + abs(end) ** 2)).sum(axis=1) / 6
        # The smoothed sides of a hairline may cross, and then its region means nothing.
        is_sound = (areas[:, 0] != 0) & (np.abs(shares).sum(axis=1) < 1e3) & (squares > abs(middles) ** 2)
        middles = np.where(is_sound, middles, start.mean(axis=1))
        radii = np.sqrt(np.where(is_sound, squares - abs(middles) ** 2, start.var(axis=1)))
        positions = (start - middles[:, None]) / radii[:, None]
        directions = np.exp(1j * np.angle(np.roll(positions, -1, axis=1) - np.roll(positions, 1, axis=1)))
        gauges = np.reshape([*map(_gauges, positions, directions)], positions.shape)
        traits = np.stack([positions, _DIRECTION_WEIGHT * directions, _GAUGE_WEIGHT * gauges], axis=1)
        return Contours(traits.astype(np.complex64), outlines[:, 0] + middles, radii)

    @property
    def size(self) -> int:
        """The number of shapes."""
        return len(self.radii)

    def take(self, indexes: Integers | Sequence[int]) -> "Contours":
        """Some of the shapes."""
        return Contours._make(array[indexes] for array in self)


def trace(ring: Floats) -> Array:
    """(POINTS,): even points round an (m, 2) ring, without the steps of its pixels."""
    start = np.abs(as_complex(ring - ring.mean(axis=0))).argmax()
    ring = np.roll(ring.astype(float), -start, axis=0)
    fine = smooth(resample(ring, arc_lengths(ring), _FINE_POINTS), _FINE_POINTS / POINTS / 2)
    return as_complex(resample(fine, arc_lengths(fine), POINTS))


def trace_polygon(polygon: shapely.Polygon) -> Array:
    """`trace` a polygon's exterior."""
    return trace(shapely.get_coordinates(polygon.exterior)[:-1])


def oriented(traits: Array, mirrored: Booleans | bool, turns: Array | complex) -> Array:
    """(..., 3, POINTS) traits, flipped from left to right where mirrored, and then multiplied by their turns.

    A flip reverses the points, so that they still run clockwise: point i becomes point -i.
    """
    flipped = traits[..., -STEPS]
    flipped[..., POSITION, :] = -flipped[..., POSITION, :].conj()
    flipped[..., DIRECTION, :] = flipped[..., DIRECTION, :].conj()
    result = np.where(np.asarray(mirrored)[..., None, None], flipped, traits)
    result[..., :GAUGE, :] *= np.asarray(turns)[..., None, None]
    return result


def values_at(rings: Array, places: Floats) -> Array:
    """(n, k): the values of (n, POINTS) complex rings at (n, k) fractional indexes, which wrap round."""
    return as_complex(points_at(as_points(rings), places / POINTS))


def follow(maps: Floats, places: Floats) -> Floats:
    """(n, k): where (n, POINTS) rising maps of the circle onto itself take (n, k) places. Whole turns are kept."""
    return places + values_at(maps - STEPS, places).real


def invert(maps: Floats, places: Floats | Integers) -> Floats:
    """(n, k): what (n, POINTS) rising maps of the circle onto itself take to (k,) places."""
    rising = maps + 1e-4 * STEPS  # where a map stands still, any of its points will do
    inverses = [places + np.interp(places, one, STEPS - one, period=POINTS) for one in rising]
    return np.reshape(inverses, (len(maps), len(places)))


def wrapped(steps: Floats) -> Floats:
    """The same differences between places, by the shorter way round."""
    return (steps + POINTS / 2) % POINTS - POINTS / 2


def _gauges(positions: Array, directions: Array) -> Array:
    x, y = (as_points(positions).T / _ROUGHNESS).astype(np.float32, order="C")
    curvatures = np.empty((POINTS, 2), np.float32)
    touching_curvatures(x, y, as_points(1j * directions).astype(np.float32), curvatures)
    radii = 1 / np.maximum(curvatures.astype(float) / _ROUGHNESS, 1)
    return as_complex(np.log(smooth(radii, 1.0) + _THINNEST))
