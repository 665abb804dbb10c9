from .raster import rasterize as rasterize
from .read import ShapeLike as ShapeLike
from .read import read_shape as read_shape
from .shape import Shape as Shape
