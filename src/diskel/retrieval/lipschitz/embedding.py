"""Lipschitz embeddings: an item becomes the vector of its distances to a few reference items."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any, Literal, Protocol, get_args

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.batch import map_in_parallel
from diskel.core.compiled import vector_kernel
from diskel.errors import InputError
from diskel.retrieval.lipschitz.references import (
    average_distortions,
    least_distorting,
    most_accurate,
    worst_case_distortions,
)
from diskel.retrieval.search import check_count

Distance = Callable[[Any, Any], float]
Table = Callable[[Any, Any], Floats]
Choice = Literal["random", "average", "worst-case", "training"]

_PAIRED_ITEMS = 400  # among whose pairs distortion is measured
_RIVALS = 2000  # items against which a correct match is ranked


class Items(Protocol):
    """A list, an array, or anything else with a length and items by number."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: Any, /) -> Any: ...


class LipschitzEmbedding:
    """Vectors whose L1 distances stand in for a costly distance of any kind.

    Parameters
    ----------
    distance : callable
        Takes two items and gives a number.
    references : iterable of items
    table : callable, optional
        A quicker way to the same numbers: takes two sequences of items and gives the matrix of distances,
        as `chamfer_matrix` and `diskel.distance_matrix` do.

    Examples
    --------
    >>> LipschitzEmbedding(lambda a, b: abs(a - b), references=[0, 10]).transform([3, 12])
    array([[ 3.,  7.],
           [12.,  2.]])
    """

    def __init__(self, distance: Distance, references: Iterable[Any], *, table: Table | None = None) -> None:
        self.distance, self.references, self.table = distance, list(references), table
        if not self.references:
            raise InputError("an embedding needs at least one reference")

    @classmethod
    def choose(
        cls,
        distance: Distance,
        items: Items,
        count: int,
        method: Choice = "average",
        *,
        training: Sequence[tuple[Any, Collection[int]]] = (),
        pool: int | Sequence[int] = 400,
        pairs: int = 4000,
        seed: int = 0,
        table: Table | None = None,
        n_jobs: int | None = -1,
    ) -> "LipschitzEmbedding":
        """Choose `count` references from among `items`.

        All methods but the first are greedy, so the first few references are also their choice of that many.

        Parameters
        ----------
        distance, table : callable
            As for the class.
        items : sequence
        count : int
        method : str
            ``"random"``; ``"average"`` or ``"worst-case"``, for the least such distortion;
            or ``"training"``, for the best median rank of the first correct match.
        training : sequence of (query, indexes)
            For ``"training"``: queries, each with the indexes of the items that are its correct matches.
        pool : int or sequence of int
            The items that may become references: their indexes, or how many to draw at random.
        pairs : int
            On how many random pairs of items distortion is measured.
        seed : int
        n_jobs : int

        Returns
        -------
        LipschitzEmbedding
        """
        check_count("count", count)
        check_count("pairs", pairs)
        if method not in get_args(Choice):
            raise InputError(f"method must be one of {', '.join(get_args(Choice))}, not {method!r}")
        random = np.random.default_rng(seed)
        drawn = random.permutation(len(items))[: max(pool, count)] if isinstance(pool, int | np.integer) else pool
        candidates = _items_at(items, random.permutation(np.unique(drawn)))
        if count > len(candidates):
            raise InputError(f"cannot choose {count} references from {len(candidates)} items")
        measure = partial(_distance_table, distance, table, n_jobs)
        if method == "training":
            chosen = _by_accuracy(measure, items, candidates, count, training, random)
        elif method == "random" or len(items) == 1:
            chosen = list(range(count))
        else:
            distortions = average_distortions if method == "average" else worst_case_distortions
            sample = _items_at(items, random.permutation(len(items))[:_PAIRED_ITEMS])
            true = measure(sample, sample)
            distinct = random.permutation(np.argwhere(np.triu(true, 1) > 0))[:pairs]
            if len(distinct) == 0:
                raise InputError("distortion cannot be measured: the items are all at distance 0 from each other")
            to_pool = measure(sample, candidates)
            chosen = least_distorting(to_pool, distinct, true[tuple(distinct.T)], count, distortions)
        return cls(distance, [candidates[place] for place in chosen], table=table)

    def transform(self, items: Iterable[Any], n_jobs: int | None = -1) -> Floats:
        """The distance from each item (rows) to each reference (columns).

        Parameters
        ----------
        items : iterable
        n_jobs : int

        Returns
        -------
        (items, references) array
        """
        sized = items if hasattr(items, "__len__") else [*items]
        return _distance_table(self.distance, self.table, n_jobs, sized, self.references)

    @staticmethod
    def distances(vector: Floats, vectors: Floats) -> Floats:
        """The L1 distance from one embedded item to each row of `vectors`, in single precision.

        Parameters
        ----------
        vector : (references,) array
        vectors : (n, references) array

        Returns
        -------
        (n,) array
        """
        vector, vectors = (np.require(each, np.float32, ("C", "W")) for each in (vector, vectors))
        if vectors.ndim != 2 or vector.shape != vectors.shape[1:]:
            raise InputError(f"a vector of shape {vector.shape} cannot be compared with rows of shape {vectors.shape}")
        return _l1_distances(vector, vectors)


def _by_accuracy(
    measure: Table,
    items: Items,
    candidates: list[Any],
    count: int,
    training: Sequence[tuple[Any, Collection[int]]],
    random: np.random.Generator,
) -> list[int]:
    if not training or not all(len(correct) for _, correct in training):
        raise InputError('the method "training" needs training queries, each with at least one correct match')
    matches = measure(_items_at(items, [index for _, correct in training for index in correct]), candidates)
    rivals = measure(_items_at(items, random.permutation(len(items))[:_RIVALS]), candidates)
    ends = np.cumsum([len(correct) for _, correct in training])
    queries = measure([query for query, _ in training], candidates)
    return most_accurate(queries, rivals, np.split(matches, ends[:-1]), count)


def _items_at(items: Items, indexes: Integers | list[int]) -> list[Any]:
    if not all(0 <= index < len(items) for index in indexes):
        raise InputError(f"indexes must be from 0 to {len(items) - 1}")
    return [items[index] for index in indexes]


def _distance_table(
    distance: Distance, table: Table | None, n_jobs: int | None, items: Any, others: list[Any]
) -> Floats:
    if len(items) == 0:
        return np.empty((0, len(others)))
    if table is None:
        rows = map_in_parallel(partial(_distances_from, distance, others), items, "embedding", n_jobs)
        distances = np.array([*rows], float)
    else:
        distances = np.asarray(table(items, others))
    if distances.shape != (len(items), len(others)) or not np.isfinite(distances).all():
        raise InputError("the distance function must give one finite number for each pair")
    return distances


def _distances_from(distance: Distance, others: list[Any], item: Any) -> list[float]:
    return [distance(item, other) for other in others]


@vector_kernel
def _l1_distances(vector: Floats, vectors: Floats) -> Floats:
    distances = np.empty(len(vectors), np.float32)
    for row in range(len(vectors)):
        total = np.float32(0)
        for column in range(len(vector)):
            total += abs(vectors[row, column] - vector[column])
        distances[row] = total
    return distances
