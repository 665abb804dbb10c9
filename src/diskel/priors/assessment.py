"""All that a prior says of some shapes, each of which is placed once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.core.forks import cached_property
from diskel.priors.cutting import map_limbs
from diskel.priors.examples import hole_shares
from diskel.priors.judging.explanation import Finding, explain
from diskel.priors.judging.judge import Judge, Judgements
from diskel.priors.judging.protrusions import Protrusions, find_protrusions
from diskel.priors.plan.atlas import Placements
from diskel.priors.plan.body import Bodies
from diskel.priors.plan.rows import take
from diskel.shape import Shape, ShapeLike
from diskel.skeleton import Part

_DIMENSIONS = 10  # in which the members of a kind are taken to vary
_ARBITRARY_COST = 0.6  # of aligning unrelated shapes


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """How each of n shapes stands under a prior of m sections, as `ArticulationPrior.assess` finds it.

    Each attribute is worked out when it is first asked for. The last three need skeletons, and take longest.

    Attributes
    ----------
    log_likelihoods : (n,) array
        How much denser the examples lie about each shape than unrelated shapes do. They compare between priors.
    mirrored : (n,) array of bool
        Whether the shape was mirrored to fit the plan.
    plausibilities : (n,) array
        The share of new members of the kind that are at least as odd.
    present : (n, m) array of bool
        Whether the limb stands out from the body.
    coordinates : (n, m, 2) array
        Each pose, in its section's frame.
    distances : (n, m) array
        Mahalanobis; 0 where a section is missing.
    limbs : (n, m) array
        Which protrusion of the shape's skeleton each section is, or -1.
    explanations : list of list of Finding
        What `ArticulationPrior.explain` gives for each shape.
    parts : list of dict of Part
        What `ArticulationPrior.parts` gives for each shape.

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> prior.assess(cats).distances.shape == (3, len(prior.sections))
    True
    """

    _judge: Judge
    _names: Sequence[str]
    _given: Sequence[ShapeLike]  # skeletons, where the caller had them
    _shapes: Sequence[Shape]
    _bodies: Bodies
    _placements: Placements
    _n_jobs: int | None

    @property
    def log_likelihoods(self) -> Floats:
        # A nearest-neighbour estimate: a tight kind gains more from a shape than one that allows everything.
        nearest = max(1, round(self._judge.examples.size**0.5 / 2))
        return _DIMENSIONS * np.log(_ARBITRARY_COST / self._placements.mean_costs(nearest))

    @property
    def mirrored(self) -> Booleans:
        return self._bodies.mirrored

    @property
    def plausibilities(self) -> Floats:
        return self._judgements.plausibilities

    @property
    def present(self) -> Booleans:
        return self._judgements.anatomy.present

    @property
    def coordinates(self) -> Floats:
        return self._judgements.coordinates

    @property
    def distances(self) -> Floats:
        return self._judgements.distances

    @property
    def limbs(self) -> Integers:
        return np.array([one.numbers for one in self._protrusions], int).reshape(self.present.shape)

    @cached_property
    def explanations(self) -> list[list[Finding]]:
        rows = enumerate(zip(self._shapes, self._protrusions, strict=True))
        return [
            explain(self._judge, self._names, shape, take(self._bodies, [row]), take(self._judgements, row), own)
            for row, (shape, own) in rows
        ]

    @cached_property
    def parts(self) -> list[dict[str, Part]]:
        found = map_limbs(tuple, self._given, self._judge.plan.cuts_in_pixels(self._bodies), self._n_jobs)
        return [dict(zip(self._names, limbs, strict=True)) for limbs in found]

    def __repr__(self) -> str:
        return f"<Assessment of {len(self._shapes)} shapes>"

    @cached_property
    def _judgements(self) -> Judgements:
        return self._judge.judge(self._bodies, self._placements.misfits, hole_shares(self._shapes), self._n_jobs)

    @cached_property
    def _protrusions(self) -> list[Protrusions]:
        anatomy = self._judgements.anatomy
        return find_protrusions(self._given, self._judge.plan.limbs, self._bodies, anatomy, self._n_jobs)
