"""A user's photo, mask and box, checked and in one form."""

import os
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.hands.ground import Box
from diskel.io.limits import MAX_PIXELS, check_limit
from diskel.io.pictures import decoding, open_image, upright
from diskel.shape.pictures import is_cut_out

PhotoLike: TypeAlias = str | os.PathLike[str] | Image.Image | ArrayLike


def read_photo(photo: PhotoLike, name: str = "the photo") -> Image.Image:
    """A file, PIL image or array as an upright RGB image, or RGBA if it has transparency.

    Arrays are (height, width), or that by 3 or 4 channels. Floats run from 0 to 1, or to 255 if any is well over 1.
    """
    try:
        if not isinstance(photo, str | os.PathLike):
            return _decoded(photo) if isinstance(photo, Image.Image) else _from_array(photo)
        name = os.fspath(photo)
        with Path(photo).open("rb") as file:
            return _decoded(open_image(file))
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error


def hand_mask(photo: Image.Image, mask: PhotoLike | None) -> Image.Image | None:
    """The user's mask, or else the opacity of a cut-out photo, as a grey image that is white on the hand."""
    if mask is None:
        return photo.getchannel("A") if photo.mode == "RGBA" and is_cut_out(np.asarray(photo)) else None
    image = read_photo(mask, "the mask")
    if image.size != photo.size:
        raise InputError(f"the mask is {image.width} x {image.height}, but the photo is {photo.width} x {photo.height}")
    if (opacity := hand_mask(image, None)) is not None:
        return opacity
    grey = image.convert("L")
    half = np.asarray(grey).max() / 2
    return grey.point([255 * (level > half) for level in range(256)])


def checked_box(box: ArrayLike | None, size: tuple[int, int]) -> Box:
    """The part of a box that lies in a photo; all the photo if there is no box."""
    if box is None:
        return 0, 0, *size
    try:
        corners = np.array(box, float).reshape(2, 2)
    except (TypeError, ValueError) as error:
        raise InputError(f"a box is four numbers, (left, top, right, bottom), not {box!r}") from error
    left, top, right, bottom = corners.clip(0, size).ravel().tolist()
    if not (right - left >= 1 and bottom - top >= 1):
        raise InputError(f"the box (left, top, right, bottom) = {box!r} holds none of the {size[0]} x {size[1]} photo")
    return left, top, right, bottom


def _decoded(image: Image.Image) -> Image.Image:
    image = upright(image)
    with decoding():
        if image.mode.startswith(("I", "F")):  # Pillow would clip deep greys to a byte.
            return _from_array(image)
        mode = "RGBA" if image.has_transparency_data else "RGB"
        return image if image.mode == mode else image.convert(mode)


def _from_array(photo: object) -> Image.Image:
    try:
        pixels = np.asarray(photo)
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot be read as an array: {error}") from error
    if pixels.dtype.kind not in "biuf" or pixels.ndim < 2 or pixels.shape[2:] not in [(), (1,), (3,), (4,)]:
        wanted = "a path, a PIL image, or an array of height x width, or of that x 3 or 4"
        raise InputError(f"give {wanted}, not {pixels.dtype} of shape {pixels.shape}")
    _check_size(*pixels.shape[:2])
    pixels = pixels if pixels.dtype == np.uint8 else _as_bytes(pixels)
    return _decoded(Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels))


def _as_bytes(pixels: Array) -> Array:
    peak = float(pixels.max())
    if not np.isfinite(peak - float(pixels.min())):
        raise InputError("the image has values that are NaN or infinite")
    white = 1 if peak < 2 else max(peak, 255)
    return np.rint(pixels * np.float32(255 / white)).clip(0, 255).astype(np.uint8)


def _check_size(one_side: int, other_side: int) -> None:
    check_limit(one_side * other_side, MAX_PIXELS, "pixels")
    if not one_side * other_side:
        raise InputError("the image has no pixels")
