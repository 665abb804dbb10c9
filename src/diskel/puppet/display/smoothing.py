"""The one-euro filter (Casiez, Roussel and Vogel 2012): steady at rest, and prompt in motion."""

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Floats

_RESTING_HERTZ = 1.0
_HERTZ_PER_SPEED = 20.0
_SPEED_HERTZ = 2.0


class Smoother:
    """Smooths values whose whole range is about 1, and which come `rate` times a second."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._state: tuple[Floats, Floats] | None = None

    def __call__(self, values: ArrayLike) -> Floats:
        values = np.array(values, float)
        last, speed = self._state or (values, np.zeros_like(values))
        speed = speed + self._share(_SPEED_HERTZ) * ((values - last) * self._rate - speed)
        smooth = last + self._share(_RESTING_HERTZ + _HERTZ_PER_SPEED * np.abs(speed)) * (values - last)
        self._state = smooth, speed
        return smooth.copy()

    def _share(self, cutoff: Floats | float) -> Floats | float:
        return 1 / (1 + self._rate / (2 * np.pi * cutoff))
