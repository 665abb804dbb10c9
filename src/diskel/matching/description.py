"""Shapes reduced to what comparing them needs: about 7 KB each."""

import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers, join_runs, take_runs
from diskel.matching._alignment import pack, unpack
from diskel.matching.branch_table import COLUMNS, tabulate_branches
from diskel.matching.features import POINTS, measure_views
from diskel.matching.projection import FROM_OUTLINE, TYPICAL_DISTANCE, VALUES, project
from diskel.matching.views import VIEWS
from diskel.shape import ShapeLike
from diskel.shape.batches import map_shapes
from diskel.skeleton import skeletonize

# Raise this whenever descriptions change. Files that hold older ones then recompute them from their outlines.
DESCRIPTION_VERSION = 3

_LEAST_VARIANCE = 0.04
_VARIETY_POWER = 0.625


class Descriptions(NamedTuple):
    """Any number of described shapes, as arrays that kernels can read."""

    codes: Integers  # (n, views, POINTS * VALUES) bytes
    varieties: Floats  # (n, views): how much a shape's points differ from one another
    ranks: Integers  # (n,): the lower of a pair is always taken first, which makes distances symmetric
    branches: Floats  # (b, COLUMNS): the branch tables, one after another
    starts: Integers  # (n + 1,): where each shape's branches start

    @property
    def size(self) -> int:
        """The number of shapes."""
        return len(self.ranks)

    def values(self) -> Integers:
        """(n, views, POINTS, VALUES): what is compared at each point around the outlines."""
        return unpack(self.codes)

    def branch_rows(self, indexes: Integers) -> tuple[Integers, Integers]:
        """The rows of `branches` that belong to some shapes, and where each shape starts among them."""
        return take_runs(self.starts, indexes)

    def take(self, indexes: Integers) -> "Descriptions":
        """A copy of some of the shapes."""
        rows, starts = self.branch_rows(indexes)
        return Descriptions(
            self.codes[indexes], self.varieties[indexes], self.ranks[indexes], self.branches[rows], starts
        )

    @staticmethod
    def join(parts: Sequence["Descriptions"]) -> "Descriptions":
        """All the shapes of the parts, in order."""
        codes, varieties, ranks, branches, starts = zip(*(parts or [_NONE]), strict=True)
        return Descriptions._make([*map(np.concatenate, (codes, varieties, ranks, branches)), join_runs(starts)])


_NONE = Descriptions(
    np.empty((0, len(VIEWS), POINTS * VALUES), np.int8),
    np.empty((0, len(VIEWS)), np.float32),
    np.empty(0, np.int64),
    np.empty((0, COLUMNS), np.float32),
    np.zeros(1, np.int64),
)


def describe(shape: ShapeLike) -> Descriptions:
    """Describe one shape."""
    skeleton = skeletonize(shape)
    values = np.stack([project(measured) for measured in measure_views(skeleton)])
    codes, branches = np.stack([pack(view) for view in values]), tabulate_branches(skeleton)
    variances = values[..., FROM_OUTLINE].var(axis=1).sum(axis=1) / TYPICAL_DISTANCE**2
    varieties = (variances + _LEAST_VARIANCE) ** _VARIETY_POWER
    # Variety barely changes when a shape is turned, so a pair keeps its order. The checksum only breaks ties.
    rank = int(varieties[0] * 2**20) << 32 | zlib.crc32(branches.tobytes(), zlib.crc32(codes.tobytes()))
    return Descriptions(
        codes[None], varieties[None].astype(np.float32), np.array([rank]), branches, np.array([0, len(branches)])
    )


def describe_all(shapes: Iterable[ShapeLike], n_jobs: int | None = -1) -> Descriptions:
    """Describe many shapes, on `n_jobs` workers."""
    return Descriptions.join([*map_shapes(describe, shapes, "describing", n_jobs)])
