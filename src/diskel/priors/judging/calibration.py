"""From oddness to plausibility: the share of new individuals of the kind that are at least as odd."""

import numpy as np

from diskel.core.arrays import Floats

_USUAL_EXCESS = 0.15  # of oddness in the upper tail, weighted as _ASSUMED_EXAMPLES
_ASSUMED_EXAMPLES = 3
_TAIL_SHARE = 0.25
_NEAREST_OUTLIER = 1.2  # over the median
_FARTHEST_USUAL = 3.5  # interquartile ranges over the median


def plausibilities(oddness: Floats, held_out: Floats) -> Floats:
    """Conformal p-values, made continuous. Past the oddest example they follow a Pareto tail, so they never tie.

    `held_out` is the oddness of examples that were judged without their own individual, in rising order.
    """
    count = len(held_out)
    tail = max(1, int(_TAIL_SHARE * count))
    excess = (held_out[-tail:] - held_out[-tail - 1]).sum() + _ASSUMED_EXAMPLES * _USUAL_EXCESS
    within = np.interp(oddness, np.append(min(0, held_out[0] - 1e-9), held_out), np.linspace(1, 0, count + 2)[:-1])
    return within * (1 + (oddness - held_out[-1]).clip(0) / excess) ** -(tail + _ASSUMED_EXAMPLES)


def without_outliers(oddness: Floats) -> Floats:
    """Leave out what lies far beyond all the rest: one bad mask among ten must not make every shape plausible."""
    if not len(oddness):
        return oddness
    lower, median, upper = np.quantile(oddness, [0.25, 0.5, 0.75])
    return oddness[oddness <= median + max(_NEAREST_OUTLIER, _FARTHEST_USUAL * (upper - lower))]
