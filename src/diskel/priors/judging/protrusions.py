"""Which protrusion of a shape's own skeleton runs along each limb of the plan."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers, as_points
from diskel.priors.plan.body import Anatomy, Bodies
from diskel.priors.plan.limbs import TIP, Limbs
from diskel.priors.plan.rows import take
from diskel.shape import ShapeLike
from diskel.shape.batches import map_shapes
from diskel.skeleton import Branch, skeletonize

NO_PROTRUSION = -1

_SAME_TIP = 0.2  # radii


class Protrusions(NamedTuple):
    """The k protrusions of one shape, beside the m limbs of a plan."""

    branches: Sequence[Branch]
    tips: Array  # (k,) in the plan's frame
    on_limbs: Booleans  # (m, k): whether each ends on a limb that is present
    numbers: Integers  # (m,): of those, the nearest to the limb's tip; or NO_PROTRUSION
    limb_tips: Floats  # (m, 2) in pixels


def find_protrusions(
    shapes: Iterable[ShapeLike], limbs: Limbs, bodies: Bodies, anatomy: Anatomy, n_jobs: int | None
) -> list[Protrusions]:
    """Of shapes with the plan on them. Only their branches are kept, since a whole skeleton takes much memory."""
    found = map_shapes(_branches_of, shapes, "skeletons", n_jobs)
    return [
        _beside_limbs(
            branches, limbs, take(bodies, slice(row, row + 1)), anatomy.cuts[row, :, TIP], anatomy.present[row]
        )
        for row, branches in enumerate(found)
    ]


def _branches_of(shape: ShapeLike) -> Sequence[Branch]:
    return skeletonize(shape).protrusions


def _beside_limbs(
    branches: Sequence[Branch], limbs: Limbs, body: Bodies, carried: Array, present: Booleans
) -> Protrusions:
    exact = np.array([complex(*branch.tip) for branch in branches], complex)
    tips = body.from_pixels(exact[None])
    on_limbs = limbs.cover(body.places_near(tips)[0]) & present[:, None]
    apart = np.where(on_limbs, abs(tips - carried[:, None]), np.inf)
    numbers, limb_tips = np.full(limbs.size, NO_PROTRUSION), body.to_pixels(carried[None])[0]
    for limb in np.flatnonzero(on_limbs.any(axis=1)).tolist():
        numbers[limb] = apart[limb].argmin()
        if apart[limb, numbers[limb]] < _SAME_TIP:  # A boundary is smoothed, so the skeleton's tip is more exact.
            limb_tips[limb] = exact[numbers[limb]]
    return Protrusions(branches, tips[0], on_limbs, numbers, as_points(limb_tips))
