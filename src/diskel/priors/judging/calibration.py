"""From oddness to plausibility: the share of new individuals of the kind that are at least as odd."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.priors.judging.allowance import Allowance

_USUAL_EXCESS = 0.15  # of oddness in the upper tail, weighted as _ASSUMED_EXAMPLES
_ASSUMED_EXAMPLES = 3
_TAIL_SHARE = 0.25
_NEAREST_OUTLIER = 1.2  # over the median
_FARTHEST_USUAL = 3.5  # interquartile ranges over the median
_BLOCKS = 4  # the examples of a lone individual are held out in so many parts
_LONE_ODDNESS = np.linspace(1.8, 3.0, 9)  # of new individuals, where the examples cannot say


class Calibration(NamedTuple):
    """What some examples showed when each was judged without its own individual."""

    allowance: Allowance
    examples: Integers  # (k,)
    oddness: Floats  # (k,)
    individuals: int  # how many there are among all the examples
    is_lone: bool  # whether all are of one individual, or of one unbroken sequence
    most_holes: float  # the largest share of any example

    def plausibilities(self, oddness: Floats) -> Floats:
        """Those of shapes that are so odd."""
        assumed = _LONE_ODDNESS if self.is_lone else np.empty(0)
        return p_values(oddness, np.sort(np.append(_without_outliers(self.oddness), assumed)))


def groups_to_hold_out(individuals: Integers, times: Integers, used: Integers) -> Integers:
    """(n,): for the `used` examples, numbers from 0 of their individuals, or of blocks of a lone one's frames."""
    groups = np.zeros_like(individuals)
    groups[used] = np.unique(individuals[used], return_inverse=True)[1]
    if not groups.any():
        blocks = np.arange(len(used)) * _BLOCKS // len(used)
        groups[used[np.argsort(times[used])]] = np.unique(blocks, return_inverse=True)[1]
    return groups


def p_values(oddness: Floats, held_out: Floats) -> Floats:
    """Conformal p-values, made continuous. Past the oddest example they follow a Pareto tail, so they never tie.

    `held_out` is the oddness of examples that were judged without their own individual, in rising order.
    """
    count = len(held_out)
    tail = max(1, int(_TAIL_SHARE * count))
    excess = (held_out[-tail:] - held_out[-tail - 1]).sum() + _ASSUMED_EXAMPLES * _USUAL_EXCESS
    within = np.interp(oddness, np.append(min(0, held_out[0] - 1e-9), held_out), np.linspace(1, 0, count + 2)[:-1])
    return within * (1 + (oddness - held_out[-1]).clip(0) / excess) ** -(tail + _ASSUMED_EXAMPLES)


def _without_outliers(oddness: Floats) -> Floats:
    """Leave out what lies far beyond all the rest: one bad mask among ten must not make every shape plausible."""
    if not len(oddness):
        return oddness
    lower, median, upper = np.quantile(oddness, [0.25, 0.5, 0.75])
    return oddness[oddness <= median + max(_NEAREST_OUTLIER, _FARTHEST_USUAL * (upper - lower))]
