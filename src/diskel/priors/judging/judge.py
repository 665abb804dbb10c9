"""A body plan with all that its examples and declarations say of it: what is needed to judge shapes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Floats
from diskel.core.forks import cached_property
from diskel.priors.declarations import Declaration
from diskel.priors.examples import Examples, hole_shares
from diskel.priors.gaussian import Gaussian
from diskel.priors.individuals import individuals
from diskel.priors.judging.allowance import Allowance
from diskel.priors.judging.calibration import Calibration, groups_to_hold_out
from diskel.priors.judging.joint import departures, fit_joint, thicknesses
from diskel.priors.judging.sections import SectionPrior, coordinates, fit_section, judge_poses
from diskel.priors.plan.body import Anatomy, Bodies, BodyPlan
from diskel.priors.plan.boundaries import invert, nearest_points
from diskel.priors.plan.rows import in_batches, take

_MOST_HELD_OUT = 200
_FOLDS = 10
_ASSUMED_PRESENT, _ASSUMED_SEEN = 0.4, 0.5  # individuals
_FREE_MARGIN = 6.0  # points: a limb's pose also changes the outline beside it
_SMALL_HOLES = 0.04  # of the area
_HOLE_LEEWAY = 1.4  # times the most holes of any example


class Judgements(NamedTuple):
    """How n shapes stand under a prior of m sections."""

    anatomy: Anatomy
    coordinates: Floats  # (n, m, 2)
    distances: Floats  # (n, m): Mahalanobis; 0 where missing
    chances: Floats  # (n, m): of so odd a pose, or of the section's absence
    misfits: Floats  # (n, ASPECTS, POINTS): what each would add to the oddness
    departures: Floats  # (n,): what the joint Gaussian adds to the oddness
    hollowness: Floats  # (n,): what holes add
    oddness: Floats  # (n,)
    plausibilities: Floats  # (n,)


@dataclass(frozen=True, eq=False)
class Judge:
    """All that is learned from a plan's examples. Each part is fitted when it is first needed, unless it was saved."""

    examples: Examples
    plan: BodyPlan
    declarations: Sequence[Declaration]  # one for each of the plan's limbs
    saved_calibration: Calibration | None = None

    @cached_property
    def bodies(self) -> Bodies:
        """The examples, as the atlas holds them."""
        return self.examples.bodies(self.plan.atlas)

    @cached_property
    def sections(self) -> tuple[SectionPrior, ...]:
        """The prior of each section, from the examples that show it."""
        plan, corners, present = self.plan, self.plan.own_anatomy.corners, self.plan.own_anatomy.present
        return tuple(
            fit_section(corners[shown, k], plan.atlas.examples[shown], plan.rest[k], plan.heights[k], declared)
            for k, (shown, declared) in enumerate(zip(present.T, self.declarations, strict=True))
        )

    @cached_property
    def presence(self) -> Floats:
        """(m,): the chance that each limb stands out. Few individuals never make that certain."""
        count = self.calibration.individuals
        return (count * self.plan.own_anatomy.present.mean(axis=0) + _ASSUMED_PRESENT) / (count + _ASSUMED_SEEN)

    @cached_property
    def joint(self) -> Gaussian:
        """Over the coordinates of the learned sections, then the thickness of each, and that of the whole."""
        return self._fit_joint(np.ones(self.plan.atlas.size, bool))

    @cached_property
    def calibration(self) -> Calibration:
        """How odd new members of the kind are."""
        return self.saved_calibration or self._calibrate()

    def judge(self, bodies: Bodies, misfits: Floats, holes: Floats, n_jobs: int | None = 1) -> Judgements:
        """Judge shapes on which the plan has been placed, with those `misfits`. `holes` are their `hole_shares`."""
        _ = self.calibration, self.joint  # Otherwise each thread would fit them.
        return in_batches(lambda rows: self._judge(take(bodies, rows), misfits[rows], holes[rows]), len(holes), n_jobs)

    def coordinates(self, anatomy: Anatomy) -> Floats:
        """(n, m, 2): each section's pose, in its own frame."""
        points = np.empty((*anatomy.present.shape, 2))
        for index, section in enumerate(self.sections):
            points[:, index] = coordinates(anatomy.corners[:, index], section.frame_name)
        return points

    def _judge(self, bodies: Bodies, misfits: Floats, holes: Floats) -> Judgements:
        anatomy, calibration = self.plan.anatomy(bodies.traits, bodies.places), self.calibration
        poses = self.coordinates(anatomy)
        distances, surprises = np.zeros((2, *anatomy.present.shape))
        for index, section in enumerate(self.sections):
            distances[:, index], surprises[:, index] = judge_poses(section, poses[:, index])
        distances *= anatomy.present
        chances = np.where(anatomy.present, np.exp(-surprises), 1 - self.presence)

        excess = self._excess(calibration.allowance, self._forgiven(misfits, bodies, anatomy), bodies.places)
        departed = departures(self.joint, self._joint_points(bodies, poses))
        hollowness = np.log((holes + _SMALL_HOLES) / (calibration.most_holes + _SMALL_HOLES) / _HOLE_LEEWAY).clip(0)
        oddness = _worst(excess) + departed + hollowness
        plausible = calibration.plausibilities(oddness)
        # The examples may flout a declaration, and must not thereby undo it. So it is held to its own law.
        if (is_held := self._declared("rigid", "given")).any():
            plausible = plausible.clip(max=is_held.sum() * np.where(is_held & anatomy.present, chances, 1).min(axis=1))
        return Judgements(anatomy, poses, distances, chances, excess, departed, hollowness, oddness, plausible)

    def _calibrate(self) -> Calibration:
        """Place some examples again, each without its own individual, and judge them by what other folds show."""
        examples, in_atlas = self.examples, self.plan.atlas.examples
        used, owners = np.unique(in_atlas), individuals(examples.boundaries, examples.runs, examples.times)
        groups, chosen = groups_to_hold_out(owners, examples.times, used), used[: _MOST_HELD_OUT * (len(used) > 1)]
        boundaries = take(examples.boundaries, chosen)
        placed = self.plan.place(boundaries.traits, barred=groups[chosen, None] == groups[in_atlas])
        poses = self.coordinates(self.plan.anatomy(placed.traits, placed.places))
        points = self._joint_points(Bodies.of(boundaries, placed), poses)

        folds, oddness = groups % _FOLDS, np.empty(len(chosen))
        for fold in np.unique(folds[chosen]):
            own = folds[chosen] == fold
            allowance = Allowance.fit(placed.misfits[~own], placed.places[~own])
            joint = self._fit_joint(folds[in_atlas] != fold)
            excess = self._excess(allowance, placed.misfits[own], placed.places[own])
            oddness[own] = _worst(excess) + departures(joint, points[own])
        return Calibration(
            Allowance.fit(placed.misfits, placed.places),
            chosen,
            oddness,
            individuals=int(owners.max()) + 1,
            is_lone=any(len(np.unique(numbers[used])) == 1 for numbers in (owners, examples.runs)),
            most_holes=float(hole_shares(examples.shapes)[used].max()),
        )

    def _declared(self, *kinds: str) -> Booleans:
        """(m,): whether each section is declared as one of these."""
        return np.array([declared.kind in kinds for declared in self.declarations], bool)

    def _forgiven(self, misfits: Floats, bodies: Bodies, anatomy: Anatomy) -> Floats:
        """A limb that swings far upsets the whole warp, so one that may do so is also tried turned back."""
        if not (may_swing := self._declared("free", "given")).any():
            return misfits
        resting = self.plan.at_rest(bodies, anatomy, may_swing)
        same_points = nearest_points(invert(resting.places, bodies.places))
        return np.minimum(misfits, np.take_along_axis(resting.misfits, same_points[:, None], axis=2))

    def _excess(self, allowance: Allowance, misfits: Floats, places: Floats) -> Floats:
        """Misfits beyond the usual, but for those of limbs that a declaration lets move."""
        excused = self.plan.limbs.take(self._declared("free", "given")).cover(places, _FREE_MARGIN).any(axis=0)
        return np.where(np.expand_dims(excused, 1), 0, allowance.excess(misfits, places))

    def _joint_points(self, bodies: Bodies, poses: Floats) -> Floats:
        learned = self._declared("learned")
        widths = thicknesses(bodies.traits, bodies.places, self.plan.limbs.take(learned))
        return np.hstack([poses[:, learned].reshape(len(poses), 2 * learned.sum()), widths])

    @cached_property
    def _example_points(self) -> Floats:
        return self._joint_points(self.bodies, self.coordinates(self.plan.own_anatomy))

    def _fit_joint(self, rows: Booleans) -> Gaussian:
        noise = [section.noise.diagonal() for section in self.sections if section.kind == "learned"]
        return fit_joint(self._example_points[rows], len(np.unique(self.plan.atlas.examples[rows])), np.ravel(noise))


def _worst(misfits: Floats) -> Floats:
    return misfits.max(axis=2).sum(axis=1)
