"""What the axes of an array count: points, pixels, colours, classes, objects or frames."""

from collections.abc import Iterable, Iterator

import numpy as np
import shapely
from PIL import Image

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.io.limits import MAX_FRAMES, MAX_OBJECTS, MAX_PIXELS_IN_ALL, check_limit
from diskel.io.pages import Page, check_size
from diskel.io.pictures import as_array, frame_of
from diskel.shape.coordinates import point_entries
from diskel.shape.entries import Entry, as_part_of, failing_alone, numbered
from diskel.shape.options import ReadOptions
from diskel.shape.pixels.labels import ground_among_numbers, objects_in
from diskel.shape.pixels.levels import two_levels
from diskel.shape.pixels.pictures import image_entries, picture_entries

_MOST_CHANNELS = 4
_LEAST_PICTURE = 8  # A narrower array of many different values is a table.
_SAMPLED_SIDE = 32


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
        if _is_colour(planes):
            yield from picture_entries(array, options)
        else:
            yield from _layer_entries(_without_copies(planes, or_blanks=True), options)
    else:
        check_size(*array.shape[1:])
        if _is_one_picture(array):
            yield from picture_entries(np.moveaxis(array, 0, 2), options)
        else:
            yield from _layer_entries(_without_copies(array, or_blanks=False), options)


def has_layers_last(array: Array) -> bool:
    """Whether an array of three axes is one picture with channels or masks along its last, rather than a series."""
    return bool(array.size) and (array.shape[2] == 1 or (not _holds_outlines(array) and _counts_along_last_axis(array)))


def _on_page(page: Page, options: ReadOptions) -> Iterator[Entry]:
    if isinstance(page.content, Image.Image):
        yield from image_entries(page.content, options, page.is_lossy)
    elif page.content.ndim > 2 and (page.is_array or page.content.shape[2:] > (_MOST_CHANNELS,)):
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


def _without_copies(planes: Array, or_blanks: bool) -> Array:
    """One plane, if these are only its copies in the channels of RGB or of opaque RGBA."""
    if len(planes) == 3 or (len(planes) == 4 and planes[3].min() == planes[3].max() != 0):
        colours = [plane for plane in planes[:3] if plane.any() or not or_blanks]
        if colours and all(np.array_equal(colours[0], plane) for plane in colours[1:]):
            return colours[0][None]
    return planes


def _is_one_picture(planes: Array) -> bool:
    """Whether three planes are colours, as PyTorch has them: they show the same object, at different levels."""
    if (
        len(planes) != 3
        or (planes.dtype != np.uint8 and planes.dtype.kind != "f")
        or (sample := _sample(planes)).min() < 0
    ):
        return False
    contrasts = np.abs(sample - sample[:, :1, :1])
    peaks = contrasts.max(axis=(1, 2))
    objects = (contrasts > peaks[:, None, None] / 2)[peaks > 0]
    is_same = objects.all(axis=0).sum() > 0.95 * objects.any(axis=0).sum()
    return bool(len(objects) > 1 and is_same and peaks[peaks > 0].min() < 0.9 * peaks.max())


def _layer_entries(planes: Array, options: ReadOptions) -> Iterator[Entry]:
    """The objects in the planes of a segmenter's classes, or of masks or frames."""
    if len(planes) == 1:
        return array_entries(planes[0], options)
    if not _are_classes(planes):
        return _stack_entries(planes, options, MAX_FRAMES)
    classes = planes.argmax(axis=0)
    ground = ground_among_numbers(classes, (frame_of(classes) == 0).mean() > 0.1)
    if options.threshold is not None:
        return _stack_entries(np.delete(planes, ground, axis=0), options, MAX_FRAMES)
    return array_entries(classes.astype(np.uint8), options) if len(planes) == 2 else iter(objects_in(classes, ground))


def _holds_outlines(array: Array) -> bool:
    """Whether the rows of an (n, m, 2 or 3) array go round areas. Those of a picture's channels make scribbles."""
    most_columns = 2 if array.dtype == np.uint8 else 3
    if array.dtype == bool or array.shape[1] < 3 or array.shape[2] > most_columns:
        return False
    rows = array[:: len(array) // 5 + 1, :, :2].astype(float)
    if not np.isfinite(rows).all():
        return False
    outlines = shapely.polygons(rows)
    is_full = shapely.area(outlines) > 1e-3 * shapely.length(outlines) ** 2
    is_varied = [len(np.unique(row, axis=0)) > len(row) / 2 for row in rows]
    return bool(np.mean(is_full & is_varied & (shapely.is_valid(outlines) | (len(array) < _LEAST_PICTURE))) > 0.5)


def _counts_along_last_axis(array: Array) -> bool:
    """Whether an array is height x width x n, rather than n x height x width.

    The axis that counts tends to be the shortest, to have objects at both its ends, and to change most at a step.
    """
    first, middle, last = array.shape
    if min(first, last) <= _MOST_CHANNELS:
        return last < first
    steps = [size // _SAMPLED_SIDE + 1 for size in array.shape]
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


def _is_colour(planes: Array) -> bool:
    """Whether the channels of an array make a picture, rather than a mask or class each."""
    if len(planes) > _MOST_CHANNELS or planes.dtype == bool:
        return False
    sample = _sample(planes)
    if sample.max() > 1.25 and sample.min() >= 0:
        is_clear = sample[-1] == 0
        # Masks of 0 and 255 have objects where a picture would be clear.
        has_hidden_objects = len(planes) != 3 and is_clear.any() and np.ptp(sample[:-1, is_clear], axis=1).any()
        return not (has_hidden_objects and two_levels(sample[0]) and two_levels(sample[-1]))
    are_masks = (np.abs(sample - 0.5) > 0.4).mean() > 0.9 and (np.median(frame_of(planes[:3].T), axis=0) < 0.1).all()
    peaks = planes.max(axis=(1, 2))
    are_masks = are_masks and ((peaks > 0.9) | (peaks < 0.1)).all() and not _has_mixed_colours(sample > 0.5)
    return len(planes) > 2 and not (_are_classes(planes) or are_masks)


def _has_mixed_colours(masks: Array) -> bool:
    """Whether channels overlap only on whole objects, as red and green do on a yellow one. Masks overlap in part."""
    colours = np.packbits(masks, axis=0)[0]
    neighbours = (colours[1:], colours[:-1]), (colours[:, 1:], colours[:, :-1])
    any_touch = any(((first != second) & (first > 0) & (second > 0)).any() for first, second in neighbours)
    return bool((masks.sum(axis=0) > 1).any() and not any_touch)


def _are_classes(planes: Array) -> bool:
    """Whether planes share out each pixel, as one-hot and softmax do, or are logits with one for the ground."""
    sample = _sample(planes)
    totals = sample.sum(axis=0)
    if sample.min() >= 0 and (np.allclose(totals, 1, atol=0.02) or np.allclose(totals, 255, atol=2)):
        return True
    if planes.dtype.kind != "f" or (sample.min() >= 0 and len(planes) > 2):
        return False
    if sample.min() >= 0 or sample.max() <= 0:  # Without signs to go by, the ground is what sinks as others rise.
        ground, best = sample[0], sample[1:].max(axis=0)
        return bool(frame_of(ground > best).mean() > 0.5 and (ground + best).std() < 0.6 * (ground - best).std())
    on_frame = np.median(frame_of(np.moveaxis(sample, 0, 2)), axis=0)
    leaders = np.flatnonzero(on_frame > max(0.6 * on_frame.max(), 0.1 * sample.max()))
    return leaders.tolist() in ([0], [len(planes) - 1])


def _sample(planes: Array) -> Array:
    _, height, width = planes.shape
    side = _SAMPLED_SIDE * (4 if len(planes) <= _MOST_CHANNELS else 1)
    return planes[:, :: height // side + 1, :: width // side + 1].astype(float)
