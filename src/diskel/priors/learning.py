"""From examples to a body plan with named limbs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans
from diskel.priors.declarations import Declaration
from diskel.priors.examples import Examples
from diskel.priors.naming import default_names, in_standard_order, inherit
from diskel.priors.plan.body import Bodies, BodyPlan
from diskel.priors.plan.contours import Contours
from diskel.priors.plan.fitting import fit_atlas
from diskel.priors.plan.limbs import MIRRORED_ORDER, Limbs, common_limbs, section_corners
from diskel.skeleton import skeletonize_all

_CONSULTED = 32  # examples whose skeletons say where the limbs are


class Heritage(NamedTuple):
    """What an earlier prior made of n of its examples, in terms that do not depend on its plan."""

    outlines: Array  # (n, POINTS) in pixels
    mirrored: Booleans  # (n,): whether it mirrored each
    corners: Array  # (n, m, 4) in pixels, as `section_corners` gives them; NaN where the example lacks the section
    declarations: Mapping[str, Declaration]


def learn(examples: Examples, mirror: bool, n_jobs: int | None) -> tuple[BodyPlan, dict[str, Declaration]]:
    """The plan of some examples, and a default name for each of its limbs."""
    plan = _with_limbs(_limbless_plan(examples, mirror), examples, n_jobs)
    names = dict(zip(default_names(), [Declaration()] * plan.limbs.size, strict=False))
    return replace(plan, limbs=in_standard_order(plan)), names


def relearn(
    examples: Examples, mirror: bool, heritage: Heritage, find_limbs: bool, n_jobs: int | None
) -> tuple[BodyPlan, dict[str, Declaration]]:
    """As `learn`, but with an earlier prior's names and declarations, and its handedness, on which poses depend."""
    plan, contours = _limbless_plan(examples, mirror), Contours.of(heritage.outlines)
    bodies = Bodies.of(contours, plan.place(contours))
    if plan.may_mirror and np.mean(bodies.mirrored != heritage.mirrored) > 0.5:
        plan = _limbless_plan(examples, mirror, other_hand=True)
        bodies = Bodies.of(contours, plan.place(contours))
    old = []
    for corners in heritage.corners.swapaxes(0, 1):
        shown = np.flatnonzero(~np.isnan(corners).any(axis=1)).tolist()
        old.append(Limbs.join([bodies.limbs_at(row, corners[[row]]) for row in shown]).median())
    found = _with_limbs(plan, examples, n_jobs).limbs if find_limbs else plan.limbs
    limbs, declarations = inherit(found, Limbs.join(old), heritage.declarations)
    return replace(plan, limbs=limbs), declarations


def heritage_of(plan: BodyPlan, examples: Examples, declarations: Mapping[str, Declaration]) -> Heritage:
    """Where a plan's limbs lie on some of its examples."""
    atlas = plan.atlas.take(np.unique(plan.atlas.examples, return_index=True)[1])
    anatomy = plan.anatomy(atlas.traits, atlas.places)
    # A few examples of each limb are enough, but a rare limb must be among them.
    rows = np.union1d(np.arange(min(atlas.size, _CONSULTED)), anatomy.present.argmax(axis=0))
    before, _, after = np.moveaxis(anatomy.cuts, 2, 0)
    corners = np.dstack([anatomy.cuts, before + plan.limbs.ends * (after - before)])
    corners = np.where(atlas.mirrored[:, None, None], corners[..., MIRRORED_ORDER], corners)
    corners = Bodies.of_atlas(atlas, examples.outlines).to_pixels(corners)
    corners[~anatomy.present & anatomy.present.any(axis=0)] = np.nan
    return Heritage(examples.outlines[atlas.examples[rows]], atlas.mirrored[rows], corners[rows], declarations)


def _limbless_plan(examples: Examples, mirror: bool, other_hand: bool = False) -> BodyPlan:
    atlas, upright, symmetric = fit_atlas(Contours.of(examples.outlines).traits, mirror, other_hand)
    return BodyPlan(atlas, Limbs.join([]), mirror and not symmetric, upright, symmetric)


def _with_limbs(plan: BodyPlan, examples: Examples, n_jobs: int | None) -> BodyPlan:
    consulted = np.unique(plan.atlas.examples)[:_CONSULTED]
    skeletons = skeletonize_all([examples.shapes[index] for index in consulted], holes=False, n_jobs=n_jobs)
    corners = dict(zip(consulted, map(section_corners, skeletons), strict=True))
    atlas = plan.atlas.take(np.isin(plan.atlas.examples, consulted))
    bodies = Bodies.of_atlas(atlas, examples.outlines)
    return replace(plan, limbs=common_limbs([bodies.limbs_at(row, corners[k]) for row, k in enumerate(atlas.examples)]))
