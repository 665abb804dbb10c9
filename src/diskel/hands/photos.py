"""A user's photo, mask and box, checked and in one form."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.io.pictures import PictureLike, is_cut_out, read_picture, read_rgb


def read_photo(photo: PictureLike, name: str = "the photo") -> Image.Image:
    """Read a photo as `HandDatabase.estimate` does.

    Parameters
    ----------
    photo : path, PIL image or array
        An array is (height, width), or that by 3 or 4 channels. White is 1, 255, 4095 or 65535, whichever fits.
    name : str
        What errors call a photo that is not a path.

    Returns
    -------
    PIL.Image.Image
        Upright, and RGB, or RGBA if it has transparency.

    Examples
    --------
    >>> read_photo(np.zeros((20, 30))).size
    (30, 20)
    """
    return read_picture(photo, name)


@dataclass(frozen=True, eq=False)
class Photo:
    """The part of a photo in which to look.

    Attributes
    ----------
    pixels : (height, width, 3) uint8 array
    mask : (height, width, 3) uint8 array or None
        White on the hand, if the user has said where that is.
    corner : complex
        Where the first of `pixels` lies in the whole photo.
    size : (width, height)
        Of the whole photo.
    """

    pixels: Array
    mask: Array | None
    corner: complex
    size: tuple[int, int]

    @classmethod
    def read(
        cls, photo: PictureLike, mask: PictureLike | None = None, box: ArrayLike | None = None, name: str = "the photo"
    ) -> "Photo":
        """Without a mask, the opacity of a cut-out photo serves as one."""
        if isinstance(photo, np.ndarray) and photo.shape[2:] == (3,):  # A frame of video need not be copied.
            pixels, white = read_rgb(photo, name), None
        else:
            image = read_photo(photo, name)
            pixels, white = read_rgb(image), _opacity(image)
        height, width, _ = pixels.shape
        if mask is not None:
            white = _read_mask(mask, (width, height))
        left, top, right, bottom = _checked_box(box, (width, height))
        part = np.s_[top:bottom, left:right]
        own_mask = None if white is None else read_rgb(white)[part].copy()
        return cls(np.ascontiguousarray(pixels[part]), own_mask, complex(left, top), (width, height))


def _opacity(image: Image.Image) -> Image.Image | None:
    return image.getchannel("A") if image.mode == "RGBA" and is_cut_out(np.asarray(image)) else None


def _read_mask(mask: PictureLike, size: tuple[int, int]) -> Image.Image:
    image = read_photo(mask, "the mask")
    if image.size != size:
        raise InputError(f"the mask is {image.width} x {image.height}, but the photo is {size[0]} x {size[1]}")
    if (opacity := _opacity(image)) is not None:
        return opacity
    grey = image.convert("L")
    half = np.asarray(grey).max() / 2
    return grey.point([255 * (level > half) for level in range(256)])


def _checked_box(box: ArrayLike | None, size: tuple[int, int]) -> list[int]:
    """The part of a box that lies in a photo, in whole pixels; all the photo if there is no box."""
    if box is None:
        return [0, 0, *size]
    try:
        corners = np.array(box, float).reshape(2, 2).clip(0, size).round()
    except (TypeError, ValueError) as error:
        raise InputError(f"a box is four numbers, (left, top, right, bottom), not {box!r}") from error
    if not (corners[1] > corners[0]).all():
        raise InputError(f"the box (left, top, right, bottom) = {box!r} holds none of the {size[0]} x {size[1]} photo")
    return corners.astype(int).ravel().tolist()
