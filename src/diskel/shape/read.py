"""Any input to shapes."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any, Protocol, TypeAlias

import numpy as np
import shapely
from numpy.typing import ArrayLike
from PIL import Image

from diskel.core.arrays import flatten_column, holds_objects
from diskel.errors import InputError, InputWarning
from diskel.shape.contents import read_contents
from diskel.shape.entries import NoShapeError
from diskel.shape.read_options import Coordinates, Ground, Pieces, ReadOptions
from diskel.shape.shape import Shape
from diskel.shape.sources import holds_point_records


class HasShape(Protocol):
    """Anything made from a shape that still holds it, such as a skeleton."""

    @property
    def shape(self) -> Shape: ...


ShapeLike: TypeAlias = (
    Shape
    | HasShape
    | str
    | os.PathLike[str]
    | IO[bytes]
    | ArrayLike
    | Image.Image
    | shapely.Polygon
    | Mapping[str, Any]
)


def read_shape(
    source: ShapeLike,
    *,
    ground: Ground = "auto",
    threshold: float | None = None,
    pieces: Pieces = "auto",
    by: str | Sequence[str] | None = None,
    coordinates: Coordinates = "auto",
    name: str | None = None,
) -> Shape:
    """Read one silhouette.

    Specks and pinholes are dropped, and loose pieces that belong to the shape are bridged to it.

    Parameters
    ----------
    source : path, array, PIL image, shapely geometry, dict, data frame, Shape or Skeleton
        A file may be an image, a NumPy array, a table of points, WKT, COCO, LabelMe, YOLO, Cellpose outlines, ImageJ
        ROIs, TPS, SVG, GeoJSON, a shapefile or a GeoPackage. An image may also come as bytes or an open binary file.
        An (n, 2) array is an outline of ``(x, y)`` points. In a boolean array, True is the shape.
    ground : {"auto", "dark", "light"}
        Which pixels of an image are not the shape. By default, those that fill most of its frame.
    threshold : float, optional
        The value, on the image's own scale, that parts dark from light. With it, no image is taken for labels.
    pieces : {"auto", "join", "split"}
        Whether separate pieces make one shape, or one each. By default, only a mask of many objects is split.
    by : str or list of str, optional
        The columns of a table that tell its outlines apart, or ``""`` for none. By default, they are found.
    coordinates : {"auto", "pixels", "map", "degrees"}
        Whether an outline has y down, or north up, or is longitude and latitude. By default, as its format says.
    name : str, optional
        By default, the file's name without its suffix.

    Returns
    -------
    Shape

    Raises
    ------
    InputError
        If the source is unreadable, ambiguous, past a limit, a photo, blank, or holds several shapes.

    Examples
    --------
    >>> read_shape([(0, 0), (4, 0), (4, 3)]).polygon.area
    6.0
    """
    held = getattr(source, "shape", source)
    if not isinstance(held, Shape):
        [held] = _read(source, ReadOptions(ground, threshold, pieces, by, coordinates, only_one=True))
    return held if name is None else replace(held, name=name)


def read_shapes(
    source: ShapeLike | Iterable[ShapeLike],
    *,
    ground: Ground = "auto",
    threshold: float | None = None,
    pieces: Pieces = "auto",
    by: str | Sequence[str] | None = None,
    coordinates: Coordinates = "auto",
) -> list[Shape]:
    """Read every page, object, annotation or outline of a source, or of each in a list.

    Blank ones are passed over. So is a bad one among good ones in the same source, with an `InputWarning`.

    Parameters
    ----------
    source, ground, threshold, pieces, by, coordinates
        As in `read_shape`.

    Returns
    -------
    list of Shape
        Where there are several, each is named for its file or category and its number: ``"frames-0"``, ``"cat-17"``.

    Examples
    --------
    >>> [shape.name for shape in read_shapes([[0, 1, 1, 2], [0, 1, 1, 2], [0, 0, 0, 0], [0, 0, 0, 0]])]
    ['1', '2']
    """
    return _read(source, ReadOptions(ground, threshold, pieces, by, coordinates))


def _read(source: Any, options: ReadOptions) -> list[Shape]:
    if isinstance(held := getattr(source, "shape", source), Shape):
        return [held]
    source = _unpacked(source)
    if _is_collection(source):
        return _read_each(source, options)
    contents = read_contents(source, options)
    if contents.errors and (options.only_one or not contents.shapes):
        raise contents.errors[0]
    if contents.errors:
        count = len(contents.errors)
        warnings.warn(
            f"{count} of its parts {'was' if count == 1 else 'were'} left out: {contents.errors[0]}", InputWarning, 3
        )
    if contents.assumption:
        warnings.warn(contents.assumption, InputWarning, 3)
    return contents.shapes


def _read_each(sources: Sequence[object], options: ReadOptions) -> list[Shape]:
    if len(sources) == 1:
        return _read(sources[0], options)
    if options.only_one:
        raise InputError(f"one shape is wanted, not a list of {len(sources)}: give one, or call read_shapes")
    shapes = []
    for source in sources:
        with suppress(NoShapeError):
            shapes += _read(source, options)
    if not shapes:
        raise NoShapeError("there is no shape in any item of the list")
    return shapes


def _unpacked(source: Any) -> Any:
    """A generator, or a column of objects, as a list. Anything else is given back."""
    if isinstance(source, Iterator) and not hasattr(source, "read"):
        return [*source]
    column = flatten_column(source)
    return np.asarray(column).tolist() if holds_objects(column) and column.ndim == 1 else source


def _is_collection(source: object) -> bool:
    """Whether a source is a list of inputs, rather than the rows or points of one."""
    if not isinstance(source, list | tuple) or not source or holds_point_records(source):
        return False
    first = source[0]
    if isinstance(first, list | tuple):  # Outlines of different lengths make no array.
        has_points = bool(first) and isinstance(first[0], list | tuple)
        return has_points and any(isinstance(other, list | tuple) and len(other) != len(first) for other in source)
    return first.ndim > 1 if hasattr(first, "ndim") else not isinstance(first, int | float)
