"""The examples that a prior keeps: a sample of bounded size that does not depend on the order in which they came."""

import hashlib
import os
from collections.abc import Iterable, Sequence

import numpy as np

from diskel.core.arrays import Floats
from diskel.errors import InputError
from diskel.io.storage import FilePath
from diskel.matching import Descriptions
from diskel.matching.branch_table import REACH, tabulate_branches
from diskel.matching.stored import StoredShapes, store_described
from diskel.shape import ShapeLike, read_files
from diskel.shape.batches import map_shapes
from diskel.skeleton import Skeleton, skeletonize

MOST_KEPT = 1000

Series = Iterable[ShapeLike] | FilePath


def series_of(shapes: Series, n_jobs: int | None) -> Iterable[ShapeLike]:
    """The shapes of a list, or of the folder or the file of several pages that a path names."""
    if not isinstance(shapes, str | os.PathLike):
        return shapes
    folder = read_files([shapes], n_jobs=n_jobs)
    if folder.failures:
        raise InputError(folder.failures[0].message)
    return folder.shapes


def gather(shapes: Series | StoredShapes, n_jobs: int | None) -> StoredShapes:
    """Shapes with their branch tables, which are all that a prior reads of a description."""
    if isinstance(shapes, StoredShapes):
        branches, starts = shapes.descriptions.branches, shapes.descriptions.starts
        tables = np.split(branches, starts[1:-1])[: shapes.size]
        return shapes._replace(descriptions=Descriptions.join([*map(_tabulated, tables)]))
    return StoredShapes.join([*map_shapes(_store, series_of(shapes, n_jobs), "skeletons", n_jobs)])


def branch_tables(skeletons: Sequence[Skeleton]) -> Descriptions:
    """Descriptions that hold branch tables alone."""
    return Descriptions.join([_tabulated(tabulate_branches(skeleton)) for skeleton in skeletons])


def sample(*parts: StoredShapes) -> StoredShapes:
    """The distinct shapes whose hashes are lowest, so that the sample of two samples is that of all their shapes.

    They are put in order of their total reach, which turning, scaling and mirroring leave alone.
    """
    shapes = StoredShapes.join([part for part in parts if part.size])
    shapes = shapes.take(np.unique(shapes.descriptions.ranks, return_index=True)[1][:MOST_KEPT])
    branches, starts = shapes.descriptions.branches, shapes.descriptions.starts
    reach = np.bincount(np.repeat(np.arange(shapes.size), np.diff(starts)), branches[:, REACH], shapes.size)
    return shapes.take(np.argsort(reach, kind="stable"))


def _store(shape: ShapeLike) -> StoredShapes:
    skeleton = skeletonize(shape)
    return store_described(skeleton.shape, branch_tables([skeleton]))


def _tabulated(branches: Floats) -> Descriptions:
    rank = np.frombuffer(hashlib.blake2b(branches.tobytes(), digest_size=8).digest(), "<i8").copy()
    starts = np.array([0, len(branches)])
    return Descriptions._make([*(np.empty((1, 0)) for _ in Descriptions._fields[:-3]), rank, branches, starts])
