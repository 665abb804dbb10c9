"""Each query's nearest examples: picked by their traits, and then aligned."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from diskel.classifier.evidence.similarity import squared_distances
from diskel.classifier.evidence.traits import Traits
from diskel.core.arrays import Booleans, Floats, Integers
from diskel.matching import Comparison, Descriptions, soft_minimum

# The ways of aligning: as the user asked; at any turn but unmirrored; upright, mirrored or not; upright and unmirrored.
ASKED, SAME_HAND, UPRIGHT, AS_IT_IS = range(4)

_UPRIGHT_TURN = 25  # degrees
_COMPONENTS = 96
_ALIGNED = 96
_NEAREST = 24
_NEAREST_UPRIGHT = 12
_SIZE_WEIGHT = 2.0  # of the logarithm of the ratio of two sizes, against a distance


class Neighbors(NamedTuple):
    """k examples for each of m queries, nearest first."""

    rows: Integers  # (m, k)
    distances: Floats  # (m, k, 4): in each way of aligning; infinite for an example that may not be used

    def take(self, queries: Integers | Booleans | slice) -> "Neighbors":
        """Those of some of the queries."""
        return Neighbors(self.rows[queries], self.distances[queries])

    def without(self, barred: Booleans) -> "Neighbors":
        """Bar some of the (m, k) examples."""
        return Neighbors(self.rows, np.where(barred[..., None], np.inf, self.distances))

    def with_sizes(self, queries: Floats, examples: Floats) -> "Neighbors":
        """Let the (m,) and (n,) logarithms of their sizes part the shapes too."""
        gaps = _SIZE_WEIGHT * (queries[:, None] - examples[self.rows])
        return Neighbors(self.rows, np.hypot(self.distances, gaps[..., None]))


class Projection(NamedTuple):
    """From scaled traits to two short vectors: one for the shape at any turn, and one for how it stands."""

    axes: Floats  # (2, values, components)

    @staticmethod
    def fit(traits: Traits, size: bool) -> "Projection":
        """The principal axes of some examples."""
        values, axes = np.hstack(traits), []
        for names in (("bends", "layout"), ("upright", "handed")):
            used = np.isin(Traits._fields, [*names, *["size"] * size]).repeat([trait.shape[1] for trait in traits])
            own = np.zeros((len(used), min(len(values), _COMPONENTS)), np.float32)
            own[used] = _principal_axes(values[:, used])
            axes.append(own)
        return Projection(np.stack(axes))

    def apply(self, traits: Traits) -> Floats:
        """(n, 2, components)."""
        return (np.hstack(traits) @ self.axes).swapaxes(0, 1)


def _principal_axes(values: Floats) -> Floats:
    """Near enough, by two rounds of subspace iteration."""
    axes = np.random.default_rng(0).standard_normal((values.shape[1], min(len(values), _COMPONENTS)), np.float32)
    for _ in range(2):
        axes = np.linalg.qr(values.T @ (values @ axes))[0]
    return axes


def smallest_in_rows(values: Floats, count: int) -> Integers:
    """(m, up to count): where the smallest of each row of (m, n) values are, in no order."""
    count = min(count, values.shape[1])
    return np.argpartition(values, count - 1, axis=1)[:, :count]


class Shortlists(NamedTuple):
    """The examples that are worth aligning with each of m queries."""

    likely: Integers  # (m, a)
    upright: Integers  # (m, b), nearest first, some of which may be likely too

    @staticmethod
    def pick(queries: Floats, examples: Floats, barred: Booleans | None = None) -> "Shortlists":
        """From projected traits. (m, n) pairs that are `barred` come only if there is nothing else."""
        turned, upright = (squared_distances(queries[:, way], examples[:, way]) for way in range(2))
        if barred is not None:
            turned[barred] = np.inf
        upright += turned
        nearest = smallest_in_rows(upright, _NEAREST + _NEAREST_UPRIGHT)
        order = np.take_along_axis(upright, nearest, axis=1).argsort(axis=1)
        return Shortlists(smallest_in_rows(turned, _ALIGNED), np.take_along_axis(nearest, order, axis=1))


class Alignments:
    """Distances between any (p, 2) pairs of some described shapes."""

    def __init__(self, shapes: Descriptions, comparison: Comparison) -> None:
        self._shapes, self._comparison = shapes, comparison

    def asked(self, pairs: Integers) -> Floats:
        """(p,): as the comparison has it."""
        return self._comparison.distances(self._shapes, pairs)

    def posed(self, pairs: Integers) -> Floats:
        """(p, 3): in the other ways of aligning."""
        bound = replace(self._comparison, max_turn=min(self._comparison.max_turn, _UPRIGHT_TURN))
        turned, upright = (soft_minimum(found, axis=1) for found in bound.view_distances(self._shapes, pairs))
        return np.column_stack([turned[:, 0], upright.min(axis=1), upright[:, 0]])

    def nearest(self, queries: Integers, lists: Shortlists, places: Integers) -> Neighbors:
        """The nearest on the lists of (m,) of these shapes. Example i is the shape at ``places[i]``."""

        def pairs(rows: Integers) -> Integers:
            return np.column_stack([queries.repeat(rows.shape[1]), places[rows].ravel()])

        likely = self.asked(pairs(lists.likely)).reshape(lists.likely.shape)
        best = smallest_in_rows(likely, _NEAREST)
        rows, asked = np.take_along_axis(lists.likely, best, axis=1), np.take_along_axis(likely, best, axis=1)
        repeated = (lists.upright[:, :, None] == rows[:, None]).any(axis=2)
        new = repeated.argsort(axis=1, kind="stable")[:, : lists.upright.shape[1] - rows.shape[1]]
        more = np.take_along_axis(lists.upright, new, axis=1)
        rows, asked = np.hstack([rows, more]), np.hstack([asked, self.asked(pairs(more)).reshape(more.shape)])
        order = asked.argsort(axis=1, kind="stable")
        rows, asked = np.take_along_axis(rows, order, axis=1), np.take_along_axis(asked, order, axis=1)
        return Neighbors(rows, np.dstack([asked, self.posed(pairs(rows)).reshape(*rows.shape, 3)]))
