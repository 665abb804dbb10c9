"""The classifier."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from diskel.classifier import saving
from diskel.classifier.doubt import are_strangers
from diskel.classifier.evidence.posing import ClassPriors
from diskel.classifier.evidence.traits import measure_traits
from diskel.classifier.judging import Examples, Judge, Verdict
from diskel.classifier.labelling import number_groups, number_labels
from diskel.classifier.learning import learn
from diskel.classifier.model import Model
from diskel.classifier.predictions import Explanation, Prediction
from diskel.core.arrays import Array, Floats, Integers
from diskel.core.batch import batches, map_in_parallel
from diskel.errors import InputError
from diskel.io import storage
from diskel.io.outputs import FilePath
from diskel.matching import Comparison, Measure, StoredShapes, match, store_all
from diskel.retrieval import Gallery, Hit
from diskel.retrieval.galleries.gallery import ON_DISK_ARRAYS
from diskel.retrieval.labels import Label
from diskel.shape import ShapeLike
from diskel.shape.batches import list_shapes
from diskel.skeleton import skeletonize

KIND = "classifier"

_USUAL_REJECTION = 0.05
_JUDGED_AT_ONCE = 32


class ShapeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns from labelled shapes what decides their classes. A scikit-learn estimator whose X is a list of shapes.

    It weighs the alignment with the nearest examples, fine and coarse stretches of outline, limbs, holes, and which way
    is up, by how well each names examples that are held out. A shape that is cut, partly hidden or joined to something
    else is named by the stretches of its outline that are left.

    Parameters
    ----------
    priors : bool
        Also learn an `ArticulationPrior` for each class, and let the likelihood of a shape's pose count.
    mirror, max_turn, holes, measure
        As in `match`. Whatever they are, the way that a shape stands can settle a close call, such as b or d.
    size : bool
        Let size in pixels count.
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
    trait_weights_ : dict
        The share that each trait was found to deserve: margin, bends, layout, parts, region, upright, handed, size.
    priors_ : dict
        The prior of each class; empty without `priors`.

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
        max_turn: float = 180,
        holes: bool = True,
        measure: Measure = "both",
        size: bool = False,
        reject: bool | float = False,
        unknown: Label = "none of these",
        n_jobs: int | None = -1,
    ) -> None:
        self.priors = priors
        self.mirror = mirror
        self.max_turn = max_turn
        self.holes = holes
        self.measure = measure
        self.size = size
        self.reject = reject
        self.unknown = unknown
        self.n_jobs = n_jobs

    def fit(
        self, X: Iterable[ShapeLike] | Gallery, y: Iterable[Any] | None = None, groups: Iterable[Any] | None = None
    ) -> Self:
        """Learn from shapes and their labels.

        Parameters
        ----------
        X : list of shapes, stack of masks, or Gallery
            A gallery's shapes are not described again.
        y : list of text or of numbers
            By default, the labels of a gallery.
        groups : list, optional
            Where each shape came from, such as a person or a video. A group is held out together, so the weights and
            probabilities are those that suit a new group.

        Returns
        -------
        ShapeClassifier
            This one.
        """
        self._rejected_share()
        self._comparison()
        given = X if isinstance(X, Gallery) else list_shapes(X)
        names, classes = number_labels(X.labels if y is None and isinstance(X, Gallery) else y, len(given))
        numbered = number_groups(groups, len(given))
        shapes = given.stored_shapes() if isinstance(given, Gallery) else store_all(given, self.n_jobs)
        return self._learn(Gallery.from_shapes(shapes, names[classes]), shapes, numbered)

    def predict(self, X: Iterable[ShapeLike]) -> Array:
        """Name shapes.

        Parameters
        ----------
        X : list of shapes, or stack of masks

        Returns
        -------
        (n,) array
            The likeliest class of each or, with `reject`, `unknown`.
        """
        judged = self._judge(X)
        return np.concatenate([self._labels([]), *map(self._labels, judged)])

    def predict_proba(self, X: Iterable[ShapeLike]) -> Floats:
        """Give each class its chance.

        Parameters
        ----------
        X : list of shapes, or stack of masks

        Returns
        -------
        (n, classes) array
            The chance of each of `classes_`, given that the shape is of one of them.
        """
        chances = [verdict.probabilities for verdicts in self._judge(X) for verdict in verdicts]
        return np.reshape(chances, (-1, len(self.classes_)))

    def predictions(self, X: Iterable[ShapeLike]) -> list[Prediction]:
        """Name shapes, and say why.

        Parameters
        ----------
        X : list of shapes, or stack of masks

        Returns
        -------
        list of Prediction
            Each shape's label, with its probability and its nearest examples.
        """
        judged, answers = self._judge(X), []
        names, labels = self.gallery_.names, self.gallery_.labels
        for verdicts in judged:
            for label, verdict in zip(self._labels(verdicts).tolist(), verdicts, strict=True):
                found = zip(verdict.rows.tolist(), verdict.distances.tolist(), strict=True)
                hits = tuple(Hit(row, names[row], labels[row], distance) for row, distance in found)
                neighbor = next(hit for hit in hits if hit.label == self.classes_[verdict.probabilities.argmax()])
                answers.append(Prediction(label, float(verdict.probabilities.max()), neighbor, hits, verdict.partial))
        return answers

    def explain(self, shape: ShapeLike) -> Explanation:
        """Show why one shape gets its class.

        Parameters
        ----------
        shape : path, array, image, polygon, Shape or Skeleton

        Returns
        -------
        Explanation
            Its neighbour, the limbs and stretches of outline that match, and the stretches that were set aside.
        """
        skeleton = skeletonize(shape)
        [answer] = self.predictions([skeleton])
        options: dict[str, Any] = self._examples.comparison.settings() | ({"measure": "both"} if answer.partial else {})
        found = match(skeleton, self.gallery_.shape(answer.neighbor.index), partial=answer.partial, **options)
        # The stored outline is a little simpler than the example, whose own description gave the distance.
        return Explanation(**vars(answer), match=replace(found, distance=answer.neighbor.distance))

    def save(self, path: FilePath) -> None:
        """Write the fitted classifier to one file.

        Parameters
        ----------
        path : path
        """
        check_is_fitted(self)
        examples, learned = self.gallery_.to_stored(), saving.pack(self._model, self._priors)
        parameters = {name: np.asarray(value).item() for name, value in self.get_params().items()}
        arrays = examples.arrays | learned.arrays | {"groups": self._groups}
        storage.save(path, KIND, examples.values | learned.values | {"parameters": parameters}, arrays)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Open a saved classifier. One that an earlier release saved learns again from its examples.

        Parameters
        ----------
        path : path

        Returns
        -------
        ShapeClassifier
        """
        stored = storage.load(path, KIND, ON_DISK_ARRAYS)
        classifier, gallery = cls(**stored.values["parameters"]), Gallery.from_stored(stored)
        groups, learned = stored.arrays.get("groups", np.arange(len(gallery))), saving.unpack(stored)
        if learned is None:
            return classifier._learn(gallery, gallery.stored_shapes(), groups)
        return classifier._keep(gallery, groups, *learned)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _comparison(self) -> Comparison:
        return Comparison(self.measure, self.mirror, max_turn=self.max_turn, holes=self.holes)

    def _learn(self, gallery: Gallery, shapes: StoredShapes, groups: Integers) -> Self:
        classes = number_labels(gallery.labels, len(gallery))[1]
        examples, traits = Examples(shapes.take, self._comparison()), measure_traits(shapes, self.holes, self.n_jobs)
        model, held = learn(
            traits, shapes.descriptions.pixels, classes, groups, examples.nearest_to_own, bool(self.size), self.n_jobs
        )
        priors = ClassPriors.fit(shapes, classes, held, self.mirror, self.n_jobs) if self.priors else None
        return self._keep(gallery, groups, model, priors)

    def _keep(self, gallery: Gallery, groups: Integers, model: Model, priors: ClassPriors | None) -> Self:
        self.classes_, self.gallery_ = number_labels(gallery.labels, len(gallery))[0], gallery
        self._examples = Examples(gallery.stored_shapes, self._comparison())
        self._groups, self._model, self._priors = groups, model, priors
        weights = model.as_taught.trait_weights
        self.trait_weights_ = dict(zip(model.landmarks._fields, (weights / weights.sum()).tolist(), strict=True))
        self.priors_ = dict(zip(self.classes_.tolist(), priors.priors, strict=True)) if priors else {}
        return self

    def _judge(self, shapes: Iterable[ShapeLike]) -> Iterator[list[Verdict]]:
        """A batch at a time, since the probabilities of many shapes for many classes can fill the memory."""
        check_is_fitted(self)
        queries = store_all(shapes, self.n_jobs)
        rows, judge = batches(queries.size, _JUDGED_AT_ONCE), Judge(self._model, self._examples, self._priors)
        return map_in_parallel(
            partial(_judge_batch, judge), map(queries.take, rows), "classifying", self.n_jobs, len(rows)
        )

    def _labels(self, verdicts: list[Verdict]) -> Array:
        labels = self.classes_[[verdict.probabilities.argmax() for verdict in verdicts]]
        if not (share := self._rejected_share()):
            return labels
        strangeness, nearest = np.reshape([(one.strangeness, one.least_distance) for one in verdicts], (-1, 2)).T
        alike = self.unknown is not None and isinstance(self.unknown, str) == (labels.dtype.kind == "U")
        unknown, labels = np.array(self.unknown, None if alike else object), labels if alike else labels.astype(object)
        return np.where(are_strangers(strangeness, nearest, self._model.strangeness, share), unknown, labels)

    def _rejected_share(self) -> float:
        if isinstance(self.reject, bool | np.bool_):
            return _USUAL_REJECTION * self.reject
        if not (isinstance(self.reject, Real) and 0 <= self.reject < 1):
            raise InputError(f"reject must be True, False, or a share from 0 up to 1, not {self.reject!r}")
        return self.reject


def _judge_batch(judge: Judge, queries: StoredShapes) -> list[Verdict]:
    traits = measure_traits(queries, judge.examples.comparison.holes, n_jobs=1).take(slice(None))
    return judge.verdicts(queries, traits, partial(judge.examples.nearest, queries))
