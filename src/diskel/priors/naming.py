"""The names of sections, and keeping them when the plan is fitted anew."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.priors.declarations import Declaration
from diskel.priors.plan.body import BodyPlan
from diskel.priors.plan.limbs import TIP, Limbs
from diskel.shape import Shape

_FARTHEST_TIP = 0.5  # of the root of the area
_FADING = 0.4


def check_names(names: Collection[str], sections: Collection[str], source: str = "") -> None:
    """Refuse any name that is not a section's."""
    for name in names:
        if name not in sections:
            known = f"the sections are {', '.join(sections)}" if sections else "this kind has no limbs"
            raise InputError(f"{source}there is no section {name!r}; {known}")


def renamed(names: Sequence[str], changes: Mapping[str, str]) -> list[str]:
    """The names after the changes, which may swap some."""
    check_names(changes, names)
    for new in changes.values():
        if not isinstance(new, str) or not new.strip() or re.fullmatch(r"extra\d+", new):
            raise InputError(f"{new!r} cannot name a section: a name is text, not blank and not like extra1")
    result = [changes.get(name, name) for name in names]
    for name in result:
        if result.count(name) > 1:
            raise InputError(f"two sections would be named {name!r}")
    return result


def names_at_tips(shape: Shape, sections: Mapping[str, Array], tips: Mapping[str, ArrayLike]) -> dict[str, str]:
    """The new name of the section whose tip is nearest to each point."""
    changes: dict[str, str] = {}
    for new, point in tips.items():
        if np.shape(point) != (2,):
            raise InputError(f"the tip of {new} must be an (x, y), not {point!r}")
        apart = {name: float(np.hypot(*np.subtract(point, tip))) for name, tip in sections.items()}
        nearest = min(apart, key=apart.__getitem__, default="")
        if not nearest or not apart[nearest] <= _FARTHEST_TIP * shape.polygon.area**0.5:
            raise InputError(f"no section of {shape.name or 'the shape'} ends near {new} at {point!r}")
        if nearest in changes:
            raise InputError(f"{changes[nearest]} and {new} point at the same section")
        changes[nearest] = new
    return changes


def in_standard_order(plan: BodyPlan) -> Limbs:
    """Start from a limb that reaches far, and go round toward its farther-reaching neighbours.

    Neighbours break near ties, as between two legs, so other examples of the kind give the same order.
    """
    around, reach = np.argsort(plan.limbs.places[:, TIP], kind="stable"), abs(plan.rest[:, TIP])
    orders = [np.roll(around[::way], -start) for way in (1, -1)[: 1 + plan.may_mirror] for start in range(len(around))]
    fading = _FADING ** np.arange(len(around))
    return plan.limbs.take(max(orders, key=lambda order: fading @ reach[order], default=around))


def inherit(found: Limbs, old: Limbs, declarations: Mapping[str, Declaration]) -> tuple[Limbs, dict[str, Declaration]]:
    """Give the limbs that were found the names and declarations of the old ones in the same places.

    An old limb stays as it was if nothing takes its place, or if a Gaussian was given for its corners.
    """
    names, clashes = [*declarations], old.clash(found)
    limbs: dict[str, Limbs] = {}
    for index, name in enumerate(names):
        heirs = np.flatnonzero(clashes[index])
        has_heir = len(heirs) == 1 and clashes[:, heirs].sum() == 1 and declarations[name].kind != "given"
        limbs[name] = found.take(heirs) if has_heir else old.take([index])
    for name, index in zip(default_names(names), np.flatnonzero(~clashes.any(axis=0)).tolist(), strict=False):
        limbs[name] = found.take([index])
    names, joined = [*limbs], Limbs.join([*limbs.values()]).apart()
    order = _going_round(joined, old.size)
    return joined.take(order), {names[index]: declarations.get(names[index], Declaration()) for index in order}


def default_names(taken: Collection[str] = ()) -> Iterator[str]:
    """``section1``, ``section2`` and so on without end, but for those that are taken."""
    return itertools.filterfalse(taken.__contains__, (f"section{number}" for number in itertools.count(1)))


def _going_round(limbs: Limbs, old: int) -> list[int]:
    """An order round the outline that agrees with that of the first `old` limbs."""
    order = np.argsort(limbs.places[:, TIP], kind="stable").tolist()
    order = order[order.index(0) :] + order[: order.index(0)] if order else order
    return order[:1] + order[:0:-1] if old > 2 and order.index(1) > order.index(2) else order
