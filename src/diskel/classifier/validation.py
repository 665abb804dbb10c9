"""Cross-validation whose folds share every shape's description and features, and every pair's alignments.

All of those depend on the shapes alone. Whatever depends on a set of examples, such as the scaling of features, each
fold learns from its own.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from diskel.classifier.encoding import encode_groups, encode_labels
from diskel.classifier.features.scaling import INVARIANT
from diskel.classifier.features.vectors import BATCH_SIZE, Features, extract_features
from diskel.classifier.predicting.partial import PartialSearch
from diskel.classifier.predicting.predictor import Predictor, Queries
from diskel.classifier.training.folds import assign_folds, has_classmate_elsewhere
from diskel.classifier.training.train import LabelledExamples, train
from diskel.classifier.voting.aligner import Aligner
from diskel.classifier.voting.nearest import ExampleSearch
from diskel.core.arrays import Array, Floats, Integers, join_rows
from diskel.core.batch import batches, map_in_parallel, map_on_threads
from diskel.core.blas import single_threaded_blas
from diskel.errors import InputError
from diskel.matching import Comparison, Descriptions, StoredShapes, store_all
from diskel.matching.fragments.contours import Contours
from diskel.shape import ShapeLike
from diskel.shape.batches import list_shapes

_FOLDS = 5
_SURE = 0.8  # the probability of another class from which a label looks wrong


@dataclass(frozen=True, eq=False)
class Validation:
    """What a classifier answered for each of n shapes, when taught without it.

    Attributes
    ----------
    labels, answers : (n,) arrays
    probabilities : (n,) array
        Those of the answers.
    folds : (n,) array of int
        Which shapes were held out together.
    """

    labels: Array
    answers: Array
    probabilities: Floats
    folds: Integers

    @property
    def accuracy(self) -> float:
        """The percentage of right answers."""
        return 100 * float(np.mean(self.answers == self.labels))

    @property
    def suspects(self) -> list[int]:
        """The shapes that look mislabelled, surest first: their class was taught, yet another got 80% or more."""
        classes = np.unique(self.labels, return_inverse=True)[1]
        answerable = has_classmate_elsewhere(classes, self.folds)
        sure = answerable & (self.answers != self.labels) & (self.probabilities >= _SURE)
        return sorted(np.flatnonzero(sure).tolist(), key=lambda row: -self.probabilities[row])

    def by_class(self) -> dict[str, list[Any]]:
        """Score each class.

        Returns
        -------
        dict of columns
            ``class``, its number of ``shapes``, their ``accuracy`` in percent, and the class that they were most often
            ``taken for``, or None. The worst class comes first.
        """
        rows = []
        for label in np.unique(self.labels).tolist():
            answers = self.answers[self.labels == label]
            wrong, counts = np.unique(answers[answers != label], return_counts=True)
            mistake = wrong[counts.argmax()].item() if len(wrong) else None
            rows.append((label, len(answers), 100 * float(np.mean(answers == label)), mistake))
        columns = zip(*sorted(rows, key=lambda row: row[2]), strict=True)
        return dict(zip(("class", "shapes", "accuracy", "taken for"), map(list, columns), strict=True))


def cross_validate(
    shapes: Iterable[ShapeLike],
    labels: Iterable[Any],
    groups: Iterable[Any] | None = None,
    *,
    size: bool = False,
    n_jobs: int | None = -1,
    **options: Any,
) -> Validation:
    """Name each shape by a `ShapeClassifier` that was taught four fifths of the others.

    Parameters
    ----------
    shapes : list of shapes, or stack of masks
    labels : list of text or of numbers
    groups : list, optional
        Where each shape came from, such as a person or a video. A group is never split between teaching and testing.
    size, n_jobs
        As for `ShapeClassifier`.
    **options
        `mirror`, `max_turn`, `holes` and `measure`, as in `match`.

    Returns
    -------
    Validation

    Examples
    --------
    >>> bars = [[(0, 0), (length, 0), (length, 9), (0, 9)] for length in (60, 75, 90)]
    >>> wedges = [[(0, 0), (length, 0), (0, 30)] for length in (30, 40, 50)]
    >>> cross_validate(bars + wedges, ["bar"] * 3 + ["wedge"] * 3).accuracy
    100.0
    """
    comparison, shapes = Comparison(**options), list_shapes(shapes)
    splits = Splits.of(labels, groups, len(shapes))
    return splits.validate(store_all(shapes, n_jobs), comparison, size, n_jobs)


class _SharedWork(NamedTuple):
    """What all folds use of n shapes."""

    descriptions: Descriptions
    contours: Contours
    features: Features
    comparison: Comparison
    aligner: Aligner

    def queries(self, rows: Integers, examples: Integers) -> Queries:
        search = ExampleSearch(self.aligner, rows, examples)
        return Queries(self.descriptions.take(rows), self.contours.take(rows), self.features.take(rows), search)


@dataclass(frozen=True)
class Splits:
    """The checked labels and groups of n shapes, and the fold of each."""

    labels: Array
    groups: Integers
    folds: Integers

    @staticmethod
    def of(labels: Iterable[Any], groups: Iterable[Any] | None, count: int) -> "Splits":
        """Refuse what cannot be cross-validated, before any work is done."""
        (classes, numbers), group_numbers = encode_labels(labels, count), encode_groups(groups, count)
        if not group_numbers.any():
            raise InputError("cross-validation needs at least two shapes, and two groups if there are groups")
        return Splits(classes[numbers], group_numbers, assign_folds(numbers, group_numbers, _FOLDS))

    def validate(
        self, shapes: StoredShapes, comparison: Comparison, size: bool, n_jobs: int | None, matrix: Floats | None = None
    ) -> Validation:
        """The (n, n) `matrix` of distances under the comparison may be known already."""
        rows, measure = batches(shapes.size, BATCH_SIZE), partial(_extract_batch, comparison.holes)
        aligner = Aligner(shapes.descriptions.take, comparison, n_jobs, matrix)
        answers, probabilities = np.empty_like(self.labels), np.empty(shapes.size)

        def answer_fold(fold: int) -> None:
            training, test = np.flatnonzero(self.folds != fold), np.flatnonzero(self.folds == fold)
            classes, predictor = np.unique(self.labels[training]), self._fit(shared, training, size, n_jobs)

            def answer_batch(batch: Integers) -> None:
                for row, decision in zip(batch, predictor.decide(shared.queries(batch, training)), strict=True):
                    answers[row], probabilities[row] = classes[decision.likeliest], decision.probabilities.max()

            map_on_threads(answer_batch, [*map(test.take, batches(len(test), BATCH_SIZE))], n_jobs)

        with single_threaded_blas():
            measured = map_in_parallel(measure, map(shapes.take, rows), "measuring", n_jobs, len(rows))
            contours, features = zip(*measured, strict=True)
            shared = _SharedWork(shapes.descriptions, join_rows(contours), join_rows(features), comparison, aligner)
            map_on_threads(answer_fold, np.unique(self.folds).tolist(), n_jobs)
        return Validation(self.labels, answers, probabilities, self.folds)

    def _fit(self, shared: _SharedWork, rows: Integers, size: bool, n_jobs: int | None) -> Predictor:
        classes, groups = (np.unique(column[rows], return_inverse=True)[1] for column in (self.labels, self.groups))
        features, search = shared.features.take(rows, np.float16), ExampleSearch(shared.aligner, rows, rows)
        examples = LabelledExamples(features, shared.descriptions.pixels[rows], classes, groups, search)
        model, _ = train(examples, size, n_jobs)
        reduced = model.examples.reduced[:, INVARIANT]
        return Predictor(model, PartialSearch(lambda own: shared.contours.take(rows[own]), reduced, shared.comparison))


def _extract_batch(holes: bool, shapes: StoredShapes) -> tuple[Contours, Features]:
    contours = Contours.of(shapes)
    return contours, extract_features(shapes, contours, holes)
