"""From examples to a body plan with named limbs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans
from diskel.priors.declarations import Declaration
from diskel.priors.examples import Examples
from diskel.priors.judging.judge import Judge
from diskel.priors.naming import default_names, in_standard_order, inherit
from diskel.priors.plan.body import Bodies, BodyPlan
from diskel.priors.plan.boundaries import Boundaries
from diskel.priors.plan.limbs import Limbs, common_limbs, section_corners, with_end_points
from diskel.priors.plan.registration import register
from diskel.priors.plan.rows import take
from diskel.skeleton import skeletonize_all

_CONSULTED = 32  # examples whose skeletons say where the limbs are


class OldSections(NamedTuple):
    """What an earlier prior made of n of its examples, in terms that do not depend on its plan."""

    outlines: Array  # (n, POINTS) in pixels
    mirrored: Booleans  # (n,): whether it mirrored each
    corners: Array  # (n, m, 4) in pixels, as `section_corners` gives them; NaN where the example lacks the section
    declarations: Mapping[str, Declaration]


def learn(examples: Examples, mirror: bool, n_jobs: int | None) -> tuple[tuple[str, ...], Judge]:
    """A default name for each limb that some examples have in common, and the judge of their plan."""
    plan = _with_limbs(_limbless_plan(examples, mirror, n_jobs), examples, n_jobs)
    plan = replace(plan, limbs=in_standard_order(plan))
    return (*islice(default_names(), plan.limbs.size),), Judge(examples, plan, [Declaration()] * plan.limbs.size)


def relearn(
    examples: Examples, mirror: bool, old: OldSections, n_jobs: int | None, find_limbs: bool = True
) -> tuple[tuple[str, ...], Judge]:
    """As `learn`, but with an earlier prior's names and declarations, and its handedness, on which poses depend."""
    plan, boundaries = _limbless_plan(examples, mirror, n_jobs), Boundaries.of(old.outlines)
    bodies = Bodies.of(boundaries, plan.place(boundaries.traits, n_jobs))
    if plan.may_mirror and np.mean(bodies.mirrored != old.mirrored) > 0.5:
        plan = _limbless_plan(examples, mirror, n_jobs, other_hand=True)
        bodies = Bodies.of(boundaries, plan.place(boundaries.traits, n_jobs))
    limbs = []
    for corners in old.corners.swapaxes(0, 1):
        shown = np.flatnonzero(~np.isnan(corners).any(axis=1)).tolist()
        limbs.append(Limbs.join([bodies.limbs_at(row, corners[[row]]) for row in shown]).median())
    found = _with_limbs(plan, examples, n_jobs).limbs if find_limbs else plan.limbs
    merged, declarations = inherit(found, Limbs.join(limbs), old.declarations)
    return (*declarations,), Judge(examples, replace(plan, limbs=merged), [*declarations.values()])


def sections_on_examples(names: Sequence[str], judge: Judge) -> OldSections:
    """Where a plan's limbs lie on some of its examples."""
    plan, examples, declarations = judge.plan, judge.examples, dict(zip(names, judge.declarations, strict=True))
    once_each = np.unique(plan.atlas.examples, return_index=True)[1]
    atlas, anatomy = plan.atlas.take(once_each), take(plan.own_anatomy, once_each)
    # A few examples of each limb are enough, but a rare limb must be among them.
    rows = np.union1d(np.arange(min(atlas.size, _CONSULTED)), anatomy.present.argmax(axis=0))
    corners = examples.bodies(atlas).to_pixels_clockwise(with_end_points(anatomy.cuts, plan.limbs.ends))
    corners[~anatomy.present & anatomy.present.any(axis=0)] = np.nan
    return OldSections(examples.outlines[atlas.examples[rows]], atlas.mirrored[rows], corners[rows], declarations)


def _limbless_plan(examples: Examples, mirror: bool, n_jobs: int | None, other_hand: bool = False) -> BodyPlan:
    atlas, upright, symmetric = register(examples.boundaries.traits, mirror, n_jobs, other_hand)
    return BodyPlan(atlas, Limbs.join([]), mirror and not symmetric, upright, symmetric)


def _with_limbs(plan: BodyPlan, examples: Examples, n_jobs: int | None) -> BodyPlan:
    consulted = np.unique(plan.atlas.examples)[:_CONSULTED]
    skeletons = skeletonize_all([examples.shapes[index] for index in consulted], holes=False, n_jobs=n_jobs)
    corners = dict(zip(consulted, map(section_corners, skeletons), strict=True))
    atlas = plan.atlas.take(np.isin(plan.atlas.examples, consulted))
    bodies = examples.bodies(atlas)
    return replace(plan, limbs=common_limbs([bodies.limbs_at(row, corners[k]) for row, k in enumerate(atlas.examples)]))
