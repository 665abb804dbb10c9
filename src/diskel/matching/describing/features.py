"""What is measured at each point of an outline, before `projection` reduces it to a few bytes."""

import math
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats
from diskel.core.compiled import kernel, vector_kernel
from diskel.core.rings import arc_lengths, smooth
from diskel.matching.aligning.layout import POINTS
from diskel.matching.describing._context import (
    RINGS,
    SECTORS,
    inner_paths,
    polar_coordinates,
    polar_histograms,
    touching_curvatures,
    unpack_heading,
    unpack_length,
)
from diskel.matching.describing.views import SAMPLES, Simplification, simplify
from diskel.skeleton import Skeleton
from diskel.skeleton.outline import UNIT

CONTEXT = RINGS * SECTORS
TURN_SPANS = (4, 8, 16, 32, 48)  # in samples
PROFILE_BLURS = (0.6, 2.0, 5.0)  # in points
PROFILE = 2 * len(PROFILE_BLURS)

_STRIDE = SAMPLES // POINTS
_VERTICES = 2 * POINTS  # of the polygon that the points look at
_TANGENT_BLUR = 3.0  # in samples
_TURNING, _CLEARANCE, _INNER = np.cumsum([CONTEXT, len(TURN_SPANS), 2 * PROFILE]).tolist()


class MeasuredView(NamedTuple):
    """One shape in one view, in cells."""

    ring: Floats  # (SAMPLES, 2 or more), evenly spaced: x and y come first
    pockets: Floats  # (k, 3): the area and centroid of each pocket that was left out
    features: Floats  # (features, POINTS)


def _profile_filters() -> Floats:
    """(PROFILE, SAMPLES): what gives the level of a profile at its middle under each blur, and then its slope."""
    scaled = (np.arange(SAMPLES) - SAMPLES // 2) / _STRIDE / np.array(PROFILE_BLURS)[:, None]
    level = np.exp(-(scaled**2) / 2) * (abs(scaled) < 5)
    level /= level.sum(axis=-1, keepdims=True)
    return np.concatenate([level, 1.5 * scaled * level]).astype(np.float32)


_FILTERS = _profile_filters()


@vector_kernel
def at_scales(profiles: Floats, features: Floats) -> None:
    """Fill (c * PROFILE, POINTS) with the levels and slopes of (c, SAMPLES) profiles."""
    laps = np.empty(2 * SAMPLES, np.float32)
    for row in range(len(profiles)):
        for i in range(2 * SAMPLES):
            laps[i] = profiles[row, (i + SAMPLES // 2) % SAMPLES]
        for scale in range(PROFILE):
            for point in range(POINTS):
                total = np.float32(0)
                for i in range(SAMPLES):
                    total += _FILTERS[scale, i] * laps[point * _STRIDE + i]
                features[row * PROFILE + scale, point] = total


@kernel
def measure_outline(points: Floats, how: Simplification, pixel: float, inner: bool) -> tuple[Floats, Floats, Floats]:
    """The fields of a `MeasuredView`: `simplify`, and then straight context, turning, clearance and inner context.

    The last, if it is wanted, follows shortest paths inside the shape, so it does not change when a limb bends.
    """
    ring, pockets = simplify(points, how, pixel)
    features = np.empty((_INNER + inner * CONTEXT, POINTS), np.float32)
    x, y = np.empty(_VERTICES + 1, np.float32), np.empty(_VERTICES + 1, np.float32)
    for j in range(_VERTICES + 1):
        x[j], y[j] = ring[j * SAMPLES // _VERTICES % SAMPLES, 0], ring[j * SAMPLES // _VERTICES % SAMPLES, 1]
    normals = inward_normals(ring)
    distances, sectors = np.empty((_VERTICES, POINTS), np.float32), np.empty((_VERTICES, POINTS), np.float32)
    polar_coordinates(x, y, normals, distances, sectors)
    polar_histograms(distances, sectors, features[:CONTEXT])
    if inner:
        paths, headings = inner_paths(x, y), np.empty((_VERTICES, POINTS), np.float32)
        for i in range(POINTS):
            for j in range(_VERTICES):
                path = paths[2 * i, j]
                distances[j, i], headings[j, i] = unpack_length(path), sectors[unpack_heading(path), i]
        polar_histograms(distances, headings, features[_INNER:])
    for k in range(len(TURN_SPANS)):
        for point in range(POINTS):
            i = point * _STRIDE
            ahead, behind = i + TURN_SPANS[k] - SAMPLES, i - TURN_SPANS[k]
            u, v = ring[i, 0] - ring[behind, 0], ring[i, 1] - ring[behind, 1]
            dx, dy = ring[ahead, 0] - ring[i, 0], ring[ahead, 1] - ring[i, 1]
            features[_TURNING + k, point] = math.atan2(u * dy - v * dx, u * dx + v * dy)
    at_scales(clearances(ring, normals, how.roughness), features[_CLEARANCE:_INNER])
    return ring, pockets, features


@kernel
def inward_normals(ring: Floats) -> Floats:
    """(SAMPLES, 2) unit vectors."""
    blurred, normals = smooth(ring, _TANGENT_BLUR), np.empty((SAMPLES, 2), np.float32)
    for i in range(SAMPLES):
        dx, dy = blurred[i + 1 - SAMPLES, 0] - blurred[i - 1, 0], blurred[i + 1 - SAMPLES, 1] - blurred[i - 1, 1]
        length = math.sqrt(dx * dx + dy * dy) + 1e-12
        normals[i, 0], normals[i, 1] = -dy / length, dx / length
    return normals


@kernel
def clearances(ring: Floats, normals: Floats, roughness: float) -> Floats:
    """(2, SAMPLES): the logarithm of the radius of the largest disc that touches each sample, inside and outside."""
    found, curvatures = np.empty((2, SAMPLES), np.float32), np.empty((SAMPLES, 2), np.float32)
    for i in range(SAMPLES):
        found[0, i], found[1, i] = ring[i, 0], ring[i, 1]
    touching_curvatures(found[0], found[1], normals, curvatures, roughness)
    for i in range(SAMPLES):
        for side in range(2):
            found[side, i] = math.log(1 + 1 / max(curvatures[i, side], 1 / UNIT))
    return found


def outline_shares(skeleton: Skeleton) -> Floats:
    """(m,): how far round the outer outline each of a skeleton's samples lies, from 0 to 1."""
    along = arc_lengths(skeleton.outline.points)
    return along[:-1] / along[-1]
