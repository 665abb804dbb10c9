"""A user's photo, mask and box, checked and in one form."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from diskel.errors import InputError
from diskel.hands.ground import Box
from diskel.io.pictures import PictureLike, is_cut_out, read_picture

PhotoLike: TypeAlias = PictureLike


def read_photo(photo: PhotoLike, name: str = "the photo") -> Image.Image:
    """A file, PIL image or array as an upright RGB image, or RGBA if it has transparency.

    Arrays are (height, width), or that by 3 or 4 channels. White is 1, 255, 4095 or 65535, whichever fits.
    """
    return read_picture(photo, name)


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
