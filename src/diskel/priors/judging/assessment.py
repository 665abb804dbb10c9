"""How many shapes stand under a prior, as arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.core.forks import cached_property
from diskel.priors.judging.judge import Verdicts
from diskel.priors.plan.atlas import Placement

_DIMENSIONS = 10  # in which the members of a kind are taken to vary
_ARBITRARY_COST = 0.6  # of aligning unrelated shapes


@dataclass(frozen=True, eq=False)
class Assessment:
    """How each of n shapes stands under a prior of m sections, as `ArticulationPrior.assess` finds it.

    Attributes
    ----------
    log_likelihoods : (n,) array
        How much denser the examples lie about each shape than unrelated shapes do. They compare between priors.
    mirrored : (n,) array of bool
        Whether the shape was mirrored to fit the plan.
    plausibilities : (n,) array
    present : (n, m) array of bool
    coordinates : (n, m, 2) array
        Each pose, in its section's frame.
    distances : (n, m) array
        Mahalanobis; 0 where a section is missing.
    limbs : (n, m) array
        Which protrusion of the shape's skeleton each section is, or -1.

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> prior.assess(cats).distances.shape == (3, len(prior.sections))
    True
    """

    log_likelihoods: Floats
    mirrored: Booleans
    # Callers who only compare priors should not wait for calibration, nor for skeletons.
    _judge: Callable[[], Verdicts] = field(repr=False)
    _number_limbs: Callable[[Verdicts], Integers] = field(repr=False)

    @property
    def plausibilities(self) -> Floats:
        return self._verdicts.plausibilities

    @property
    def present(self) -> Booleans:
        return self._verdicts.anatomy.present

    @property
    def coordinates(self) -> Floats:
        return self._verdicts.coordinates

    @property
    def distances(self) -> Floats:
        return self._verdicts.distances

    @cached_property
    def limbs(self) -> Integers:
        return self._number_limbs(self._verdicts)

    @cached_property
    def _verdicts(self) -> Verdicts:
        return self._judge()


def log_likelihoods(placements: Sequence[Placement], examples: int) -> Floats:
    """Nearest-neighbour estimates of density: a tight kind gains more from a shape than one that allows everything."""
    nearest = max(1, round(examples**0.5 / 2))
    costs = np.array([placement.neighbours.costs[:nearest].mean() for placement in placements])
    return _DIMENSIONS * np.log(_ARBITRARY_COST / costs)
