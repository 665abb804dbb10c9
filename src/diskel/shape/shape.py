"""The silhouette that everything else starts from."""

import math
from dataclasses import dataclass, field

import shapely

from diskel.core.arrays import Booleans
from diskel.errors import InputError, LimitError
from diskel.io.limits import MAX_PIXELS
from diskel.shape.raster import rasterize


@dataclass(frozen=True, repr=False)
class Shape:
    """One silhouette. `read_shape` makes one from any input; the constructor trusts its polygon to be valid.

    Attributes
    ----------
    polygon : shapely.Polygon
        The outline and holes, in the input's own pixels: y down, whole numbers at pixel centres.
        The exterior has positive shoelace area in ``(x, y)``, and holes negative.
    name : str
        The file's name without its suffix, if the shape came from a file.
    grid : (int, int) or None
        Rows and columns of the image that the shape came from; None for an outline.

    Examples
    --------
    >>> Shape(shapely.box(0, 0, 4, 3), "card")
    <Shape 'card': area 12, 0 holes>
    """

    polygon: shapely.Polygon
    name: str = ""
    grid: tuple[int, int] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.polygon, shapely.Polygon) or self.polygon.is_empty:
            raise InputError("a Shape is made of one polygon that is not empty: for other input, call read_shape")
        object.__setattr__(self, "polygon", shapely.orient_polygons(self.polygon))
        object.__setattr__(self, "name", str(self.name))

    @property
    def origin(self) -> tuple[int, int]:
        """The ``(x, y)`` of ``mask[0, 0]``: ``(0, 0)``, but for an outline that reaches negative coordinates."""
        if self.grid:
            return 0, 0
        left, top, _, _ = self.polygon.bounds
        return min(0, math.ceil(left) - (left < -0.5)), min(0, math.ceil(top) - (top < -0.5))

    @property
    def mask(self) -> Booleans:
        """True where a pixel's centre is inside the polygon. A new array each time.

        It lies on the input's grid. An outline has none, and gets one from `origin` to just past its far corner.
        """
        x, y = self.origin
        _, _, right, bottom = self.polygon.bounds
        height, width = self.grid or (math.floor(bottom) - y + 2, math.floor(right) - x + 2)
        if height * width > MAX_PIXELS:
            raise LimitError(
                f"{self.name or 'shape'}: a mask of {width:,} x {height:,} is over the limit of {MAX_PIXELS:,} pixels;"
                " move the outline toward (0, 0) or scale it down"
            )
        return rasterize(self.polygon, (height, width), (x, y))

    def __repr__(self) -> str:
        return f"<Shape {self.name!r}: area {self.polygon.area:.6g}, {len(self.polygon.interiors)} holes>"

    def _repr_svg_(self) -> str:
        left, top, right, bottom = self.polygon.bounds
        view = f"{left} {top} {right - left} {bottom - top}"
        drawing = self.polygon.svg(scale_factor=0, fill_color="#4c6a92", opacity=1)
        return f'<svg xmlns="http://www.w3.org/2000/svg" width="160" height="160" viewBox="{view}">{drawing}</svg>'
