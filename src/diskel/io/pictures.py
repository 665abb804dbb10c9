"""Photos and frames in one form, from a file, an open image or an array."""

import io
import os
from contextlib import closing
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.io.pages import check_size, current_page, decoding, pixels_of, read_pages

PictureLike: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | ArrayLike

_WHITES = (1, 255, 4095, 65535)
_OVERSHOOT = 0.25  # how far resampling may take floats past black or white
_CLEAR_FRAME_SHARE = 0.05
_BAND_ROWS = 256


class Exposure:
    """Scales the frames of one sequence as `to_bytes` would, but white never falls, so that a dark frame stays dark."""

    def __init__(self) -> None:
        self._white = 0.0

    def to_bytes(self, pixels: Array) -> Array:
        if pixels.dtype == np.uint8:
            return pixels
        self._white = max(self._white, _usual_span(pixels)[1])
        return to_bytes(pixels, (0, self._white))


def read_picture(source: PictureLike, name: str = "the picture") -> Image.Image:
    """Read a picture as an upright RGB image, or RGBA if it has transparency.

    Parameters
    ----------
    source : path, bytes, open binary file, PIL image or array
        Of a file, the first page. An array is (height, width), or that by 3 or 4 channels, and is scaled by `to_bytes`.
    name : str
        What errors call a source that is not a path.

    Returns
    -------
    PIL.Image.Image

    Examples
    --------
    >>> read_picture(np.full((2, 3), 0.2)).getpixel((0, 0))
    (51, 51, 51)
    """
    content = _content(source, name)
    image = content if isinstance(content, Image.Image) else Image.fromarray(content)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    with decoding():
        return image if image.mode == mode else image.convert(mode)


def read_rgb(source: PictureLike, name: str = "the picture", exposure: Exposure | None = None) -> Array:
    """As `read_picture`, but a read-only (height, width, 3) array of bytes. An array of bytes is not copied."""
    pixels = np.atleast_3d(pixels_of(_content(source, name, exposure)))
    return np.broadcast_to(pixels[..., : 3 if pixels.shape[2] > 2 else 1], (*pixels.shape[:2], 3))


def to_bytes(pixels: Array, span: tuple[float, float] | None = None) -> Array:
    """Scale values to bytes, so that the two ends of `span` become 0 and 255.

    Without a span, bytes stay as they are. Otherwise 0 is black, and white is the least of 1, 255, 4095 (12 bits) and
    65535 (16 bits) that the values fit under.

    >>> to_bytes(np.array([0, 1024, 4095]))
    array([  0,  64, 255], dtype=uint8)
    """
    if span is None and pixels.dtype == np.uint8:
        return pixels
    black, white = span or _usual_span(pixels)
    result = np.empty(pixels.shape, np.uint8)
    for row in range(0, len(pixels), _BAND_ROWS):  # A large picture is never all in floats.
        band = pixels[row : row + _BAND_ROWS].astype(float)
        result[row : row + _BAND_ROWS] = np.rint((band - black) / (white - black) * 255).clip(0, 255)
    return result


def value_range(pixels: Array) -> tuple[float, float]:
    """The least and the greatest value, which must be finite."""
    low, high = float(pixels.min()), float(pixels.max())
    if not np.isfinite(high - low):
        raise InputError("the image has values that are NaN or infinite")
    return low, high


def frame_of(pixels: Array) -> Array:
    """The pixels along the four edges."""
    return np.concatenate([pixels[0], pixels[-1], pixels[1:-1, 0], pixels[1:-1, -1]])


def is_cut_out(pixels: Array) -> bool:
    """Whether a picture has an alpha channel that makes its ground clear."""
    if pixels.ndim == 2 or pixels.shape[2] == 3:
        return False
    alpha = pixels[..., -1]
    return (frame_of(alpha) < alpha.max() / 2).mean() >= _CLEAR_FRAME_SHARE


def as_array(source: Any) -> Array:
    """An array of numbers or booleans, from a tensor, nested lists, or whatever else NumPy takes."""
    if hasattr(source, "detach"):  # A tensor may carry a gradient, or lie on a graphics card.
        source = source.detach().cpu()
    try:
        array = np.asarray(source)
        if array.dtype == object and array.ndim:  # as when cut from a table that also has text
            array = np.array(array.tolist())
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot be read as an array: {error}") from error
    if array.dtype == object and not array.ndim:
        raise InputError("give a path, an array or a PIL image")
    if array.dtype.kind not in "biuf":
        raise InputError(f"the array must hold numbers or booleans, not {array.dtype}")
    return array


def _content(source: Any, name: str, exposure: Exposure | None = None) -> Image.Image | Array:
    """An image or an array of 8 bits to a channel."""
    try:
        if isinstance(source, str | os.PathLike):
            name = os.fspath(source)
            with Path(source).open("rb") as file:
                content = _first_page(file)
        elif isinstance(source, bytes) or hasattr(source, "read"):
            content = _first_page(io.BytesIO(source) if isinstance(source, bytes) else source)
        elif isinstance(source, Image.Image):
            content = current_page(source).content
        else:
            content = as_array(source)
            if content.shape[2:] == (2,):
                raise InputError(f"an array of shape {content.shape} is not grey, RGB or RGBA")
        if isinstance(content, Image.Image) and not content.mode.startswith(("I", "F")):
            return content
        pixels = pixels_of(content)
        if pixels.ndim not in (2, 3) or pixels.shape[2:] > (4,):
            raise InputError(f"an array of shape {pixels.shape} is not grey, RGB or RGBA with the channels last")
        check_size(*pixels.shape[:2])
        return (exposure or Exposure()).to_bytes(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error


def _first_page(file: IO[bytes]) -> Image.Image | Array:
    with closing(read_pages(file)) as pages:
        page = next(pages)
    if isinstance(page.content, np.ndarray) and page.is_array and page.content.shape[2:] > (4,):
        is_planar = page.content.ndim == 3 and len(page.content) in (3, 4)
        return np.moveaxis(page.content, 0, 2) if is_planar else page.content[0]
    return page.content


def _usual_span(pixels: Array) -> tuple[float, float]:
    low, high = value_range(pixels)
    slack = _OVERSHOOT if pixels.dtype.kind == "f" else 0
    white = next((white for white in _WHITES if high <= white * (1 + slack)), high)
    if low < -_OVERSHOOT * white:
        raise InputError(f"its values run from {low:g} to {high:g}; scale them to run from 0 to 1, or to 255")
    return 0, white
