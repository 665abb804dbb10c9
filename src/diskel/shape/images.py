"""The objects in image files, PIL images and arrays."""

from collections.abc import Iterator
from functools import partial
from typing import IO

import numpy as np
from PIL import Image

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.io.limits import MAX_FRAMES, MAX_PIXELS, MAX_PIXELS_IN_ALL, check_limit
from diskel.io.pages import Page, current_page, image_pages, pixels_of, read_pages
from diskel.io.pictures import is_cut_out
from diskel.shape.entries import Entry, numbered
from diskel.shape.labels import labelled_objects
from diskel.shape.masks import trace
from diskel.shape.outlines import polygon_from_points
from diskel.shape.pictures import Ground, trace_mask, trace_picture, two_levels, without_idle_channels

_MOST_CHANNELS = 4


def image_file_entries(file: IO[bytes], ground: Ground) -> Iterator[Entry]:
    """The objects on each page of an image file."""
    return _all_entries(read_pages(file), ground)


def image_entries(image: Image.Image, ground: Ground) -> Iterator[Entry]:
    """The objects on each page of an image. It is left at the page where it was."""
    return _all_entries(image_pages(image), ground)


def _all_entries(pages: Iterator[Page], ground: Ground) -> Iterator[Entry]:
    for content, number, _, _ in pages:
        is_image = isinstance(content, Image.Image)
        for entry in page_entries(content, ground) if is_image else array_entries(content, ground):  # type: ignore[arg-type]
            if number is None:
                yield entry
            else:
                yield entry._replace(number=f"{number}-{entry.number}".strip("-"), one_of="pages")


def page_entries(image: Image.Image, ground: Ground) -> list[Entry]:
    """The objects on the page that an image is at."""
    image = current_page(image).content  # type: ignore[assignment]
    if image.mode == "P" and not image.has_transparency_data:
        indices = np.asarray(image)
        if (light := two_levels(indices)) is None:
            palette = np.reshape(image.getpalette() or (), (-1, 3))
            is_grey = (palette == palette[:, :1]).all()
            if not is_grey and (objects := labelled_objects(indices, indexed=True)):
                return objects
        elif ground == "auto":  # The colours do not matter, and may even be the same.
            return [Entry(partial(trace_mask, light, ground), light.shape)]
    return _picture_entries(pixels_of(image), ground)


def array_entries(array: Array, ground: Ground) -> Iterator[Entry]:
    """The objects in an outline, a mask, a picture, or a stack of those along the first axis."""
    if array.dtype.kind not in "biuf":
        raise InputError(f"the array must hold numbers or booleans, not {array.dtype}")
    if array.ndim < 2 or not array.size:
        raise InputError(f"an array of shape {array.shape} is neither an image nor an (n, 2) outline")
    while array.ndim > 2 and 1 in array.shape:
        array = array.squeeze(array.shape.index(1))

    if array.ndim == 2 and array.shape[1] == 2 and len(array) > 2 and array.dtype != bool:
        yield Entry(partial(polygon_from_points, array))
    elif _is_stack(array):
        check_limit(len(array), MAX_FRAMES, "frames")
        check_limit(array.size, MAX_PIXELS_IN_ALL, "pixels in all frames")
        yield from numbered((array_entries(page, ground) for page in array), "frames along its first axis")
    else:
        check_limit(array.shape[0] * array.shape[1], MAX_PIXELS, "pixels")
        if array.ndim == 2 and min(array.shape) <= 3 < max(array.shape) and len(np.unique(array)) > 3:
            raise InputError(f"an outline must have shape (n, 2), not {array.shape}")
        if array.ndim == 3 and array.shape[2] > _MOST_CHANNELS:
            array = np.moveaxis(array, 0, 2)
        if array.dtype == bool:
            mask = array if array.ndim == 2 else array.max(axis=2)
            yield Entry(partial(trace, ~mask if ground == "light" else mask), mask.shape)
        else:
            yield from _picture_entries(array, ground)


def _is_stack(array: Array) -> bool:
    """Whether the first axis counts frames, rather than rows or the three equal channels of a grey tensor."""
    if array.ndim != 3:
        return array.ndim > 3
    if array.shape[2] <= _MOST_CHANNELS:
        return array.shape[2] == 2 and array.dtype not in (np.uint8, bool)
    return len(array) != 3 or not (np.array_equal(array[0], array[1]) and np.array_equal(array[0], array[2]))


def _picture_entries(pixels: Array, ground: Ground) -> list[Entry]:
    if pixels.dtype.kind == "f" and not np.isfinite(float(pixels.max()) - float(pixels.min())):
        raise InputError("the image has values that are NaN or infinite")
    pixels = without_idle_channels(pixels)
    if pixels.ndim == 2 and (light := two_levels(pixels)) is not None:
        return [Entry(partial(trace_mask, light, ground), light.shape)]
    objects = [] if is_cut_out(pixels) else labelled_objects(pixels)
    # Two colours are a silhouette, whose ground can be chosen.
    if len(objects) > 1 or (objects and pixels.ndim == 2):
        return objects
    return [Entry(partial(trace_picture, pixels, ground), pixels.shape[:2])]
