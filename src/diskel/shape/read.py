"""Any input to a `Shape`."""

import os
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
import shapely
from numpy.typing import ArrayLike
from PIL import Image

from diskel.errors import InputError
from diskel.shape.masks import trace
from diskel.shape.outlines import polygon_from_geometry, polygon_from_points
from diskel.shape.shape import Shape


class HasShape(Protocol):
    """Anything made from a shape that still holds it, such as a skeleton."""

    @property
    def shape(self) -> Shape: ...


ShapeLike: TypeAlias = Shape | HasShape | str | os.PathLike[str] | ArrayLike | Image.Image | shapely.Polygon


def read_shape(source: ShapeLike) -> Shape:
    """Read one shape."""
    held: Any = getattr(source, "shape", source)
    if isinstance(held, Shape):
        return held
    if isinstance(source, shapely.Geometry):
        return Shape(polygon_from_geometry(source))
    name = ""
    try:
        if isinstance(source, str | os.PathLike):
            name = Path(source).stem
            with Image.open(source) as image:
                source = np.asarray(image.convert("L"))
        array = np.asarray(source.convert("L") if isinstance(source, Image.Image) else source)
    except OSError as error:
        raise InputError(f"{source}: {error}") from error
    if array.shape[1] == 2 and len(array) > 2:
        return Shape(polygon_from_points(array))
    if array.dtype != bool:
        array = array > (float(array.min()) + float(array.max())) / 2
        if np.concatenate([array[0], array[-1], array[:, 0], array[:, -1]]).mean() > 0.5:
            array = ~array
    return Shape(trace(array), name, grid=array.shape)
