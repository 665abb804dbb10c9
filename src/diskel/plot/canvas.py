"""Where pictures are drawn, and how they leave as files."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from PIL import ExifTags, Image

from diskel.errors import InputError
from diskel.io.outputs import PICTURE, FilePath, replacing

Size = tuple[float, float]

# Keywords for any matplotlib text that holds a user's words, so that a "$" or "_" in them is no formula.
PLAIN_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
# Keywords for text that must be legible over a photo.
BACKED_TEXT: dict[str, Any] = {"bbox": {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 2}}

_FILE_DPI = 150
_MOST_PIXELS = 2000  # along a side of a photo as it is drawn


def axes_or_new(ax: Axes | None, size: Size) -> Axes:
    """The axes given or, only if there are none, those of a new pyplot figure of `size` inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained").add_subplot()


def pixel_axes(ax: Axes | None, size: Size = (4, 4)) -> Axes:
    """As `axes_or_new`, set up like an image: y down, square pixels and no frame."""
    ax = axes_or_new(ax, size)
    ax.set_aspect("equal")
    ax.yaxis.set_inverted(True)
    ax.set_axis_off()
    return ax


def photo_axes(image: Image.Image, ax: Axes | None, size: Size) -> Axes:
    """As `pixel_axes`, with a picture that fills them whatever is drawn later. A large one is drawn coarser."""
    ax, extent = pixel_axes(ax, size), (-0.5, image.width - 0.5, image.height - 0.5, -0.5)
    ax.imshow(np.asarray(image.reduce(max(image.size) // _MOST_PIXELS + 1)), extent=extent)
    ax.set(xlim=extent[:2], ylim=extent[2:])
    return ax


def detached_axes(size: Size) -> Axes:
    """The axes of a new figure that pyplot does not know of, and that needs no screen."""
    return Figure(size, layout="constrained").add_subplot()


def png_bytes(ax: Axes, dpi: float | None = None) -> bytes:
    """The figure that holds some axes, as the content of a PNG file."""
    content = io.BytesIO()
    _figure_of(ax).savefig(content, format="png", dpi=dpi, bbox_inches="tight")
    return content.getvalue()


def as_png(draw: Callable[..., Axes], result: object, size: Size) -> bytes:
    """What ``draw(result, ax)`` draws, for a notebook."""
    return png_bytes(draw(result, detached_axes(size)))


def save_picture(ax: Axes, path: FilePath) -> None:
    """Save the figure that holds some axes, in the format that the path's suffix names.

    Only a picture that diskel drew is replaced, and only once the new one is whole.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
    path : path
        Such as ``"limbs.png"``, ``"limbs.svg"`` or ``"limbs.pdf"``.

    Examples
    --------
    >>> import diskel
    >>> save_picture(diskel.plot.draw_shape([(0, 0), (4, 0), (4, 3)]), "wedge.svg")
    """
    suffix = picture_format(path)
    with replacing(path, PICTURE) as file:
        _figure_of(ax).savefig(file, format=suffix, dpi=_FILE_DPI, bbox_inches="tight", **_signed(suffix))


def picture_format(path: FilePath) -> str:
    """The format that a path's suffix names, if pictures can be saved in it."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in FigureCanvasBase.get_supported_filetypes() or suffix == "pgf":  # That one needs LaTeX.
        raise InputError(f"{path}: a picture's name must end in a format, such as .png, .svg or .pdf")
    return suffix


def _signed(suffix: str) -> dict[str, Any]:
    """The keywords that make `savefig` put the signature of diskel's pictures into a format's metadata."""
    if suffix in ("png", "svg", "svgz", "pdf", "ps", "eps"):
        return {"metadata": {"Creator": PICTURE.signature}}
    exif = Image.Exif()
    exif[ExifTags.Base.Software] = PICTURE.signature
    return {} if suffix in ("raw", "rgba") else {"pil_kwargs": {"exif": exif, "comment": PICTURE.signature}}


def _figure_of(ax: Axes) -> Figure:
    return ax.figure.figure  # A subfigure's figure is the whole one.
