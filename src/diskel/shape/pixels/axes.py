"""What the axes of an array count: points, pixels, colours, classes, objects or frames."""

from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.io.limits import MAX_FRAMES, MAX_OBJECTS, MAX_PIXELS_IN_ALL, check_limit
from diskel.io.pages import Page, check_size
from diskel.io.pictures import as_array, frame_of
from diskel.shape.entries import Entry, as_part_of, failing_alone, numbered
from diskel.shape.formats.point_lists import are_outlines, point_entries
from diskel.shape.pixels.channels import (
    MOST_CHANNELS,
    SAMPLED_SIDE,
    are_classes,
    are_colours_first,
    are_colours_last,
    without_copies,
)
from diskel.shape.pixels.labels import ground_among_numbers, objects_in
from diskel.shape.pixels.objects import image_entries, picture_entries
from diskel.shape.read_options import ReadOptions

_LEAST_PICTURE = 8  # A narrower array of many different values is a table.


def page_entries(pages: Iterable[Page], options: ReadOptions) -> Iterator[Entry]:
    """The objects on each page of a picture."""
    for page in pages:
        if page.number is None:
            yield from _on_page(page, options)
        else:
            yield from (as_part_of(entry, str(page.number), "page") for entry in failing_alone(_on_page(page, options)))


def array_entries(array: Array, options: ReadOptions) -> Iterator[Entry]:
    """The objects in an outline, a mask or a picture, or in a stack of those."""
    array = as_array(array)
    if array.ndim < 2 or not array.size:
        raise InputError(f"an array of shape {array.shape} is neither an image nor an (n, 2) outline")
    while array.ndim > 2 and 1 in array.shape:
        array = array.squeeze(array.shape.index(1))
    if array.ndim == 2:
        yield from _plane_entries(array, options)
    elif array.ndim > 3 or _holds_outlines(array):
        yield from _stack_entries(array, options, MAX_FRAMES if array.ndim > 3 else MAX_OBJECTS)
    elif _counts_along_last_axis(array):
        check_size(*array.shape[:2])
        planes = np.moveaxis(array, 2, 0)
        if are_colours_last(planes, may_ask=options.threshold is None):
            yield from picture_entries(array, options)
        else:
            yield from _layer_entries(without_copies(planes, ignore_blanks=True), options)
    else:
        check_size(*array.shape[1:])
        if are_colours_first(array):
            yield from picture_entries(np.moveaxis(array, 0, 2), options)
        else:
            yield from _layer_entries(without_copies(array, ignore_blanks=False), options)


def has_layers_last(array: Array) -> bool:
    """Whether an array of three axes is one picture with channels or masks along its last, rather than a series."""
    return bool(array.size) and (array.shape[2] == 1 or (not _holds_outlines(array) and _counts_along_last_axis(array)))


def _on_page(page: Page, options: ReadOptions) -> Iterator[Entry]:
    if isinstance(page.content, Image.Image):
        yield from image_entries(page.content, options, page.is_lossy)
    elif page.content.ndim > 2 and (page.is_array or page.content.shape[2:] > (MOST_CHANNELS,)):
        yield from array_entries(page.content, options)
    else:
        yield from picture_entries(page.content, options, page.is_lossy)


def _plane_entries(array: Array, options: ReadOptions) -> Iterable[Entry]:
    height, width = array.shape
    if array.dtype == bool or min(height, width) >= _LEAST_PICTURE:
        return picture_entries(array, options)
    if width == 2 or (width == 3 and (array[:, 2] == array[0, 2]).all()):
        return point_entries(array[:, :2], options)
    values = {*np.unique(array).tolist()}
    if len(values) > _LEAST_PICTURE or (min(height, width) <= 3 and not values <= {0, 1, 255}):
        advice = "give just its x and y, as in points[:, :2]" if height >= width else "give its transpose"
        raise InputError(f"an outline must have shape (n, 2), not {array.shape}; {advice}, or booleans for a mask")
    return picture_entries(array, options)


def _stack_entries(stack: Array, options: ReadOptions, limit: int) -> Iterator[Entry]:
    check_limit(len(stack), limit, "frames")
    check_limit(stack.size, MAX_PIXELS_IN_ALL, "pixels in all frames")
    return numbered((failing_alone(array_entries(frame, options)) for frame in stack), "frame")


def _layer_entries(planes: Array, options: ReadOptions) -> Iterator[Entry]:
    """The objects in the planes of a segmenter's classes, or of masks or frames."""
    if len(planes) == 1:
        return array_entries(planes[0], options)
    if not are_classes(planes):
        return _stack_entries(planes, options, MAX_FRAMES)
    classes = planes.argmax(axis=0)
    ground = ground_among_numbers(classes, (frame_of(classes) == 0).mean() > 0.1)
    if options.threshold is not None:
        return _stack_entries(np.delete(planes, ground, axis=0), options, MAX_FRAMES)
    return array_entries(classes.astype(np.uint8), options) if len(planes) == 2 else iter(objects_in(classes, ground))


def _holds_outlines(array: Array) -> bool:
    """Whether the rows of an (n, m, 2 or 3) array are outlines, rather than those of a picture with channels."""
    most_columns = 2 if array.dtype == np.uint8 else 3
    if array.dtype == bool or array.shape[1] < 3 or array.shape[2] > most_columns:
        return False
    return are_outlines([*array[:: len(array) // 5 + 1, :, :2].astype(float)], may_cross=len(array) < _LEAST_PICTURE)


def _counts_along_last_axis(array: Array) -> bool:
    """Whether an array is height x width x n, rather than n x height x width.

    The axis that counts tends to be the shortest, to have objects at both its ends, and to change most at a step.
    """
    first, middle, last = array.shape
    if min(first, last) <= MOST_CHANNELS:
        return last < first
    steps = [size // SAMPLED_SIDE + 1 for size in array.shape]
    at_first, at_last = (
        _roughness(ends, 1) for ends in (array[[0, -1], :, :: steps[2]], array[:: steps[0], :, [0, -1]])
    )
    if at_first and not at_last:
        return False
    along_first = _roughness(array[:, :: steps[1], :: steps[2]], 0)
    along_last = _roughness(array[:: steps[0], :: steps[1]], 2)
    return (last < min(first, middle)) + (at_last >= at_first) + (along_last > 2 * along_first) >= 2


def _roughness(array: Array, axis: int) -> float:
    return float(np.abs(np.diff(array.astype(float), axis=axis)).mean())
