"""Outer outlines as evenly spaced points, with what is compared at each. Points are complex numbers, x + iy."""

import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import DTypeLike

from diskel.core.arrays import Array, Booleans, Floats, Integers, as_complex, as_points
from diskel.core.compiled import leaf_kernel
from diskel.core.rings import arc_lengths, resample, smooth
from diskel.matching import touching_curvatures

POINTS = 128  # a power of two
STEPS = np.arange(POINTS)

# The rows of a boundary's traits. A gauge holds the thickness behind a point and, as its imaginary part, the clearance
# in front of it: the logarithms of the radii of the largest discs that touch the outline there.
POSITION, DIRECTION, GAUGE = range(3)

_DIRECTION_WEIGHT = 0.6
_GAUGE_WEIGHT = 0.5
_FINE_POINTS = 4 * POINTS
_ROUGHNESS = 0.055  # of the radius: smaller bumps are no wall for a disc
_THINNEST = 0.1  # of the radius: added to gauges, since small ones are mostly noise


class Boundaries(NamedTuple):
    """The outlines of n shapes. A shape's radius is the root mean square distance of its region from its centroid."""

    traits: Array  # (n, 3, POINTS), with positions about the centroid and in radii
    centres: Array  # (n,) in pixels
    radii: Floats  # (n,) in pixels

    @staticmethod
    def of(outlines: Array) -> "Boundaries":
        """Measure (n, POINTS) outlines, as `sample_rings` gives them."""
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
        gauges = _gauges(positions, directions)
        traits = np.stack([positions, _DIRECTION_WEIGHT * directions, _GAUGE_WEIGHT * gauges], axis=1)
        return Boundaries(traits.astype(np.complex64), outlines[:, 0] + middles, radii)

    @property
    def size(self) -> int:
        """The number of shapes."""
        return len(self.radii)


def sample_rings(rings: Iterable[Floats]) -> Array:
    """(n, POINTS): even points round some (m, 2) rings, without the steps of their pixels."""
    return np.array([*map(_sample_ring, rings)], complex).reshape(-1, POINTS)


def sample_exteriors(polygons: Iterable[shapely.Polygon]) -> Array:
    """As `sample_rings`, round some polygons."""
    return sample_rings(shapely.get_coordinates(polygon.exterior)[:-1] for polygon in polygons)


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
    """The values of complex rings at (..., k) fractional indexes, which wrap round.

    Rings of (..., POINTS) give (..., k), and rings of (..., r, POINTS) give (..., r, k).
    """
    count, several = math.prod(places.shape[:-1]), math.prod(rings.shape[places.ndim - 1 : -1])
    values = np.empty((count, several, places.shape[-1]), complex)
    rows = for_kernel(places, float).reshape(count, places.shape[-1])
    _interpolate(for_kernel(rings, complex).reshape(count, several, POINTS), rows, values)
    return values.reshape(*rings.shape[:-1], places.shape[-1])


def follow(maps: Floats, places: Floats) -> Floats:
    """(..., k): where (..., POINTS) rising maps of the circle onto itself take places. Whole turns are kept."""
    return places + values_at(maps - STEPS, places).real


def invert(maps: Floats, places: Floats | Integers) -> Floats:
    """(n, k): what (n, POINTS) rising maps of the circle onto itself take to (k,) or (n, k) places."""
    sources = np.empty((len(maps), places.shape[-1]))
    sources[:] = places
    _invert(for_kernel(maps + 1e-4 * STEPS, float), sources)  # where a map stands still, any of its points will do
    return sources


def nearest_points(places: Floats) -> Integers:
    """The index of the point that is nearest to each place."""
    return np.rint(places).astype(int) % POINTS


def blurred(values: Array, sigma: float) -> Array:
    """(..., POINTS) values, smoothed round the ring by a Gaussian of `sigma` points."""
    return values.astype(np.float32) @ _blur_matrix(sigma)


def wrapped(steps: Floats) -> Floats:
    """The same differences between places, by the shorter way round."""
    return (steps + POINTS / 2) % POINTS - POINTS / 2


def for_kernel(array: Array, dtype: DTypeLike) -> Array:
    """The array in the one layout that kernels are compiled for. It is copied only if it must be."""
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.writeable else array.copy()


def _sample_ring(ring: Floats) -> Array:
    points = for_kernel(ring, float).view(complex)[:, 0]
    start = abs(points - points.sum() / len(points)).argmax()
    ring = np.concatenate([points[start:], points[:start]])[:, None].view(float)
    fine = smooth(resample(ring, arc_lengths(ring), _FINE_POINTS), _FINE_POINTS / POINTS / 2)
    return resample(fine, arc_lengths(fine), POINTS).view(complex)[:, 0]


def _gauges(positions: Array, directions: Array) -> Array:
    xs, ys = (for_kernel(axis / _ROUGHNESS, np.float32) for axis in (positions.real, positions.imag))
    normals, curvatures = for_kernel(as_points(1j * directions), np.float32), np.empty((*xs.shape, 2), np.float32)
    for row in range(len(positions)):
        touching_curvatures(xs[row], ys[row], normals[row], curvatures[row], 0.0)
    radii = 1 / np.maximum(curvatures.astype(float) / _ROUGHNESS, 1)
    return as_complex(np.log(blurred(radii.swapaxes(1, 2), 1.0) + _THINNEST).swapaxes(1, 2))


@cache
def _blur_matrix(sigma: float) -> Floats:
    return smooth(np.eye(POINTS), sigma).astype(np.float32)


@leaf_kernel
def _interpolate(rings: Array, places: Floats, values: Array) -> None:
    for row in range(len(places)):
        for k in range(places.shape[1]):
            before = math.floor(places[row, k])
            part = places[row, k] - before
            for ring in range(rings.shape[1]):
                start, end = rings[row, ring, before % POINTS], rings[row, ring, (before + 1) % POINTS]
                values[row, ring, k] = start + part * (end - start)


@leaf_kernel
def _invert(maps: Floats, places: Floats) -> None:
    """Replace each place by its source, which bisection finds."""
    for row in range(len(maps)):
        for k in range(places.shape[1]):
            whole_turns = POINTS * math.floor((places[row, k] - maps[row, 0]) / POINTS)
            place, before, step = places[row, k] - whole_turns, 0, POINTS // 2
            while step:
                before += step * (maps[row, before + step] <= place)
                step //= 2
            start = maps[row, before]
            end = maps[row, before + 1] if before + 1 < POINTS else maps[row, 0] + POINTS
            places[row, k] = whole_turns + before + ((place - start) / (end - start) if end > start else 0.0)
