"""Matching two shapes."""

from dataclasses import dataclass

import numpy as np

from diskel.matching.comparison import Comparison, Measure
from diskel.matching.description import Descriptions, describe
from diskel.matching.feedback import Prior
from diskel.matching.rings import NO_PARTNER
from diskel.shape import ShapeLike
from diskel.skeleton import Branch, Skeleton, skeletonize


@dataclass(frozen=True, eq=False)
class Match:
    """How two shapes correspond.

    Attributes
    ----------
    first, second : Skeleton
    pairs : tuple of (Branch, Branch)
        Branches of the first with their partners in the second. Partners are of one kind, and in the same order.
    score : float
        The similarity of the pairs, weighted by their length: 1 for the same skeleton, 0 for nothing in common.
    distance : float
        The figure to rank by. It is symmetric, and 0 from a shape to itself.
    mirrored : bool
        Whether the shapes fit best with one of them mirrored.
    """

    first: Skeleton
    second: Skeleton
    pairs: tuple[tuple[Branch, Branch], ...]
    score: float
    distance: float
    mirrored: bool

    def __repr__(self) -> str:
        return f"Match(distance={self.distance:.3f}, score={self.score:.3f}, pairs={len(self.pairs)})"

    def _repr_png_(self) -> bytes:
        from diskel.plot import canvas, matches

        return canvas.as_png(matches.draw_match, self, matches.MATCH_SIZE)


def match(
    first: ShapeLike, second: ShapeLike, *, prior: Prior | None = None, mirror: bool = True, measure: Measure = "both"
) -> Match:
    """Match two shapes, whatever their position, turn and scale.

    Parameters
    ----------
    first, second : path, array, image, polygon, Shape or Skeleton
    prior : ArticulationPrior, optional
        Weights each pair of protrusions by how alike their poses are, for how much that section usually moves.
    mirror : bool
        Whether a shape counts as the same as its mirror image.
    measure : "both", "skeleton" or "outline"
        What the distance weighs. With "skeleton" it is ``1 - score``.

    Examples
    --------
    >>> wedge = [(0, 0), (90, 10), (20, 40)]
    >>> found = match(wedge, [(2 * y, 2 * x) for x, y in wedge])
    >>> round(found.distance, 1), found.mirrored, len(found.pairs)
    (0.0, True, 6)
    """
    comparison = Comparison(measure, mirror, prior)
    a, b = skeletonize(first), skeletonize(second)
    found = comparison.details(Descriptions.join([describe(a), describe(b)]), np.array([[0, 1]]))
    partners = zip(a.branches, found.partners[0], strict=False)
    pairs = tuple((branch, b.branches[partner]) for branch, partner in partners if partner != NO_PARTNER)
    return Match(a, b, pairs, float(found.scores[0]), float(found.distances[0]), bool(found.mirrored[0]))
