"""What is measured at each point of an outline.

Every feature is even, so that mirroring leaves it alone, or odd, so that mirroring negates it.
One description then serves a shape and its mirror image.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.core.compiled import kernel
from diskel.matching._context import SECTORS, inner_paths, polar_histograms, touching_curvatures
from diskel.matching.views import SAMPLES, VIEWS, see
from diskel.skeleton import Skeleton
from diskel.skeleton.outline import UNIT, arc_lengths, smooth

POINTS = 64

_STRIDE = SAMPLES // POINTS
_CONTEXT_STRIDE = _STRIDE // 2
_TANGENT_BLUR = 3.0  # in samples
_TURN_SPANS = np.array([4, 8, 16, 32, 48])
_PROFILE_BLURS = (0.5, 2.0, 5.0)  # in points
_ANCHOR_BLURS = (1.0, 3.0)
_FULL_ANCHOR = UNIT / 5  # a branch that stands out this far anchors with most of its strength


class Feature(NamedTuple):
    """One row for each of the `POINTS`."""

    even: Floats
    odd: Floats


def see_views(skeleton: Skeleton) -> list[Floats]:
    """The ring of each view."""
    ring = np.hstack([skeleton.outline.points, _skeleton_profiles(skeleton)])
    return [see(view, ring if view.anchored else skeleton.outline.points) for view in VIEWS]


def measure(ring: Floats) -> dict[str, Feature]:
    """The features of one view."""
    points = (ring[:, 0] + 1j * ring[:, 1]).astype(np.complex64)
    blurred = smooth(np.ascontiguousarray(ring[:, :2]), _TANGENT_BLUR).view(complex)[:, 0]
    normals = np.exp(1j * np.angle(1j * (np.roll(blurred, -1) - np.roll(blurred, 1)))).astype(np.complex64)
    straight, inner = _contexts(points[::_CONTEXT_STRIDE], normals[::_STRIDE])
    curvatures = np.empty((SAMPLES, 2), np.float32)
    touching_curvatures(points.real.copy(), points.imag.copy(), normals.view(np.float32).reshape(-1, 2), curvatures)
    measured = {
        "straight context": straight,
        "inner context": inner,
        "turning": _turning(points),
        "clearance": _at_scales(np.log1p(1 / np.maximum(curvatures, 1 / UNIT)), _PROFILE_BLURS),
    }
    if ring.shape[1] > 2:
        measured["anchors"] = _at_scales(ring[:, 2:4], _ANCHOR_BLURS)
        measured["limb width"] = _at_scales(ring[:, 4:5], _PROFILE_BLURS)
        measured["reach"] = _at_scales(ring[:, 5:], _PROFILE_BLURS)
    return measured


def _contexts(points: Array, normals: Array) -> tuple[Feature, Feature]:
    """Shape contexts by straight lines, and by shortest paths inside, which do not change when a limb bends."""
    sources = slice(None, None, len(points) // POINTS)
    offsets = (points - points[sources, None]) * normals.conj()[:, None]
    bearings = np.arctan2(offsets.imag.copy(), offsets.real.copy())
    lengths, first = inner_paths(points)
    straight = polar_histograms(np.abs(offsets), bearings)
    inner = polar_histograms(lengths[sources], np.take_along_axis(bearings, first[sources], axis=1))
    return _fold(straight), _fold(inner)


def _fold(histograms: Floats) -> Feature:
    """Sums and differences of the sectors on either side of the normal."""
    half = SECTORS // 2
    left, right = histograms[..., : half + 1], histograms[..., -np.arange(half + 1)]
    return Feature((left + right).reshape(POINTS, -1), (left - right)[..., 1:half].reshape(POINTS, -1))


def _turning(points: Array) -> Feature:
    at = np.arange(0, SAMPLES, _STRIDE)[:, None]
    ahead, behind = points[(at + _TURN_SPANS) % SAMPLES] - points[at], points[at] - points[at - _TURN_SPANS]
    return Feature(np.angle(ahead * behind.conj()), np.empty((POINTS, 0)))


def _at_scales(profiles: Floats, blurs: tuple[float, ...]) -> Feature:
    """The level and the slope of (SAMPLES, c) profiles, under each blur."""
    return Feature(*(_filters(blurs) @ profiles).reshape(2, POINTS, -1))


@cache
def _filters(blurs: tuple[float, ...]) -> Floats:
    offsets = (np.arange(SAMPLES) / _STRIDE - np.arange(POINTS)[:, None] + POINTS / 2) % POINTS - POINTS / 2
    scaled = offsets[:, None] / np.array(blurs)[:, None]
    level = np.exp(-(scaled**2) / 2)
    level /= level.sum(axis=-1, keepdims=True)
    return np.stack([level, 1.5 * scaled * level]).reshape(-1, SAMPLES)


def _skeleton_profiles(skeleton: Skeleton) -> Floats:
    """(m, 4) along the outline: bumps at protrusions, and at indentations; how far to an axis, and to the centre."""
    outline = skeleton.outline
    count = len(outline.points)
    anchors = np.zeros((count, 2))
    samples = np.array([branch.sample for branch in skeleton.branches], int)
    steps = np.abs(np.diff(skeleton.reach[samples], append=skeleton.reach[samples[:1]])) / outline.cell
    anchors[samples, np.arange(len(samples)) % 2] = np.tanh(np.minimum(steps, np.roll(steps, 1)) / _FULL_ANCHOR)
    axes = np.concatenate([skeleton.centers, *(limb.path for limb in skeleton.protrusions)])
    widths = np.log(_nearest_distances(outline.exact, axes) / outline.cell + 2)
    reach = np.log(skeleton.reach / outline.cell + UNIT / 5)
    return np.column_stack([smooth(anchors, count / SAMPLES) * (count / POINTS), widths, reach])


@kernel
def _nearest_distances(points: Floats, others: Floats) -> Floats:
    distances = np.empty(len(points))
    for i in range(len(points)):
        nearest = np.inf
        for j in range(len(others)):
            nearest = min(nearest, (points[i, 0] - others[j, 0]) ** 2 + (points[i, 1] - others[j, 1]) ** 2)
        distances[i] = nearest**0.5
    return distances


def outline_shares(skeleton: Skeleton) -> Floats:
    """(m,): how far round the outer outline each of a skeleton's samples lies, from 0 to 1."""
    along = arc_lengths(skeleton.outline.points)
    return along[:-1] / along[-1]
