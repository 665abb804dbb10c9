"""Shapes reduced to what comparing them needs: about 9 KB each."""

import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers, join_rows
from diskel.core.compiled import kernel, leaf_kernel
from diskel.core.rings import Matrix, arc_lengths, moment_values, resample, transformed
from diskel.matching.aligning.layout import POINTS, VALUES, unpack_codes
from diskel.matching.describing.features import MeasuredView, measure_outline
from diskel.matching.describing.profiles import measure_skeleton
from diskel.matching.describing.projection import (
    MOST_IN_A_BYTE,
    PROPORTIONS,
    encode,
    learned_arrays,
    project_proportions,
)
from diskel.matching.describing.variety import intricacies, varieties
from diskel.matching.describing.views import SKELETON, VIEWS, WHOLE
from diskel.matching.describing.voids import VOID_VALUES, hole_regions, summarize_voids
from diskel.shape import ShapeLike
from diskel.shape.batches import map_shapes
from diskel.skeleton import Skeleton, skeletonize

# Raise this whenever descriptions change. Files that hold older ones then recompute them from their outlines.
DESCRIPTION_VERSION = 6

_MOST_IN_16_BITS = 2.0**15 - 1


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
        return join_rows(parts or [_blank(0)])


def measure_views(skeleton: Skeleton) -> tuple[tuple[MeasuredView, ...], Floats]:
    """The features of a shape in every view, and its proportions. Its skeleton must be one with the holes filled."""
    points, pixel = skeleton.outline.points, _pixel(skeleton)
    views = [measure_outline(points, view.simplification, pixel, view.features == "inner") for view in VIEWS[:SKELETON]]
    last, proportions = measure_skeleton(skeleton)
    return (*map(MeasuredView._make, views), last), proportions


def describe(shape: ShapeLike) -> Descriptions:
    """Describe one shape, so that it can be compared many times."""
    skeleton, one = skeletonize(shape, holes=False), _blank(1)
    outline, (views, proportions) = skeleton.outline, measure_views(skeleton)
    matrices = tuple(learned_arrays()[view.features] for view in VIEWS)
    variances = _encode_views(views, matrices, outline.points, outline.exact, outline.axes, hole_regions(skeleton), one)
    intricacy = intricacies(variances)
    one.varieties[0], one.intricacies[0] = varieties(one.codes[0], intricacy), intricacy[WHOLE]
    one.proportions[0], one.pixels[0] = project_proportions(proportions), _pixel(skeleton)
    # Intricacy barely changes when a shape is turned, so a pair keeps its order. The checksum only breaks ties.
    one.ranks[0] = int(intricacy[WHOLE] * 2**20) << 32 | zlib.crc32(one.spots.data, zlib.crc32(one.codes.data))
    return one


def describe_all(shapes: Iterable[ShapeLike], n_jobs: int | None = -1) -> Descriptions:
    """Describe many shapes, on `n_jobs` workers."""
    return Descriptions.join([*map_shapes(describe, shapes, "describing", n_jobs)])


def _pixel(skeleton: Skeleton) -> float:
    return 1 / skeleton.outline.cell if skeleton.shape.grid else 0.0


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
def _encode_views(
    views: tuple[MeasuredView, ...],
    matrices: tuple[Floats, ...],
    points: Floats,
    exact: Floats,
    axes: Matrix,
    holes: Floats,
    one: Descriptions,
) -> Floats:
    """Fill in the codes, spots, voids and outline of one shape. Gives the variance of each view's values."""
    variances, (area, x, y, _, _, _) = np.empty(len(views)), moment_values(points)
    for k in range(len(views)):
        ring, pockets, features = views[k]
        variances[k] = encode(features, matrices[k], one.codes[0, k])
        _in_steps(transformed(ring, axes, 0.0, 0.0), MOST_IN_A_BYTE, one.spots[0, k])
        summarize_voids(pockets, holes, area, x, y, one.voids[0, :, k])
    samples, frame = resample(exact, arc_lengths(points), 2 * POINTS), one.outline_frames[0]
    frame[0], frame[1], frame[2] = _in_steps(samples, _MOST_IN_16_BITS, one.outline_steps[0])
    return variances


@leaf_kernel
def _in_steps(points: Floats, most: float, steps: Integers) -> tuple[float, float, float]:
    """Fill in evenly chosen points as up to `most` whole steps from their middle. Gives its x and y, and the step."""
    count, stride = len(steps), len(points) // len(steps)
    x = y = step = 0.0
    for i in range(0, len(points), stride):
        x, y = x + points[i, 0] / count, y + points[i, 1] / count
    for i in range(0, len(points), stride):
        step = max(step, max(abs(points[i, 0] - x), abs(points[i, 1] - y)) / most)
    for k in range(count):
        i = k * stride
        steps[k, 0], steps[k, 1] = np.rint((points[i, 0] - x) / step), np.rint((points[i, 1] - y) / step)
    return x, y, step
