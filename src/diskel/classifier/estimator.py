"""The classifier."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from diskel.classifier.posing import fit_priors, penalties
from diskel.classifier.voting import Voting
from diskel.core.arrays import Array, Floats, Integers
from diskel.errors import InputError
from diskel.io import storage
from diskel.matching import Comparison, Match, Measure, describe_all, match
from diskel.matching.stored import is_current
from diskel.retrieval import Gallery, Hit
from diskel.retrieval.galleries.gallery import MAPPED_ARRAYS
from diskel.retrieval.galleries.reranking import NEIGHBORS, NeighborGraph
from diskel.retrieval.labels import Label, check_labels
from diskel.shape import ShapeLike
from diskel.shape.batches import list_shapes
from diskel.skeleton import skeletonize

KIND = "classifier"

_USUAL_REJECTION = 0.05


@dataclass(frozen=True)
class Prediction:
    """One shape's class, and the reason for it.

    Attributes
    ----------
    label : text or number
        As `ShapeClassifier.predict` gives it.
    probability : float
        That of the likeliest class.
    neighbor : Hit
        The nearest example of that class.
    hits : tuple of Hit
        The nearest examples of any class.
    """

    label: Label
    probability: float
    neighbor: Hit
    hits: tuple[Hit, ...]


@dataclass(frozen=True)
class Explanation(Prediction):
    """A `Prediction`, with the `match` between the shape and its neighbour, whose pairs are the matched limbs."""

    match: Match


class _Judged(NamedTuple):
    hits: list[list[Hit]]
    found: NeighborGraph
    probabilities: Floats


class ShapeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies a shape by its nearest examples. A scikit-learn estimator whose X is a list of shapes.

    Parameters
    ----------
    priors : bool
        Also learn an `ArticulationPrior` for each class, and let the likelihood of a shape's limbs settle close calls.
    mirror, measure
        As in `match`.
    reject : bool or float
        Whether to answer `unknown` for a shape unlike any class. A number is the share of shapes that do belong
        which may be refused as well; True means 0.05.
    unknown : text or number
    n_jobs : int
        The number of workers; -1 for all cores.

    Attributes
    ----------
    classes_ : array
    gallery_ : Gallery
        The examples.
    priors_ : dict
        The prior of each class that has limbs; empty without `priors`.

    Examples
    --------
    >>> bar, wedge = [(0, 0), (90, 0), (90, 9), (0, 9)], [(0, 0), (9, 0), (0, 9)]
    >>> ShapeClassifier().fit([bar, wedge], ["bar", "wedge"]).predict([[(0, 0), (50, 5), (20, 40)]]).tolist()
    ['wedge']
    """

    def __init__(
        self,
        priors: bool = False,
        *,
        mirror: bool = True,
        measure: Measure = "both",
        reject: bool | float = False,
        unknown: Label = "none of these",
        n_jobs: int | None = -1,
    ) -> None:
        self.priors = priors
        self.mirror = mirror
        self.measure = measure
        self.reject = reject
        self.unknown = unknown
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[ShapeLike], y: Iterable[Any]) -> Self:
        """Learn from shapes and their labels, which are all text or all numbers."""
        self._rejected_share()
        Comparison(self.measure)
        shapes = list_shapes(X)
        labels = check_labels(y, len(shapes))
        if not shapes:
            raise InputError("a classifier needs at least one example")
        if None in labels or len({isinstance(label, str) for label in labels}) > 1:
            raise InputError("every example needs a label, and the labels must be all text or all numbers")
        return self._learn(Gallery(shapes, labels, n_jobs=self.n_jobs))

    def predict(self, X: Iterable[ShapeLike]) -> Array:
        """The likeliest class of each shape or, with `reject`, `unknown`."""
        return self._labels(self._judge(X))

    def predict_proba(self, X: Iterable[ShapeLike]) -> Floats:
        """(n, classes): the chance of each of `classes_`, given that the shape is of one of them."""
        return self._judge(X).probabilities

    def predictions(self, X: Iterable[ShapeLike]) -> list[Prediction]:
        """Each shape's label with its probability and its nearest examples."""
        judged = self._judge(X)
        answers = []
        for label, chances, hits in zip(self._labels(judged).tolist(), judged.probabilities, judged.hits, strict=True):
            likeliest = self.classes_[chances.argmax()]
            neighbor = next(hit for hit in hits if hit.label == likeliest)
            answers.append(Prediction(label, float(chances.max()), neighbor, tuple(hits)))
        return answers

    def explain(self, shape: ShapeLike) -> Explanation:
        """Why one shape gets its class: the neighbour, and which limbs match."""
        skeleton = skeletonize(shape)
        [answer] = self.predictions([skeleton])
        neighbor = self.gallery_.shape(answer.neighbor.index)
        return Explanation(**vars(answer), match=match(skeleton, neighbor, mirror=self.mirror, measure=self.measure))

    def save(self, path: storage.FilePath) -> None:
        """Write the fitted classifier to one file."""
        check_is_fitted(self)
        examples = self.gallery_.to_stored()
        parameters = {name: np.asarray(value).item() for name, value in self.get_params().items()}
        learned = {f"voting_{name}": array for name, array in self._voting._asdict().items()}
        storage.save(path, KIND, examples.values | {"parameters": parameters}, examples.arrays | learned)

    @classmethod
    def load(cls, path: storage.FilePath) -> Self:
        """Open a saved classifier."""
        stored = storage.load(path, KIND, MAPPED_ARRAYS)
        voting = Voting._make(stored.arrays[f"voting_{name}"] for name in Voting._fields)
        classifier = cls(**stored.values["parameters"])
        return classifier._learn(Gallery.from_stored(stored), voting if is_current(stored.arrays) else None)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _learn(self, gallery: Gallery, voting: Voting | None = None) -> Self:
        names, classes = np.unique(gallery.labels, return_inverse=True)  # type: ignore[call-overload]
        if voting is None:
            voting = Voting.fit(
                gallery.neighbors(mirror=self.mirror, measure=self.measure, n_jobs=self.n_jobs), classes
            )
        self.classes_, self.gallery_, self._voting = names, gallery, voting
        self.priors_ = fit_priors(gallery, self.mirror, self.n_jobs) if self.priors else {}
        return self

    def _judge(self, shapes: Iterable[ShapeLike]) -> _Judged:
        check_is_fitted(self)
        queries = describe_all(shapes, self.n_jobs)
        hits = self.gallery_.search_all(
            queries, NEIGHBORS, mirror=self.mirror, measure=self.measure, n_jobs=self.n_jobs
        )
        size = (len(hits), min(NEIGHBORS, len(self.gallery_)))
        indexes: Integers = np.array([[hit.index for hit in own] for own in hits], int).reshape(size)
        found = NeighborGraph(indexes, np.reshape([[hit.distance for hit in own] for own in hits], size))
        scores = self._voting.scores(found) + penalties(self.priors_, self.classes_.tolist(), queries)
        return _Judged(hits, found, self._voting.probabilities(scores))

    def _labels(self, judged: _Judged) -> Array:
        labels = self.classes_[judged.probabilities.argmax(axis=1)]
        if not (share := self._rejected_share()):
            return labels
        alike = self.unknown is not None and isinstance(self.unknown, str) == (labels.dtype.kind == "U")
        labels = labels if alike else labels.astype(object)
        return np.where(
            self._voting.strangers(judged.found, share), np.array(self.unknown, None if alike else object), labels
        )

    def _rejected_share(self) -> float:
        if isinstance(self.reject, bool | np.bool_):
            return _USUAL_REJECTION * self.reject
        if not (isinstance(self.reject, Real) and 0 <= self.reject < 1):
            raise InputError(f"reject must be True, False, or a share from 0 up to 1, not {self.reject!r}")
        return self.reject
