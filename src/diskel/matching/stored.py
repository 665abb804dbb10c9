"""Shapes as they are kept in memory and in files: descriptions, and the outlines to make them again from."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from diskel.core.arrays import Array, Booleans, Floats, Integers, join_runs, take_runs
from diskel.matching.describing.description import DESCRIPTION_VERSION, Descriptions, describe, describe_all
from diskel.shape import Shape, ShapeLike, read_shape
from diskel.shape.batches import map_shapes
from diskel.skeleton import skeletonize

# The arrays that are worth leaving on disk until they are used.
BULKY_ARRAYS = ("codes", "vertices")

_RING_END = np.iinfo(np.uint16).max
_TOLERANCES = (1 / 512, 1 / 256, 1 / 128)  # of the root of the area; the first that leaves few vertices is used
_FEW_VERTICES = 200


class StoredShapes(NamedTuple):
    """Any number of shapes, at about 10 KB each."""

    descriptions: Descriptions
    names: list[str]
    vertices: Integers  # (v, 2) in 16 bits: each shape's exterior and then its holes, each followed by _RING_END
    vertex_starts: Integers  # (n + 1,)
    frames: Floats  # (n, 3): the x and y of vertex (0, 0), and the length of one step, in pixels
    traced: Booleans  # (n,): whether the outline runs round the pixels of a picture

    @property
    def size(self) -> int:
        """The number of shapes."""
        return len(self.names)

    def shape(self, index: int) -> Shape:
        """One shape again, to within 1/128 of the root of its area."""
        exterior, *holes = self.rings(index)
        shape = read_shape(shapely.Polygon(exterior, holes), name=self.names[index])
        columns, rows = (int(far) + 2 for far in exterior.max(axis=0))
        return replace(shape, grid=(rows, columns)) if self.traced[index] else shape

    def rings(self, index: int) -> list[Floats]:
        """The (m, 2) vertices of one shape's exterior and then of its holes, in pixels."""
        vertices = self.vertices[self.vertex_starts[index] : self.vertex_starts[index + 1]]
        points = vertices * self.frames[index, 2] + self.frames[index, :2]
        return [ring[:-1] for ring in np.split(points, np.flatnonzero(vertices[:-1, 0] == _RING_END) + 1)]

    def take(self, indexes: Integers) -> "StoredShapes":
        """A copy of some of the shapes."""
        rows, starts = take_runs(self.vertex_starts, indexes)
        names = [self.names[index] for index in indexes]
        descriptions, vertices = self.descriptions.take(indexes), self.vertices[rows]
        return StoredShapes(descriptions, names, vertices, starts, self.frames[indexes], self.traced[indexes])

    @staticmethod
    def join(parts: Sequence["StoredShapes"]) -> "StoredShapes":
        """All the shapes of the parts, in order."""
        return StoredShapes(
            Descriptions.join([part.descriptions for part in parts]),
            [name for part in parts for name in part.names],
            np.concatenate([np.empty((0, 2), np.uint16), *(part.vertices for part in parts)]),
            join_runs(part.vertex_starts for part in parts),
            np.concatenate([np.empty((0, 3)), *(part.frames for part in parts)]),
            np.concatenate([np.empty(0, bool), *(part.traced for part in parts)]),
        )

    def to_arrays(self) -> dict[str, Array]:
        """What `diskel.io.storage.save` takes."""
        names = [name.encode(errors="surrogatepass") for name in self.names]
        return self.descriptions._asdict() | {
            "description_version": np.array(DESCRIPTION_VERSION),
            "names": np.frombuffer(b"".join(names), np.uint8),
            "name_starts": np.cumsum([0, *map(len, names)]),
            "vertices": self.vertices,
            "vertex_starts": self.vertex_starts,
            "frames": self.frames,
            "traced": self.traced,
        }

    @staticmethod
    def undescribed(arrays: Mapping[str, Array]) -> "StoredShapes":
        """The names and outlines alone of what `to_arrays` gave."""
        text, starts = arrays["names"].tobytes(), arrays["name_starts"].tolist()
        names = [text[start:end].decode(errors="surrogatepass") for start, end in pairwise(starts)]
        traced = arrays["traced"] if "traced" in arrays else _look_traced(arrays)
        return StoredShapes(
            Descriptions.join([]), names, arrays["vertices"], arrays["vertex_starts"], arrays["frames"], traced
        )

    @staticmethod
    def from_arrays(arrays: Mapping[str, Array]) -> "StoredShapes":
        """The reverse of `to_arrays`. Descriptions that another release made are made again from the outlines."""
        shapes = StoredShapes.undescribed(arrays)
        if is_current(arrays):
            return shapes._replace(descriptions=Descriptions(*(arrays[name] for name in Descriptions._fields)))
        return shapes._replace(descriptions=describe_all(map(shapes.shape, range(shapes.size))))


def is_current(arrays: Mapping[str, Array]) -> bool:
    """Whether saved descriptions, and so whatever was computed from them, are those of this release."""
    return bool(arrays["description_version"] == DESCRIPTION_VERSION)


def store(shape: ShapeLike) -> StoredShapes:
    """Describe one shape, and keep its outline."""
    skeleton = skeletonize(shape, holes=False)
    return store_described(skeleton.shape, describe(skeleton))


def store_described(shape: Shape, description: Descriptions) -> StoredShapes:
    """Keep the outline of one shape with its description."""
    polygon = shape.polygon
    corner, far_corner = np.reshape(polygon.bounds, (2, 2))
    step = (far_corner - corner).max() / (_RING_END - 5)
    corner -= 2 * step
    if polygon.area < step * polygon.length:  # a hairline would vanish between two steps
        polygon = polygon.buffer(step, quad_segs=1)
    rings = [np.rint((shapely.get_coordinates(ring)[:-1] - corner) / step) for ring in _simple_rings(polygon)]
    vertices = np.vstack([rows for ring in rings for rows in (ring, (_RING_END, _RING_END))]).astype(np.uint16)
    starts, frames = np.array([0, len(vertices)]), np.array([[*corner, step]])
    return StoredShapes(description, [shape.name], vertices, starts, frames, np.array([shape.grid is not None]))


def store_all(shapes: Iterable[ShapeLike], n_jobs: int | None = -1) -> StoredShapes:
    """`store` many shapes, on `n_jobs` workers."""
    return StoredShapes.join([*map_shapes(store, shapes, "describing", n_jobs)])


def _look_traced(arrays: Mapping[str, Array]) -> Booleans:
    """The first release did not save which outlines were traced. Their vertices lie midway between two pixels."""
    vertices, starts, frames = np.asarray(arrays["vertices"]), arrays["vertex_starts"], arrays["frames"]
    owners = np.repeat(np.arange(len(frames)), np.diff(starts))
    step = frames[owners, 2]
    sums = vertices.sum(axis=1) * step + frames[owners, :2].sum(axis=1)
    astray = (np.abs(sums % 1 - 0.5) > np.minimum(2 * step, 0.1)) & (vertices[:, 0] != _RING_END)
    return (np.bincount(owners, astray, len(frames)) == 0) & (frames[:, :2] > -1).all(axis=1)


def _simple_rings(polygon: shapely.Polygon) -> Array:
    """The exterior, and the holes that are more than specks. Where simplified rings cross, reading mends them."""
    rings = shapely.get_rings(polygon)
    for share in _TOLERANCES:
        tolerance = share * math.sqrt(polygon.area)
        simple = shapely.simplify(rings[shapely.length(rings) > 8 * tolerance], tolerance, preserve_topology=False)
        if shapely.get_num_coordinates(simple).sum() <= _FEW_VERTICES:
            break
    counts = shapely.get_num_coordinates(simple)
    return simple[counts > 3] if counts[0] > 3 else rings[:1]
