"""Where a shape is cut into limbs, and which limb grows from which."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.skeleton.branches import Branch
from diskel.skeleton.outline import Outline
from diskel.skeleton.parts._chords import best_chords
from diskel.skeleton.parts._nesting import NO_PARENT, holds, nest_chords

# A forked limb has a stem: the way round it, less its forks, is this many times its base.
_LEAST_STEM = 1.55
_MOST_FORKED = 1.2  # times the body's area
_LEAST_RIVAL = 0.35  # of a limb's area; a lesser neighbour is a spur, which does not split the limb


@dataclass(eq=False)
class Cut:
    """A limb with all that grows from it, as the outline samples from `start` to `end`, which may wrap round."""

    start: int
    end: int
    tip: int  # the sample at which its axis ends, unless a child carries the axis on
    branch: Branch | None = None
    share: float = 0  # of the shape's area
    merit: float = 0
    base: float = 0  # the length of the cut, in cells
    children: list["Cut"] = field(default_factory=list)

    def holds(self, sample: int, count: int) -> bool:
        """Whether a sample lies on the limb, of the `count` that the outline has."""
        return holds(self.start, self.end - self.start, sample, count)


def find_cuts(outline: Outline, protrusions: Sequence[Branch], depth: float) -> list[Cut]:
    """The limbs that grow from the body, given the greatest `depth` of the field."""
    points, bulkiest_first = outline.points, sorted(protrusions, key=lambda branch: -branch.bulk)
    tips = np.array([branch.sample for branch in bulkiest_first], np.int64)
    chords, nesting = _nested_chords(points, tips, depth)
    rows = chords.tolist()
    cuts: list[Cut] = []
    limbs: list[Cut] = []
    for chord, held, parent in nesting.tolist():
        (start, span, share, merit, base), branch = rows[chord], bulkiest_first[held]
        cuts.append(Cut(int(start), int(start + span), branch.sample, branch, share, merit, base))
        (limbs if parent == NO_PARENT else cuts[parent].children).append(cuts[-1])
    while false := _false_limb(limbs):
        limbs = [limb for limb in limbs if limb is not false] + false.children
    for limb in limbs:
        _join_stretches(limb)
    return limbs


@kernel
def _nested_chords(points: Floats, tips: Integers, depth: float) -> tuple[Floats, Integers]:
    chords = best_chords(points, tips, depth)
    return chords, nest_chords(chords, tips, len(points))


def _false_limb(limbs: list[Cut]) -> Cut | None:
    """The limb that is most plainly a piece of the body, with true limbs on it.

    That is a fork with no stem or that outweighs the rest, or a flat cap under a better limb.
    """

    def margin(cut: Cut) -> float:
        if _forks(cut):
            return min(_stem(cut) - _LEAST_STEM, _MOST_FORKED - cut.share / body)
        return _stem(cut) - _LEAST_STEM if cut.children[0].merit > cut.merit else 0

    body = max(1 - sum(limb.share for limb in limbs), 0.01)
    worst = min((limb for limb in limbs if limb.children), key=margin, default=None)
    return worst if worst and margin(worst) < 0 else None


def _stem(limb: Cut) -> float:
    """The way round a limb once its children are cut off, over its base."""
    return (limb.end - limb.start - sum(child.end - child.start - child.base for child in limb.children)) / limb.base


def _forks(cut: Cut) -> bool:
    """Whether a limb has more than one end."""
    while len(cut.children) == 1:
        [cut] = cut.children
    return bool(cut.children)


def _join_stretches(limb: Cut) -> None:
    """Undo the cuts across a limb's own axis, as at a knee, but for those at a true fork."""
    while limb.children and (needless := next((child for child in limb.children if _is_needless(child, limb)), None)):
        limb.children = [child for child in limb.children if child is not needless] + needless.children
    for child in limb.children:
        _join_stretches(child)


def _is_needless(child: Cut, limb: Cut) -> bool:
    if len(child.children) > 1 and _stem(child) < _LEAST_STEM:
        return True
    return child.branch is limb.branch and not any(
        other.share >= _LEAST_RIVAL * child.share for other in limb.children if other is not child
    )
