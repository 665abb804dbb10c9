"""Search among edge images by chamfer distance."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Array, Booleans
from diskel.errors import FormatError, InputError
from diskel.io import storage
from diskel.retrieval.chamfer.cosine_filter import CosineFilter
from diskel.retrieval.chamfer.edge_images import EdgeImages
from diskel.retrieval.chamfer.reference_filter import ReferenceFilter
from diskel.retrieval.class_labels import Label, check_labels
from diskel.retrieval.search import Hit, check_count, filter_and_refine

Method = Literal["cosine", "two-step", "exhaustive"]

ON_DISK_ARRAYS = ("points",)

_KIND = "chamfer index"
_LEAST_CANDIDATES = 150
_CANDIDATES_PER_HIT = 5
_TWO_STEP_CANDIDATES = 5000


class ChamferIndex:
    """Edge images of one size, ready to be searched.

    Parameters
    ----------
    edge_images : iterable of (height, width) boolean arrays
    labels, names : sequences, optional
        One for each image, to be given back in hits. A label is text, a finite number or None.
    method : {"cosine", "two-step", "exhaustive"}
        The usual method of `search`. Only its filter is built and saved.
    n_jobs : int

    Attributes
    ----------
    images : sequence of (height, width) boolean arrays
    method : str

    Examples
    --------
    >>> index = ChamferIndex([np.eye(8, k=shift, dtype=bool) for shift in (-3, 0, 3)], labels=["low", "mid", "high"])
    >>> [hit.label for hit in index.search(np.eye(8, k=2, dtype=bool), k=2)]
    ['high', 'mid']
    """

    def __init__(
        self,
        edge_images: Iterable[ArrayLike],
        labels: Iterable[Label] | None = None,
        names: Iterable[str] | None = None,
        *,
        method: Method = "cosine",
        n_jobs: int | None = -1,
    ) -> None:
        self.method = _checked_method(method)
        self.images = EdgeImages.of(edge_images)
        self.labels = [] if labels is None else [*check_labels(labels, len(self), "edge image")]
        self.names = [] if names is None else [*map(str, names)]
        if names is not None and len(self.names) != len(self):
            raise InputError(f"there are {len(self)} edge images but {len(self.names)} names")
        self._filters: dict[Method, CosineFilter | ReferenceFilter] = {}
        if method != "exhaustive":
            self._filter(method, n_jobs)

    def __len__(self) -> int:
        return len(self.images)

    def search(
        self,
        edges: ArrayLike,
        k: int = 10,
        *,
        method: Method | None = None,
        candidates: int | None = None,
        eligible: Booleans | None = None,
    ) -> list[Hit]:
        """The images nearest to a query.

        Parameters
        ----------
        edges : (height, width) boolean array
            Of the same size as those in the index.
        k : int
        method : str, optional
            ``"cosine"`` filters by cosine coefficients. ``"exhaustive"`` measures every image. ``"two-step"`` is
            Athitsos and Sclaroff's search, by 128 references of least average distortion.
            By default it is the index's own. Another builds its filter on first use.
        candidates : int, optional
            How many images pass the filter and are measured exactly. By default 150 and 5 more for each hit,
            or 5,000 for ``"two-step"``.
        eligible : (images,) boolean array, optional
            False for images to leave out.

        Returns
        -------
        list of Hit
            At most `k`, nearest first, each with its exact chamfer distance.
        """
        check_count("k", k)
        chosen = self.method if method is None else _checked_method(method)
        query = EdgeImages.of([edges], "the query")
        self.images.check_size(query, "the query")
        if eligible is not None and np.shape(eligible) != (len(self),):
            raise InputError(f"eligible must have one value for each of the {len(self)} images")
        if chosen == "exhaustive":
            candidates = len(self)
        elif candidates is None:
            candidates = _TWO_STEP_CANDIDATES if chosen == "two-step" else _LEAST_CANDIDATES + _CANDIDATES_PER_HIT * k
        indexes, distances = filter_and_refine(
            len(self),
            k,
            rough=lambda: self._filter(chosen).rough_distances(query),
            exact=partial(self.images.distances, query),
            candidates=candidates,
            eligible=eligible,
        )
        return [
            Hit(index, self.names[index] if self.names else None, self.labels[index] if self.labels else None, distance)
            for index, distance in zip(indexes.tolist(), distances.tolist(), strict=True)
        ]

    def save(self, path: storage.FilePath) -> None:
        """Write the index to a file.

        Parameters
        ----------
        path : str or path
        """
        storage.save(path, _KIND, {"labels": self.labels, "names": self.names}, self.to_arrays())

    @classmethod
    def load(cls, path: storage.FilePath) -> "ChamferIndex":
        """Open a saved index. A large one's images stay on disk until they are needed.

        Parameters
        ----------
        path : str or path

        Returns
        -------
        ChamferIndex
        """
        stored = storage.load(path, _KIND, ON_DISK_ARRAYS)
        try:
            return cls.from_arrays(stored.arrays, stored.values["labels"], stored.values["names"])
        except (KeyError, TypeError, ValueError) as error:
            raise FormatError(f"{path}: not a whole chamfer index ({error})") from error

    def to_arrays(self) -> dict[str, Array]:
        """The images and the filter of the index's own method, for a file that holds an index among other things.

        :meta private:

        Returns
        -------
        dict of str to array
        """
        return self.images.to_arrays() | ({} if self.method == "exhaustive" else self._filter(self.method).to_arrays())

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Array], labels: Sequence[Label] = (), names: Sequence[str] = ()
    ) -> "ChamferIndex":
        """The reverse of `to_arrays`. The filter among the arrays tells the method.

        :meta private:

        Parameters
        ----------
        arrays : mapping of str to array
        labels, names : sequences, optional

        Returns
        -------
        ChamferIndex
        """
        index = cls(EdgeImages.from_arrays(arrays), method="exhaustive")
        index.labels, index.names = list(labels), list(names)
        if "codes" in arrays:
            index.method, index._filters["cosine"] = "cosine", CosineFilter.from_arrays(arrays)
        elif "reference_distances" in arrays:
            index.method, index._filters["two-step"] = "two-step", ReferenceFilter.from_arrays(arrays)
        return index

    def _filter(self, method: Method, n_jobs: int | None = -1) -> CosineFilter | ReferenceFilter:
        if method not in self._filters:
            cosine = method == "cosine"
            self._filters[method] = (
                CosineFilter.build(self.images, n_jobs) if cosine else ReferenceFilter.build(self.images)
            )
        return self._filters[method]


def _checked_method(method: Method) -> Method:
    if method not in get_args(Method):
        raise InputError(f'method must be "cosine", "two-step" or "exhaustive", not {method!r}')
    return method
