"""Any input to shapes."""

import os
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from typing import IO, Any, NamedTuple, Protocol, TypeAlias, get_args

import numpy as np
import shapely
from numpy.typing import ArrayLike
from PIL import Image

from diskel.core.arrays import flatten_column, holds_objects
from diskel.errors import InputError
from diskel.shape.entries import Entry, NoShapeError
from diskel.shape.pictures import Ground
from diskel.shape.shape import Shape
from diskel.shape.sources import entries_in, path_of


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


class Found(NamedTuple):
    """A shape, and the category that its annotation gives it, if any."""

    shape: Shape
    category: str


def read_shape(source: ShapeLike, *, ground: Ground = "auto", name: str | None = None) -> Shape:
    """Read one silhouette.

    Specks and pinholes are dropped, and loose pieces that belong to the shape are bridged to it.

    Parameters
    ----------
    source : path, array, PIL image, shapely geometry, dict, Shape or Skeleton
        A file may be an image, a ``.npy`` array, a table of points, WKT, COCO, LabelMe or GeoJSON.
        An image may also come as bytes or an open binary file.
        An (n, 2) array is an outline of ``(x, y)`` points. In a boolean array, True is the shape.
    ground : {"auto", "dark", "light"}
        Which pixels of an image are not the shape. By default, those that fill most of its frame.
    name : str, optional
        By default, the file's name without its suffix.

    Raises
    ------
    InputError
        If the source is unreadable, past a limit, a photo, blank, or holds several shapes.

    Examples
    --------
    >>> read_shape([(0, 0), (4, 0), (4, 3)]).polygon.area
    6.0
    """
    held = getattr(source, "shape", source)
    if isinstance(held, Shape):
        return held if name is None else replace(held, name=name)
    given = _unpacked(source)
    if _is_collection(given):
        if len(given) > 1:
            raise InputError(f"one shape is wanted, not a list of {len(given)}: give one, or call read_shapes")
        return read_shape(given[0], ground=ground, name=name)
    with _reading(given, ground, all_pages=False) as traced:
        entry, polygon = next(traced)
        if other := next(traced, None):
            raise InputError(
                f"holds several {other[0].one_of}, where one shape is wanted. diskel.read_shapes gives each of them;"
                " or save the one that you mean, or their union, as a mask of two levels"
            )
    return Shape(polygon, _stem(source) if name is None else name, grid=entry.grid)


def read_shapes(source: ShapeLike | Iterable[ShapeLike], *, ground: Ground = "auto") -> list[Shape]:
    """Read every page, labelled object, annotation or outline of a source, or of each in a list.

    Blank ones are passed over. Where there are several, each is named for its file or category and its number,
    as in ``"frames-0"`` or ``"cat-17"``. The arguments are those of `read_shape`.

    Examples
    --------
    >>> [shape.name for shape in read_shapes([[0, 1, 1, 2], [0, 1, 1, 2], [0, 0, 0, 0], [0, 0, 0, 0]])]
    ['1', '2']
    """
    given = _unpacked(source)
    if _is_collection(given):
        shapes: list[Shape] = []
        for item in given:
            with suppress(NoShapeError):
                shapes += read_shapes(item, ground=ground)
        if not shapes:
            raise NoShapeError("there is no shape in any item of the list")
        return shapes
    held = getattr(source, "shape", source)
    return [held] if isinstance(held, Shape) else [found.shape for found in find_shapes(given, ground)]


def find_shapes(source: object, ground: Ground) -> list[Found]:
    """All the shapes in one input, with their categories."""
    with _reading(source, ground, all_pages=True) as traced:
        found = [
            Found(Shape(polygon, _name(entry, source), grid=entry.grid), entry.category) for entry, polygon in traced
        ]
    return found if len(found) > 1 else [Found(replace(found[0].shape, name=_stem(source)), found[0].category)]


def check_ground(ground: str) -> None:
    """Refuse a `ground` that is none of the choices."""
    if ground not in get_args(Ground):
        raise InputError(f'ground must be "auto", "dark" or "light", not {ground!r}')


@contextmanager
def _reading(source: object, ground: Ground, all_pages: bool) -> Iterator[Iterator[tuple[Entry, shapely.Polygon]]]:
    """Give the polygons of a source, of which there is at least one, and put its name before any error."""
    check_ground(ground)
    try:
        with closing(_traced(entries_in(source, ground, all_pages))) as traced:
            yield traced
    except InputError as error:
        origin = str(path_of(source) or f"the {type(source).__name__} given")
        if not str(error).startswith((f"{origin}:", f"{origin}, line")):
            error.args = (f"{origin}: {error}",)
        raise


def _traced(entries: Iterator[Entry]) -> Generator[tuple[Entry, shapely.Polygon], None, None]:
    blank: NoShapeError | None = NoShapeError("there is no shape: it has no outline or mask")
    for entry in entries:
        try:
            polygon = entry.trace()
        except NoShapeError as error:
            blank = blank and error
        except shapely.errors.GEOSException as error:
            raise InputError(f"the outline cannot be repaired: {error}") from error
        else:
            blank = None
            yield entry, polygon
    if blank:
        raise blank


def _unpacked(source: Any) -> Any:
    """A generator, or a column of objects, as a list. Anything else is given back."""
    if isinstance(source, Iterator) and not hasattr(source, "read"):
        return [*source]
    column = flatten_column(source)
    return np.asarray(column).tolist() if holds_objects(column) and column.ndim == 1 else source


def _is_collection(source: object) -> bool:
    """Whether a source is a list of inputs, rather than the rows or points of one."""
    if not isinstance(source, list | tuple) or not source:
        return False
    first = source[0]
    if isinstance(first, list | tuple):
        return False
    return first.ndim > 1 if hasattr(first, "ndim") else not isinstance(first, int | float)


def _stem(source: object) -> str:
    path = path_of(source)
    return "" if path is None else path.stem


def _name(entry: Entry, source: object) -> str:
    return "-".join(filter(None, [entry.category or _stem(source), entry.number]))
