"""The lamp, moved by the hand and shown beside it."""

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.io.pictures import PictureLike
from diskel.puppet.display.lamp import Lamp
from diskel.puppet.display.smoothing import Smoother
from diskel.puppet.frames import as_rgb
from diskel.puppet.tracker import Hand

# The part of the lamp's picture that the frame stands for.
_LEFT, _TOP, _WIDTH, _HEIGHT = 0.28, 0.22, 0.56, 0.36
_HALF_TURN = 180.0
_GLIDE_SECONDS = 0.3
_BOX_COLOR, _LOST_COLOR = (80, 230, 200), (255, 120, 100)


class Stage:
    """Turns a run of hands into a smoothly moving lamp.

    The head follows the hand's place in the frame, and the pose values ``yaw`` and ``pitch`` if there are such.
    While the hand is lost the lamp stays where it is and goes dark.

    Parameters
    ----------
    rate : float
        Frames a second.
    height : int
        Of the pictures, in pixels.

    Examples
    --------
    >>> Stage().move(Hand(320, 240, 100, {"yaw": 45}, 0.9), 640, 480).yaw
    45.0
    """

    def __init__(self, rate: float = 30.0, height: int = 360) -> None:
        if not (0 < rate < np.inf and height >= 2):
            raise InputError(f"rate must be positive and height at least 2, not {rate} and {height}")
        self._rate, self._height = rate, height
        self._smooth = Smoother(rate)
        self._goal = np.array([0.5, 0.5, 0, 0])
        self._light: float | None = None
        self._width = 0

    def move(self, hand: Hand | None, width: int, height: int) -> Lamp:
        """The lamp's next pose, for the hand in a frame of this size.

        Parameters
        ----------
        hand : Hand or None
        width, height : int

        Returns
        -------
        Lamp
        """
        light = float(hand is not None)
        if self._light is not None:
            step = 1 / (_GLIDE_SECONDS * self._rate)
            light = min(max(light, self._light - step), self._light + step)
        if hand:
            turns = (hand.pose.get(name, 0) / _HALF_TURN for name in ("yaw", "pitch"))
            # A hand that is found again may be anywhere: the lamp glides there as it lights up.
            self._goal += light * (np.array([hand.x / width, hand.y / height, *turns]) - self._goal)
        self._light = light
        x, y, yaw, pitch = self._smooth(self._goal).tolist()
        return Lamp.reaching(_LEFT + _WIDTH * x, _TOP + _HEIGHT * y, _HALF_TURN * yaw, _HALF_TURN * pitch, light)

    def draw(self, frame: PictureLike, hand: Hand | None) -> Array:
        """Move the lamp, and picture it beside the frame. All pictures have the size of the first.

        Parameters
        ----------
        frame : PIL image or array
        hand : Hand or None

        Returns
        -------
        (height, width, 3) uint8 array
        """
        picture = Image.fromarray(as_rgb(frame))
        lamp = self.move(hand, *picture.size)
        scale = self._height / picture.height
        size = (max(round(picture.width * scale), 1), self._height)
        picture = picture.resize(size, Image.Resampling.BILINEAR, reducing_gap=1)
        pen = ImageDraw.Draw(picture)
        if hand:
            corners = [scale * (center + way * hand.size) for way in (-0.5, 0.5) for center in (hand.x, hand.y)]
            pen.rectangle(corners, outline=_BOX_COLOR, width=2)
        else:
            pen.text((10, 8), "lost", _LOST_COLOR, font_size=max(self._height // 18, 8))
        self._width = self._width or picture.width
        return np.hstack([np.asarray(ImageOps.pad(picture, (self._width, self._height))), lamp.draw(self._height)])
