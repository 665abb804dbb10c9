"""Shapes and pictures on a page."""

import base64
from collections.abc import Mapping
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from diskel.core.arrays import Floats
from diskel.report.markup import element
from diskel.skeleton import Skeleton

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIDE = 200  # units across a drawing, whose points are whole numbers
_MARGIN = 4
_TOLERANCE = 0.8
_PICTURE_DPI = 110


class Drawings:
    """The shapes of one page. Each is stored once, however often it is shown and in whatever colours.

    Examples
    --------
    >>> import diskel
    >>> drawings = Drawings()
    >>> cat = drawings.show(diskel.skeletonize(diskel.samples.figure("cat")), "A cat")
    >>> diskel.report.write_page("cat.html", "Cats", cat, drawings.definitions())
    """

    def __init__(self) -> None:
        self._symbols: dict[Skeleton, Element] = {}

    def show(
        self, skeleton: Skeleton, *caption: object, limbs: Mapping[int, str] | None = None, wrong: bool = False
    ) -> Element:
        """A small drawing over some lines of text.

        `limbs` gives CSS colours by the index of a protrusion; the rest are grey. `wrong` adds a red frame.

        Returns
        -------
        xml.etree.ElementTree.Element
        """
        if skeleton not in self._symbols:
            self._symbols[skeleton] = _symbol(skeleton, f"s{len(self._symbols)}")
        style = ";".join(f"--{limb}:{colour}" for limb, colour in (limbs or {}).items())
        drawing = element("svg", element("use", href=f"#{self._symbols[skeleton].get('id')}"), style=style or None)
        lines = element("figcaption", *(element("div", line) for line in caption))
        return element("figure", drawing, lines, class_="wrong" if wrong else None)

    def definitions(self) -> Element:
        """What the drawings refer to. Put it anywhere on the page, once all have been made.

        Returns
        -------
        xml.etree.ElementTree.Element
        """
        return element("svg", *self._symbols.values(), class_="drawings")


def picture(ax: "Axes", description: str) -> Element:
    """The figure that holds some matplotlib axes, as an image within the page.

    Returns
    -------
    xml.etree.ElementTree.Element

    Examples
    --------
    >>> import diskel
    >>> picture(diskel.plot.draw_shape([(0, 0), (4, 0), (4, 3)]), "A wedge").get("alt")
    'A wedge'
    """
    from diskel.plot.canvas import png_bytes  # A page without pictures need not wait for matplotlib.

    content = base64.b64encode(png_bytes(ax, _PICTURE_DPI)).decode()
    return element("img", src=f"data:image/png;base64,{content}", alt=description)


def _symbol(skeleton: Skeleton, name: str) -> Element:
    low, high = np.reshape(skeleton.shape.polygon.bounds, (2, 2))
    scale = (_SIDE - 2 * _MARGIN) / (high - low).max()

    def path(points: Floats) -> str:
        line = shapely.LineString((points - (low + high) / 2) * scale + _SIDE / 2)
        corners = np.rint(shapely.get_coordinates(line.simplify(_TOLERANCE, preserve_topology=False))).astype(int)
        return "M{} {}l".format(*corners[0]) + " ".join(map(str, np.diff(corners, axis=0).flat)).replace(" -", "-")

    outline = "".join(f"{path(shapely.get_coordinates(ring))}z" for ring in shapely.get_rings(skeleton.shape.polygon))
    limbs = (
        element("path", d=path(limb.path), stroke=f"var(--{index},var(--muted))")
        for index, limb in enumerate(skeleton.protrusions)
    )
    return element("symbol", element("path", d=outline), *limbs, id=name, viewBox=f"0 0 {_SIDE} {_SIDE}")
