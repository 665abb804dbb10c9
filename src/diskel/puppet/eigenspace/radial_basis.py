"""A quick smooth function of eigenimage coefficients: a sum of Gaussians, fitted by least squares.

scipy's radial basis functions put a centre on every example, which would make each frame slow.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg

from diskel.core.arrays import Floats
from diskel.core.forks import cached_property
from diskel.puppet.eigenspace._products import row_products

_SMOOTHING = 0.1
_JITTER = 1e-3  # keeps the system definite where centres coincide


@dataclass(frozen=True, eq=False)
class RadialBasis:
    """Functions ``exp(-|scale x - center|^2)``, one for each of the (m, k) centres."""

    centers: Floats
    scale: float

    @classmethod
    def at(cls, points: Floats, width: float) -> Self:
        """Gaussians on the points that fall to 1 / e at a distance of `width`."""
        return cls(points / width, 1 / width)

    def heights(self, points: Floats) -> Floats:
        """(n, m): each Gaussian at each point."""
        points = points * self.scale
        return np.exp(2 * row_products(points, self.centers) - self._squares - np.vecdot(points, points)[:, None])

    def fit(self, points: Floats, values: Floats) -> Floats:
        """The weights for which ``heights(points) @ weights`` is near the values, and smooth."""
        heights = self.heights(points).astype(float)
        roughness = self.heights(self.centers / self.scale) + _JITTER * np.eye(len(self.centers))
        factor = linalg.cho_factor(heights.T @ heights + _SMOOTHING * roughness)
        return linalg.cho_solve(factor, heights.T @ values).astype(np.float32)

    @cached_property
    def _squares(self) -> Floats:
        return np.vecdot(self.centers, self.centers)
