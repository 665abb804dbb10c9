"""One piece of a shape: its body, or a limb."""

import math
from dataclasses import dataclass, field
from typing import Any

import shapely

from diskel.core.arrays import Floats
from diskel.core.forks import cached_property
from diskel.skeleton.branches import Branch, path_length
from diskel.skeleton.parts.regions import PartRegion


@dataclass(frozen=True, eq=False, repr=False)
class Part:
    """The body of a shape, or one of its limbs. `Skeleton.parts` lists them.

    Attributes
    ----------
    parent : Part or None
        What a limb grows from; None for the body.
    children : list of Part
        The limbs that grow from this part, in order round the outline.
    branch : Branch or None
        The protrusion that runs along a limb; None for the body.
    cut : (2, 2) array or None
        The two points of the outline between which a limb is cut from its parent.
    axis : (n, 2) array
        The middle line, from `base` to `tip`. The body's runs along its length.

    Examples
    --------
    >>> import diskel
    >>> pan = shapely.Point(0, 0).buffer(40) | shapely.box(0, -5, 100, 5)
    >>> body, handle = diskel.skeletonize(pan).parts
    >>> round(handle.length, -1), round(handle.width), round(handle.angle)
    (60.0, 10, 0)
    """

    parent: "Part | None"
    branch: Branch | None
    cut: Floats | None
    axis: Floats
    _region: PartRegion
    children: list["Part"] = field(default_factory=list)

    @cached_property
    def polygon(self) -> shapely.Polygon:
        """The part's own region, without its children's."""
        return self._region.polygon()

    @property
    def base(self) -> Floats:
        """Where the axis starts: for a limb, the middle of its `cut`."""
        return self.axis[0]

    @property
    def tip(self) -> Floats:
        """Where the axis ends: on the outline or, where a limb forks, at the base of its greater child."""
        return self.axis[-1]

    @property
    def length(self) -> float:
        """The length of the axis, bends included, in pixels."""
        return path_length(self.axis)

    @property
    def width(self) -> float:
        """The mean width in pixels: the area over the length."""
        return self.polygon.area / self.length if self.length else 0.0

    @property
    def angle(self) -> float:
        """The direction from base to tip, from -180 to 180 degrees: 0 is right, and 90 is down the picture."""
        x, y = self.tip - self.base
        return math.degrees(math.atan2(y, x))

    def to_dict(self) -> dict[str, Any]:
        """The part as plain lists and numbers, with its polygon as in GeoJSON.

        Returns
        -------
        dict
            With ``base``, ``tip``, ``length``, ``width``, ``angle``, ``axis`` and ``polygon``.
        """
        return {
            "base": self.base.tolist(),
            "tip": self.tip.tolist(),
            "length": self.length,
            "width": self.width,
            "angle": self.angle,
            "axis": self.axis.tolist(),
            "polygon": [shapely.get_coordinates(ring).tolist() for ring in shapely.get_rings(self.polygon)],
        }

    def __repr__(self) -> str:
        kind = "body" if self.parent is None else "limb"
        return f"Part({kind}, length {self.length:.1f}, width {self.width:.1f}, angle {self.angle:.0f})"
