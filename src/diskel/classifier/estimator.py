"""The classifier, with scikit-learn's interface."""

from collections.abc import Iterable
from typing import Any, Self

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from diskel.classifier.features.vectors import Features
from diskel.classifier.fitted import FittedClassifier
from diskel.classifier.parameters import Parameters
from diskel.classifier.predictions import Explanation, Prediction
from diskel.core.arrays import Array, Floats
from diskel.io.outputs import FilePath
from diskel.matching import Measure
from diskel.retrieval import Gallery
from diskel.retrieval.class_labels import Label
from diskel.shape import ShapeLike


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
    feature_weights_ : dict
        The share that each feature was found to deserve: margin, bends, layout, parts, region, upright, handed, size.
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
        return self._adopt(FittedClassifier.fit(Parameters(**self.get_params()), X, y, groups))

    def predict(self, X: Iterable[ShapeLike]) -> Array:
        """Give each shape the label of its likeliest class.

        Parameters
        ----------
        X : list of shapes, or stack of masks

        Returns
        -------
        (n,) array
            The likeliest class of each or, with `reject`, `unknown`.
        """
        return self._current().predict(X)

    def predict_proba(self, X: Iterable[ShapeLike]) -> Floats:
        """Give each class its probability.

        Parameters
        ----------
        X : list of shapes, or stack of masks

        Returns
        -------
        (n, classes) array
            The probability of each of `classes_`, given that the shape is of one of them.
        """
        return self._current().predict_proba(X)

    def predictions(self, X: Iterable[ShapeLike]) -> list[Prediction]:
        """Classify shapes, and give the examples that each answer rests on.

        Parameters
        ----------
        X : list of shapes, or stack of masks

        Returns
        -------
        list of Prediction
            Each shape's label, with its probability and its nearest examples.
        """
        return self._current().predictions(X)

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
        return self._current().explain(shape)

    def save(self, path: FilePath) -> None:
        """Write the fitted classifier to one file.

        Parameters
        ----------
        path : path
        """
        self._current().save(path)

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
        fitted = FittedClassifier.load(path)
        return cls(**vars(fitted.parameters))._adopt(fitted)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _adopt(self, fitted: FittedClassifier) -> Self:
        self._fitted, self.classes_, self.gallery_ = fitted, fitted.classes, fitted.gallery
        weights, priors = fitted.predictor.model.oriented.feature_weights, fitted.predictor.priors
        self.feature_weights_ = dict(zip(Features._fields, (weights / weights.sum()).tolist(), strict=True))
        self.priors_ = dict(zip(self.classes_.tolist(), priors.priors, strict=True)) if priors else {}
        return self

    def _current(self) -> FittedClassifier:
        """Any other parameter that has been set since fitting counts from the next fit."""
        check_is_fitted(self)
        return self._fitted.with_parameters(reject=self.reject, unknown=self.unknown, n_jobs=self.n_jobs)
