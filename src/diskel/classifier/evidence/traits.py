"""What is measured of each shape, as a few fixed vectors. Nothing here depends on any other shape."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from diskel.classifier.evidence.histograms import (
    SAMPLES,
    part_histogram,
    sample_ring,
    turn_histograms,
    upright_histograms,
)
from diskel.core.arrays import Floats, Integers, as_points
from diskel.core.batch import batches, map_in_parallel
from diskel.core.rings import arc_lengths, moments
from diskel.matching import StoredShapes
from diskel.matching.fragments.contours import Contours
from diskel.retrieval.galleries.waves import Waves

_FINE_SPANS = 3
_LEAST_HOLE = 0.005  # of the area
_MOST_ELONGATION = 100
_AT_ONCE = 128


class Traits(NamedTuple):
    """One row for each of n shapes. A classifier learns how much each trait says about its classes."""

    margin: Floats  # the turns of the outline over a few thousandths of its length: teeth, corners, roughness
    bends: Floats  # its turns over longer stretches
    layout: Floats  # the slow waves along its description, which tell how its limbs are spaced
    parts: Floats  # how thin its parts are, and how far out
    region: Floats  # proportions, convexity and holes
    upright: Floats  # where it runs which way, the same for its mirror image
    handed: Floats  # how its left differs from its right
    size: Floats  # (n, 1): the logarithm of the root of its area, in pixels

    def take(self, rows: Integers | slice) -> "Traits":
        """Those of some of the shapes, in single precision."""
        return Traits._make(np.asarray(trait[rows], np.float32) for trait in self)


def measure_traits(shapes: StoredShapes, holes: bool, n_jobs: int | None) -> Traits:
    """The traits of one or more shapes, in half precision."""
    rows = batches(shapes.size, _AT_ONCE)
    parts = map_in_parallel(partial(_measure_batch, holes), map(shapes.take, rows), "measuring", n_jobs, len(rows))
    return Traits._make(map(np.concatenate, zip(*parts, strict=True)))


def _measure_batch(holes: bool, shapes: StoredShapes) -> Traits:
    contours, kept = Contours.of(shapes).channels, slice(None if holes else 1)
    rows = [_measure(shapes.rings(i)[kept], contours[i], float(shapes.traced[i])) for i in range(shapes.size)]
    margin, bends, *others = zip(*rows, strict=True)
    waves = Waves.of(shapes.descriptions)
    layout = (waves.strengths / waves.varieties[..., None] / 128).reshape(shapes.size, -1)
    return Traits._make(np.array(trait, np.float16) for trait in (margin, bends, layout, *others))


def _measure(rings: list[Floats], contour: Floats, pixel: float) -> tuple[Floats, ...]:
    length = arc_lengths(rings[0])[-1]
    area = max(moments(rings[0]).area, (length / 1000) ** 2)  # a hairline has next to none
    shares = np.abs(shapely.area([shapely.Polygon(ring) for ring in rings[1:]])) / area
    kept = [rings[0], *(ring for ring, share in zip(rings[1:], shares, strict=True) if share > _LEAST_HOLE)]
    sampled = [sample_ring(ring, max(8, round(SAMPLES * arc_lengths(ring)[-1] / length)), pixel) for ring in kept]
    turns = turn_histograms(sampled[0])
    region = _region(as_points(sampled[0]), area, shares[shares > _LEAST_HOLE])
    size = np.array([math.log(area) / 2])
    margin, bends = turns[:_FINE_SPANS].ravel(), turns[_FINE_SPANS:].ravel()
    return margin, bends, part_histogram(contour), region, *upright_histograms(sampled, contour), size


def _region(outline: Floats, area: float, holes: Floats) -> Floats:
    """Measures that are scaled to vary about equally among things in general."""
    ring = shapely.LinearRing(outline)
    hull = ring.convex_hull
    ratios = [
        min(moments(outline).elongation, _MOST_ELONGATION),
        (max(hull.area, area) / area) ** 2,
        (ring.length / hull.length) ** 2,
        hull.length**2 / max(hull.area, area),
    ]
    return np.append(np.log(ratios), 3 * np.sqrt(np.sort(np.append(holes, [0, 0]))[:-3:-1]))
