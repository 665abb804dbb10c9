"""From the coefficients of a window on the hand to its pose values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from diskel.arrays import Floats
from diskel.puppet.examples import PATCH_BOX, Examples
from diskel.puppet.finder import Finder
from diskel.puppet.pose_map import PoseMap
from diskel.puppet.variation import Variation

_WINDOWS = 1200
_MISS = (0.012, 0.012, 0.04)  # standard deviations of x and y in box sides, and of the log of the zoom
_RIDGE = 0.1  # of the coefficients' mean variance
_STRETCH = 1.5  # the spread of all the linear estimates, over that of the coefficients
_SMOOTHING = 0.02


@dataclass(frozen=True, eq=False)
class Poser:
    """The examples of a pose map.

    Coefficients also vary with the ground and the light. So they are joined by a linear estimate of each pose value,
    which stretches distances in the directions that matter.

    Attributes
    ----------
    names : tuple of str
    coefficients : (n, k) array
    values : (n, len(names)) array
        NaN where a value was not given.
    slopes : (k, len(names)) array
        Give the linear estimates.
    """

    names: tuple[str, ...]
    coefficients: Floats
    values: Floats
    slopes: Floats

    def pose(self, coefficients: Floats) -> dict[str, float]:
        """The pose values of one window."""
        if not self.names:
            return {}
        return {name: float(value) for name, value in self._pose_map(self._stretched(coefficients)).items()}

    @cached_property
    def _pose_map(self) -> PoseMap:
        poses = dict(zip(self.names, self.values.T, strict=True))
        return PoseMap(self._stretched(self.coefficients), poses, smoothing=_SMOOTHING)

    def _stretched(self, coefficients: Floats) -> Floats:
        return np.concatenate([coefficients, coefficients @ self.slopes], axis=-1)


def learn_poser(examples: Examples, finder: Finder) -> Poser:
    """Each example is seen several times, in other light, and in the boxes that tracking would give it."""
    if not examples.names:
        return Poser((), *np.empty((3, 0, 0)))
    variation = Variation(examples, finder.colors)
    picks = np.resize(np.flatnonzero(examples.posed), _WINDOWS)
    views = (variation.view(pick, variation.rng.normal(0, _MISS), warped=False) for pick in picks.tolist())
    settled = (finder.refined(patch, finder.candidate(patch, box), PATCH_BOX.size, steps=1) for patch, box in views)
    coefficients, values = np.array([hand.coefficients for hand in settled]), examples.poses[picks]
    slopes = np.column_stack([_slopes(coefficients, column) for column in values.T])
    spread = np.sqrt(coefficients.var(axis=0).sum() / len(examples.names))
    return Poser(examples.names, coefficients, values, _STRETCH * spread * slopes)


def _slopes(coefficients: Floats, values: Floats) -> Floats:
    """Ridge regression of one pose value, in units of its standard deviation."""
    given = ~np.isnan(values)
    points, values = coefficients[given] - coefficients[given].mean(axis=0), values[given]
    if not np.ptp(values):
        return np.zeros(points.shape[1])
    products = points.T @ points
    products += _RIDGE * products.diagonal().mean() * np.eye(len(products))
    return linalg.solve(products, points.T @ (values - values.mean()) / values.std(), assume_a="pos")
