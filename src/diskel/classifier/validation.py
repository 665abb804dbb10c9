"""Cross-validation that describes each shape, and aligns each pair, only once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from diskel.classifier.evidence.neighbors import Alignments, Neighbors, Shortlists
from diskel.classifier.evidence.traits import Traits, measure_traits
from diskel.classifier.holding_out import deal_folds, is_taught_elsewhere
from diskel.classifier.judging import Examples, Judge, Verdict
from diskel.classifier.labelling import number_groups, number_labels
from diskel.classifier.learning import learn
from diskel.core.arrays import Array, Floats, Integers
from diskel.core.batch import batches, map_on_threads
from diskel.errors import InputError
from diskel.matching import Comparison, Descriptions, StoredShapes, store_all
from diskel.shape import ShapeLike
from diskel.shape.batches import list_shapes

FOLDS = 5

_SURE = 0.8  # the probability of another class from which a label looks wrong
_AT_ONCE = 32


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
        sure = (self.answers != self.labels) & (self.probabilities >= _SURE) & is_taught_elsewhere(classes, self.folds)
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
    plan = Folds.deal(labels, groups, len(shapes))
    return plan.validate(store_all(shapes, n_jobs), comparison, size, n_jobs)


@dataclass(frozen=True)
class Folds:
    """Checked labels and groups of n shapes, and the fold of each."""

    names: Array
    classes: Integers
    groups: Integers
    folds: Integers

    @staticmethod
    def deal(labels: Iterable[Any], groups: Iterable[Any] | None, count: int) -> "Folds":
        """Refuse what cannot be cross-validated, before any work is done."""
        (names, classes), numbered = number_labels(labels, count), number_groups(groups, count)
        if not numbered.any():
            raise InputError("cross-validation needs at least two shapes, and two groups if there are groups")
        return Folds(names, classes, numbered, deal_folds(classes, numbered, FOLDS))

    def validate(
        self, shapes: StoredShapes, comparison: Comparison, size: bool, n_jobs: int | None, known: Floats | None = None
    ) -> Validation:
        """The (n, n) distances under the comparison may be `known` already."""
        traits = measure_traits(shapes, comparison.holes, n_jobs)
        alignments = _RememberedAlignments(shapes.descriptions, comparison, known)
        answers, chances = np.empty_like(self.classes), np.empty(shapes.size)
        for fold in np.unique(self.folds):
            taught, asked = np.flatnonzero(self.folds != fold), np.flatnonzero(self.folds == fold)
            present, classes = np.unique(self.classes[taught], return_inverse=True)
            groups = np.unique(self.groups[taught], return_inverse=True)[1]
            own, find = Traits._make(trait[taught] for trait in traits), partial(alignments.nearest_among, taught)
            examples = Examples(partial(_take, shapes, taught), comparison)
            model, _ = learn(own, shapes.descriptions.pixels[taught], classes, groups, find, size, n_jobs)
            judge = Judge(model, examples, None)
            rows = [asked[batch] for batch in batches(len(asked), _AT_ONCE)]
            judged = map_on_threads(partial(_judge, judge, shapes, traits, alignments, taught), rows, n_jobs)
            for row, verdict in zip(asked, (verdict for batch in judged for verdict in batch), strict=True):
                answers[row], chances[row] = present[verdict.probabilities.argmax()], verdict.probabilities.max()
        return Validation(self.names[self.classes], self.names[answers], chances, self.folds)


class _RememberedAlignments(Alignments):
    """Folds share most of their examples, and so most of the pairs that they ask about."""

    def __init__(self, shapes: Descriptions, comparison: Comparison, known: Floats | None) -> None:
        super().__init__(shapes, comparison)
        self._known = known
        self._asked: dict[int, Any] = {}
        self._posed: dict[int, Any] = {}

    def asked(self, pairs: Integers) -> Floats:
        return self._recall(self._asked, super().asked, pairs) if self._known is None else self._known[*pairs.T]

    def posed(self, pairs: Integers) -> Floats:
        return self._recall(self._posed, super().posed, pairs)

    def nearest_among(self, taught: Integers, rows: Integers, lists: Shortlists) -> Neighbors:
        return self.nearest(taught[rows], lists, taught)

    @staticmethod
    def _recall(memory: dict[int, Any], measure: Callable[[Integers], Floats], pairs: Integers) -> Floats:
        keys = (pairs.min(axis=1) << 32 | pairs.max(axis=1)).tolist()
        if new := [*{key for key in keys if key not in memory}]:
            memory.update(zip(new, measure(np.column_stack(np.divmod(new, 1 << 32))).tolist(), strict=True))
        return np.array([memory[key] for key in keys])


def _take(shapes: StoredShapes, taught: Integers, rows: Integers) -> StoredShapes:
    return shapes.take(taught[rows])


def _judge(
    judge: Judge, shapes: StoredShapes, traits: Traits, alignments: Alignments, taught: Integers, rows: Integers
) -> list[Verdict]:
    return judge.verdicts(shapes.take(rows), traits.take(rows), partial(alignments.nearest, rows, places=taught))
