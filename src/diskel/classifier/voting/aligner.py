"""Distances between numbered shapes, remembered so that no pair is aligned twice in the same way."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.batch import batches, map_in_parallel
from diskel.matching import Comparison, Descriptions, soft_minimum

# The modes of aligning: as the comparison has it; at any rotation but unmirrored; upright; upright and unmirrored.
AS_REQUESTED, UNMIRRORED, UPRIGHT, UPRIGHT_UNMIRRORED = range(4)

_UPRIGHT_TURN = 25  # degrees
_PAIRS_A_TASK = 4096
_FEW_PAIRS_A_TASK = 512  # Restricted alignments are slower, since they need their paths.


class Aligner:
    """Serves any number of threads.

    Parameters
    ----------
    descriptions : callable
        Gives those of the shapes with some numbers, which come in increasing order.
    comparison : Comparison
    n_jobs : int
    matrix : (n, n) array, optional
        All the distances under the comparison, if they are known already.
    """

    def __init__(
        self,
        descriptions: Callable[[Integers], Descriptions],
        comparison: Comparison,
        n_jobs: int | None,
        matrix: Floats | None = None,
    ) -> None:
        self._descriptions, self._n_jobs, self._matrix = descriptions, n_jobs, matrix
        upright = replace(comparison, max_turn=min(comparison.max_turn, _UPRIGHT_TURN))
        self._requested = _PairCache(partial(self._align, comparison.distances, _PAIRS_A_TASK), ())
        self._restricted = _PairCache(partial(self._align, partial(_restricted, upright), _FEW_PAIRS_A_TASK), (3,))

    def distances(self, first: Integers, second: Integers) -> Floats:
        """`AS_REQUESTED`, between the shapes of two arrays that broadcast together."""
        return self._requested(first, second) if self._matrix is None else self._matrix[first, second]

    def restricted_distances(self, first: Integers, second: Integers) -> Floats:
        """(..., 3): likewise, in the other modes."""
        return self._restricted(first, second)

    def _align(self, measure: Callable[[Descriptions, Integers], Floats], task_size: int, pairs: Integers) -> Floats:
        def task(rows: Integers) -> tuple[Descriptions, Integers]:
            used, renumbered = np.unique(pairs[rows], return_inverse=True)
            return self._descriptions(used), renumbered.reshape(-1, 2)

        parts = batches(len(pairs), task_size)
        found = map_in_parallel(partial(_run, measure), map(task, parts), "aligning", self._n_jobs, len(parts))
        return np.concatenate([*found])


class _PairCache:
    """The values of a symmetric measure of (p, 2) pairs of numbers. It is called only for those that are new."""

    def __init__(self, measure: Callable[[Integers], Floats], value_shape: tuple[int, ...]) -> None:
        self._measure, self._lock = measure, threading.Lock()
        self._keys, self._values = np.empty(0, np.int64), np.empty((0, *value_shape))  # in order of key

    def __call__(self, first: Integers, second: Integers) -> Floats:
        keys = np.minimum(first, second, dtype=np.int64) << 32 | np.maximum(first, second)
        wanted, places = np.unique(keys, return_inverse=True)
        with self._lock:
            at = self._keys.searchsorted(wanted)
            is_known = at < len(self._keys)
            is_known[is_known] = self._keys[at[is_known]] == wanted[is_known]
            if len(new := wanted[~is_known]):
                values, at = self._measure(np.column_stack(np.divmod(new, 1 << 32))), at[~is_known]
                self._keys, self._values = np.insert(self._keys, at, new), np.insert(self._values, at, values, axis=0)
            return self._values[self._keys.searchsorted(wanted)[places.reshape(keys.shape)]]


def _run(measure: Callable[[Descriptions, Integers], Floats], task: tuple[Descriptions, Integers]) -> Floats:
    return measure(*task)


def _restricted(upright: Comparison, shapes: Descriptions, pairs: Integers) -> Floats:
    any_turn, limited = (soft_minimum(views, axis=1) for views in upright.view_distances(shapes, pairs))
    return np.column_stack([any_turn[:, 0], limited.min(axis=1), limited[:, 0]])
