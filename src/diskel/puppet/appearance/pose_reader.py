"""From a box on the hand to its pose values."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from diskel.core.arrays import Floats
from diskel.core.forks import cached_property
from diskel.puppet.appearance.augmentation import Augmenter
from diskel.puppet.appearance.scoring import Appearance, Candidate
from diskel.puppet.eigenspace.pose_map import PoseMap
from diskel.puppet.training_set import PATCH_BOX, TrainingSet

_WINDOWS = 1200
_MISS = (0.012, 0.012, 0.04)  # standard deviations of x and y in box sides, and of the log of the zoom
_RIDGE = 0.7  # of a window's mean squared distance from the mean
_STRETCH = 1.7  # the spread of all the linear estimates, over that of the coefficients
_SMOOTHING = 0.02


@dataclass(frozen=True, eq=False)
class PoseReader:
    """The examples of a pose map.

    Coefficients also vary with the ground and the light, and miss such detail as one bent finger. So they are joined by
    a linear estimate of each pose value from the whole window, which stretches distances where they matter.

    Attributes
    ----------
    names : tuple of str
    slopes : (window size, len(names)) array
        Give the linear estimates.
    points : (n, k + len(names)) array
        The coefficients and estimates of each example.
    values : (n, len(names)) array
        NaN where a value was not given.
    """

    names: tuple[str, ...]
    slopes: Floats
    points: Floats
    values: Floats

    def pose(self, hand: Candidate) -> dict[str, float]:
        """The pose values of one box."""
        if not self.names:
            return {}
        return {name: float(value) for name, value in self._pose_map(_point(hand, self.slopes)).items()}

    @cached_property
    def _pose_map(self) -> PoseMap:
        return PoseMap(self.points, dict(zip(self.names, self.values.T, strict=True)), smoothing=_SMOOTHING)


def learn_pose_reader(examples: TrainingSet, appearance: Appearance) -> PoseReader:
    """Each example is seen several times, in other light, and in the boxes that tracking would give it."""
    if not examples.names:
        return PoseReader((), *np.empty((3, 0, 0)))
    augmenter = Augmenter(examples, appearance.colors)
    picks = np.resize(np.flatnonzero(examples.posed), _WINDOWS)
    views = (augmenter.view(pick, augmenter.rng.normal(0, _MISS), warped=False) for pick in picks.tolist())
    hands = [
        appearance.refined(patch, appearance.candidate(patch, box), PATCH_BOX.size, steps=1) for patch, box in views
    ]
    windows, values = np.array([hand.window.ravel() for hand in hands]), examples.poses[picks]
    spread = float(np.sqrt(np.var([hand.coefficients for hand in hands], axis=0).sum() / len(examples.names)))
    slopes = _STRETCH * spread * np.column_stack([_slopes(windows, column) for column in values.T])
    return PoseReader(examples.names, slopes, np.array([_point(hand, slopes) for hand in hands]), values)


def _point(hand: Candidate, slopes: Floats) -> Floats:
    return np.concatenate([hand.coefficients, hand.window.ravel() @ slopes])


def _slopes(windows: Floats, values: Floats) -> Floats:
    """Ridge regression of one pose value, in units of its standard deviation."""
    given = ~np.isnan(values)
    windows, values = windows[given] - windows[given].mean(axis=0), values[given]
    if not (np.ptp(values) and windows.any()):
        return np.zeros(windows.shape[1], np.float32)
    products = windows @ windows.T
    products[np.diag_indices_from(products)] += _RIDGE * products.diagonal().mean()
    standard = ((values - values.mean()) / values.std()).astype(np.float32)
    return linalg.cho_solve(linalg.cho_factor(products), standard) @ windows
