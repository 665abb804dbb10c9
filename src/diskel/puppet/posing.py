"""From the window on a hand to its pose values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from diskel.arrays import Floats
from diskel.puppet.eigenimages import Eigenimages
from diskel.puppet.examples import Examples
from diskel.puppet.pose_map import PoseMap
from diskel.puppet.variation import Variation

_SEED = 0
_COMPONENTS = 60
_WINDOWS = 800
_MISS = (0.012, 0.012, 0.04)
_SMOOTHING = 0.05


@dataclass(frozen=True, eq=False)
class Poser:
    """Eigenimages of windows that were not warped, and the examples of the pose map among them.

    Attributes
    ----------
    eigenimages : Eigenimages
    names : tuple of str
    coefficients : (n, k) array
    values : (n, len(names)) array
    """

    eigenimages: Eigenimages
    names: tuple[str, ...]
    coefficients: Floats
    values: Floats

    @cached_property
    def pose_map(self) -> PoseMap:
        """The map from coefficients to pose values."""
        return PoseMap(self.coefficients, dict(zip(self.names, self.values.T, strict=True)), smoothing=_SMOOTHING)

    def pose(self, window: Floats) -> dict[str, float]:
        """The pose values of one window."""
        return {name: float(value) for name, value in self.pose_map(self.eigenimages.project(window)).items()}


def learn_poser(examples: Examples, colors: Floats) -> Poser:
    """Each example is seen several times, in the slightly wrong boxes and other light that tracking will meet."""
    variation = Variation(examples, colors)
    posed = np.flatnonzero(examples.posed)
    picks = np.resize(posed if len(posed) else np.arange(len(examples.patches)), _WINDOWS)
    windows = variation.windows(picks, variation.rng.normal(0, _MISS, (len(picks), 3)), warped=False)
    eigenimages = Eigenimages.fit(windows, _COMPONENTS)
    return Poser(eigenimages, examples.names, eigenimages.project(windows), examples.poses[picks])
