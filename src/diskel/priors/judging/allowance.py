"""How far the outlines of good shapes misfit, and what is left over of another's."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from diskel.core.arrays import Floats
from diskel.priors.plan.contours import POINTS, STEPS, invert
from diskel.priors.plan.misfits import ASPECTS

_USUAL_SHIFTS = 0.9  # the share of new shapes whose positions count for nothing
_LONE_SHIFT = 2.0
_SHIFT_WEIGHT = 1.0
_PROFILE_BLUR = 3.0
_ASSUMED_EXAMPLES = 2  # that say that all parts of the plan vary alike


class Allowance(NamedTuple):
    """How far new members of a kind usually misfit."""

    profile: Floats  # (ASPECTS, POINTS): how much more at each point of the plan than elsewhere
    shift: float  # the most that their positions misfit, beyond the profile

    @staticmethod
    def fit(found: Floats, places: Floats) -> "Allowance":
        """From the (n, ASPECTS, POINTS) misfits of examples that were held out, whose points lie at `places`."""
        where = np.rint(invert(places, STEPS)).astype(int)[:, None] % POINTS
        excess = np.take_along_axis(found - found.mean(axis=2, keepdims=True), where, axis=2).sum(axis=0)
        profile = gaussian_filter1d(excess / (len(found) + _ASSUMED_EXAMPLES), _PROFILE_BLUR, mode="wrap")
        shifts = _beyond(profile, found, places)[:, -1].max(axis=1)
        return Allowance(profile, float(np.quantile(shifts, _USUAL_SHIFTS)) if len(found) else _LONE_SHIFT)

    def excess(self, found: Floats, places: Floats) -> Floats:
        """(n, ASPECTS, POINTS): what each misfit would add to a shape's oddness, were it the worst of its aspect.

        Position says little of a flaw, and differs most between good shapes. But a rough mask keeps its positions,
        where another pose does not. So it counts only past what is usual, and then for much.
        """
        beyond = _beyond(self.profile, found, places)
        beyond[:, :-1] /= len(ASPECTS) - 1
        beyond[:, -1] = _SHIFT_WEIGHT * (beyond[:, -1] - self.shift).clip(0)
        return beyond


def _beyond(profile: Floats, found: Floats, places: Floats) -> Floats:
    return found - profile[:, np.rint(places).astype(int) % POINTS].swapaxes(0, 1)
