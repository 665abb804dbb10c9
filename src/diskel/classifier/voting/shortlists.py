"""Picking, by their reduced features, the examples that are worth aligning with each query."""

from typing import NamedTuple

import numpy as np

from diskel.classifier.features.kernels import squared_distances
from diskel.classifier.features.scaling import INVARIANT, ORIENTED
from diskel.core.arrays import Booleans, Floats, Integers

VOTERS = 36  # examples that vote on each query

_SHORTLISTED = 96


class Shortlists(NamedTuple):
    """Rows of examples, for each of m queries."""

    invariant: Integers  # (m, a): those that are like it at any rotation
    oriented: Integers  # (m, b): those that are like it as it stands, nearest first; the lists may overlap

    @staticmethod
    def pick(queries: Floats, examples: Floats, barred: Booleans | None = None) -> "Shortlists":
        """From reduced features. (m, n) pairs that are `barred` come only if there is nothing else."""
        invariant, oriented = (squared_distances(queries[:, one], examples[:, one]) for one in (INVARIANT, ORIENTED))
        if barred is not None:
            invariant[barred] = np.inf
        oriented += invariant
        nearest = smallest_in_rows(oriented, VOTERS)
        order = np.take_along_axis(oriented, nearest, axis=1).argsort(axis=1)
        return Shortlists(smallest_in_rows(invariant, _SHORTLISTED), np.take_along_axis(nearest, order, axis=1))


def smallest_in_rows(values: Floats, count: int) -> Integers:
    """(m, up to count): where the smallest of each row of (m, n) values are, in no order."""
    count = min(count, values.shape[1])
    return np.argpartition(values, count - 1, axis=1)[:, :count].copy()  # A view would keep all n columns alive.
