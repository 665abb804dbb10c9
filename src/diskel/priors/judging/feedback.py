"""How far a prior lets two shapes count as alike."""

from dataclasses import dataclass, field

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.matching import Descriptions
from diskel.priors.gaussian import similarity
from diskel.priors.judging.judge import Judge
from diskel.priors.plan.body import Bodies
from diskel.priors.plan.boundaries import POINTS, Boundaries, oriented, sample_rings

_POSE_WEIGHT = 0.25  # the share of agreement that poses could take away, were all of the outline on limbs
_TYPICAL = 0.6  # shapes at least this plausible are all as good as one another
_DOUBT_POWER = 0.25  # of the plausibility
_DOUBT_DISTANCE = 6.0  # what is added between shapes that are surely not both of the kind
_SAME_DISTANCE = 0.03  # about that of a shape from its own copy, which nothing is added to
_MOST_REMEMBERED = 50_000


@dataclass(frozen=True, eq=False)
class Feedback:
    """What a prior adds to matching. It remembers shapes, since searches of a gallery ask about many of the same."""

    judge: Judge
    theta: float
    _known: dict[int, Floats] = field(default_factory=dict)

    def poses(self, shapes: Descriptions) -> Floats:
        """A row for each shape: how far it is trusted to be of the kind, and each pose in standard deviations.

        A symmetric kind's poses come twice, the second time for the mirror image.
        """
        outlines = shapes.outlines
        keys = [hash(outline.tobytes()) for outline in outlines]
        rows = {key: row for key in keys if (row := self._known.get(key)) is not None}
        unknown = {key: outline for key, outline in zip(keys, outlines, strict=True) if key not in rows}
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        if unknown:
            rows |= zip(unknown, self._measure(sample_rings(unknown.values())), strict=True)
        self._known.update(rows)
        width = 1 + 2 * self.judge.plan.limbs.size * (1 + self.judge.plan.symmetric)
        return np.reshape([rows[key] for key in keys], (len(keys), width))

    def agreement(self, first: Floats, second: Floats) -> Floats:
        """From 1 down, for (p, k) pairs of `poses`: each limb counts by the paper's similarity of its two poses."""
        plan = self.judge.plan
        own, other = (
            rows[:, 1:].reshape(len(rows), 1 + plan.symmetric, plan.limbs.size, 2) for rows in (first, second)
        )
        distances = np.linalg.norm(own[:, None] - other[:, :, None], axis=-1)
        lost = ((1 - similarity(distances, self.theta)) * plan.limbs.spans).sum(axis=-1).min(axis=(1, 2)) / POINTS
        return 1 - _POSE_WEIGHT * lost

    def lengthen(self, first: Floats, second: Floats, distances: Floats) -> Floats:
        """The (p,) distances between pairs of `poses`, with what the prior has against them.

        Agreement alone would forgive a copy with one limb broken, whose other limbs agree exactly. So a pair also pays
        for the doubt that either is of the kind. A stranger pays that with all alike, so its own ranking stays.
        """
        doubts = 1 - first[:, 0] * second[:, 0]
        distinctness = -np.expm1(-distances / _SAME_DISTANCE)
        return distances / self.agreement(first, second) + _DOUBT_DISTANCE * doubts * distinctness

    def _measure(self, outlines: Array) -> Floats:
        boundaries, plan = Boundaries.of(outlines), self.judge.plan
        placed = plan.place(boundaries.traits)
        judgements = self.judge.judge(Bodies.of(boundaries, placed), placed.misfits, np.zeros(boundaries.size))
        sides = [judgements.coordinates]
        if plan.symmetric:
            images = plan.place(oriented(boundaries.traits, True, 1))
            sides.append(self.judge.coordinates(plan.anatomy(images.traits, images.places)))
        poses = [
            side[:, index] @ section.whitening.T * (section.kind != "free")
            for side in sides
            for index, section in enumerate(self.judge.sections)
        ]
        return np.column_stack([(judgements.plausibilities / _TYPICAL).clip(max=1) ** _DOUBT_POWER, *poses])
