"""Matching two shapes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.core.forks import cached_property
from diskel.errors import InputError
from diskel.matching.aligning.layout import POINTS
from diskel.matching.branch_pairs import gaps_between, pair_branches, shares_along, tips_of
from diskel.matching.carrying import carry
from diskel.matching.comparison import Comparison, Measure
from diskel.matching.correspondence import Correspondences
from diskel.matching.describing.description import Descriptions, describe
from diskel.matching.describing.features import outline_shares
from diskel.matching.fragments.pair import align_partly
from diskel.matching.prior_protocol import Prior
from diskel.shape import ShapeLike
from diskel.skeleton import Branch, Skeleton, skeletonize

if TYPE_CHECKING:
    from skimage.transform import SimilarityTransform


@dataclass(frozen=True, eq=False)
class Match:
    """How two shapes correspond.

    Attributes
    ----------
    first, second : Skeleton
    pairs : tuple of (Branch, Branch)
        Branches of the first with their partners in the second. Partners are of one kind, and in the same order.
    score : float
        How alike the skeletons are: 1 for the same, and near 0 for nothing in common.
    distance : float
        The figure to rank by. It is symmetric, and 0 from a shape to itself.
    mirrored : bool
        Whether the shapes fit best with one of them mirrored.

    Examples
    --------
    >>> from diskel import samples
    >>> found = match(samples.figure("person"), samples.figure("person", {"shoulder1": 120}))
    >>> sum(limb.kind == "protrusion" for limb, partner in found.pairs)
    5
    """

    first: Skeleton
    second: Skeleton
    pairs: tuple[tuple[Branch, Branch], ...]
    score: float
    distance: float
    mirrored: bool
    correspondence: Correspondences = field(repr=False)  # of the two outlines, as a batch of one
    # Which points of the correspondence have a partner: all, unless the match is partial.
    is_matched: Booleans = field(default_factory=lambda: np.ones(POINTS, bool), repr=False)

    @property
    def matched(self) -> tuple[Floats, ...]:
        """The stretches of the first outline that have partners, each as (m, 2) pixels."""
        return _stretches(self._filled[0], self.is_matched)

    @property
    def set_aside(self) -> tuple[Floats, ...]:
        """The stretches of the first outline that a partial match takes for damage, each as (m, 2) pixels."""
        return _stretches(self._filled[0], ~self.is_matched)

    @cached_property
    def transform(self) -> "SimilarityTransform":
        """The move, turn and scaling that lay the first shape closest to the second; it mirrors if `mirrored`.

        A `skimage.transform.SimilarityTransform`: call it on (n, 2) points, or give its ``inverse`` to
        `skimage.transform.warp`. It turns by no more than `max_turn`.

        Examples
        --------
        >>> wedge = [(0, 0), (90, 10), (20, 40)]
        >>> transform = match(wedge, [(-2 * y, 2 * x) for x, y in wedge]).transform
        >>> round(transform.scale, 1), round(np.degrees(transform.rotation))
        (2.0, 90)
        """
        from diskel.matching.transforms import fit_similarity  # scikit-image is slow to import

        points, found = _outline_at(self._filled[0], np.arange(POINTS) / POINTS), self.correspondence
        return fit_similarity(points[self.is_matched], found.points[0, self.is_matched], self.mirrored, found.turns[0])

    def carry(self, points: ArrayLike) -> Floats:
        """Find the places on the second shape of some points on or in the first.

        Unlike `transform`, this follows limbs that have bent or grown. A point on the outline stays on the outline.

        Parameters
        ----------
        points : (n, 2) or (2,) array
            ``(x, y)`` in the first shape's pixels.

        Returns
        -------
        array
            As many points, in the second shape's pixels.

        Examples
        --------
        >>> wedge = [(0, 0), (90, 10), (20, 40)]
        >>> match(wedge, [(-2 * y, 2 * x) for x, y in wedge]).carry([(90, 10), (30, 20)]).round()
        array([[-20., 180.],
               [-40.,  60.]])
        """
        given = _checked_points(points)
        first, second = self._filled
        onto = _outline_at(second, self.correspondence.places_at(0, outline_shares(first)))
        return carry(first.outline.exact, onto, given.reshape(-1, 2)).reshape(given.shape)

    @cached_property
    def _filled(self) -> tuple[Skeleton, Skeleton]:
        """The skeletons whose outlines were aligned: those of the outer rings."""
        return skeletonize(self.first, holes=False), skeletonize(self.second, holes=False)

    def __repr__(self) -> str:
        return f"Match(distance={self.distance:.3f}, score={self.score:.3f}, pairs={len(self.pairs)})"

    def _repr_png_(self) -> bytes:
        from diskel.plot import canvas, matches

        return canvas.as_png(matches.draw_match, self, matches.MATCH_SIZE)


def match(
    first: ShapeLike,
    second: ShapeLike,
    *,
    prior: Prior | None = None,
    mirror: bool = True,
    max_turn: float = 180,
    holes: bool = True,
    measure: Measure = "both",
    partial: bool = False,
) -> Match:
    """Match two shapes, whatever their position, turn and scale.

    Parameters
    ----------
    first, second : path, array, image, polygon, Shape or Skeleton
    prior : ArticulationPrior, optional
        Counts a change of pose for less where the kind usually moves, and a pose that it cannot strike for more.
    mirror : bool
        Whether a shape counts as the same as its mirror image.
    max_turn : float
        How many degrees either way one shape may be turned against the other at no cost. With 30, a 6 is not a 9.
        A mirror image is one flipped from left to right.
    holes : bool
        Whether holes count. With False, a ring is a disc.
    measure : "both", "skeleton" or "outline"
        What the distance weighs. With "skeleton" it is ``1 - score``.
    partial : bool
        Whether the first shape may be cut, partly hidden, or joined to something else. Stretches of its outer outline
        are then set aside, and the distance is about the share of it that the second shape leaves unexplained:
        up to 0.3 even for a copy. It is not symmetric.

    Returns
    -------
    Match

    Examples
    --------
    >>> wedge = [(0, 0), (90, 10), (20, 40)]
    >>> found = match(wedge, [(2 * y, 2 * x) for x, y in wedge])
    >>> found.distance < 0.1, found.mirrored, len(found.pairs)
    (True, True, 6)
    """
    comparison = Comparison(measure, mirror, prior, max_turn, holes)
    a, b = (skeletonize(shape, holes=None if holes else False) for shape in (first, second))
    if partial:
        comparison.check_partial()
        return Match(a, b, *align_partly(a, b, mirror, max_turn))
    return match_pairs(comparison, [a, b], Descriptions.join([describe(a), describe(b)]), np.array([[0, 1]]))[0]


def match_pairs(
    comparison: Comparison, skeletons: Sequence[Skeleton], shapes: Descriptions, pairs: Integers
) -> list[Match]:
    """`match` each of (p, 2) pairs of indexes into some skeletons and their descriptions."""
    results, outlines = comparison.results(shapes, pairs), shapes.outlines
    there, back = (comparison.correspond(shapes, ends, results.mirrored) for ends in (pairs, pairs[:, ::-1]))
    tips = [shares_along(outline, tips_of(one.branches)) for outline, one in zip(outlines, skeletons, strict=True)]
    matches = []
    for p, ((i, j), distance, score, mirrored) in enumerate(zip(pairs, *(a.tolist() for a in results), strict=True)):
        gaps = gaps_between(there.places_at(p, tips[i]), tips[j]) + gaps_between(back.places_at(p, tips[j]), tips[i]).T
        paired = pair_branches(skeletons[i].branches, skeletons[j].branches, gaps / 2, mirrored)
        correspondence = Correspondences._make(array[p : p + 1] for array in there)
        matches.append(Match(skeletons[i], skeletons[j], paired, score, distance, mirrored, correspondence))
    return matches


def _outline_at(skeleton: Skeleton, shares: Floats) -> Floats:
    own = outline_shares(skeleton)
    return np.column_stack([np.interp(shares, own, axis, period=1) for axis in skeleton.outline.exact.T])


def _stretches(skeleton: Skeleton, chosen: Booleans) -> tuple[Floats, ...]:
    """The runs of chosen points, each from half a step before its first to half a step after its last."""
    starts, ends = (np.flatnonzero(chosen & ~np.roll(chosen, way)) for way in (1, -1))
    lengths = (np.roll(ends, -int((ends[:1] < starts[:1]).sum())) - starts) % POINTS + 1
    runs = [(0, POINTS)] if chosen.all() else zip(starts, lengths, strict=True)
    return tuple(
        _outline_at(skeleton, (start - 0.5 + np.arange(8 * length + 1) / 8) / POINTS) for start, length in runs
    )


def _checked_points(points: ArrayLike) -> Floats:
    if isinstance(points, Mapping):
        raise InputError("points must be (x, y) pairs, not a dict: give list(points.values())")
    try:
        given = np.asarray(points, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"points must be (x, y) pairs of numbers ({error})") from error
    if given.size and (given.ndim > 2 or given.shape[-1:] != (2,)):
        raise InputError(f"points must have the shape (n, 2), not {given.shape}")
    if not np.isfinite(given).all():
        raise InputError("points must be finite, but one is NaN or infinite")
    return given if given.size else np.empty((0, 2))
