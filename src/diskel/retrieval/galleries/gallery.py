"""A collection of shapes to search."""

import copy
from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np

from diskel.core.arrays import Integers
from diskel.core.forks import fork_safe_lock
from diskel.errors import InputError
from diskel.io import storage
from diskel.matching import Comparison, Descriptions, Measure, Prior, StoredShapes, describe, describe_all, store_all
from diskel.matching.fragments.contours import Contours
from diskel.matching.stored import BULKY_ARRAYS
from diskel.retrieval.class_labels import Label, check_labels
from diskel.retrieval.galleries import saving
from diskel.retrieval.galleries.catalog import Catalog
from diskel.retrieval.galleries.hits import Hits
from diskel.retrieval.galleries.neighbors import Neighborhood, find_neighborhood, rerank_nearest
from diskel.retrieval.galleries.reranking import NEIGHBORS, NeighborGraph
from diskel.retrieval.galleries.segments import Segment
from diskel.retrieval.search import Hit, check_count
from diskel.shape import Shape, ShapeLike, read_shape
from diskel.shape.batches import is_one_shape, list_shapes
from diskel.skeleton import Skeleton

KIND = "gallery"
ON_DISK_ARRAYS = (*BULKY_ARRAYS, "spots", "outline_steps", "harmonics")

# Held only while a catalogue is changed. One for all galleries, since a lock of their own would not pickle.
_CHANGING = fork_safe_lock()


class Gallery:
    """Shapes that are described once and searched many times.

    Parameters
    ----------
    shapes : iterable of paths, arrays, images, polygons, Shapes or Skeletons
        They get the indexes 0, 1, 2 and so on.
    labels : iterable of text or numbers, optional
    n_jobs : int
        The number of workers; -1 for all cores.

    Examples
    --------
    >>> gallery = Gallery([[(0, 0), (9, 0), (0, 9)], [(0, 0), (90, 0), (90, 9), (0, 9)]], ["wedge", "bar"])
    >>> [hit.label for hit in gallery.search([(0, 0), (5, 0), (5, 40), (0, 40)])]
    ['bar', 'wedge']
    """

    def __init__(
        self, shapes: Iterable[ShapeLike] = (), labels: Iterable[Any] | None = None, *, n_jobs: int | None = -1
    ) -> None:
        # A change replaces this whole, so a search on another thread sees it before the change or after.
        self._catalog = Catalog((), np.arange(0), 0)
        self._neighborhood: Neighborhood | None = None
        self.add(list_shapes(shapes), labels, n_jobs=n_jobs)

    def __len__(self) -> int:
        return len(self._catalog)

    def __repr__(self) -> str:
        return f"<Gallery of {len(self)} shapes>"

    def __getstate__(self) -> dict[str, Any]:
        """Neighbours that were found before a removal would tell of the removed shape."""
        catalog, known = self._catalog, self._neighborhood
        is_clean = known is not None and np.isin(known.indexes, catalog.indexes).all()
        return vars(self) | {"_catalog": catalog, "_neighborhood": known if is_clean else None}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    @classmethod
    def from_shapes(cls, shapes: StoredShapes, labels: Iterable[Any] | None = None) -> Self:
        """A gallery of shapes that have been described already. The reverse of `stored_shapes`.

        :meta private:

        Parameters
        ----------
        shapes : StoredShapes
        labels : iterable of text or numbers, optional

        Returns
        -------
        Gallery
        """
        gallery = cls()
        gallery._append(Segment.of(shapes, check_labels(labels, shapes.size)))
        return gallery

    @property
    def indexes(self) -> list[int]:
        """The index of each shape. One that was removed leaves a gap, and its index is never used again."""
        return self._catalog.indexes.tolist()

    @property
    def labels(self) -> list[Label]:
        """The label of each shape, in the order of `indexes`."""
        return self._catalog.labels

    @property
    def names(self) -> list[str]:
        """The name of each shape, in the order of `indexes`."""
        return self._catalog.names

    def shape(self, index: int) -> Shape:
        """The stored outline of one shape, which is a little simpler than the one that was given.

        Parameters
        ----------
        index : int

        Returns
        -------
        Shape
            In the pixels of the shape that was given.
        """
        catalog = self._catalog
        segment, row = catalog.locate(_places_of(catalog, [index])[0])
        return segment.shapes.shape(row)

    def add(self, shapes: ShapeLike | Iterable[ShapeLike], labels: Any = None, *, n_jobs: int | None = -1) -> list[int]:
        """Add shapes with their labels, or one shape with its label. An error adds none.

        Parameters
        ----------
        shapes : a shape in any form, or an iterable of them
        labels : text or a number, or an iterable of them, optional
        n_jobs : int

        Returns
        -------
        list of int
            The new shapes' indexes.

        Examples
        --------
        >>> gallery = Gallery()
        >>> gallery.add([(0, 0), (9, 0), (0, 9)], "wedge")
        [0]
        >>> gallery.remove(0)
        >>> len(gallery)
        0
        """
        given: Any = shapes
        if is_one_shape(given):
            given, labels = [given], labels if np.iterable(labels) and not isinstance(labels, str) else [labels]
        given = list_shapes(given)
        labels = check_labels(labels, len(given))
        return self._append(Segment.of(store_all(given, n_jobs), labels))

    def remove(self, indexes: int | Iterable[int]) -> None:
        """Remove one shape or several. The others keep their indexes. An error removes none.

        Parameters
        ----------
        indexes : int or iterable of int
        """
        wanted: list[Any] = [*indexes] if np.iterable(indexes) else [indexes]
        with _CHANGING:
            self._catalog = self._catalog.without(_places_of(self._catalog, wanted))

    def search(
        self,
        query: ShapeLike,
        k: int = 10,
        *,
        rerank: bool = False,
        prior: Prior | None = None,
        mirror: bool = True,
        max_turn: float = 180,
        holes: bool = True,
        measure: Measure = "both",
        partial: bool = False,
        candidates: int | None = None,
        n_jobs: int | None = -1,
    ) -> list[Hit]:
        """The `k` shapes nearest to the query, or all if there are fewer; nearest first.

        Parameters
        ----------
        query : path, array, image, polygon, Shape or Skeleton
        k : int
        rerank : bool
            Prefer shapes that have neighbours in common with the query. The first such search finds the neighbours
            of every shape; they are kept, brought up to date after a change, and saved.
        prior, mirror, max_turn, holes, measure
            As in `match`. Without `rerank`, a hit's distance is that of `match`.
        partial : bool
            Whether the query may be cut, partly hidden, or joined to something else, as in `match`. Every shape is
            tried, so a large gallery takes far longer.
        candidates : int, optional
            How many shapes to match in full, after quick scans have ranked them. By default all of up to 2,000, and
            otherwise as many as the query seems to need. ``len(gallery)`` makes the search exhaustive.
        n_jobs : int

        Returns
        -------
        list of Hit
            Each has the shape's `index`, `name`, `label` and `distance`.
        """
        comparison, shape = Comparison(measure, mirror, prior, max_turn, holes), read_shape(query)
        if partial:
            hits = self._search_in_part(shape, k, comparison, rerank, n_jobs)
        else:
            described = describe(query if isinstance(query, Skeleton) else shape)
            (hits,) = self._search(described, k, comparison, rerank, candidates, n_jobs)
        # The copy shares the catalogue as it is now, so the hits can be drawn even after they are removed.
        return Hits(hits, shape, copy.copy(self), comparison, partial)

    def search_all(
        self,
        queries: Iterable[ShapeLike] | Descriptions,
        k: int = 10,
        *,
        rerank: bool = False,
        prior: Prior | None = None,
        mirror: bool = True,
        max_turn: float = 180,
        holes: bool = True,
        measure: Measure = "both",
        candidates: int | None = None,
        n_jobs: int | None = -1,
    ) -> list[list[Hit]]:
        """Search for many queries, spread over the workers.

        Parameters
        ----------
        queries : iterable of paths, arrays, images, polygons, Shapes or Skeletons
        k, rerank, prior, mirror, max_turn, holes, measure, candidates, n_jobs
            As in `search`.

        Returns
        -------
        list of list of Hit
            A list for each query.
        """
        comparison = Comparison(measure, mirror, prior, max_turn, holes)
        described = queries if isinstance(queries, Descriptions) else describe_all(queries, n_jobs)
        return self._search(described, k, comparison, rerank, candidates, n_jobs)

    def neighbors(
        self,
        *,
        prior: Prior | None = None,
        mirror: bool = True,
        max_turn: float = 180,
        holes: bool = True,
        measure: Measure = "both",
        n_jobs: int | None = -1,
    ) -> NeighborGraph:
        """Each shape's 32 nearest others. Re-ranking reuses the last result.

        Parameters
        ----------
        prior, mirror, max_turn, holes, measure, n_jobs
            As in `search`.

        Returns
        -------
        NeighborGraph
            Its `indexes` and `distances` are (n, 32), nearest first. It knows shapes by their places in `indexes`.
        """
        comparison = Comparison(measure, mirror, prior, max_turn, holes)
        return self._find_neighborhood(self._catalog, comparison, n_jobs).graph

    def stored_shapes(self, indexes: Iterable[int] | None = None) -> StoredShapes:
        """A copy of all or some of the shapes with their descriptions, in order of index.

        :meta private:

        Parameters
        ----------
        indexes : iterable of int, optional

        Returns
        -------
        StoredShapes
        """
        catalog = self._catalog
        return catalog.shapes(np.arange(len(catalog)) if indexes is None else _places_of(catalog, [*indexes]))

    def save(self, path: storage.FilePath) -> None:
        """Write the gallery to one file. Nothing of a removed shape is in it.

        Parameters
        ----------
        path : str or path
            A gallery that is there is replaced, but no other kind of file.
        """
        stored = self.to_stored()
        storage.save(path, KIND, stored.values, stored.arrays)

    @classmethod
    def load(cls, path: storage.FilePath) -> Self:
        """Open a saved gallery. A large one stays on disk, and is read as searches need it.

        Parameters
        ----------
        path : str or path

        Returns
        -------
        Gallery

        Examples
        --------
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Gallery([[(0, 0), (9, 0), (0, 9)]], ["wedge"]).save(f"{folder}/gallery.diskel")
        ...     Gallery.load(f"{folder}/gallery.diskel").labels
        ['wedge']
        """
        return cls.from_stored(storage.load(path, KIND, ON_DISK_ARRAYS))

    def to_stored(self) -> storage.Stored:
        """What a file must hold, for files that hold more than a gallery.

        :meta private:

        Returns
        -------
        Stored
        """
        catalog, known = self._catalog, self._neighborhood
        if known is None or known.comparison.prior is not None or len(catalog) < 2:
            return saving.pack(catalog, None)
        return saving.pack(catalog, self._find_neighborhood(catalog, known.comparison, -1))

    @classmethod
    def from_stored(cls, stored: storage.Stored) -> Self:
        """The reverse of `to_stored`.

        :meta private:

        Parameters
        ----------
        stored : Stored

        Returns
        -------
        Gallery
        """
        gallery = cls()
        gallery._catalog, gallery._neighborhood = saving.unpack(stored)
        return gallery

    def _append(self, added: Segment) -> list[int]:
        with _CHANGING:
            first, self._catalog = self._catalog.next_index, self._catalog.extended(added)
        return [*range(first, first + len(added))]

    def _search(
        self,
        queries: Descriptions,
        k: int,
        comparison: Comparison,
        rerank: bool,
        candidates: int | None,
        n_jobs: int | None,
    ) -> list[list[Hit]]:
        check_count("k", k)
        catalog = self._catalog
        rerank = rerank and len(catalog) > 1
        found = catalog.nearest(queries, max(int(k), NEIGHBORS * rerank), comparison, candidates, n_jobs)
        if rerank and found:
            found = rerank_nearest(catalog, self._find_neighborhood(catalog, comparison, n_jobs), queries, found, k)
        return [*map(catalog.hits, found)]

    def _search_in_part(
        self, query: Shape, k: int, comparison: Comparison, rerank: bool, n_jobs: int | None
    ) -> list[Hit]:
        check_count("k", k)
        comparison.check_partial()
        if rerank:
            raise InputError("rerank=True goes by the neighbours of whole shapes, so it cannot join partial=True")
        catalog = self._catalog
        return catalog.hits(catalog.nearest_in_part(Contours.of_shape(query), k, comparison, n_jobs))

    def _find_neighborhood(self, catalog: Catalog, comparison: Comparison, n_jobs: int | None) -> Neighborhood:
        self._neighborhood = found = find_neighborhood(catalog, comparison, self._neighborhood, n_jobs)
        return found


def _places_of(catalog: Catalog, indexes: list[int]) -> Integers:
    """Where some indexes are among those of the gallery, in increasing order."""
    for index in indexes:
        if not isinstance(index, Integral) or isinstance(index, bool):
            raise InputError(f"an index is a whole number, such as a hit's .index, not {index!r}")
    wanted = np.unique(indexes)
    if len(absent := wanted[~np.isin(wanted, catalog.indexes)]):
        raise InputError(f"the gallery has no shape with index {absent[0]}")
    return np.searchsorted(catalog.indexes, wanted)
