"""Label images, in which each object has a value or colour of its own."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import shapely

from diskel.core.arrays import Array, Booleans
from diskel.io.limits import MAX_OBJECTS, MAX_PIXELS_IN_ALL, check_limit
from diskel.io.pictures import frame_of
from diskel.shape.entries import Entry
from diskel.shape.masks import trace
from diskel.shape.pieces import SPECK_SHARE

# What PASCAL VOC, and the many tools that follow it, paint around objects.
_VOID = 255
_MOST_CLASSES = 100  # beside a void, without a palette; higher values are greys beside a white
_MOST_VOID = 4  # times the area of the objects
# Values that all lie under the first are numbers, whatever their layout; under the second, if they lie in patches.
_SURELY_NUMBERS = 16
_LIKELY_NUMBERS = 200
# Colours closer than this are shades of one.
_DISTINCT_COLOURS = 8
_MOST_COLOURS = 1024
_LEAST_GROUND = 0.1  # of the frame
_PIXELS_SAMPLED = 1 << 16


def labelled_objects(pixels: Array, indexed: bool = False) -> list[Entry]:
    """The objects of a label image of three values or more; none if it is a picture with shades.

    `indexed` says that the values are places in a palette.
    """
    plane = _as_integers(pixels)
    if plane is None:
        return []
    if pixels.ndim == 2 and plane.max() == _VOID:
        plane = _without_void(plane, indexed)
    numbers = pixels.ndim == 2 and (
        indexed or plane.itemsize > 1 or (plane == 1).any() or plane.max() < _LIKELY_NUMBERS
    )
    ground = _ground(plane, numbers, indexed)
    surely = numbers and not indexed and plane.max() < _SURELY_NUMBERS
    if not surely and not _lies_in_patches(plane, ground, 0 if numbers else SPECK_SHARE):
        return []
    values = np.union1d(plane[:, 0], plane[:, 1:][plane[:, 1:] != plane[:, :-1]])
    if not numbers and not _are_distinct(values):
        return []
    check_limit(len(values) - 1, MAX_OBJECTS, "labels")
    return list(_entries(plane, values, ground, in_colour=pixels.ndim == 3))


def _as_integers(pixels: Array) -> Array | None:
    """One whole number for each pixel, if the picture can be a label image at all."""
    if pixels.ndim == 3:
        if pixels.dtype != np.uint8 or pixels.shape[2] != 3:
            return None
        packed = np.zeros((*pixels.shape[:2], 4), np.uint8)
        packed[..., :3] = pixels
        return packed.view("<u4")[..., 0]
    if pixels.dtype.kind == "f":
        if max(-float(pixels.min()), float(pixels.max())) >= 2**31:
            return None
        whole = pixels.astype(np.int32)
        return _as_integers(whole) if np.array_equal(whole, pixels) else None
    # Negative values mark what is to be ignored.
    if pixels.min() < 0:
        return np.maximum(pixels, 0) if (pixels == 0).any() and pixels.max() > 0 else None
    return pixels.astype(np.uint8, copy=False) if pixels.max() <= _VOID else pixels


def _without_void(plane: Array, indexed: bool) -> Array:
    """Clear the void, unless 255 is just the white of a picture."""
    cleared = plane * (plane != _VOID)
    if cleared.max() >= (_VOID - 1 if indexed else _MOST_CLASSES):
        return plane
    objects = cleared > 0
    count = np.count_nonzero(objects)
    is_border = np.count_nonzero(plane) - count < _MOST_VOID * count
    return cleared if is_border and _flat_share(cleared, objects) > 0.5 else plane


def _ground(plane: Array, numbers: bool, indexed: bool) -> int:
    """Among numbers the ground is 0, even if no pixel has it. Among colours it is what the frame has most of."""
    frame = frame_of(plane)
    commonest = _commonest(frame)
    if not numbers:
        return commonest
    # A palette may be in any order, and some tools count from 1.
    has_zero = (frame == 0).mean() > _LEAST_GROUND if indexed else plane.min() == 0
    return 0 if has_zero or (frame == commonest).mean() <= 0.5 else commonest


def _lies_in_patches(plane: Array, ground: int, least_share: float) -> bool:
    """Whether the values besides the ground and the commonest fill areas, where shades would only line an edge."""
    others = plane != ground
    figure = np.count_nonzero(others)
    if figure:
        others &= plane != _commonest(plane[others])
    count = np.count_nonzero(others)
    return not count or bool(count >= least_share * figure and _flat_share(plane, others) > 0.5)


def _flat_share(plane: Array, among: Booleans) -> float:
    """The share of some pixels that equal both the next on the right and the next below."""
    corner = plane[:-1, :-1]
    flat = (corner == plane[:-1, 1:]) & (corner == plane[1:, :-1]) & among[:-1, :-1]
    return np.count_nonzero(flat) / np.count_nonzero(among)


def _commonest(values: Array) -> int:
    found, counts = np.unique(values[:: len(values) // _PIXELS_SAMPLED + 1], return_counts=True)
    return int(found[counts.argmax()])


def _are_distinct(values: Array) -> bool:
    """Whether most of the greys or packed colours are far from every other. Those of a gradient are not."""
    if len(values) > _MOST_COLOURS:
        return False
    channels = values.astype("<u4").view(np.uint8).reshape(-1, 4).astype(np.int16)
    gaps = np.abs(channels[:, None] - channels).max(axis=2)
    return bool(np.median(np.sort(gaps, axis=1)[:, 1]) >= _DISTINCT_COLOURS)


def _entries(plane: Array, values: Array, ground: int, in_colour: bool) -> Iterator[Entry]:
    from scipy import ndimage  # Slow to import, and only label images need it.

    places = values.searchsorted(plane)
    places += 1
    boxes = ndimage.find_objects(places)
    pixels = sum((rows.stop - rows.start) * (columns.stop - columns.start) for rows, columns in boxes)
    check_limit(pixels, MAX_PIXELS_IN_ALL, "pixels in the objects' boxes")
    for value, box in zip(values.tolist(), boxes, strict=True):
        if value != ground:
            number = value.to_bytes(3, "little").hex() if in_colour else str(value)
            yield Entry(partial(_trace_label, plane, value, box), plane.shape, "labels", number)


def _trace_label(plane: Array, value: int, box: tuple[slice, slice]) -> shapely.Polygon:
    return trace(plane[box] == value, origin=(box[1].start, box[0].start))
