"""Search among edge images by chamfer distance."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Array, Booleans, Floats
from diskel.errors import FormatError, InputError
from diskel.io import storage
from diskel.retrieval.chamfer.cosine_filter import CosineFilter
from diskel.retrieval.chamfer.distance import chamfer_distance, chamfer_matrix
from diskel.retrieval.chamfer.edge_images import EdgeImages
from diskel.retrieval.lipschitz.embedding import LipschitzEmbedding
from diskel.retrieval.search.refining import Hit, check_count, filter_and_refine

Method = Literal["cosine", "two-step", "exhaustive"]

MAPPED_ARRAYS = ("points",)

_KIND = "chamfer index"
_LEAST_CANDIDATES = 150
_CANDIDATES_PER_HIT = 5
_TWO_STEP_REFERENCES = 128
_TWO_STEP_CANDIDATES = 5000


class ChamferIndex:
    """Edge images of one size, ready to be searched.

    Parameters
    ----------
    edge_images : iterable of boolean images
    labels, names : sequences, optional
        One for each image, to be given back in hits. To be saved, labels must be strings or numbers.
    n_jobs : int

    Attributes
    ----------
    images : sequence of boolean images

    Examples
    --------
    >>> index = ChamferIndex([np.eye(8, k=shift, dtype=bool) for shift in (-3, 0, 3)], labels=["low", "mid", "high"])
    >>> [hit.label for hit in index.search(np.eye(8, k=2, dtype=bool), k=2)]
    ['high', 'mid']
    """

    def __init__(
        self,
        edge_images: Iterable[ArrayLike],
        labels: Iterable[Hashable] | None = None,
        names: Iterable[str] | None = None,
        *,
        n_jobs: int | None = -1,
    ) -> None:
        self.images = EdgeImages.of(edge_images)
        self.labels = self._one_each(labels, "labels")
        self.names = self._one_each(names, "names")
        self._filter = CosineFilter.build(self.images, n_jobs)

    def __len__(self) -> int:
        return len(self.images)

    def search(
        self,
        edges: ArrayLike,
        k: int = 10,
        *,
        method: Method = "cosine",
        candidates: int | None = None,
        eligible: Booleans | None = None,
    ) -> list[Hit]:
        """The `k` images nearest to a query, nearest first, each with its exact chamfer distance.

        Parameters
        ----------
        edges : boolean image
            Of the same size as those in the index.
        k : int
        method : str
            ``"cosine"`` filters by cosine coefficients. ``"exhaustive"`` measures every image. ``"two-step"`` is
            Athitsos and Sclaroff's search, by 128 references of least average distortion; its first use chooses them.
        candidates : int, optional
            How many images pass the filter and are measured exactly. By default 150 and 5 more for each hit,
            or 5,000 for ``"two-step"``.
        eligible : boolean array, optional
            False for images to leave out.
        """
        check_count("k", k)
        query = EdgeImages.of([edges], "the query")
        self.images.check_size(query, "the query")
        if eligible is not None and np.shape(eligible) != (len(self),):
            raise InputError(f"eligible must have one value for each of the {len(self)} images")
        if method == "cosine":
            rough, usual = self._filter.rough_distances, _LEAST_CANDIDATES + _CANDIDATES_PER_HIT * k
        elif method == "two-step":
            rough, usual = self._lipschitz_distances, _TWO_STEP_CANDIDATES
        elif method == "exhaustive":
            rough, usual, candidates = self._filter.rough_distances, len(self), None
        else:
            raise InputError(f'method must be "cosine", "two-step" or "exhaustive", not {method!r}')
        indexes, distances = filter_and_refine(
            len(self),
            k,
            rough=partial(rough, query),
            exact=partial(self.images.distances, query),
            candidates=usual if candidates is None else candidates,
            eligible=eligible,
        )
        return [
            Hit(index, self.names[index] if self.names else None, self.labels[index] if self.labels else None, distance)
            for index, distance in zip(indexes.tolist(), distances.tolist(), strict=True)
        ]

    def save(self, path: storage.FilePath) -> None:
        """Write the index to a file."""
        if not all(isinstance(each, str | int | float | None) for each in [*self.labels, *self.names]):
            raise InputError(f"{path}: only labels and names that are strings or numbers can be saved")
        storage.save(path, _KIND, {"labels": self.labels, "names": self.names}, self.to_arrays())

    @classmethod
    def load(cls, path: storage.FilePath) -> "ChamferIndex":
        """Open a saved index. A large one's images stay on disk until they are needed."""
        stored = storage.load(path, _KIND, MAPPED_ARRAYS)
        try:
            return cls.from_arrays(stored.arrays, stored.values["labels"], stored.values["names"])
        except (KeyError, TypeError, ValueError) as error:
            raise FormatError(f"{path}: not a whole chamfer index ({error})") from error

    def to_arrays(self) -> dict[str, Array]:
        """The images and their codes, for a file that holds an index among other things."""
        return self.images.to_arrays() | self._filter.to_arrays()

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Array], labels: Sequence[Hashable] = (), names: Sequence[str] = ()
    ) -> "ChamferIndex":
        """The inverse of `to_arrays`."""
        index = cls.__new__(cls)
        index.images, index._filter = EdgeImages.from_arrays(arrays), CosineFilter.from_arrays(arrays)
        index.labels, index.names = list(labels), list(names)
        return index

    def _one_each(self, values: Iterable[Any] | None, what: str) -> list[Any]:
        if values is None:
            return []
        plain = [value.item() if isinstance(value, np.generic) else value for value in values]
        if len(plain) != len(self):
            raise InputError(f"there are {len(plain)} {what} for {len(self)} edge images")
        return plain

    def _lipschitz_distances(self, query: EdgeImages) -> Floats:
        references, vectors = self._lipschitz
        return LipschitzEmbedding.distances(query.table(references)[0], vectors)

    @cached_property
    def _lipschitz(self) -> tuple[EdgeImages, Floats]:
        count = min(_TWO_STEP_REFERENCES, len(self))
        embedding = LipschitzEmbedding.choose(chamfer_distance, self.images, count, table=chamfer_matrix)
        return EdgeImages.of(embedding.references), embedding.transform(self.images).astype(np.float32, copy=False)
