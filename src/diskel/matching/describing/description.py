"""Shapes reduced to what comparing them needs: about 9 KB each."""

import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.core.rings import arc_lengths, moments, resample
from diskel.matching.aligning.layout import POINTS, VALUES, pack_codes, unpack_codes
from diskel.matching.describing.features import PROFILE, at_scales, measure_outline
from diskel.matching.describing.profiles import marked_ring, measure_proportions, skeleton_profiles
from diskel.matching.describing.projection import PROPORTIONS, project
from diskel.matching.describing.variety import intricacies, varieties
from diskel.matching.describing.views import SAMPLES, SKELETON, VIEWS, WHOLE, Simplified, simplify
from diskel.matching.describing.voids import VOID_VALUES, hole_regions, summarize_voids
from diskel.shape import ShapeLike
from diskel.shape.batches import map_shapes
from diskel.skeleton import Skeleton, skeletonize

# Raise this whenever descriptions change. Files that hold older ones then recompute them from their outlines.
DESCRIPTION_VERSION = 6

_MOST_IN_A_BYTE, _MOST_IN_16_BITS = 2**7 - 1, 2**15 - 1


class Descriptions(NamedTuple):
    """Any number of described shapes, as arrays with a row for each."""

    codes: Integers  # (n, views, POINTS * VALUES) bytes
    varieties: Floats  # (n, views): the unit of each view's distances
    intricacies: Floats  # (n,): how much the points of the whole outline differ from one another
    spots: Integers  # (n, views, POINTS, 2) bytes: where the points lie about their middle
    voids: Floats  # (n, 2, views, VOID_VALUES): the pockets that a view leaves out; and those with the holes
    proportions: Floats  # (n, PROPORTIONS)
    pixels: Floats  # (n,): the side of a pixel in cells, or 0 for a shape that was not traced from pixels
    outline_steps: Integers  # (n, 2 * POINTS, 2) in 16 bits
    outline_frames: Floats  # (n, 3): the x and y of step (0, 0), and the length of one step, in pixels
    ranks: Integers  # (n,): the lower of a pair is always taken first, which makes distances symmetric

    @property
    def size(self) -> int:
        """The number of shapes."""
        return len(self.ranks)

    @property
    def outlines(self) -> Floats:
        """(n, 2 * POINTS, 2): pixels at even steps round each outer outline. Every second one is a compared point."""
        return self.outlines_of(np.arange(self.size))

    def outlines_of(self, indexes: Integers) -> Floats:
        """The `outlines` of some of the shapes."""
        frames = self.outline_frames[indexes, None]
        return self.outline_steps[indexes] * frames[..., 2:] + frames[..., :2]

    def values(self) -> Integers:
        """(n, views, POINTS, VALUES): what is compared at each point around the outlines."""
        return unpack_codes(self.codes)

    def take(self, indexes: Integers) -> "Descriptions":
        """A copy of some of the shapes."""
        return Descriptions._make(array[indexes] for array in self)

    @staticmethod
    def join(parts: Sequence["Descriptions"]) -> "Descriptions":
        """All the shapes of the parts, in order."""
        return Descriptions._make(map(np.concatenate, zip(*(parts or [_blank(0)]), strict=True)))


class RawFeatures(NamedTuple):
    """One shape before its features are projected."""

    outlines: list[Simplified]
    features: list[Floats]  # (features, POINTS) for each view
    proportions: Floats
    pixel: float

    def values(self) -> Integers:
        """(views, POINTS, VALUES) bytes."""
        values = [project(view.features, rows.T) for view, rows in zip(VIEWS, self.features, strict=True)]
        return np.rint(values).clip(-_MOST_IN_A_BYTE, _MOST_IN_A_BYTE).astype(np.int8)


def measure_features(skeleton: Skeleton) -> RawFeatures:
    """Simplify and measure a shape in every view. Its skeleton must be one with the holes filled."""
    pixel = 1 / skeleton.outline.cell if skeleton.shape.grid else 0.0
    outlines = [simplify(view, skeleton.outline.points, pixel) for view in VIEWS[:SKELETON]]
    features = [
        measure_outline(simplified.ring, view.roughness, view.features == "inner")
        for view, simplified in zip(VIEWS, outlines, strict=False)
    ]
    marked = simplify(VIEWS[SKELETON], marked_ring(skeleton), pixel)
    profiles = skeleton_profiles(skeleton, marked.ring)
    features.append(np.empty((len(profiles) * PROFILE, POINTS), np.float32))
    at_scales(profiles, features[SKELETON])
    return RawFeatures([*outlines, marked], features, measure_proportions(marked.ring, profiles), pixel)


def describe(shape: ShapeLike) -> Descriptions:
    """Describe one shape, so that it can be compared many times."""
    skeleton, one = skeletonize(shape, holes=False), _blank(1)
    outline, measured = skeleton.outline, measure_features(skeleton)
    values = measured.values()
    one.codes[0], intricacy = pack_codes(values), intricacies(values)
    one.varieties[0], one.intricacies[0] = varieties(one.codes[0], intricacy), intricacy[WHOLE]
    one.proportions[0], one.pixels[0] = project("proportions", measured.proportions), measured.pixel
    samples = resample(outline.exact, arc_lengths(outline.points), 2 * POINTS)
    one.outline_steps[0], one.outline_frames[0] = _in_steps(samples, _MOST_IN_16_BITS)
    holes, region = hole_regions(skeleton), moments(outline.points)
    for view, simplified in enumerate(measured.outlines):
        one.spots[0, view], _ = _in_steps(simplified.ring[:: SAMPLES // POINTS, :2] @ outline.axes, _MOST_IN_A_BYTE)
        summarize_voids(simplified.pockets, holes, region.area, region.centroid, one.voids[0, :, view])
    # Intricacy barely changes when a shape is turned, so a pair keeps its order. The checksum only breaks ties.
    one.ranks[0] = int(intricacy[WHOLE] * 2**20) << 32 | zlib.crc32(one.spots.data, zlib.crc32(one.codes.data))
    return one


def describe_all(shapes: Iterable[ShapeLike], n_jobs: int | None = -1) -> Descriptions:
    """Describe many shapes, on `n_jobs` workers."""
    return Descriptions.join([*map_shapes(describe, shapes, "describing", n_jobs)])


def _blank(count: int) -> Descriptions:
    views = (count, len(VIEWS))
    return Descriptions(
        np.zeros((*views, POINTS * VALUES), np.int8),
        np.zeros(views, np.float32),
        np.zeros(count, np.float32),
        np.zeros((*views, POINTS, 2), np.int8),
        np.zeros((count, 2, len(VIEWS), VOID_VALUES), np.float32),
        np.zeros((count, PROPORTIONS), np.float32),
        np.zeros(count, np.float32),
        np.zeros((count, 2 * POINTS, 2), np.int16),
        np.zeros((count, 3)),
        np.zeros(count, np.int64),
    )


@kernel
def _in_steps(points: Floats, most: int) -> tuple[Floats, tuple[float, float, float]]:
    """(m, 2) points as up to `most` whole steps from their middle; and the middle's x and y, with the step."""
    x = y = step = 0.0
    for i in range(len(points)):
        x, y = x + points[i, 0] / len(points), y + points[i, 1] / len(points)
    for i in range(len(points)):
        step = max(step, abs(points[i, 0] - x) / most, abs(points[i, 1] - y) / most)
    steps = np.empty((len(points), 2))
    for i in range(len(points)):
        steps[i, 0], steps[i, 1] = np.rint((points[i, 0] - x) / step), np.rint((points[i, 1] - y) / step)
    return steps, (x, y, step)
