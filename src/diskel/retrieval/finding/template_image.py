"""What a template is given as, turned into pixels: a shape is drawn, and a crop is taken as it is."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike
from PIL import Image

from diskel.core.arrays import Array, Booleans
from diskel.errors import InputError
from diskel.io.pictures import is_cut_out, read_picture
from diskel.shape import Shape, rasterize, read_shape

_LEAST_DRAWN_SIDE = 384
_MARGIN = 0.12  # of a drawn shape's length, so that it has ground round it even at the coarsest level
_LINE_SHARE = 0.2  # a ring that covers less of its inside is a drawn line, which stands for one edge and not two
# A mask accounts for this share of the variance of a picture that holds nothing but its silhouette.
_SILHOUETTE_SHARE = 0.9


@dataclass(frozen=True)
class TemplateImage:
    """A template's pixels, and where they lie in its own coordinates.

    Attributes
    ----------
    image : PIL image
    origin : complex
        The place of the first pixel's centre.
    pixel : float
        The side of a pixel.
    finest : int
        The first level of the image's pyramid that shows no more detail than the source has.
    polygon : shapely.Polygon
        The shape, or the crop's frame.
    """

    image: Image.Image
    origin: complex
    pixel: float
    finest: int
    polygon: shapely.Polygon

    @classmethod
    def of(cls, source: Any, box: ArrayLike | None = None) -> "TemplateImage":
        """Draw any shape, or take a picture, or the part of one within (left, top, right, bottom)."""
        if box is not None:
            return cls._of_crop(read_picture(source, "the template"), box)
        if (image := _as_picture(source)) is None:
            return cls._of_shape(read_shape(source))
        shape = _silhouette(image, source if getattr(source, "dtype", None) == np.bool_ else image)
        return cls._of_crop(image, (0, 0, *image.size)) if shape is None else cls._of_shape(shape)

    @classmethod
    def _of_shape(cls, shape: Shape) -> "TemplateImage":
        left, top, right, bottom = shape.polygon.bounds
        length = max(right - left, bottom - top)
        halvings = math.ceil(math.log2(_LEAST_DRAWN_SIDE / length))
        pixel, margin = 2.0**-halvings, _MARGIN * length
        corner = np.array([left, top]) - margin
        # Pixels of the image nest in those of a mask, so that one level of the pyramid is the mask itself.
        origin = (np.floor(corner) - 0.5 if shape.grid else corner) + pixel / 2
        columns, rows = np.ceil((np.array([right, bottom]) + margin - origin) / pixel).astype(int).tolist()
        filled = shapely.Polygon(shape.polygon.exterior)
        drawn = filled if shape.polygon.area < _LINE_SHARE * filled.area else shape.polygon
        mask = rasterize(shapely.transform(drawn, lambda xy: (xy - origin) / pixel), (rows, columns))
        finest = max(halvings, 0) if shape.grid else 1
        return cls(Image.fromarray(mask.view(np.uint8) * np.uint8(255)), complex(*origin), pixel, finest, shape.polygon)

    @classmethod
    def _of_crop(cls, image: Image.Image, box: ArrayLike) -> "TemplateImage":
        left, top, right, bottom = _checked_box(box, *image.size)
        frame = shapely.box(left - 0.5, top - 0.5, right - 0.5, bottom - 0.5)
        return cls(image.crop((left, top, right, bottom)), complex(left, top), 1.0, 0, frame)


def _checked_box(box: ArrayLike, width: int, height: int) -> list[int]:
    with suppress(TypeError, ValueError, OverflowError):
        left, top, right, bottom = sides = [round(side) for side in np.asarray(box, float)]
        if 0 <= left < right <= width and 0 <= top < bottom <= height:
            return sides
    raise InputError(f"box must be (left, top, right, bottom) within the picture of {width} x {height}, not {box!r}")


def _as_picture(source: Any) -> Image.Image | None:
    """None for outlines and annotations, and for what cannot be read, whose fault `read_shape` then names."""
    with suppress(InputError):
        image = read_picture(source)
        return None if image.width == 2 else image
    return None


def _silhouette(image: Image.Image, source: Any) -> Shape | None:
    """The shape in a picture, if the picture shows nothing else or is cut out."""
    grey, cut_out = np.asarray(image.convert("L")), is_cut_out(np.asarray(image))
    # Most photos are not of two tones, which spares tracing them.
    if cut_out or _explains(grey > (int(grey.min()) + int(grey.max())) // 2, grey):
        with suppress(InputError):
            shape = read_shape(source)
            if cut_out or _explains(shape.mask, grey):
                return shape
    return None


def _explains(mask: Booleans, grey: Array) -> bool:
    share = mask.mean()
    if not 0 < share < 1:
        return False
    return bool(share * (1 - share) * (grey[mask].mean() - grey[~mask].mean()) ** 2 >= _SILHOUETTE_SHARE * grey.var())
