"""A body plan with all that its examples and declarations say of it: what is needed to judge shapes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers
from diskel.core.forks import cached_property
from diskel.priors.declarations import Declaration
from diskel.priors.examples import Examples, hole_shares
from diskel.priors.gaussian import Gaussian
from diskel.priors.individuals import individuals
from diskel.priors.judging.allowance import Allowance
from diskel.priors.judging.calibration import plausibilities, without_outliers
from diskel.priors.judging.joint import build, fit_joint
from diskel.priors.judging.sections import SectionPrior, coordinates, fit_section, judge_poses
from diskel.priors.plan.atlas import Placement
from diskel.priors.plan.body import Anatomy, Bodies, BodyPlan
from diskel.priors.plan.contours import POINTS, Contours, invert
from diskel.priors.plan.misfits import ASPECTS

_MOST_HELD_OUT = 200
_FOLDS = 10
_ASSUMED_PRESENT, _ASSUMED_SEEN = 0.4, 0.5  # individuals
_BLOCKS = 4  # the examples of a lone individual are held out in so many parts
_LONE_ODDNESS = np.linspace(1.8, 3.0, 9)  # of new individuals, where the examples cannot say
_FREE_MARGIN = 6.0  # points: a limb's pose also changes the outline beside it
_JOINT_WEIGHT = 0.5
_USUAL_DEPARTURE = 1.5  # standard deviations for each dimension of the joint Gaussian
_SMALL_HOLES = 0.04  # of the area
_HOLE_LEEWAY = 1.4  # times the most holes of any example


class Verdicts(NamedTuple):
    """How n shapes stand under a prior of m sections."""

    bodies: Bodies
    anatomy: Anatomy
    coordinates: Floats  # (n, m, 2)
    distances: Floats  # (n, m): Mahalanobis; 0 where missing
    chances: Floats  # (n, m): of so odd a pose, or of the section's absence
    misfits: Floats  # (n, ASPECTS, POINTS): what each would add to the oddness
    departures: Floats  # (n,): what the joint Gaussian adds to the oddness
    hollowness: Floats  # (n,): what holes add
    oddness: Floats  # (n,)
    plausibilities: Floats  # (n,)


class _HeldOut(NamedTuple):
    """Examples, each placed without its own individual."""

    examples: Integers
    groups: Integers  # of all examples
    bodies: Bodies
    misfits: Floats


@dataclass(frozen=True, eq=False)
class Judge:
    """All that is learned from a plan's examples. Each part is fitted when it is first needed."""

    plan: BodyPlan
    examples: Examples
    declarations: Sequence[Declaration]

    @cached_property
    def contours(self) -> Contours:
        """Those of the examples."""
        return Contours.of(self.examples.outlines)

    @cached_property
    def individuals(self) -> Integers:
        """Which individual each example shows."""
        return individuals(self.contours, self.examples.runs, self.examples.times)

    @cached_property
    def anatomy(self) -> Anatomy:
        """The limbs of each contour of the atlas."""
        return self.plan.anatomy(self.plan.atlas.traits, self.plan.atlas.places)

    @cached_property
    def sections(self) -> tuple[SectionPrior, ...]:
        """The prior of each section, from the examples that show it."""
        plan, corners, present = self.plan, self.anatomy.corners, self.anatomy.present
        return tuple(
            fit_section(corners[shown, k], plan.atlas.examples[shown], plan.rest[k], plan.heights[k], declared)
            for k, (shown, declared) in enumerate(zip(present.T, self.declarations, strict=True))
        )

    @cached_property
    def presence(self) -> Floats:
        """(m,): the chance that each limb stands out. Few individuals never make that certain."""
        count = self.individuals.max() + 1
        return (count * self.anatomy.present.mean(axis=0) + _ASSUMED_PRESENT) / (count + _ASSUMED_SEEN)

    @cached_property
    def joint(self) -> Gaussian:
        """Over the coordinates of the learned sections, then the thickness of each, and that of the whole."""
        return self._fit_joint(np.ones(self.plan.atlas.size, bool))

    def verdicts(self, contours: Contours, placements: Sequence[Placement], holes: Floats) -> Verdicts:
        """Judge shapes on which the plan has been placed. `holes` are their `hole_shares`."""
        bodies = Bodies.of(contours, placements)
        anatomy = self.plan.anatomy(bodies.traits, bodies.places)
        points = self.coordinates(anatomy)
        distances, surprises = np.zeros((2, *anatomy.present.shape))
        for index, section in enumerate(self.sections):
            distances[:, index], surprises[:, index] = judge_poses(section, points[:, index])
        chances = np.where(anatomy.present, np.exp(-surprises), 1 - self.presence)

        found = np.reshape([*map(self._misfits, placements)], (-1, len(ASPECTS), POINTS))
        found = self._excess(self._allowance, found, bodies.places)
        departures = _departures(self.joint, self._joint_points(bodies.traits, bodies.places, anatomy))
        hollowness = np.log((holes + _SMALL_HOLES) / (self._most_holes + _SMALL_HOLES) / _HOLE_LEEWAY).clip(0)
        oddness = _worst(found) + departures + hollowness
        # The examples may flout a declaration, and must not thereby undo it. So it is held to its own law.
        is_held = self.has_kind("rigid", "given")
        declared = is_held.sum() * np.where(is_held & anatomy.present, chances, 1).min(axis=1, initial=1)
        plausible = np.minimum(plausibilities(oddness, self.usual_oddness), declared if is_held.any() else 1)
        distances *= anatomy.present
        return Verdicts(bodies, anatomy, points, distances, chances, found, departures, hollowness, oddness, plausible)

    def coordinates(self, anatomy: Anatomy) -> Floats:
        """(n, m, 2): each section's pose, in its own frame."""
        points = np.empty((*anatomy.present.shape, 2))
        for index, section in enumerate(self.sections):
            points[:, index] = coordinates(anatomy.corners[:, index], section.frame_name)
        return points

    def has_kind(self, *kinds: str) -> Booleans:
        """(m,): whether each section is declared as one of these."""
        return np.array([declared.kind in kinds for declared in self.declarations], bool)

    @cached_property
    def usual_oddness(self) -> Floats:
        """The oddness of new individuals, in rising order."""
        owners = np.array([self.individuals, self.examples.runs])[:, self.plan.atlas.examples]
        alone = _LONE_ODDNESS if (owners == owners[:, :1]).all(axis=1).any() else np.empty(0)
        return np.sort(np.append(without_outliers(self.held_out_oddness[1]), alone))

    @cached_property
    def held_out_oddness(self) -> tuple[Integers, Floats]:
        """Some of the examples, and the oddness of each when its own individual is left out."""
        examples, groups, bodies, found = self._held_out
        points = self._joint_points(bodies.traits, bodies.places, self.plan.anatomy(bodies.traits, bodies.places))
        folds, oddness = groups % _FOLDS, np.empty(len(examples))
        for fold in np.unique(folds[examples]):
            own = folds[examples] == fold
            allowance = Allowance.fit(found[~own], bodies.places[~own])
            joint = self._fit_joint(folds[self.plan.atlas.examples] != fold)
            excess = self._excess(allowance, found[own], bodies.places[own])
            oddness[own] = _worst(excess) + _departures(joint, points[own])
        return examples, oddness

    @cached_property
    def _held_out(self) -> _HeldOut:
        used, groups = np.unique(self.plan.atlas.examples), self.individuals.copy()
        if len(np.unique(groups[used])) == 1:
            groups[used[np.argsort(self.examples.times[used])]] = np.arange(len(used)) * _BLOCKS // len(used)
        groups[used] = np.unique(groups[used], return_inverse=True)[1]
        chosen = used[: _MOST_HELD_OUT * (len(used) > 1)]
        placements = [self.plan.without(groups == groups[k]).place_one(self.contours.traits[k]) for k in chosen]
        found = np.reshape([*map(Placement.misfits, placements)], (-1, len(ASPECTS), POINTS))
        return _HeldOut(chosen, groups, Bodies.of(self.contours.take(chosen), placements), found)

    @cached_property
    def _most_holes(self) -> float:
        return hole_shares(self.examples.shapes)[self.plan.atlas.examples].max()

    @cached_property
    def _allowance(self) -> Allowance:
        return Allowance.fit(self._held_out.misfits, self._held_out.bodies.places)

    def _misfits(self, placement: Placement) -> Floats:
        """A limb that swings far upsets the whole alignment, so one that may do so is first turned back."""
        excused = self.has_kind("free", "given")
        if not excused.any():
            return placement.misfits()
        resting = self.plan.at_rest(placement, excused)
        same_points = np.rint(invert(resting.places[None], placement.places)[0]).astype(int) % POINTS
        return np.minimum(placement.misfits(), resting.misfits()[:, same_points])

    def _excess(self, allowance: Allowance, found: Floats, places: Floats) -> Floats:
        """Misfits beyond the usual, but for those of limbs that a declaration lets move."""
        excused = self.plan.limbs.take(self.has_kind("free", "given")).cover(places, _FREE_MARGIN).any(axis=0)
        return np.where(np.expand_dims(excused, 1), 0, allowance.excess(found, places))

    def _joint_points(self, traits: Array, places: Floats, anatomy: Anatomy) -> Floats:
        learned = self.has_kind("learned")
        poses = self.coordinates(anatomy)[:, learned].reshape(len(traits), 2 * learned.sum())
        return np.hstack([poses, build(traits, places, self.plan.limbs.take(learned))])

    @cached_property
    def _example_points(self) -> Floats:
        return self._joint_points(self.plan.atlas.traits, self.plan.atlas.places, self.anatomy)

    def _fit_joint(self, rows: Booleans) -> Gaussian:
        noise = [section.noise.diagonal() for section in self.sections if section.kind == "learned"]
        return fit_joint(self._example_points[rows], len(np.unique(self.plan.atlas.examples[rows])), np.ravel(noise))


def _worst(found: Floats) -> Floats:
    return found.max(axis=2).sum(axis=1)


def _departures(joint: Gaussian, points: Floats) -> Floats:
    usual = _USUAL_DEPARTURE * np.sqrt(len(joint.mean))
    return _JOINT_WEIGHT * np.log(np.maximum(joint.mahalanobis(points) / usual, 1))
