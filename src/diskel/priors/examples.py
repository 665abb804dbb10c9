"""The examples that a prior keeps: a sample of bounded size, in an order that does not depend on how they came."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import shapely

from diskel.core.arrays import Array, Floats, Integers
from diskel.core.forks import cached_property
from diskel.errors import InputError
from diskel.io.outputs import FilePath
from diskel.matching import StoredShapes
from diskel.priors.individuals import run_starts
from diskel.priors.plan.atlas import Atlas
from diskel.priors.plan.body import Bodies
from diskel.priors.plan.boundaries import Boundaries, sample_exteriors
from diskel.priors.plan.rows import take
from diskel.shape import Shape, ShapeLike, read_files, read_shape
from diskel.shape.batches import list_shapes, map_shapes
from diskel.skeleton import Skeleton

MOST_KEPT = 1000

Series = Iterable[ShapeLike] | FilePath | StoredShapes

_TOLERANCE = 1 / 256  # of the root of the area


@dataclass(frozen=True, eq=False)
class Examples:
    """n shapes, with what a prior needs to know of where they came from."""

    ARRAYS: ClassVar = ("outlines", "keys", "runs", "times", "marks")

    shapes: list[Shape]
    outlines: Array  # (n, POINTS) in pixels
    keys: Integers  # (n,): hashes
    runs: Integers  # (n,): the same for the frames of one stretch of a sequence
    times: Integers  # (n,): its place in the list that it came in
    marks: Array  # (n, landmarks) in pixels; NaN where the example has none

    @staticmethod
    def of(shapes: list[Shape], marks: Array | None = None) -> "Examples":
        """Shapes in the order in which they were given."""
        outlines = sample_exteriors(shape.polygon for shape in shapes)
        digests = b"".join(hashlib.blake2b(shape.polygon.wkb, digest_size=8).digest() for shape in shapes)
        keys, marks = np.frombuffer(digests, "<i8"), np.empty((len(shapes), 0), complex) if marks is None else marks
        return Examples(shapes, outlines, keys, keys[run_starts(outlines)], np.arange(len(shapes)), marks)

    @property
    def size(self) -> int:
        """The number of examples."""
        return len(self.shapes)

    @cached_property
    def boundaries(self) -> Boundaries:
        """The outlines, measured."""
        return Boundaries.of(self.outlines)

    def bodies(self, atlas: Atlas) -> Bodies:
        """The examples as an atlas holds them."""
        return Bodies.of(take(self.boundaries, atlas.examples), atlas)

    def arrays(self) -> dict[str, Array]:
        """All but the shapes."""
        return {name: getattr(self, name) for name in self.ARRAYS}

    def joined(self, other: "Examples") -> "Examples":
        """The examples of both. The other may have no landmarks at all."""
        if not other.marks.shape[1]:
            other = replace(other, marks=np.full((other.size, self.marks.shape[1]), np.nan, complex))
        pairs = zip(self.arrays().values(), other.arrays().values(), strict=True)
        return Examples(self.shapes + other.shapes, *map(np.concatenate, pairs))

    def sample(self) -> "Examples":
        """The distinct ones whose hashes are lowest, so that the sample of two samples is that of all their shapes.

        Those with landmarks come first.
        """
        order = np.lexsort([self.keys, np.isnan(self.marks).all(axis=1)])
        kept = order[np.sort(np.unique(self.keys[order], return_index=True)[1])[:MOST_KEPT]]
        return Examples([self.shapes[index] for index in kept], *(array[kept] for array in self.arrays().values()))

    def simplified(self) -> "Examples":
        """With polygons that take little room."""
        polygons = [shape.polygon.simplify(_TOLERANCE * shape.polygon.area**0.5) for shape in self.shapes]
        return replace(self, shapes=[*map(Shape, polygons, (shape.name for shape in self.shapes))])


def read_series(shapes: Series, n_jobs: int | None) -> list[Shape]:
    """The shapes of a list, or of the folder or the file of several pages that a path names."""
    return [*map(read_shape, read_keeping_skeletons(shapes, n_jobs))]


def read_keeping_skeletons(shapes: Series, n_jobs: int | None) -> list[ShapeLike]:
    """As `read_series`, but a skeleton stays one, so that it need not be found again."""
    if isinstance(shapes, StoredShapes):
        return [*map(shapes.shape, range(shapes.size))]
    if isinstance(shapes, str | os.PathLike):
        folder = read_files([shapes], n_jobs=n_jobs)
        if folder.failures:
            raise InputError(folder.failures[0].message)
        return [*folder.shapes]
    given = list_shapes(shapes)
    if all(isinstance(item, Shape | Skeleton) for item in given):
        return given
    read = map_shapes(read_shape, given, "reading", n_jobs)
    return [item if isinstance(item, Skeleton) else shape for item, shape in zip(given, read, strict=True)]


def boundaries_of(shapes: Sequence[Shape]) -> Boundaries:
    """Sample and measure the outer outline of each shape."""
    return Boundaries.of(sample_exteriors(shape.polygon for shape in shapes))


def hole_shares(shapes: Sequence[Shape]) -> Floats:
    """(n,): how much of the region within each outline is holes."""
    polygons = np.array([shape.polygon for shape in shapes], object)
    return 1 - shapely.area(polygons) / shapely.area(shapely.polygons(shapely.get_exterior_ring(polygons)))
