"""One way of comparing shapes, applied to any pairs of described ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers
from diskel.core.batch import map_in_parallel
from diskel.errors import InputError
from diskel.matching._alignment import make_workspace
from diskel.matching._pairing import make_pairing
from diskel.matching._scoring import Outcomes, align_outlines, align_skeletons, pair_branches
from diskel.matching.description import Descriptions
from diskel.matching.features import POINTS
from diskel.matching.feedback import Poses, Prior
from diskel.matching.rings import NO_PARTNER

Measure = Literal["both", "skeleton", "outline"]

_BLOCK_ROWS = 128
_BLOCK_PAIRS = 128 * 128
_LEAST_BLOCK_PAIRS = 512
_LEAST_BLOCKS = 8


class _Block(NamedTuple):
    """A part of a distance matrix."""

    rows: Integers
    columns: Integers


@dataclass(frozen=True)
class Comparison:
    """The options of `match`, and the work that follows from them."""

    measure: Measure = "both"
    mirror: bool = True
    prior: Prior | None = None

    def __post_init__(self) -> None:
        if self.measure not in get_args(Measure):
            raise InputError(f"measure must be 'both', 'skeleton' or 'outline', not {self.measure!r}")
        if self.prior is not None and not isinstance(self.prior, Prior):
            raise InputError(f"prior must be an ArticulationPrior, not {type(self.prior).__name__}")

    def distances(self, shapes: Descriptions, pairs: Integers) -> Floats:
        """The distance of each of (p, 2) pairs of indexes."""
        return self._run(shapes, self._poses(shapes), pairs, with_partners=False).distances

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

    def _poses(self, shapes: Descriptions) -> Poses:
        return Poses.unknown(len(shapes.branches) // 2) if self.prior is None else self.prior.poses(shapes)

    def _block_distances(self, task: tuple[Descriptions, Poses, _Block]) -> Floats:
        shapes, poses, (rows, columns) = task
        above_diagonal = rows[:, None] < columns
        distances = np.zeros(above_diagonal.shape)
        pairs = np.argwhere(above_diagonal) + np.array([0, len(rows)])
        distances[above_diagonal] = self._run(shapes, poses, pairs, with_partners=False).distances
        return distances

    def _run(self, shapes: Descriptions, poses: Poses, pairs: Integers, with_partners: bool) -> Outcomes:
        ordered = np.ascontiguousarray(np.where(_is_reversed(shapes, pairs)[:, None], pairs[:, ::-1], pairs), np.int64)
        count, most_branches = len(pairs), int(np.diff(shapes.starts).max(initial=0))
        paired = with_partners or self.prior is not None
        found = Outcomes(
            distances=np.empty(count),
            mirrored=np.empty(count, np.int64),
            places=np.empty((count if paired and self.measure != "skeleton" else 0, POINTS + 1)),
            scores=np.empty(count),
            partners=np.full((count if with_partners else 0, most_branches), NO_PARTNER),
        )
        pairing, sides = make_pairing(most_branches), 2 if self.mirror else 1
        if self.measure == "skeleton":
            align_skeletons(shapes, ordered, sides, pairing, found)
        else:
            align_outlines(shapes, ordered, self.measure == "both", sides, make_workspace(), found)
        if paired:
            pair_branches(shapes, poses, ordered, pairing, found)
        return found


def _is_reversed(shapes: Descriptions, pairs: Integers) -> Booleans:
    return shapes.ranks[pairs[:, 0]] > shapes.ranks[pairs[:, 1]]


def _blocks(rows: int, first_column: int, last_column: int) -> Iterator[_Block]:
    """Blocks that cover all above the diagonal: enough to keep workers busy, yet each worth sending to one."""
    height = max(1, min(rows, _BLOCK_ROWS))
    share = -(-(last_column - first_column) // _LEAST_BLOCKS)
    width = max(_LEAST_BLOCK_PAIRS // height, min(_BLOCK_PAIRS // height, share))
    for top in range(0, rows, height):
        for left in range(max(top, first_column), last_column, width):
            yield _Block(np.arange(top, min(top + height, rows)), np.arange(left, min(left + width, last_column)))


def _extract(shapes: Descriptions, poses: Poses, block: _Block) -> tuple[Descriptions, Poses, _Block]:
    indexes = np.concatenate(block)
    protrusions = shapes.branch_rows(indexes)[0][::2] // 2
    return shapes.take(indexes), Poses._make(array[protrusions] for array in poses), block
