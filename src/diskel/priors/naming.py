"""The names of sections, and keeping them when the sections are found anew."""

import itertools
import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from diskel.core.arrays import Floats
from diskel.errors import InputError
from diskel.priors._labelling import EXTRA
from diskel.priors.declarations import Declaration
from diskel.priors.discovery import Discovery, read_examples, reflected
from diskel.priors.explanation import Finding
from diskel.priors.limbs import Limbs
from diskel.skeleton import Skeleton

_FARTHEST_TIP = 0.5  # of the root of the area


def default_names(count: int, taken: Collection[str] = ()) -> list[str]:
    """``section1``, ``section2`` and so on, but for those that are taken."""
    names = (f"section{number}" for number in itertools.count(1))
    return [*itertools.islice((name for name in names if name not in taken), count)]


def renamed(names: Sequence[str], changes: Mapping[str, str]) -> list[str]:
    """The names after the changes, which may swap some."""
    for old, new in changes.items():
        if old not in names:
            raise InputError(f"there is no section {old!r}; the sections are {', '.join(names)}")
        if not isinstance(new, str) or not new.strip() or re.fullmatch(r"extra\d+", new):
            raise InputError(f"{new!r} cannot name a section: a name is text, not blank and not like extra1")
    result = [changes.get(name, name) for name in names]
    for name in result:
        if result.count(name) > 1:
            raise InputError(f"two sections would be named {name!r}")
    return result


def names_at_tips(skeleton: Skeleton, findings: Sequence[Finding], tips: Mapping[str, ArrayLike]) -> dict[str, str]:
    """The new name of the section whose tip is nearest to each point."""
    present = {finding.name: finding.tip for finding in findings if finding.status == "present"}
    changes: dict[str, str] = {}
    for new, point in tips.items():
        if np.shape(point) != (2,):
            raise InputError(f"the tip of {new} must be an (x, y), not {point!r}")
        apart = {name: float(np.hypot(*np.subtract(point, tip or ()))) for name, tip in present.items()}
        nearest = min(apart, key=apart.__getitem__, default="")
        if not nearest or not apart[nearest] <= _FARTHEST_TIP * skeleton.shape.polygon.area**0.5:
            raise InputError(f"no section of {skeleton.shape.name or 'the shape'} ends near {new} at {point!r}")
        if nearest in changes:
            raise InputError(f"{changes[nearest]} and {new} point at the same section")
        changes[nearest] = new
    return changes


def carry_over(
    old: Discovery, declarations: Mapping[str, Declaration], new: Discovery, limbs: Limbs, mirror: bool
) -> tuple[Discovery, dict[str, Declaration]]:
    """Give each new section the name and declaration of the old one that took the same limbs of the old examples.

    The new layout is mirrored if that keeps the old one's handedness, on which declared coordinates depend.
    """
    options = [new, new._replace(layout=reflected(new.layout))] if mirror and not new.symmetric else [new]
    new, votes = max(
        ((option, _votes(old, option, limbs, mirror)) for option in options), key=lambda pair: pair[1].sum()
    )
    old_names, fresh = [*declarations], iter(default_names(new.layout.size, declarations))
    pairs = zip(*linear_sum_assignment(votes, maximize=True), strict=True)
    kept = {section: old_names[former] for former, section in pairs if votes[former, section]}
    for name, declaration in declarations.items():
        if declaration.kind != "learned" and name not in kept.values():
            raise InputError(
                f"too few of the examples now have the declared section {name!r}; declare it learned first"
            )
    names = [kept.get(section) or next(fresh) for section in range(new.layout.size)]
    return new, {name: declarations.get(name, Declaration()) for name in names}


def _votes(old: Discovery, new: Discovery, limbs: Limbs, mirror: bool) -> Floats:
    """(old sections, new sections): how many limbs are both, with each shape on the same side."""
    before, after = read_examples(old, limbs, mirror), read_examples(new, limbs, mirror)
    first, second = before.labelling.sections, after.labelling.sections
    both = (before.used & after.used)[:, limbs.owners] & (first != EXTRA) & (second != EXTRA)
    votes = np.zeros((old.layout.size, new.layout.size))
    np.add.at(votes, (first[both], second[both]), 1)
    return votes
