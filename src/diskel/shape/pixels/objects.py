"""The objects in one picture: which of a mask, a label image and a picture with shades it is."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import shapely
from PIL import Image

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.io.pages import check_size, pixels_of, stored_values
from diskel.io.pictures import is_cut_out, value_range
from diskel.shape.entries import Entry, NoShapeError
from diskel.shape.masks import count_pieces
from diskel.shape.pixels.ground import without_margin
from diskel.shape.pixels.labels import coloured_objects, indexed_objects, numbered_objects
from diskel.shape.pixels.levels import trace_levels, trace_mask, two_levels
from diskel.shape.pixels.patches import SMALL_ID
from diskel.shape.pixels.shades import brightness, trace_shades
from diskel.shape.read_options import Ground, ReadOptions


def image_entries(image: Image.Image, options: ReadOptions, is_lossy: bool = False) -> list[Entry]:
    """The objects on one decoded page."""
    if image.mode == "1" and options.threshold is None and "transparency" not in image.info:
        return [_mask_entry(partial(trace_levels, stored_values(image), 0, 255, options.ground), image.size[::-1])]
    if image.mode == "P" and (entries := _palette_entries(image, options)):
        return entries
    return picture_entries(pixels_of(image), options, is_lossy)


def picture_entries(pixels: Array, options: ReadOptions, is_lossy: bool = False) -> list[Entry]:
    """The objects in an (h, w) or (h, w, channels) array. Booleans have no channels."""
    grid, ground = pixels.shape[:2], options.ground
    check_size(*grid)
    if pixels.dtype == bool:
        return [_mask_entry(partial(trace_mask, pixels, "dark" if ground == "auto" else ground), grid)]
    if pixels.dtype.kind == "f":
        value_range(pixels)
    if options.threshold is not None:
        return [_mask_entry(partial(_trace_above, pixels, options.threshold, ground), grid)]
    pixels = _without_idle_channels(pixels)
    if pixels.ndim == 2 and (levels := two_levels(pixels)):
        return [_mask_entry(partial(trace_levels, pixels, *levels, ground), grid)]

    pixels = _in_stored_scale(pixels)
    objects = _objects(pixels, is_lossy)
    is_clear = is_cut_out(pixels)
    if objects and (count_pieces(pixels[..., -1] > 0) > 1 if is_clear else pixels[0, 0].max() <= 0):
        return objects  # Their ground is plain to see, so it is no margin.
    if (cleared := without_margin(pixels, ground)) is not pixels:
        return picture_entries(cleared, replace(options, ground="auto") if cleared.ndim == 3 else options, is_lossy)
    if objects and (not is_clear or _are_touching_labels(len(objects), options)):
        return objects
    if is_clear:
        return [_mask_entry(partial(_trace_opaque, pixels[..., -1]), grid)]
    if pixels.ndim == 3 and ground != "auto":
        return picture_entries(brightness(pixels), options, is_lossy=True)
    return [_mask_entry(partial(trace_shades, pixels, ground), grid)]


def _mask_entry(trace: Callable[[], list[shapely.Polygon]], grid: tuple[int, int]) -> Entry:
    return Entry(trace, grid, is_one_object=False)


def _are_touching_labels(colours: int, options: ReadOptions) -> bool:
    """Flat colours that make one opaque piece look the same as labels and as a drawing, so the caller must say."""
    if colours > 1 and options.pieces == "auto" and not options.only_one:
        raise InputError(
            f'its {colours} flat colours are either labels that touch, or one drawing; set pieces to "split" or "join"'
        )
    return options.pieces == "split"


def _palette_entries(image: Image.Image, options: ReadOptions) -> list[Entry]:
    """The objects that the places in a palette tell, if they do."""
    if options.threshold is not None:
        return []
    places = stored_values(image)
    if levels := two_levels(places):
        low, high = map(int, levels)
        if low == high or image.has_transparency_data:
            return []
        palette = image.getpalette() or []
        first, second = (palette[3 * place : 3 * place + 3] for place in (low, high))
        if not any(first) and len({*second}) > 1:  # one label, in colour on black
            return [_mask_entry(partial(trace_levels, places, low, high, options.ground), places.shape)]
        light = places == (low if sum(first) > sum(second) else high)  # The two colours may even be the same.
        return [_mask_entry(partial(trace_mask, light, options.ground), places.shape)]
    swatch = image.crop((0, 0, 256, 1))
    swatch.putdata(range(256))
    colours = np.asarray(swatch.convert("RGBA"))[0]
    is_grey = (colours[:, :3] == colours[:, :1]).all() and colours[:, 3].all()
    return [] if is_grey else indexed_objects(places, colours)


def _objects(pixels: Array, is_lossy: bool) -> list[Entry]:
    """The objects of a label image. Lossy compression leaves none that can be trusted."""
    if is_lossy and (pixels.ndim == 3 or not 2 < pixels.max() < SMALL_ID):
        return []
    objects = numbered_objects(pixels) if pixels.ndim == 2 else coloured_objects(pixels)
    if is_lossy and len(objects) > 1:
        raise InputError(
            "these look like labels, which JPEG blurs; save them as PNG, or set threshold to read one shape"
        )
    return objects


def _without_idle_channels(pixels: Array) -> Array:
    """The same picture without an alpha channel that says nothing, and as one plane if that holds all."""
    if pixels.ndim == 3 and pixels.shape[2] in (2, 4) and _is_alpha_idle(pixels[..., :-1], pixels[..., -1]):
        pixels = pixels[..., :-1]
    if pixels.ndim == 3 and pixels.shape[2] in (1, 3):
        # One row rules most photos out.
        for part in (pixels[None, len(pixels) // 2], pixels):
            first, *others = [plane for plane in np.moveaxis(part, 2, 0) if plane.any()] or [part[..., 0]]
            if not all(np.array_equal(first, other) for other in others):
                return pixels
        return np.ascontiguousarray(first)
    return pixels


def _is_alpha_idle(colours: Array, alpha: Array) -> bool:
    """Whether it is constant, or only clears the zeros among small ids."""
    if alpha.min() == alpha.max():
        return True
    may_be_ids = colours[len(colours) // 2].max() < SMALL_ID  # One row rules most pictures out.
    return bool(
        may_be_ids and 1 < colours.max() < SMALL_ID and np.array_equal(colours.any(axis=2) * alpha.max(), alpha)
    )


def _in_stored_scale(pixels: Array) -> Array:
    """Floats that were made by dividing bytes by 255, as those bytes."""
    if pixels.dtype.kind != "f" or pixels.min() < 0 or pixels.max() > 1:
        return pixels
    scaled = pixels * np.float32(255)
    if np.isclose(scaled.max(), 1):  # scikit-image divides a mask of zeros and ones too, as it resizes it.
        return scaled
    whole = np.rint(scaled)
    return whole.astype(np.uint8) if whole.any() and np.allclose(scaled, whole, rtol=1e-6, atol=0) else pixels


def _trace_above(pixels: Array, threshold: float, ground: Ground) -> list[shapely.Polygon]:
    pixels = _without_idle_channels(pixels)
    if is_cut_out(pixels):
        pixels, ground = pixels[..., -1], "dark"
    light = brightness(pixels) > threshold
    if light.all() or not light.any():
        low, high = value_range(brightness(pixels))
        raise NoShapeError(f"there is no shape: the threshold of {threshold:g} is not between {low:g} and {high:g}")
    return trace_mask(light, ground)


def _trace_opaque(alpha: Array) -> list[shapely.Polygon]:
    levels = two_levels(alpha)
    return trace_levels(alpha, *levels, "dark") if levels else trace_shades(alpha, "dark")
