"""The chamfer distance between edge images or point sets."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from diskel.core.arrays import Array, Floats
from diskel.errors import InputError
from diskel.io.limits import MAX_COORDINATE
from diskel.retrieval.chamfer.edge_images import EdgeImages, checked_edges, size_text


def chamfer_distance(a: ArrayLike, b: ArrayLike, *, directed: bool = False) -> float:
    """The mean distance from a point of `a` to the nearest of `b`, plus the same from `b` to `a`.

    Parameters
    ----------
    a, b : boolean image, or (n, 2) array of ``(x, y)``
        Two images must be of one size.
    directed : bool
        Give only the first term, from `a` to `b`.

    Returns
    -------
    float
        In pixels.

    Examples
    --------
    >>> chamfer_distance([(0, 0), (6, 8)], [(0, 0)]), chamfer_distance([(0, 0)], [(6, 8), (0, 0)], directed=True)
    (5.0, 0.0)
    """
    a, b = np.asarray(a), np.asarray(b)
    first, second = _points(a, "the first"), _points(b, "the second")
    if not _is_point_set(a) and not _is_point_set(b) and a.shape != b.shape:
        raise InputError(f"the edge images differ in size: {size_text(a.shape)} and {size_text(b.shape)}")
    forward = float(KDTree(second).query(first)[0].mean())
    return forward if directed else forward + float(KDTree(first).query(second)[0].mean())


def chamfer_matrix(images: Iterable[ArrayLike], others: Iterable[ArrayLike] | None = None) -> Floats:
    """The `chamfer_distance` from each edge image (rows) to each of `others` (columns), or to each other.

    All must be of one size. This is far quicker than a call for each pair, and right to single precision.

    Parameters
    ----------
    images, others : iterables of (height, width) boolean arrays

    Returns
    -------
    (images, others) array

    Examples
    --------
    >>> dots = np.eye(3, dtype=bool)[:, None]
    >>> chamfer_matrix(dots[:1], dots)
    array([[0., 2., 4.]])
    """
    rows = EdgeImages.of(images)
    columns = rows if others is None else EdgeImages.of(others, "other edge image {}")
    rows.check_size(columns, "each of the others")
    return rows.distance_matrix(columns)


def _is_point_set(array: Array) -> bool:
    return array.dtype.kind in "iuf" and array.shape[1:] == (2,)


def _points(array: Array, which: str) -> Floats:
    if not _is_point_set(array):
        return np.argwhere(checked_edges(array, f"{which} edge image"))[:, ::-1].astype(float)
    points = array.astype(float)
    if len(points) == 0 or not (np.abs(points) <= MAX_COORDINATE).all():
        raise InputError(f"{which} point set must have at least one point, all within {MAX_COORDINATE:g} of the origin")
    return points
