"""Which stretches of the plan are limbs: those that the skeletons of many examples take for one."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers, as_complex, join_rows
from diskel.priors.plan.boundaries import POINTS, wrapped
from diskel.skeleton import Skeleton

# The corners of a section, clockwise: where its limb leaves the body, the tip, where it returns, and a point within.
BEFORE, TIP, AFTER, END = range(4)
MIRRORED_ORDER = [AFTER, TIP, BEFORE, END]

MOST_LIMBS = 40

_LEAST_SHARE = 0.2  # of the examples
_SAME_LIMB = 0.55  # the share of their union that two stretches have in common
_MOST_OVERLAP = 0.35  # of the shorter of two limbs; that little is shared out between them
_WITHIN = 0.7  # of a limb, lies within another that it is a fork of
_FORKED_SHARE = 0.78  # of a stretch: if limbs take up more, it is those limbs and not one with spurs
_MOST_ASKEW = 0.38  # of a limb's outline, from its middle to its tip: more, and the cut only clips a corner
_JOINT = 0.5 + 1j  # as deep in the body as the base is wide
_BLUNT_FLANK = 0.1  # of the outline, at most
_SHORTEST = 3.0  # points


class Limbs(NamedTuple):
    """m stretches of the plan."""

    places: Floats  # (m, 3): BEFORE, TIP and AFTER round the plan, rising
    ends: Array  # (m,): the section's end point, with BEFORE at 0 and AFTER at 1

    @staticmethod
    def of(places: Floats, corners: Array) -> "Limbs":
        """From where (m, 4) corners lie round the plan, (m, 3), and on a boundary that lies as the plan does."""
        before, tip, after = places.T
        rising = np.column_stack([tip - (tip - before) % POINTS, tip, tip + (after - tip) % POINTS])
        bases = corners[:, AFTER] - corners[:, BEFORE]
        is_sound = (np.ptp(rising, axis=1) < POINTS - _SHORTEST) & (abs(bases) > 0)
        # A limb whose corners have passed one another is known only by its tip.
        ends = np.where(is_sound, (corners[:, END] - corners[:, BEFORE]) / np.where(is_sound, bases, 1), _JOINT)
        return Limbs(np.where(is_sound[:, None], rising, tip[:, None] + np.arange(-1, 2)), ends)

    @staticmethod
    def join(parts: "list[Limbs]") -> "Limbs":
        """All the limbs of the parts."""
        return join_rows([Limbs(np.empty((0, 3)), np.empty(0, complex)), *parts])

    @property
    def size(self) -> int:
        """The number of limbs."""
        return len(self.ends)

    @property
    def spans(self) -> Floats:
        """(m,): how many points of the plan each takes."""
        return self.places[:, AFTER] - self.places[:, BEFORE]

    def take(self, indexes: Integers | Booleans | list[int]) -> "Limbs":
        """Some of the limbs."""
        return Limbs(self.places[indexes], self.ends[indexes])

    def cover(self, places: Floats, margin: float = 0) -> Booleans:
        """(m, ...): whether places round the plan lie on each limb."""
        start, span = (
            np.reshape(values, (-1,) + (1,) * places.ndim) for values in (self.places[:, BEFORE], self.spans)
        )
        return (places - start + margin) % POINTS <= span + 2 * margin

    def overlaps(self, other: "Limbs") -> Floats:
        """(m, k): how many points each has in common with each of the others."""
        apart = wrapped(self.places[:, None, ::2].mean(axis=2) - other.places[:, ::2].mean(axis=1))
        own, others = self.spans[:, None], other.spans
        return ((own + others) / 2 - abs(apart)).clip(0, np.minimum(own, others))

    def clash(self, other: "Limbs") -> Booleans:
        """(m, k): whether two limbs share too much to be in one plan."""
        return self.overlaps(other) > _MOST_OVERLAP * np.minimum(self.spans[:, None], other.spans)

    def median(self) -> "Limbs":
        """One limb for several views of the same."""
        tips = self.places[:, TIP]
        middle = np.angle(np.exp(2j * np.pi * tips / POINTS).sum()) * POINTS / (2 * np.pi) % POINTS
        places = self.places + (middle + wrapped(tips - middle) - tips)[:, None]
        end = np.median(self.ends.real) + 1j * np.median(self.ends.imag)
        return Limbs(np.median(places, axis=0, keepdims=True), np.array([end]))

    def apart(self) -> "Limbs":
        """The same limbs, with neighbours that overlap meeting halfway."""
        order = np.argsort(self.places[:, TIP] % POINTS, kind="stable")
        places = self.places[order] - POINTS * (self.places[order, TIP, None] // POINTS)
        following = np.vstack([places[1:], places[:1] + POINTS])
        middles = ((places[:, AFTER] + following[:, BEFORE]) / 2).clip(places[:, TIP], following[:, TIP])
        places[:, AFTER] = np.minimum(places[:, AFTER], middles)
        places[:, BEFORE] = np.maximum(places[:, BEFORE], np.append(middles[-1:] - POINTS, middles[:-1]))
        return Limbs(places[np.argsort(order)], self.ends)


def base_middles(corners: Array) -> Array:
    """(...,): the middle of the cut of each limb with (..., 3 or 4) corners."""
    return (corners[..., BEFORE] + corners[..., AFTER]) / 2


def base_to_tip(corners: Array) -> Array:
    """(...,): the way from the middle of each limb's cut to its tip."""
    return corners[..., TIP] - base_middles(corners)


def with_end_points(cuts: Array, ends: Array | complex) -> Array:
    """(..., 4): the corners of sections, from (..., 3) cuts and the `ends` of their limbs."""
    points = cuts[..., BEFORE] + ends * (cuts[..., AFTER] - cuts[..., BEFORE])
    return np.concatenate([cuts, points[..., None]], axis=-1)


def section_corners(skeleton: Skeleton) -> Array:
    """(k, 4): the corners of the limbs that a skeleton shows, in pixels.

    A forked limb counts, and so do its forks. So does a blunt end that no cut sets off, such as a fish's head.
    """
    cuts, samples = [*skeleton.cuts], as_complex(skeleton.outline.exact)
    for cut in cuts:
        cuts += cut.children
    count = len(samples)
    cuts = [cut for cut in cuts if abs((cut.tip - cut.start) % count / (cut.end - cut.start) - 0.5) < _MOST_ASKEW]
    stretches = [(cut.start, cut.tip, cut.end) for cut in cuts]
    bounds = np.array(
        [*(notch.sample for notch in skeleton.indentations), *(edge for cut in cuts for edge in (cut.start, cut.end))]
    )
    for tip in (branch.sample for branch in skeleton.protrusions):
        if not any(cut.holds(tip, count) for cut in cuts):
            flank = min(((bounds - tip) % count).min(), ((tip - bounds) % count).min(), int(_BLUNT_FLANK * count))
            stretches.append((tip - flank, tip, tip + flank))
    return with_end_points(samples[np.array(stretches, int).reshape(-1, 3) % count], _JOINT)


def common_limbs(seen: list[Limbs]) -> Limbs:
    """The limbs that a fifth of some examples show at about the same place.

    Two legs are two limbs, even if they more often show as one. Where limbs clash otherwise, the commoner stays.
    """
    candidates = _clusters(seen)
    inside = (candidates.overlaps(candidates) > _WITHIN * candidates.spans) & ~np.eye(candidates.size, dtype=bool)
    is_pair = np.zeros(candidates.size, bool)
    for index, span in enumerate(candidates.spans):
        forks = _without_clashes(candidates.take(inside[index] & (candidates.spans < _WITHIN * span)))
        is_pair[index] = forks.size > 1 and forks.spans.sum() > _FORKED_SHARE * span
    return _without_clashes(candidates.take(~is_pair)).apart()


def _clusters(seen: list[Limbs]) -> Limbs:
    """A limb for each group of views that are alike and come from enough examples, the commonest first."""
    views, owners = Limbs.join(seen), np.repeat(np.arange(len(seen)), [limbs.size for limbs in seen])
    overlaps = views.overlaps(views)
    likeness = overlaps / (views.spans[:, None] + views.spans - overlaps + 1e-9)
    likeness[likeness < _SAME_LIMB] = 0
    is_open, found = views.spans >= _SHORTEST, []
    while is_open.any():
        members = (likeness[np.where(is_open, likeness @ is_open, -1).argmax()] > 0) & is_open
        is_open &= ~members
        if len(np.unique(owners[members])) >= max(_LEAST_SHARE * len(seen), 1 + (len(seen) > 3)):
            found.append(views.take(members).median())
    return Limbs.join(found)


def _without_clashes(limbs: Limbs) -> Limbs:
    """Those that clash with no earlier one that stays."""
    clashes, kept = limbs.clash(limbs), list[int]()
    for index in range(limbs.size):
        if not clashes[index, kept].any():
            kept.append(index)
    return limbs.take(kept[:MOST_LIMBS])
