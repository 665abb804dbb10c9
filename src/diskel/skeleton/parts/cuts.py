"""Where a shape is cut into limbs, and which limb grows from which."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from diskel.core.arrays import Array, Floats, as_complex
from diskel.core.rings import smooth
from diskel.skeleton.branches import Branch
from diskel.skeleton.outline import Outline
from diskel.skeleton.parts._chords import local_bests, rate_chords, sharpnesses
from diskel.skeleton.parts._nesting import NO_PARENT, holds, nest_chords

_NOTCH_SMOOTHING = 2.0  # in samples
_MOST_ENDS = 600  # samples, besides the notches, between which chords are tried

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
    children: list["Cut"] = field(default_factory=list)

    def holds(self, sample: int, count: int) -> bool:
        """Whether a sample lies on the limb, of the `count` that the outline has."""
        return holds(self.start, self.end - self.start, sample, count)


def find_cuts(outline: Outline, protrusions: Sequence[Branch], depth: float) -> list[Cut]:
    """The limbs that grow from the body, given the greatest `depth` of the field."""
    points = as_complex(outline.points)
    chords = _best_chords(outline, protrusions, depth)
    bulkiest_first = sorted(protrusions, key=lambda branch: -branch.bulk)
    samples = np.array([branch.sample for branch in bulkiest_first], np.int64)
    cuts: list[Cut] = []
    limbs: list[Cut] = []
    for chord, held, parent in nest_chords(chords, samples, len(points)).tolist():
        (start, span, share, merit), branch = chords[chord].tolist(), bulkiest_first[held]
        cuts.append(Cut(int(start), int(start + span), branch.sample, branch, share, merit))
        (limbs if parent == NO_PARENT else cuts[parent].children).append(cuts[-1])
    while false := _false_limb(limbs, points):
        limbs = [limb for limb in limbs if limb is not false] + false.children
    for limb in limbs:
        _join_stretches(limb, points)
    return limbs


def _best_chords(outline: Outline, protrusions: Sequence[Branch], depth: float) -> Floats:
    points, blurred = as_complex(outline.points), as_complex(smooth(outline.points, _NOTCH_SMOOTHING))
    sharpness = sharpnesses(blurred)
    ends = (sharpness > 0) & (sharpness >= np.maximum(np.roll(sharpness, 1), np.roll(sharpness, -1)))
    ends[:: max(2, len(points) // _MOST_ENDS)] = True
    samples = np.sort([branch.sample for branch in protrusions])
    tips_before = np.searchsorted(np.concatenate([samples, samples + len(points)]), np.arange(2 * len(points) + 1))
    chords = rate_chords(points, blurred, sharpness, np.flatnonzero(ends), tips_before, depth)
    chords = chords[np.argsort(-chords[:, 3], kind="stable")]
    return chords[local_bests(chords, points)]


def _false_limb(limbs: list[Cut], points: Array) -> Cut | None:
    """The limb that is most plainly a piece of the body, with true limbs on it.

    That is a fork with no stem or that outweighs the rest, or a flat cap under a better limb.
    """

    def margin(cut: Cut) -> float:
        if len([*_leaves(cut)]) > 1:
            return min(_stem(cut, points) - _LEAST_STEM, _MOST_FORKED - cut.share / body)
        return _stem(cut, points) - _LEAST_STEM if cut.children and cut.children[0].merit > cut.merit else 0

    body = max(1 - sum(limb.share for limb in limbs), 0.01)
    worst = min(limbs, key=margin, default=None)
    return worst if worst and margin(worst) < 0 else None


def _stem(limb: Cut, points: Array) -> float:
    """The way round a limb once its children are cut off, over its base."""
    cuts = [limb, *limb.children]
    base, *bases = (abs(points[cut.end % len(points)] - points[cut.start]) for cut in cuts)
    way, *ways = (cut.end - cut.start for cut in cuts)
    return (way - sum(ways) + sum(bases)) / base


def _leaves(cut: Cut) -> Iterator[Cut]:
    for child in cut.children:
        yield from _leaves(child)
    if not cut.children:
        yield cut


def _join_stretches(limb: Cut, points: Array) -> None:
    """Undo the cuts across a limb's own axis, as at a knee, but for those at a true fork."""
    while needless := next((child for child in limb.children if _is_needless(child, limb, points)), None):
        limb.children = [child for child in limb.children if child is not needless] + needless.children
    for child in limb.children:
        _join_stretches(child, points)


def _is_needless(child: Cut, limb: Cut, points: Array) -> bool:
    rivals = (other.share >= _LEAST_RIVAL * child.share for other in limb.children if other is not child)
    stemless = len(child.children) > 1 and _stem(child, points) < _LEAST_STEM
    return stemless or (child.branch is limb.branch and not any(rivals))
