"""From oddness to plausibility: the share of fresh examples of the class that are at least as odd."""

import numpy as np

from diskel.core.arrays import Floats
from diskel.matching import Descriptions
from diskel.priors.declarations import Declaration
from diskel.priors.discovery import Discovery, read_examples
from diskel.priors.limbs import measure_limbs
from diskel.priors.model import MISSING, Model, fit_model

_MOST_FOLDS = 20
_FITTED_IN_ALL_FOLDS = 1000  # with many examples, a few folds are enough
_LEAST_FOLDS = 4
_DRAWS = 400
_USUAL_EXCESS = 0.3  # of log(1 + oddness) in the upper tail, weighted as _ASSUMED_EXAMPLES
_ASSUMED_EXAMPLES = 3
_NEAREST_OUTLIER = 1.0  # over the median of log(1 + oddness)
_TAIL_SHARE = 0.25


def held_out_oddness(model: Model, examples: Descriptions) -> Floats:
    """The oddness of each example under a model that has not seen it, in rising order.

    The examples may flout a declaration, and must not thereby undo it. So a declared section takes the surprises
    that its own law gives, as do all sections of a lone example.
    """
    found, limbs = Discovery(model.layout, model.symmetric), measure_limbs(examples)
    labelling, used = reading = read_examples(found, limbs, model.mirror)
    good = np.flatnonzero(used.any(axis=0))
    kinds = np.array([section.kind for section in model.sections])
    draws = np.random.default_rng(0).exponential(size=(max(len(good), _DRAWS), len(kinds))) * (kinds != "free")
    if len(good) == 1:
        return np.sort(np.linalg.norm(draws, axis=1))

    folds = min(len(good), int(np.clip(_FITTED_IN_ALL_FOLDS / len(good), _LEAST_FOLDS, _MOST_FOLDS)))
    repeats = max(1, _DRAWS // len(good)) if (kinds != "learned").any() else 1
    undeclared = [Declaration(frame=section.frame_name) for section in model.sections]
    oddness = []
    for fold in range(folds):
        held = good[fold::folds]
        rest = reading._replace(used=used & ~np.isin(np.arange(examples.size), held))
        refitted = found._replace(layout=model.layout.estimate(limbs, labelling, rest.used))
        blind = fit_model(refitted, limbs, rest, model.mirror, undeclared, withheld=len(held))
        judged = blind.assess(measure_limbs(examples.take(held)))
        is_declared = (kinds != "learned") & (judged.limbs != MISSING)
        for repeat in range(repeats):
            drawn = draws[repeat * len(good) + np.arange(fold, len(good), folds)]
            oddness.append(judged._replace(surprises=np.where(is_declared, drawn, judged.surprises)).oddness)
    ranked = np.sort(np.concatenate(oddness))
    return _without_outliers(ranked[repeats // 2 :: repeats])


def _without_outliers(oddness: Floats) -> Floats:
    """Leave out what lies far beyond all the rest: one bad mask among ten must not make every pose plausible."""
    levels = np.log1p(oddness)
    lower, median, upper = np.quantile(levels, [0.25, 0.5, 0.75])
    return oddness[levels <= median + max(_NEAREST_OUTLIER, 2 * (upper - lower))]


def plausibilities(oddness: Floats, held_out: Floats) -> Floats:
    """Conformal p-values, made continuous. Past the oddest example they follow a Pareto tail, so they never tie."""
    levels, level = np.log1p(held_out), np.log1p(oddness)
    count = len(levels)
    tail = max(1, int(_TAIL_SHARE * count))
    excess = (levels[-tail:] - levels[-tail - 1]).sum() + _ASSUMED_EXAMPLES * _USUAL_EXCESS
    within = np.interp(level, np.append(-1e-9, levels), np.arange(count + 1, 0, -1) / (count + 1))
    return within * (1 + (level - levels[-1]).clip(0) / excess) ** -(tail + _ASSUMED_EXAMPLES)
