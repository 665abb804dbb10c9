"""One way of comparing shapes, applied to any pairs of described ones."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers, read_only
from diskel.core.batch import map_in_parallel
from diskel.errors import InputError
from diskel.matching._pair_loops import EITHER, AlignmentInputs, Traces, align_views, trace_outlines
from diskel.matching.aligning._alignment import workspace
from diskel.matching.aligning.layout import POINTS
from diskel.matching.correspondence import Correspondences, best_turns, points_at
from diskel.matching.describing.description import Descriptions
from diskel.matching.describing.views import SKELETON, VIEWS, soft_minimum
from diskel.matching.prior_protocol import Prior
from diskel.matching.weighing import Costs, handicaps, weigh

Measure = Literal["both", "skeleton", "outline"]

_SCORE_SCALE = 1.2  # the distance between skeletons at which the score has fallen to 1 / e

_BLOCK_ROWS = 128
_BLOCK_PAIRS = 128 * 128
_LEAST_BLOCK_PAIRS = 512
_LEAST_BLOCKS = 8


class _Block(NamedTuple):
    """A part of a distance matrix."""

    rows: Integers
    columns: Integers


class PairResults(NamedTuple):
    """What `match` says of each of p pairs."""

    distances: Floats
    scores: Floats
    mirrored: Booleans


class ViewDistances(NamedTuple):
    """(p, views, 2) for p pairs: in each view, the distance as they are and with one mirrored.

    It is infinite in a view that does not apply to the pair, or to the measure.
    """

    any_turn: Floats
    upright: Floats  # within the comparison's `max_turn`


@dataclass(frozen=True)
class Comparison:
    """The options of `match`, and the work that follows from them.

    Parameters
    ----------
    measure, mirror, prior, max_turn, holes
        As in `match`.

    Examples
    --------
    >>> from diskel.matching import describe_all
    >>> bars = describe_all([[(0, 0), (90, 0), (90, 9), (0, 9)], [(0, 0), (9, 0), (9, 90), (0, 90)]])
    >>> [bool(Comparison(max_turn=turn).matrix(bars)[0, 1] < 0.1) for turn in (180, 30)]
    [True, False]
    """

    measure: Measure = "both"
    mirror: bool = True
    prior: Prior | None = None
    max_turn: float = 180
    holes: bool = True

    def __post_init__(self) -> None:
        if self.measure not in get_args(Measure):
            raise InputError(f"measure must be 'both', 'skeleton' or 'outline', not {self.measure!r}")
        if not isinstance(self.max_turn, Real) or not 0 <= self.max_turn <= 180:
            raise InputError(f"max_turn must be from 0 to 180 degrees, not {self.max_turn!r}")
        if self.prior is not None and not isinstance(self.prior, Prior):
            raise InputError(f"prior must be an ArticulationPrior, not {type(self.prior).__name__}")

    def check_partial(self) -> None:
        """Refuse the options that mean nothing when stretches of the outer outlines alone are compared."""
        if self.prior is not None or self.measure == "skeleton":
            raise InputError("partial=True compares stretches of outline, so it takes no prior or measure='skeleton'")

    def settings(self) -> dict[str, Any]:
        """The options but the prior, as JSON can hold them."""
        return {
            "measure": self.measure,
            "mirror": bool(self.mirror),
            "max_turn": float(self.max_turn),
            "holes": bool(self.holes),
        }

    def distances(self, shapes: Descriptions, pairs: Integers) -> Floats:
        """The distance of each of (p, 2) pairs of indexes."""
        return self._compare(shapes, self._poses(shapes), pairs, with_scores=False).distances

    def results(self, shapes: Descriptions, pairs: Integers) -> PairResults:
        """As `distances`, with the score and the mirroring."""
        return self._compare(shapes, self._poses(shapes), pairs, with_scores=True)

    def view_distances(self, shapes: Descriptions, pairs: Integers) -> ViewDistances:
        """What the distances of (p, 2) pairs are made of, before any prior. Both sides are given, whatever `mirror`."""
        return ViewDistances(*self._align(shapes, pairs, self._views, [180, self.max_turn], sides=2))

    def correspond(self, shapes: Descriptions, pairs: Integers, mirrored: Booleans | None = None) -> Correspondences:
        """Where the points of each pair's first shape lie on its second. `mirrored` (p,) settles that beforehand."""
        count, limit = len(pairs), math.radians(self.max_turn)
        sides = np.full(count, EITHER if self.mirror else 0) if mirrored is None else mirrored.astype(np.int64)
        traces = Traces(np.empty(count), sides, *np.empty((2, count, POINTS)))
        ordered = _in_order(shapes, pairs)
        trace_outlines(_inputs(shapes), ordered, ordered[:, 0] != pairs[:, 0], limit, workspace(), traces)
        flipped, points = traces.mirrored == 1, points_at(shapes.outlines_of(pairs[:, 1]), traces.places)
        turns = best_turns(shapes.outlines_of(pairs[:, 0])[:, ::2], points, flipped).clip(-self.max_turn, self.max_turn)
        return Correspondences(traces.distances, flipped, turns, traces.places, points, traces.costs)

    def matrix(self, shapes: Descriptions, others: Descriptions | None = None, n_jobs: int | None = -1) -> Floats:
        """The distance from each shape to each of the others or, with half the work, to each shape."""
        everything = shapes if others is None else Descriptions.join([shapes, others])
        offset = 0 if others is None else shapes.size
        poses, blocks = self._poses(everything), [*_blocks(shapes.size, offset, everything.size)]
        tasks = (_extract(everything, poses, block) for block in blocks)
        matrix = np.zeros((shapes.size, everything.size - offset))
        results = map_in_parallel(self._block_distances, tasks, "matching", n_jobs, total=len(blocks))
        for block, distances in zip(blocks, results, strict=True):
            matrix[np.ix_(block.rows, block.columns - offset)] = distances
            if others is None:
                matrix[np.ix_(block.columns, block.rows)] += distances.T
        return matrix

    @property
    def _views(self) -> Booleans:
        """Which views the measure weighs."""
        return (self.measure == "both") | ((np.arange(len(VIEWS)) == SKELETON) == (self.measure == "skeleton"))

    def _poses(self, shapes: Descriptions) -> Floats:
        return np.empty((shapes.size, 0)) if self.prior is None else self.prior.poses(shapes)

    def _block_distances(self, task: tuple[Descriptions, Floats, _Block]) -> Floats:
        shapes, poses, (rows, columns) = task
        above_diagonal = rows[:, None] < columns
        distances = np.zeros(above_diagonal.shape)
        pairs = np.argwhere(above_diagonal) + np.array([0, len(rows)])
        distances[above_diagonal] = self._compare(shapes, poses, pairs, with_scores=False).distances
        return distances

    def _align(self, shapes: Descriptions, pairs: Integers, views: Booleans, turns: list[float], sides: int) -> Floats:
        """(turns, p, views, sides): the weighed distances in some views, for each limit of the turn."""
        pairs = _in_order(shapes, pairs)
        wanted, limits = views & np.isfinite(handicaps(shapes, pairs)), np.radians(np.array(turns, float))
        size = len(turns), len(pairs), len(VIEWS), sides
        costs = Costs(np.full(size, np.inf), np.zeros(size), np.full((*size[:2], sides), np.inf))
        align_views(_inputs(shapes), pairs, wanted, limits, workspace(), costs)
        return weigh(shapes, pairs, costs, bool(self.holes))

    def _compare(self, shapes: Descriptions, poses: Floats, pairs: Integers, with_scores: bool) -> PairResults:
        """Without the skeleton, and unless they are asked for, the scores are all 0."""
        views = self._views | (with_scores & (np.arange(len(VIEWS)) == SKELETON))
        (found,) = self._align(shapes, pairs, views, [self.max_turn], sides=2 if self.mirror else 1)
        either = soft_minimum(found[:, self._views], axis=1)
        rows, sides = np.arange(len(pairs)), either.argmin(axis=1)
        distances, scores = either[rows, sides], np.exp(-np.square(found[rows, SKELETON, sides] / _SCORE_SCALE))
        if self.prior is not None:
            first, second = poses[_in_order(shapes, pairs).T]
            scores *= self.prior.agreement(first, second)
            distances = self.prior.lengthen(first, second, distances)
        return PairResults(1 - scores if self.measure == "skeleton" else distances, scores, sides == 1)


def _inputs(shapes: Descriptions) -> AlignmentInputs:
    return AlignmentInputs(read_only(shapes.codes), shapes.varieties, shapes.intricacies, shapes.spots)


def _in_order(shapes: Descriptions, pairs: Integers) -> Integers:
    """The lower rank first, which makes distances symmetric."""
    is_reversed = shapes.ranks[pairs[:, 0]] > shapes.ranks[pairs[:, 1]]
    return np.ascontiguousarray(np.where(is_reversed[:, None], pairs[:, ::-1], pairs), np.int64)


def _blocks(rows: int, first_column: int, last_column: int) -> Iterator[_Block]:
    """Blocks that cover all above the diagonal: enough to keep workers busy, yet each worth sending to one."""
    height = max(1, min(rows, _BLOCK_ROWS))
    share = -(-(last_column - first_column) // _LEAST_BLOCKS)
    width = max(_LEAST_BLOCK_PAIRS // height, min(_BLOCK_PAIRS // height, share))
    for top in range(0, rows, height):
        for left in range(max(top, first_column), last_column, width):
            yield _Block(np.arange(top, min(top + height, rows)), np.arange(left, min(left + width, last_column)))


def _extract(shapes: Descriptions, poses: Floats, block: _Block) -> tuple[Descriptions, Floats, _Block]:
    indexes = np.concatenate(block)
    return shapes.take(indexes), poses[indexes], block
