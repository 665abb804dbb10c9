"""How far the outlines of good shapes misfit, and what is left over of another's."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats
from diskel.priors.plan.boundaries import STEPS, blurred, invert, nearest_points
from diskel.priors.plan.misfits import ASPECTS

_USUAL_SHIFTS = 0.9  # the share of new shapes whose positions count for nothing
_LONE_SHIFT = 2.0  # where there is but one example
_PROFILE_BLUR = 3.0
_ASSUMED_EXAMPLES = 2  # that say that all parts of the plan vary alike


class Allowance(NamedTuple):
    """How far new members of a kind usually misfit."""

    profile: Floats  # (ASPECTS, POINTS): how much more at each point of the plan than elsewhere
    shift: float  # the most that their positions misfit, beyond the profile

    @staticmethod
    def fit(misfits: Floats, places: Floats) -> "Allowance":
        """From the (n, ASPECTS, POINTS) misfits of examples that were held out, whose points lie at `places`."""
        where = nearest_points(invert(places, STEPS))[:, None]
        excess = np.take_along_axis(misfits - misfits.mean(axis=2, keepdims=True), where, axis=2).sum(axis=0)
        profile = blurred(excess / (len(misfits) + _ASSUMED_EXAMPLES), _PROFILE_BLUR)
        shifts = _beyond(profile, misfits, places)[:, -1].max(axis=1)
        return Allowance(profile, float(np.quantile(shifts, _USUAL_SHIFTS)) if len(misfits) else _LONE_SHIFT)

    def excess(self, misfits: Floats, places: Floats) -> Floats:
        """(n, ASPECTS, POINTS): what each misfit would add to a shape's oddness, were it the worst of its aspect.

        Position says little of a flaw, and differs most between good shapes. But a rough mask keeps its positions,
        where another pose does not. So it counts only past what is usual, and then for much.
        """
        beyond = _beyond(self.profile, misfits, places)
        beyond[:, :-1] /= len(ASPECTS) - 1
        beyond[:, -1] = (beyond[:, -1] - self.shift).clip(0)
        return beyond


def _beyond(profile: Floats, misfits: Floats, places: Floats) -> Floats:
    return misfits - profile[:, nearest_points(places)].swapaxes(0, 1)
