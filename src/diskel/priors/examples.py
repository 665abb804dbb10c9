"""The examples that a prior keeps: a sample of bounded size, in an order that does not depend on how they came."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from diskel.core.arrays import Array, Floats, Integers
from diskel.errors import InputError
from diskel.io.outputs import FilePath
from diskel.matching import Descriptions, StoredShapes
from diskel.priors.individuals import run_starts
from diskel.priors.plan.contours import POINTS, Contours, trace, trace_polygon
from diskel.shape import Shape, ShapeLike, read_files, read_shape
from diskel.shape.batches import map_shapes
from diskel.skeleton import Skeleton, skeletonize_all

MOST_KEPT = 1000

Series = Iterable[ShapeLike] | FilePath | StoredShapes

_TOLERANCE = 1 / 256  # of the root of the area


class Examples(NamedTuple):
    """n shapes, with what a prior needs to know of where they came from."""

    shapes: list[Shape]
    outlines: Array  # (n, POINTS) in pixels
    keys: Integers  # (n,): hashes
    runs: Integers  # (n,): the same for the frames of one stretch of a sequence
    times: Integers  # (n,): its place in the list that it came in
    marks: Array  # (n, landmarks) in pixels; NaN where the example has none

    @staticmethod
    def of(shapes: list[Shape], marks: Array | None = None) -> "Examples":
        """Shapes in the order in which they were given."""
        outlines = _outlines(shapes)
        digests = b"".join(hashlib.blake2b(shape.polygon.wkb, digest_size=8).digest() for shape in shapes)
        keys, marks = np.frombuffer(digests, "<i8"), np.empty((len(shapes), 0), complex) if marks is None else marks
        return Examples(shapes, outlines, keys, keys[run_starts(outlines)], np.arange(len(shapes)), marks)

    @property
    def size(self) -> int:
        """The number of examples."""
        return len(self.shapes)

    def take(self, indexes: Integers) -> "Examples":
        """Some of the examples."""
        return Examples([self.shapes[index] for index in indexes], *(array[indexes] for array in self[1:]))

    def joined(self, other: "Examples") -> "Examples":
        """The examples of both. The other may have no landmarks at all."""
        if not other.marks.shape[1]:
            other = other._replace(marks=np.full((other.size, self.marks.shape[1]), np.nan, complex))
        return Examples(self.shapes + other.shapes, *map(np.concatenate, zip(self[1:], other[1:], strict=True)))

    def sample(self) -> "Examples":
        """The distinct ones whose hashes are lowest, so that the sample of two samples is that of all their shapes.

        Those with landmarks come first.
        """
        order = np.lexsort([self.keys, np.isnan(self.marks).all(axis=1)])
        return self.take(order[np.sort(np.unique(self.keys[order], return_index=True)[1])[:MOST_KEPT]])

    def simplified(self) -> "Examples":
        """With polygons that take little room."""
        polygons = [shape.polygon.simplify(_TOLERANCE * shape.polygon.area**0.5) for shape in self.shapes]
        return self._replace(shapes=[*map(Shape, polygons, (shape.name for shape in self.shapes))])


def read_series(shapes: Series, n_jobs: int | None) -> list[Shape]:
    """The shapes of a list, or of the folder or the file of several pages that a path names."""
    if isinstance(shapes, StoredShapes):
        return [*map(shapes.shape, range(shapes.size))]
    if not isinstance(shapes, str | os.PathLike):
        return [*map_shapes(read_shape, shapes, "reading", n_jobs)]
    folder = read_files([shapes], n_jobs=n_jobs)
    if folder.failures:
        raise InputError(folder.failures[0].message)
    return [*folder.shapes]


def read_skeletons(shapes: Series, n_jobs: int | None) -> list[Skeleton]:
    """As `read_series`, but skeletons. Any that are given are kept."""
    is_list = not isinstance(shapes, StoredShapes | str | os.PathLike)
    return skeletonize_all(shapes if is_list else read_series(shapes, n_jobs), n_jobs=n_jobs)  # type: ignore[arg-type]


def contours_of(shapes: Sequence[Shape] | Descriptions) -> Contours:
    """The contours of shapes that have been read, or described."""
    return Contours.of(_outlines(shapes))


def hole_shares(shapes: Sequence[Shape] | Descriptions) -> Floats:
    """(n,): how much of the region within each outline is holes. Of described shapes, only the outline is judged."""
    if isinstance(shapes, Descriptions):
        return np.zeros(shapes.size)
    return np.array([1 - shape.polygon.area / shapely.Polygon(shape.polygon.exterior).area for shape in shapes])


def _outlines(shapes: Sequence[Shape] | Descriptions) -> Array:
    if isinstance(shapes, Descriptions):
        traced = [*map(trace, shapes.outlines)]
    else:
        traced = [trace_polygon(shape.polygon) for shape in shapes]
    return np.array(traced, complex).reshape(-1, POINTS)
