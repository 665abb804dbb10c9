"""What is measured of each shape, as a few vectors of fixed length. Nothing here depends on any other shape."""

from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from diskel.classifier.features.histograms import (
    SAMPLES,
    part_histograms,
    smooth_samples,
    turn_histograms,
    upright_histograms,
)
from diskel.core.arrays import Array, Floats, Integers, as_points, join_rows
from diskel.core.batch import batches, map_in_parallel
from diskel.core.rings import arc_lengths, moments
from diskel.matching import StoredShapes
from diskel.matching.fragments.contours import Contours
from diskel.retrieval.galleries.spectra import amplitudes

BATCH_SIZE = 32  # shapes whose histograms stay in the processor's cache

_MARGIN_SPANS = 3  # the shortest of the turn histograms
_LEAST_HOLE = 0.005  # of the area
_MOST_ELONGATION = 100


class Features(NamedTuple):
    """One row for each of n shapes. A classifier learns how much each feature says about its classes."""

    margin: Floats  # the turns of the outline over a few thousandths of its length: teeth, corners, roughness
    bends: Floats  # its turns over longer stretches
    layout: Floats  # the slow harmonics of its description, which tell how its limbs are spaced
    parts: Floats  # how thin its parts are, and how far out
    region: Floats  # proportions, convexity and holes
    upright: Floats  # where it runs which way, the same for its mirror image
    handed: Floats  # how its left differs from its right
    size: Floats  # (n, 1): the logarithm of the root of its area, in pixels

    def take(self, rows: Integers | slice, dtype: type = np.float32) -> "Features":
        """Those of some of the shapes. Features are kept in half precision, but worked on in single."""
        return Features._make(np.asarray(feature[rows], dtype) for feature in self)


class _Holes(NamedTuple):
    """Those of one shape that are more than specks."""

    outlines: list[Array]  # complex points, spaced as those of the outer outline are
    shares: Floats  # (2,): of the area, for the largest two; 0 if there are fewer


def extract_all(shapes: StoredShapes, holes: bool, n_jobs: int | None) -> Features:
    """The features of one or more shapes, on `n_jobs` workers."""
    rows, measure = batches(shapes.size, BATCH_SIZE), partial(_extract_batch, holes)
    return join_rows(map_in_parallel(measure, map(shapes.take, rows), "measuring", n_jobs, len(rows)))


def extract_features(shapes: StoredShapes, contours: Contours, holes: bool) -> Features:
    """The features of a batch of shapes whose contours are at hand, in half precision."""
    rings, pixels = [*map(shapes.rings, range(shapes.size))], shapes.traced.astype(float)
    exteriors = [own[0] for own in rings]
    lengths = np.array([arc_lengths(ring)[-1] for ring in exteriors])
    areas = np.maximum([moments(ring).area for ring in exteriors], (lengths / 1000) ** 2)  # a hairline has next to none
    outlines = smooth_samples(exteriors, SAMPLES, pixels)
    interiors = [*map(_sample_holes, (own[1:] if holes else [] for own in rings), areas, lengths, pixels)]
    turns, described = turn_histograms(outlines), shapes.descriptions
    upright, handed = upright_histograms(outlines, [one.outlines for one in interiors], contours.channels)
    features = Features(
        margin=turns[:, :_MARGIN_SPANS],
        bends=turns[:, _MARGIN_SPANS:],
        layout=amplitudes(described) / described.varieties[..., None] / 128,
        parts=part_histograms(contours.channels),
        region=_region_measures(as_points(outlines), areas, np.array([one.shares for one in interiors])),
        upright=upright,
        handed=handed,
        size=np.log(areas) / 2,
    )
    return Features._make(feature.reshape(shapes.size, -1).astype(np.float16) for feature in features)


def _extract_batch(holes: bool, shapes: StoredShapes) -> Features:
    return extract_features(shapes, Contours.of(shapes), holes)


def _sample_holes(rings: list[Floats], area: float, outer_length: float, pixel: float) -> _Holes:
    outlines, shares = [], [0.0, 0.0]
    for ring in rings:
        if (share := shapely.Polygon(ring).area / area) > _LEAST_HOLE:
            count = max(8, round(SAMPLES * arc_lengths(ring)[-1] / outer_length))
            outlines.append(smooth_samples([ring], count, np.array([pixel]))[0])
            shares.append(share)
    return _Holes(outlines, np.array(sorted(shares, reverse=True)[:2]))


def _region_measures(outlines: Floats, areas: Floats, hole_shares: Floats) -> Floats:
    """Elongation, two kinds of convexity, compactness and holes, scaled to vary about equally among most things."""
    rings = shapely.linearrings(outlines)
    hulls = shapely.convex_hull(rings)
    hull_areas, hull_lengths = np.maximum(shapely.area(hulls), areas), shapely.length(hulls)
    ratios = [
        np.minimum([moments(outline).elongation for outline in outlines], _MOST_ELONGATION),
        (hull_areas / areas) ** 2,
        (shapely.length(rings) / hull_lengths) ** 2,
        hull_lengths**2 / hull_areas,
    ]
    return np.hstack([np.log(ratios).T, 3 * np.sqrt(hole_shares)])
