"""Rendered video of the model hand, with its true place and pose."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Array, Floats
from diskel.core.forks import cached_property
from diskel.hands.model.rendering import SKIN_TONES, render
from diskel.puppet.clutter import clutter
from diskel.puppet.frames import BOX_MM, Box

_FOREARM_MM = 500.0
_BOX_SHARE = 0.42  # of the frame's shorter side
_GRAIN = 2.0
# For x, y, zoom, yaw and pitch: how far each swings, and its cycles a second.
_SWINGS = np.array([0.26, 0.14, 0.1, 40, 28])
# Yaw and pitch are in the golden ratio, so that their path fills the square and does not retrace itself.
_HERTZ = np.array([0.17, 0.26, 0.11, 0.4, 0.4 * 1.618])
_TEMPOS = (0.9, 1.1)


@dataclass(frozen=True)
class Footage:
    """An open hand that sways and turns over a cluttered ground, at 30 frames a second. Iterate for the frames.

    Attributes
    ----------
    length : int
        The number of frames.
    size : (width, height)
    seed : int
        Chooses the motion.
    ground : int
        Chooses the clutter.
    skin : RGB

    Examples
    --------
    >>> [frame.shape for frame in Footage(length=2, size=(80, 60))]
    [(60, 80, 3), (60, 80, 3)]
    """

    rate: ClassVar[float] = 30.0

    length: int = 240
    size: tuple[int, int] = (480, 360)
    seed: int = 0
    ground: int = 0
    skin: tuple[int, int, int] = SKIN_TONES[2]

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Array]:
        return (self.draw(self.box(number), self.pose(number), number) for number in range(self.length))

    def box(self, number: int) -> Box:
        """Where the hand is in a frame.

        Parameters
        ----------
        number : int
            The frame's, from 0.

        Returns
        -------
        Box
        """
        right, down, zoom = self._motion(number)[:3].tolist()
        return Box(self.size[0] * (0.5 + right), self.size[1] * (0.5 + down), min(self.size) * _BOX_SHARE * (1 + zoom))

    def pose(self, number: int) -> dict[str, float]:
        """Degrees by which the palm faces to the picture's right (yaw) and upward (pitch).

        Parameters
        ----------
        number : int
            The frame's, from 0.

        Returns
        -------
        dict of str to float
        """
        yaw, pitch = self._motion(number)[3:].tolist()
        return {"yaw": yaw, "pitch": pitch}

    def label(self, number: int) -> dict[str, float]:
        """The truth about a frame, as a row of labels.

        Parameters
        ----------
        number : int
            The frame's, from 0.

        Returns
        -------
        dict of str to float
            With ``frame``, ``x``, ``y``, ``size``, ``yaw`` and ``pitch``.
        """
        return {"frame": number, **self.box(number)._asdict(), **self.pose(number)}

    def draw(self, box: Box, pose: dict[str, float], grain: int = 0) -> Array:
        """A frame with the hand in any box and pose. `grain` seeds the camera's noise.

        Parameters
        ----------
        box : Box
        pose : dict with ``yaw`` and ``pitch``
        grain : int

        Returns
        -------
        (height, width, 3) uint8 array
        """
        turn = Rotation.from_euler("xy", [-pose["pitch"], -pose["yaw"]], degrees=True)
        hand = render("5", turn, self.size, center=(box.x, box.y), scale=box.size / BOX_MM, forearm=_FOREARM_MM)
        picture = hand.shaded(self.skin, self._ground)
        noise = np.random.default_rng(grain).standard_normal((*picture.shape[:2], 1), np.float32)
        return (picture + _GRAIN * noise).clip(0, 255).astype(np.uint8)

    @cached_property
    def _ground(self) -> Array:
        return clutter(self.size, np.random.default_rng([self.ground, *self.size]))

    def _motion(self, number: int) -> Floats:
        rng = np.random.default_rng(self.seed)
        cycles = _HERTZ * rng.uniform(*_TEMPOS) * number / self.rate + rng.uniform(size=len(_HERTZ))
        return _SWINGS * np.sin(2 * np.pi * cycles)
