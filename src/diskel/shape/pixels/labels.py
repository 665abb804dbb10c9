"""Label images, in which each object has a value or colour of its own."""

from collections.abc import Callable
from functools import partial

import numpy as np
import shapely

from diskel.core.arrays import Array
from diskel.io.limits import MAX_OBJECTS, MAX_PIXELS_IN_ALL, check_limit
from diskel.io.pictures import frame_of, is_cut_out
from diskel.shape.entries import Entry
from diskel.shape.masks import count_pieces, trace_pieces
from diskel.shape.pixels.levels import two_levels
from diskel.shape.pixels.patches import commonest, is_label_image, is_noisy

# What PASCAL VOC, and the many tools that follow it, paint around objects.
_VOID = 255
_MOST_CLASSES = 100  # beside a void, without a palette; higher values are greys beside a white
_MOST_VOID = 4  # times the area of the objects
_LIKELY_NUMBERS = 200  # Values that all lie under this are not the greys of a picture.
_LEAST_GROUND = 0.1  # of the frame
_BAND_ROWS = 256


def numbered_objects(plane: Array) -> list[Entry]:
    """The objects in a plane of three values or more; none if these are shades."""
    if is_noisy(plane) or (whole := _as_integers(plane)) is None:
        return []
    whole = _without_void(whole, _MOST_CLASSES)
    # Greys span most of a byte, and are seldom 1. Their ground is whatever lies along the frame.
    are_numbers = bool(whole.itemsize > 1 or whole.max() < _LIKELY_NUMBERS or (whole == 1).any())
    has_zero = whole.min() == 0 and not _is_ground_mark(whole, _VOID)
    ground = ground_among_numbers(whole, has_zero) if are_numbers else commonest(frame_of(whole))
    return objects_in(whole, ground) if is_label_image(whole, ground, None, are_numbers) else []


def indexed_objects(places: Array, palette: Array) -> list[Entry]:
    """The objects among the places in an (n, 4) RGBA palette; none if these are shades. What is clear is ground."""
    if is_noisy(places):
        return []
    places = _without_void(places, _VOID - 1)
    clear = np.flatnonzero(palette[:, 3] == 0)
    if len(clear) and (is_clear := np.isin(places, clear)).any():
        places, ground = np.where(is_clear, np.uint8(clear[0]), places), int(clear[0])
    else:
        ground = ground_among_numbers(places, (frame_of(places) == 0).mean() > _LEAST_GROUND)
    return objects_in(places, ground) if is_label_image(places, ground, palette, are_numbers=True) else []


def coloured_objects(pixels: Array) -> list[Entry]:
    """The objects in a picture of several channels, one for each colour; none if it has shades, or but two colours."""
    if pixels.dtype.kind not in "ui" or is_noisy(pixels) or not 0 <= pixels.min() <= pixels.max() < 1 << 16:
        return []
    is_clear = pixels[..., -1] == 0 if is_cut_out(pixels) else None
    if is_clear is not None and not two_levels(pixels[..., -1]):  # Soft edges make a cut-out picture.
        return []
    bits = 8 if pixels.max() < 256 else 16
    channels = np.zeros((*pixels.shape[:2], 4), f"<u{bits // 8}")
    channels[..., : pixels.shape[2]] = pixels
    packed = channels.view(f"<u{bits // 2}")[..., 0]
    if is_clear is not None:
        packed[is_clear] = 0
    values, places = _places(packed)
    if len(values) < 3:
        return []
    colours = values[:, None] >> np.arange(pixels.shape[2], dtype=values.dtype) * bits & (1 << bits) - 1
    ground = 1 if is_clear is not None else commonest(frame_of(places))
    if not is_label_image(places, ground, np.vstack([colours[:1], colours]), colours.max() < _MOST_CLASSES):
        return []
    return objects_in(places, ground, lambda place: "".join(f"{part:02x}" for part in colours[place - 1, :3]))


def ground_among_numbers(plane: Array, has_zero: bool) -> int:
    """The ground is 0, even if no pixel has it. But a palette may be in any order, and some tools count from 1."""
    frame = frame_of(plane)
    usual = commonest(frame)
    return 0 if has_zero or (frame == usual).mean() <= 0.5 else usual


def objects_in(plane: Array, ground: int, name: Callable[[int], str] = str) -> list[Entry]:
    """An entry for each whole number in a plane but the ground."""
    from scipy import ndimage  # Slow to import, and only label images need it.

    values, places = _places(plane)
    check_limit(len(values) - 1, MAX_OBJECTS, "labels")
    boxes = ndimage.find_objects(places)
    pixels = sum((rows.stop - rows.start) * (columns.stop - columns.start) for rows, columns in boxes)
    check_limit(pixels, MAX_PIXELS_IN_ALL, "pixels in the objects' boxes")
    # Labels that make one body on a ground are its parts, however many pieces each has.
    figure = plane != ground
    is_body = len(values) > 2 and frame_of(figure).mean() < 0.5 and count_pieces(figure) == 1
    return [
        Entry(partial(_trace_label, plane, value, box), plane.shape, "label", name(value), is_one_object=is_body)
        for value, box in zip(values.tolist(), boxes, strict=True)
        if value != ground
    ]


def _places(plane: Array) -> tuple[Array, Array]:
    """The values in a plane, in order, and each pixel's place among them, from 1."""
    values = np.union1d(plane[:, 0], plane[:, 1:][plane[:, 1:] != plane[:, :-1]])
    places = np.empty(plane.shape, np.min_scalar_type(len(values)))
    for row in range(0, len(plane), _BAND_ROWS):
        places[row : row + _BAND_ROWS] = values.searchsorted(plane[row : row + _BAND_ROWS], "right")
    return values, places


def _as_integers(plane: Array) -> Array | None:
    """One whole number for each pixel, if the plane can be a label image at all."""
    if plane.dtype.kind == "f":
        if max(-float(plane.min()), float(plane.max())) >= 2**31:
            return None
        whole = np.rint(plane).astype(np.int32)
        # Where labels were blended, most still have their values.
        values = plane[plane != 0]
        is_whole = whole.max() > 1 and 2 * np.count_nonzero(np.abs(values - np.rint(values)) < 1e-4) > len(values)
        return _as_integers(whole) if is_whole else None
    if plane.min() == -1 and _is_ground_mark(plane, -1):
        return plane
    if plane.min() < 0:  # One or two negative values mark what is to be ignored, or the ground.
        return _as_integers(np.maximum(plane, 0)) if plane.max() > 0 and two_levels(plane[None, plane < 0]) else None
    return plane.astype(np.uint8, copy=False) if plane.max() <= _VOID else plane


def _is_ground_mark(plane: Array, mark: int) -> bool:
    """Whether a mark for no object is the ground, so that 0 is an object. Mere padding has zeros along it."""
    is_marked = plane == mark
    if frame_of(is_marked).mean() <= 0.5 or is_marked.mean() <= 0.5:
        return False
    beside = plane[:, 1:][is_marked[:, :-1] & ~is_marked[:, 1:]]
    return bool(4 * np.count_nonzero(beside) > len(beside))


def _without_void(plane: Array, most_classes: int) -> Array:
    """Clear the void round the objects or the whole image, unless 255 is just the white of a picture."""
    if plane.max() != _VOID or _is_ground_mark(plane, _VOID):
        return plane
    is_void = plane == _VOID
    cleared = plane * ~is_void
    count = np.count_nonzero(cleared)
    if not count or cleared.max() >= most_classes:
        return plane
    unpadded = plane[np.ix_(~is_void.all(axis=1), ~is_void.all(axis=0))]
    is_padding = (frame_of(unpadded) == _VOID).mean() < _LEAST_GROUND and (frame_of(unpadded) == 0).mean() > 0.5
    if not is_padding and np.count_nonzero(is_void) >= _MOST_VOID * count:
        return plane
    corner = cleared[:-1, :-1]
    is_flat = (corner == cleared[:-1, 1:]) & (corner == cleared[1:, :-1]) & (corner > 0)
    return cleared if 2 * np.count_nonzero(is_flat) > count else plane


def _trace_label(plane: Array, value: int, box: tuple[slice, slice]) -> list[shapely.Polygon]:
    return trace_pieces(plane[box] == value, origin=(box[1].start, box[0].start))
