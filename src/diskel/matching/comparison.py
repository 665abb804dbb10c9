"""One way of comparing shapes, applied to any pairs of described ones."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.core.batch import map_in_parallel
from diskel.errors import InputError
from diskel.matching._alignment import make_workspace
from diskel.matching._pairing import make_pairing
from diskel.matching._scoring import (
    EITHER,
    Options,
    Outcomes,
    Traces,
    align_skeletons,
    align_views,
    pair_branches,
    trace_outlines,
)
from diskel.matching.correspondence import Correspondences, best_turns, points_at
from diskel.matching.description import Descriptions
from diskel.matching.features import POINTS
from diskel.matching.feedback import Prior
from diskel.matching.rings import NO_PARTNER
from diskel.matching.views import VIEWS, soft_minimum

Measure = Literal["both", "skeleton", "outline"]

_BLOCK_ROWS = 128
_BLOCK_PAIRS = 128 * 128
_LEAST_BLOCK_PAIRS = 512
_LEAST_BLOCKS = 8


class _Block(NamedTuple):
    """A part of a distance matrix."""

    rows: Integers
    columns: Integers


class ViewDistances(NamedTuple):
    """(p, views, 2) for p pairs: in each view, the distance as they are and with one mirrored."""

    any_turn: Floats
    upright: Floats  # within the comparison's `max_turn`


@dataclass(frozen=True)
class Comparison:
    """The options of `match`, and the work that follows from them."""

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
        return self._run(shapes, self._poses(shapes), pairs, with_partners=False).distances

    def view_distances(self, shapes: Descriptions, pairs: Integers) -> ViewDistances:
        """What the distances of (p, 2) pairs are made of, before any prior. Both sides are given, whatever `mirror`."""
        return ViewDistances(*self._align_views(shapes, _in_order(shapes, pairs), self._options._replace(sides=2)))

    def correspond(self, shapes: Descriptions, pairs: Integers, mirrored: Booleans | None = None) -> Correspondences:
        """Where the points of each pair's first shape lie on its second. `mirrored` (p,) settles that beforehand."""
        pairs = np.array(pairs, np.int64, order="C")
        traces = self._trace(shapes, pairs, np.full(len(pairs), EITHER) if mirrored is None else mirrored)
        flipped, points = traces.mirrored == 1, points_at(shapes.outlines_of(pairs[:, 1]), traces.places)
        turns = best_turns(shapes.outlines_of(pairs[:, 0])[:, ::2], points, flipped).clip(-self.max_turn, self.max_turn)
        return Correspondences(traces.distances, flipped, turns, traces.places, points, traces.costs)

    def details(self, shapes: Descriptions, pairs: Integers) -> Outcomes:
        """As `distances`, with the mirroring, the score, and the partner of each branch of a pair's first shape."""
        found = self._run(shapes, self._poses(shapes), pairs, with_partners=True)
        pair, branch = np.nonzero(_is_reversed(shapes, pairs)[:, None] & (found.partners != NO_PARTNER))
        partner = found.partners[pair, branch]
        found.partners[pair] = NO_PARTNER
        found.partners[pair, partner] = branch
        return found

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
    def _options(self) -> Options:
        return Options(self.measure != "outline", 2 if self.mirror else 1, math.radians(self.max_turn))

    def _align_views(self, shapes: Descriptions, pairs: Integers, options: Options) -> Floats:
        found = np.empty((2, len(pairs), len(VIEWS), options.sides))
        align_views(shapes, pairs, options, make_workspace(), found)
        return found

    def _trace(self, shapes: Descriptions, pairs: Integers, mirrored: Integers | Booleans) -> Traces:
        count = len(pairs)
        traces = Traces(np.empty(count), np.array(mirrored, np.int64), *np.empty((2, count, POINTS)))
        options = self._options._replace(sides=2) if traces.mirrored.max(initial=0) else self._options
        trace_outlines(shapes, pairs, options, make_workspace(), traces)
        return traces

    def _poses(self, shapes: Descriptions) -> Floats:
        return np.empty((shapes.size, 0)) if self.prior is None else self.prior.poses(shapes)

    def _block_distances(self, task: tuple[Descriptions, Floats, _Block]) -> Floats:
        shapes, poses, (rows, columns) = task
        above_diagonal = rows[:, None] < columns
        distances = np.zeros(above_diagonal.shape)
        pairs = np.argwhere(above_diagonal) + np.array([0, len(rows)])
        distances[above_diagonal] = self._run(shapes, poses, pairs, with_partners=False).distances
        return distances

    def _run(self, shapes: Descriptions, poses: Floats, pairs: Integers, with_partners: bool) -> Outcomes:
        ordered = _in_order(shapes, pairs)
        count, most_branches = len(pairs), int(np.diff(shapes.starts).max(initial=0))
        found = Outcomes(
            distances=np.empty(count),
            mirrored=np.empty(count, np.int64),
            places=np.empty((count if with_partners and self.measure != "skeleton" else 0, POINTS + 1)),
            scores=np.zeros(count),
            partners=np.full((count if with_partners else 0, most_branches), NO_PARTNER),
        )
        pairing, sides = make_pairing(most_branches, self.max_turn / 360), 2 if self.mirror else 1
        if self.measure == "skeleton":
            align_skeletons(shapes, ordered, sides, pairing, found)
        else:
            either = soft_minimum(self._align_views(shapes, ordered, self._options)[1], axis=1)
            found.distances[:], found.mirrored[:] = either.min(axis=1), either.argmin(axis=1)
            if with_partners:
                places = self._trace(shapes, ordered, found.mirrored).places
                steps = (1 - 2 * found.mirrored[:, None]) * np.arange(POINTS + 1) % POINTS
                found.places[:] = np.unwrap(np.take_along_axis(places, steps, axis=1), period=1)
        if with_partners:
            pair_branches(shapes, ordered, pairing, found)
        if self.prior is not None:
            first, second = poses[ordered.T]
            agreement = self.prior.agreement(first, second)
            found.scores[:] *= agreement
            if self.measure == "skeleton":
                found.distances[:] = 1 - (1 - found.distances) * agreement
            else:
                found.distances[:] = self.prior.lengthen(first, second, found.distances)
        return found


def _is_reversed(shapes: Descriptions, pairs: Integers) -> Booleans:
    return shapes.ranks[pairs[:, 0]] > shapes.ranks[pairs[:, 1]]


def _in_order(shapes: Descriptions, pairs: Integers) -> Integers:
    """The lower rank first, which makes distances symmetric."""
    return np.ascontiguousarray(np.where(_is_reversed(shapes, pairs)[:, None], pairs[:, ::-1], pairs), np.int64)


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
