"""Pictures of the model hand: silhouette, edges, depth and shaded colour."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.core.forks import cached_property
from diskel.errors import InputError, LimitError
from diskel.hands.model import _capsules
from diskel.hands.model.bones import JOINT_NAMES, checked_angles, joint_positions
from diskel.hands.model.shapes import HAND_SHAPES, resolve_name
from diskel.hands.model.surface import ARM_BALLS, CAPSULES, IN_PALM, balls_around

Side = Literal["right", "left"]

#: RGB, from the palest to the darkest.
SKIN_TONES = ((250, 222, 200), (235, 190, 160), (205, 155, 115), (165, 112, 78), (115, 74, 50), (66, 43, 32))
MAX_SIDE = 4096

_FRAME_MM = 240.0
_PIVOT = np.array([0.0, -80, -10])
_ARM_WIDENING = 0.04  # radius gained for each millimetre toward the elbow
_EDGE_SPACING = 0.7  # pixels
_PALM_SMOOTHING_MM = 4.0
_SKIN_SMOOTHING_MM = 0.8
_HOLLOW_MM = 6.0
_AMBIENT = 0.45


@dataclass(frozen=True, eq=False)
class Rendering:
    """A posed hand before a camera. Each picture is drawn when it is first asked for.

    Attributes
    ----------
    balls : (n, 4) array
        The centres and radii of the balls that make up its surface, in millimetres from the first pixel's centre.
    scale : float
        Pixels to a millimetre.
    size : (width, height)

    Examples
    --------
    >>> hand = render("5")
    >>> hand.shaded().shape == (*hand.size[::-1], 3)
    True
    """

    balls: Floats
    scale: float
    size: tuple[int, int]

    @property
    def joints(self) -> Floats:
        """(21, 3): x, y and depth in pixels. Larger depths are farther."""
        return self.balls[: len(JOINT_NAMES), :3].astype(float) * self.scale

    @property
    def silhouette(self) -> Booleans:
        """(height, width): true on the hand."""
        return np.minimum(*self._depths) < _capsules.MISSED

    @property
    def edge_points(self) -> Floats:
        """(n, 2): points under a pixel apart on the outline, and on the contours where one part hides another."""
        contours = _capsules.visible_contours(self.balls, _EDGE_SPACING / self.scale)
        return contours[[_capsules.X, _capsules.Y]].T * self.scale

    @property
    def edges(self) -> Booleans:
        """(height, width): true at the `edge_points`."""
        points = np.rint(self.edge_points).astype(int)
        x, y = points[((points >= 0) & (points < self.size)).all(axis=1)].T
        edges = np.zeros(self.size[::-1], bool)
        edges[y, x] = True
        return edges

    def shaded(
        self, skin: ArrayLike = SKIN_TONES[2], ground: ArrayLike = (0, 0, 0), light: ArrayLike = (-0.3, -0.4, -1)
    ) -> Integers:
        """A lit picture.

        Parameters
        ----------
        skin : RGB from 0 to 255
        ground : RGB, or a (height, width, 3) picture to draw over
        light : (x, y, z)
            The direction toward the lamp. The camera is toward negative z.

        Returns
        -------
        (height, width, 3) uint8 array
        """
        picture = np.empty((*self.size[::-1], 3), np.uint8)
        picture[:] = ground
        for window in ndimage.find_objects(self.silhouette.view(np.uint8)):
            palm, digits = (layer[window] for layer in self._depths)
            depth = np.minimum(self._smoothed(palm, _PALM_SMOOTHING_MM), digits)
            on_hand = depth < _capsules.MISSED
            colors = self._brightness(depth, np.asarray(light, float))[on_hand, None] * np.asarray(skin, float)
            picture[window][on_hand] = colors.clip(0, 255)
        return picture

    def _brightness(self, depth: Floats, light: Floats) -> Floats:
        on_hand = depth < _capsules.MISSED
        surface = np.where(on_hand, self._smoothed(depth, _SKIN_SMOOTHING_MM), np.nan)
        slope_y, slope_x = (
            np.nan_to_num(ndimage.correlate1d(surface, [-0.5, 0, 0.5], axis) * self.scale, nan=0) for axis in (0, 1)
        )
        facing = (slope_x * light[0] + slope_y * light[1] - light[2]) / np.linalg.norm(light)
        direct = np.maximum(facing, 0) / np.sqrt(1 + slope_x**2 + slope_y**2)
        # Less light reaches skin that lies deeper than its surroundings.
        hollow = np.maximum(depth - self._smoothed(depth, _HOLLOW_MM), 0) / _HOLLOW_MM
        return (_AMBIENT + (1 - _AMBIENT) * direct) / (1 + 0.3 * hollow)

    def _smoothed(self, depth: Floats, millimetres: float) -> Floats:
        covered = depth < _capsules.MISSED
        total, weight = ndimage.gaussian_filter(
            np.stack([depth * covered, covered]), millimetres * self.scale, axes=(1, 2), truncate=2.5
        )
        return np.divide(total, weight, out=depth.copy(), where=covered)

    @cached_property
    def _depths(self) -> tuple[Floats, Floats]:
        """The depth of the palm and of the digits at each pixel, in millimetres."""
        palm, digits = np.full((2, *self.size[::-1]), _capsules.MISSED)
        ys, xs = np.indices(palm.shape, np.float32) / np.float32(self.scale)
        centers, radii = self.balls[CAPSULES, :2], self.balls[CAPSULES, 3:]
        corners = np.stack([(centers - radii).min(axis=1), (centers + radii).max(axis=1)], axis=1) * self.scale
        boxes = np.ceil(corners).clip(0, self.size).astype(int).tolist()
        for (first, second), in_palm, ((left, top), (right, bottom)) in zip(CAPSULES, IN_PALM, boxes, strict=True):
            window = np.s_[top:bottom, left:right]
            layer = (palm if in_palm else digits)[window]
            depths = np.empty(layer.size, np.float32)
            _capsules.front_depths(self.balls, first, second, xs[window].ravel(), ys[window].ravel(), depths)
            np.minimum(layer, depths.reshape(layer.shape), out=layer)
        return palm, digits


def render(
    angles: str | ArrayLike,
    orientation: Rotation | None = None,
    size: int | tuple[int, int] = 256,
    *,
    center: tuple[float, float] | None = None,
    scale: float | None = None,
    hand: Side = "right",
    forearm: float = 0.0,
) -> Rendering:
    """Pose the model hand before a camera that has no perspective.

    Parameters
    ----------
    angles : str or 20 numbers
        The name of a hand shape, or degrees in the order of `ANGLE_NAMES`.
    orientation : scipy Rotation, optional
        In the camera's axes: x right, y down, z away. Unturned, the palm faces the camera with the fingers up.
    size : int or (width, height)
    center : (x, y), optional
        Where the top of the palm goes, about which the hand turns. By default, the middle of the picture.
    scale : float, optional
        Pixels to a millimetre; the open hand is 190 mm long. By default, any pose fits the picture.
    hand : "right" or "left"
    forearm : float
        Millimetres of arm to draw past the wrist.

    Returns
    -------
    Rendering

    Examples
    --------
    >>> peace = render("2", Rotation.from_euler("y", 30, degrees=True), size=(160, 120))
    >>> peace.shaded(SKIN_TONES[4], ground=(230, 230, 230)).shape
    (120, 160, 3)
    """
    angles = HAND_SHAPES[resolve_name(angles, HAND_SHAPES)] if isinstance(angles, str) else checked_angles(angles)
    width, height = np.broadcast_to(size, 2).astype(int).tolist()
    if max(width, height) > MAX_SIDE:
        raise LimitError(f"a rendering may be at most {MAX_SIDE} pixels a side, not {width} x {height}")
    scale = min(width, height) / _FRAME_MM if scale is None else float(scale)
    center = ((width - 1) / 2, (height - 1) / 2) if center is None else center
    if not (min(width, height, scale) > 0 and forearm >= 0 and np.isfinite([scale, forearm, *center]).all()):
        raise InputError("size and scale must be positive, forearm at least 0, and all of them and center finite")
    if hand not in ("right", "left"):
        raise InputError(f'hand must be "right" or "left", not {hand!r}')
    balls = balls_around(joint_positions(angles))
    balls[ARM_BALLS] += (0, forearm, 0, _ARM_WIDENING * forearm)
    centers = (balls[:, :3] - _PIVOT) * (-1 if hand == "left" else 1, 1, 1)
    balls[:, :3] = centers if orientation is None else orientation.apply(centers)
    balls[:, :2] += np.divide(center, scale)
    return Rendering(balls.astype(np.float32), scale, (width, height))
