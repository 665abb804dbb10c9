"""Many edge images of one size, kept as lists of pixels."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from diskel.core.arrays import Array, Booleans, Floats, Integers, join_runs, read_only
from diskel.core.batch import batches
from diskel.errors import InputError, LimitError
from diskel.io.disk_arrays import with_runs
from diskel.retrieval.chamfer import _distances

MAX_SIDE = 2048

_BLOCK_PIXELS = 1 << 21
_BLOCK_IMAGES = 4096
_FEW_IMAGES = 16  # For so few, the distance maps of all the others are not worth making.


def checked_edges(image: ArrayLike, name: str) -> Booleans:
    """An edge image as booleans. Any two-valued image will do, with 0 where there is no edge."""
    pixels = np.asarray(image)
    if pixels.ndim != 2 or pixels.dtype.kind not in "biuf":
        raise InputError(f"{name} must be a 2D array of booleans, not {pixels.dtype} of shape {pixels.shape}")
    if max(pixels.shape) > MAX_SIDE:
        raise LimitError(f"{name} is {size_text(pixels.shape)}, over the limit of {MAX_SIDE} pixels a side")
    edges = pixels.astype(bool, copy=False)
    if not edges.any():
        raise InputError(f"{name} has no edges")
    if pixels.dtype != bool and (pixels[edges] != pixels.max()).any():
        raise InputError(f"{name} has several grey levels; find its edges first, or threshold it")
    return edges


def size_text(shape: Sequence[int]) -> str:
    """An image's size as people write it."""
    return f"{shape[1]} x {shape[0]}"


@dataclass(frozen=True, eq=False)
class EdgeImages:
    """A read-only sequence of boolean images that takes room only for the edges.

    Attributes
    ----------
    points : (m, 2) unsigned array
        The ``(x, y)`` of every edge pixel, image after image.
    starts : (n + 1,) array
        Where each image's points start.
    shape : (height, width)
    """

    points: Integers
    starts: Integers
    shape: tuple[int, int]

    @classmethod
    def of(cls, images: Iterable[ArrayLike], name: str = "edge image {}") -> "EdgeImages":
        """Check and pack images. `name` is what an error calls one, given its index."""
        if isinstance(images, cls):
            return images
        shape, points = (0, 0), []
        for index, image in enumerate(images):
            edges = checked_edges(image, name.format(index))
            if index and edges.shape != shape:
                raise InputError(
                    f"{name.format(index)} is {size_text(edges.shape)}, but the first is {size_text(shape)}"
                )
            shape = edges.shape
            points.append(_points_at(np.flatnonzero(edges), shape))
        if not points:
            raise InputError("there are no edge images")
        return cls(np.concatenate(points), np.cumsum([0, *map(len, points)]), shape)

    @classmethod
    def from_point_sets(cls, point_sets: Floats, shape: tuple[int, int]) -> "EdgeImages":
        """Round (n, m, 2) points to n images. Points outside the frame move to its border."""
        x, y = np.moveaxis(np.rint(point_sets).astype(np.int32), -1, 0)
        pixels = np.sort(y.clip(0, shape[0] - 1) * shape[1] + x.clip(0, shape[1] - 1), axis=1)
        distinct = np.diff(pixels, axis=1, prepend=-1) > 0
        return cls(_points_at(pixels[distinct], shape), np.cumsum([0, *distinct.sum(axis=1)]), shape)

    @classmethod
    def joined(cls, parts: Sequence["EdgeImages"]) -> "EdgeImages":
        """Several sequences of one image size, end to end."""
        starts = join_runs(part.starts for part in parts)
        return cls(np.concatenate([part.points for part in parts]), starts, parts[0].shape)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "EdgeImages":
        """The reverse of `to_arrays`."""
        points, starts, (height, width) = arrays["points"], arrays["starts"], arrays["shape"].tolist()
        if starts[0] != 0 or starts[-1] != len(points) or np.diff(starts).min() < 1 or points.dtype.kind != "u":
            raise ValueError("the edge images do not fit their points")
        return cls(points, starts, (height, width))

    def to_arrays(self) -> dict[str, Array]:
        """What to store."""
        return {"points": self.points, "starts": self.starts, "shape": np.array(self.shape)}

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: Any) -> Booleans:
        index = range(len(self))[index]
        x, y = self.points[self.starts[index] : self.starts[index + 1]].T
        image = np.zeros(self.shape, bool)
        image.flat[np.ravel_multi_index((y, x), self.shape, mode="clip")] = True
        return image

    def __iter__(self) -> Iterator[Booleans]:
        return map(self.__getitem__, range(len(self)))

    def check_size(self, other: "EdgeImages", name: str) -> None:
        """Refuse images of another size."""
        if other.shape != self.shape:
            raise InputError(f"{name} is {size_text(other.shape)}, but the edge images are {size_text(self.shape)}")

    def distance_maps(self, indexes: Integers, stride: int = 1) -> Floats:
        """For some images, the distance to the nearest edge from every `stride`-th row and column."""
        return _distances.distance_maps(self._points_of(indexes), self.starts, indexes, *self.shape, stride)

    def densities(self, run: Integers) -> sparse.csr_array:
        """A row of pixels for each of some consecutive images. Its edge pixels share a total of 1."""
        starts = self.starts[run[0] : run[-1] + 2]
        x, y = self.points[starts[0] : starts[-1]].T
        counts = np.diff(starts)
        values = np.repeat((1 / counts).astype(np.float32), counts)
        pixels = np.ravel_multi_index((y, x), self.shape, mode="clip")
        return sparse.csr_array((values, pixels, starts - starts[0]), (len(run), self.shape[0] * self.shape[1]))

    def distances(self, query: "EdgeImages", indexes: Integers, query_index: int = 0) -> Floats:
        """The chamfer distance from one of the images of `query` to each of some images."""
        points = read_only(query.points[query.starts[query_index] : query.starts[query_index + 1]])
        (to_query,) = query.distance_maps(np.array([query_index]))
        return _distances.chamfer_distances(self._points_of(indexes), self.starts, indexes, points, to_query)

    def distance_matrix(self, others: "EdgeImages") -> Floats:
        """The chamfer distance from each image (rows) to each of `others` (columns)."""
        if len(self) <= _FEW_IMAGES:
            return np.stack([others.distances(self, np.arange(len(others)), row) for row in range(len(self))])
        matrix = np.zeros((len(self), len(others)), np.float32)
        self._add_directed(others, matrix)
        others._add_directed(self, matrix.T)
        return matrix

    def _points_of(self, indexes: Integers) -> Integers:
        """`points`, for a kernel that reads those of some images only. The others may still be on disk."""
        return read_only(with_runs(self.points, self.starts, indexes))

    def _add_directed(self, others: "EdgeImages", matrix: Floats) -> None:
        """A directed distance is the product of one image's density with the other's distance map."""
        densities = [(run, self.densities(run)) for run in batches(len(self), _BLOCK_IMAGES)]
        for columns in batches(len(others), max(1, _BLOCK_PIXELS // math.prod(self.shape))):
            maps = others.distance_maps(columns).reshape(len(columns), -1).T.copy()
            for rows, density in densities:
                matrix[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] += density @ maps


def _points_at(pixels: Integers, shape: Sequence[int]) -> Integers:
    return np.column_stack(np.divmod(pixels, shape[1])[::-1]).astype(np.min_scalar_type(max(shape) - 1))
