"""Many shapes side by side, in one set of axes."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, get_args

from matplotlib.axes import Axes
from matplotlib.transforms import Affine2D

from diskel.core.printable import printable
from diskel.errors import InputError
from diskel.plot import colours
from diskel.plot.canvas import PLAIN_TEXT, Size, pixel_axes
from diskel.plot.parts import add_parts
from diskel.plot.silhouettes import add_silhouette, place_in_cell
from diskel.plot.skeletons import add_sections, add_skeleton
from diskel.shape import Shape, ShapeLike, read_shape
from diskel.shape.batches import list_shapes
from diskel.skeleton import Skeleton, skeletonize

Content = Literal["shape", "skeleton", "parts", "sections"]

COLUMNS = 6
ROW_HEIGHT = 1.2  # of a cell's width, to leave room for a caption
MOST_SHAPES = 400

_CELL_INCHES = 1.9
_CAPTION_LETTERS = 20
_ADDERS: dict[str, Callable[[Axes, Skeleton, Affine2D], None]] = {
    "skeleton": add_skeleton,
    "parts": add_parts,
    "sections": add_sections,
}


def draw_sheet(
    shapes: Iterable[ShapeLike],
    ax: Axes | None = None,
    *,
    show: Content = "skeleton",
    columns: int = COLUMNS,
    captions: Sequence[object] | None = None,
) -> Axes:
    """Draw a contact sheet of up to 400 shapes, all at one size.

    Parameters
    ----------
    shapes : iterable of path, array, image, polygon, Shape or Skeleton
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.
    show : "shape", "skeleton", "parts" or "sections"
    columns : int
    captions : sequence, optional
        One for each shape. By default, their names.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from diskel.samples import figure
    >>> ax = draw_sheet([figure("cat"), figure("hand")], show="parts")
    """
    given = list_shapes(shapes)
    if show not in get_args(Content):
        raise InputError(f"show must be 'shape', 'skeleton', 'parts' or 'sections', not {show!r}")
    if captions is not None and len(captions) != len(given):
        raise InputError(f"there are {len(captions)} captions for {len(given)} shapes")
    lines = None if captions is None else [[caption] for caption in captions]
    ax = pixel_axes(ax, sheet_size(len(given), columns))
    read = [*map(read_shape, given)]
    for item, shape, place in zip(given, read, add_cells(ax, read, columns, lines), strict=True):
        if show == "shape":
            add_silhouette(ax, shape, place)
        else:
            _ADDERS[show](ax, skeletonize(item if isinstance(item, Skeleton) else shape), place)
    return ax


def add_cells(
    ax: Axes, shapes: Sequence[Shape], columns: int, captions: Sequence[Sequence[object]] | None = None
) -> list[Affine2D]:
    """Lay out a sheet with lines under each cell, by default the name. Gives the move that puts each shape there."""
    places = []
    for index, shape in enumerate(shapes):
        row, column = divmod(index, columns)
        places.append(place_in_cell(shape, column, row * ROW_HEIGHT))
        add_caption(ax, column, row * ROW_HEIGHT, [shape.name] if captions is None else captions[index])
    ax.margins(0.01)
    return places


def sheet_size(count: int, columns: int = COLUMNS) -> Size:
    """The inches that suit a sheet of `count` shapes."""
    if not 1 <= count <= MOST_SHAPES or columns < 1:
        raise InputError(f"a sheet holds 1 to {MOST_SHAPES} shapes in 1 column or more, not {count} in {columns}")
    return _CELL_INCHES * min(count, columns), _CELL_INCHES * ROW_HEIGHT * math.ceil(count / columns)


def add_caption(ax: Axes, x: float, y: float, lines: Sequence[object]) -> None:
    """Write under the cell whose middle is at ``(x, y)``. A long line loses its middle."""
    text = "\n".join(_shortened(printable(line)) for line in lines)
    ax.text(x, y + 0.49, text, ha="center", va="top", fontsize=9, color=colours.INK, **PLAIN_TEXT)
    ax.update_datalim([(x - 0.5, y - 0.5), (x + 0.5, y + 0.5)])
    ax.autoscale_view()


def _shortened(text: str) -> str:
    half = _CAPTION_LETTERS // 2
    return text if len(text) <= _CAPTION_LETTERS else f"{text[: half - 1]}…{text[-half:]}"
