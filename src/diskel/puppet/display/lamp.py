"""A jointed desk lamp: its pose, and its picture. Lengths are shares of the picture's side, with y down."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from PIL import Image, ImageDraw
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Array, Floats

FOOT = (0.42, 0.86)
LOWER_ARM, UPPER_ARM = 0.37, 0.35

_REACH = (0.2, 0.99 * (LOWER_ARM + UPPER_ARM))  # never quite straight, where the elbow would snap
_DESK = 0.88
_BASE = np.array([(-0.12, 0.05), (0.12, 0.05), (0, 0.012)])
_OVERSAMPLING = 2
_WALL, _WOOD, _STEEL, _JOINT = (36, 42, 58), (112, 78, 54), (176, 184, 196), (70, 76, 90)
_ENAMEL, _DARK_ENAMEL = (32, 150, 140), (20, 104, 100)
_LINING, _BULB, _UNLIT, _GLOW = (250, 222, 150), (255, 253, 240), (88, 92, 100), (255, 226, 150)
# Circles about the head's axis: how far along it each lies, and its radius.
_CAP, _NECK, _RIM, _BEAM_END = (-0.06, 0.032), (0.0, 0.042), (0.13, 0.1), (0.9, 0.42)
_BULB_CIRCLE = (0.085, 0.034)
_CIRCLE = np.exp(2j * np.pi * np.arange(48) / 48)


@dataclass(frozen=True)
class Lamp:
    """A pose of the lamp.

    Attributes
    ----------
    shoulder, elbow : float
        Degrees: the lower arm's heading from the x axis toward y, and the upper arm's turn from it.
    yaw, pitch : float
        Degrees by which the head faces to the picture's right and upward. At 0 it faces the viewer.
    light : float
        From 0, off, to 1.

    Examples
    --------
    >>> Lamp.reaching(0.7, 0.4).joints[-1].round(6).tolist()
    [0.7, 0.4]
    """

    shoulder: float
    elbow: float
    yaw: float = 0.0
    pitch: float = 0.0
    light: float = 1.0

    @classmethod
    def reaching(cls, x: float, y: float, yaw: float = 0.0, pitch: float = 0.0, light: float = 1.0) -> Self:
        """The pose whose head is at a point, or as near to it as the arms allow. The elbow always bends one way.

        Parameters
        ----------
        x, y : float
            From 0 to 1 across and down the lamp's picture.
        yaw, pitch, light : float

        Returns
        -------
        Lamp
        """
        right, down = x - FOOT[0], y - FOOT[1]
        reach = min(max(math.hypot(right, down), _REACH[0]), _REACH[1])
        elbow = math.acos((reach**2 - LOWER_ARM**2 - UPPER_ARM**2) / (2 * LOWER_ARM * UPPER_ARM))
        lead = math.atan2(UPPER_ARM * math.sin(elbow), LOWER_ARM + UPPER_ARM * math.cos(elbow))
        return cls(math.degrees(math.atan2(down, right) - lead), math.degrees(elbow), yaw, pitch, light)

    @property
    def joints(self) -> Floats:
        """(3, 2): the foot, the elbow and the head."""
        headings = np.radians([self.shoulder, self.shoulder + self.elbow])
        arms = np.column_stack([np.cos(headings), np.sin(headings)]) * [[LOWER_ARM], [UPPER_ARM]]
        return np.cumsum([FOOT, *arms], axis=0)

    def draw(self, side: int = 360) -> Array:
        """A (side, side, 3) picture.

        Parameters
        ----------
        side : int

        Returns
        -------
        (side, side, 3) uint8 array
        """
        pen = _Pen(side * _OVERSAMPLING)
        foot, elbow, head = self.joints
        pen.fill(shapely.box(0, _DESK, 1, 1), _WOOD)
        pen.fill(shapely.Polygon(foot + _BASE).buffer(0.016), _ENAMEL)
        for start, end in ((foot, elbow), (elbow, head)):
            for offset in (-0.013, 0.013):
                pen.fill(shapely.LineString([start, end]).offset_curve(offset).buffer(0.005), _STEEL)
        for joint in map(shapely.Point, (foot, elbow)):
            pen.fill(joint.buffer(0.027), _JOINT)
            pen.fill(joint.buffer(0.009), _STEEL)
        self._draw_head(pen, head)
        return np.asarray(pen.picture.reduce(_OVERSAMPLING))

    def _draw_head(self, pen: "_Pen", head: Floats) -> None:
        turn = Rotation.from_euler("xy", [-self.pitch, -self.yaw], degrees=True).as_matrix()

        def solid(*circles: tuple[float, float]) -> shapely.Geometry:
            rings = [
                [size * _CIRCLE.real, size * _CIRCLE.imag, np.full(len(_CIRCLE), -along)] for along, size in circles
            ]
            return shapely.multipoints(head + (turn[:2] @ np.hstack(rings)).T).convex_hull

        def lit(color: tuple[int, int, int]) -> tuple[int, ...]:
            return tuple(round(off + self.light * (on - off)) for on, off in zip(color, _UNLIT, strict=True))

        for share in (1, 0.8, 0.6):
            pen.fill(solid(_RIM, (_BEAM_END[0], share * _BEAM_END[1])), (*_GLOW, round(14 * self.light)))
        pen.fill(solid(_CAP, _NECK).buffer(0.006), _DARK_ENAMEL)
        pen.fill(solid(_NECK, _RIM).buffer(0.006), _ENAMEL)
        if turn[2, 2] > 0:  # The mouth is toward the viewer.
            pen.fill(solid(_RIM), lit(_LINING))
            bulb = solid(_BULB_CIRCLE).centroid.buffer(_BULB_CIRCLE[1])
            pen.fill(bulb & solid(_RIM), lit(_BULB))


class _Pen:
    def __init__(self, side: int) -> None:
        self.picture = Image.new("RGB", (side, side), _WALL)
        self._draw = ImageDraw.Draw(self.picture, "RGBA")

    def fill(self, region: shapely.Geometry, color: tuple[int, ...]) -> None:
        if region.area:
            self._draw.polygon((shapely.get_coordinates(region) * self.picture.width).ravel().tolist(), color)
