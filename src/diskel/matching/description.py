"""Shapes reduced to what comparing them needs: about 7 KB each."""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers, join_runs, take_runs
from diskel.matching._alignment import pack, unpack
from diskel.matching.branch_table import COLUMNS, tabulate_branches
from diskel.matching.features import POINTS, measure, outline_shares, see_views
from diskel.matching.projection import FROM_OUTLINE, TYPICAL_DISTANCE, VALUES, project
from diskel.matching.views import SAMPLES, VIEWS
from diskel.shape import ShapeLike
from diskel.shape.batches import map_shapes
from diskel.skeleton import skeletonize
from diskel.skeleton.outline import resample

# Raise this whenever descriptions change. Files that hold older ones then recompute them from their outlines.
DESCRIPTION_VERSION = 4

_LEAST_VARIANCE = 0.04
_VARIETY_POWER = 0.625
LEAST_VARIETY = _LEAST_VARIANCE**_VARIETY_POWER  # that of a disc


class Descriptions(NamedTuple):
    """Any number of described shapes, as arrays that kernels can read."""

    codes: Integers  # (n, views, POINTS * VALUES) bytes
    varieties: Floats  # (n, views): how much a shape's points differ from one another
    spots: Integers  # (n, views, POINTS, 2) bytes: where the points lie about their middle, to tell a turn by
    outline_steps: Integers  # (n, 2 * POINTS, 2) in 16 bits
    outline_frames: Floats  # (n, 3): the x and y of step (0, 0), and the length of one step, in pixels
    ranks: Integers  # (n,): the lower of a pair is always taken first, which makes distances symmetric
    branches: Floats  # (b, COLUMNS): the branch tables, one after another
    starts: Integers  # (n + 1,): where each shape's branches start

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
        return unpack(self.codes)

    def branch_rows(self, indexes: Integers) -> tuple[Integers, Integers]:
        """The rows of `branches` that belong to some shapes, and where each shape starts among them."""
        return take_runs(self.starts, indexes)

    def take(self, indexes: Integers) -> "Descriptions":
        """A copy of some of the shapes."""
        rows, starts = self.branch_rows(indexes)
        return Descriptions._make([*(array[indexes] for array in self[:-2]), self.branches[rows], starts])

    @staticmethod
    def join(parts: Sequence["Descriptions"]) -> "Descriptions":
        """All the shapes of the parts, in order."""
        *arrays, starts = zip(*(parts or [_NONE]), strict=True)
        return Descriptions._make([*map(np.concatenate, arrays), join_runs(starts)])


_NONE = Descriptions(
    np.empty((0, len(VIEWS), POINTS * VALUES), np.int8),
    np.empty((0, len(VIEWS)), np.float32),
    np.empty((0, len(VIEWS), POINTS, 2), np.int8),
    np.empty((0, 2 * POINTS, 2), np.int16),
    np.empty((0, 3)),
    np.empty(0, np.int64),
    np.empty((0, COLUMNS), np.float32),
    np.zeros(1, np.int64),
)


def describe(shape: ShapeLike) -> Descriptions:
    """Describe one shape."""
    skeleton = skeletonize(shape)
    rings = see_views(skeleton)
    values = np.stack([project(measure(ring)) for ring in rings])
    spots = [_in_steps(ring[:: SAMPLES // POINTS, :2] @ skeleton.outline.axes, np.int8)[0] for ring in rings]
    outline = resample(skeleton.outline.exact, np.append(outline_shares(skeleton), 1), 2 * POINTS)
    codes, branches = np.stack([pack(view) for view in values]), tabulate_branches(skeleton)
    variances = values[..., FROM_OUTLINE].var(axis=1).sum(axis=1) / TYPICAL_DISTANCE**2
    varieties = (variances + _LEAST_VARIANCE) ** _VARIETY_POWER
    # Variety barely changes when a shape is turned, so a pair keeps its order. The checksum only breaks ties.
    rank = int(varieties[0] * 2**20) << 32 | zlib.crc32(branches.tobytes(), zlib.crc32(codes.tobytes()))
    rows = codes, varieties.astype(np.float32), spots, *_in_steps(outline, np.int16), rank
    return Descriptions._make([*(np.array([row]) for row in rows), branches, np.array([0, len(branches)])])


def _in_steps(points: Floats, kind: type[np.signedinteger[Any]]) -> tuple[Integers, Floats]:
    """Points as whole steps from their middle; and that middle with the step."""
    middle = points.mean(axis=0)
    step = np.abs(points - middle).max() / np.iinfo(kind).max
    return np.rint((points - middle) / step).astype(kind), np.append(middle, step)


def describe_all(shapes: Iterable[ShapeLike], n_jobs: int | None = -1) -> Descriptions:
    """Describe many shapes, on `n_jobs` workers."""
    return Descriptions.join([*map_shapes(describe, shapes, "describing", n_jobs)])
