"""A classifier that has been fitted. It does without scikit-learn, which takes longer to load than most jobs to do."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from diskel.classifier import saving
from diskel.classifier.encoding import encode_groups, encode_labels
from diskel.classifier.features.scaling import INVARIANT
from diskel.classifier.features.vectors import BATCH_SIZE, extract_all, extract_features
from diskel.classifier.model import Model
from diskel.classifier.parameters import Parameters
from diskel.classifier.predicting.novelty import are_rejected
from diskel.classifier.predicting.partial import PartialSearch
from diskel.classifier.predicting.predictor import Decision, Predictor, Queries
from diskel.classifier.predictions import Explanation, Prediction
from diskel.classifier.voting.aligner import Aligner
from diskel.classifier.voting.nearest import ExampleSearch
from diskel.core.arrays import Array, Floats, Integers
from diskel.core.batch import batches, map_in_parallel
from diskel.core.blas import single_threaded_blas
from diskel.io import storage
from diskel.matching import Descriptions, StoredShapes, describe, match, store, store_all
from diskel.matching.fragments.contours import Contours
from diskel.matching.matches import match_pairs
from diskel.retrieval import Gallery, Hit
from diskel.retrieval.galleries.gallery import ON_DISK_ARRAYS
from diskel.shape import ShapeLike
from diskel.shape.batches import list_shapes
from diskel.skeleton import skeletonize

if TYPE_CHECKING:
    from diskel.classifier.training.class_priors import ClassPriors

KIND = "classifier"


@dataclass(frozen=True, eq=False)
class FittedClassifier:
    """The work behind `ShapeClassifier`, whose methods of the same names document these."""

    parameters: Parameters
    gallery: Gallery  # the examples
    classes: Array  # their distinct labels, in order
    groups: Integers
    predictor: Predictor

    @classmethod
    def fit(
        cls,
        parameters: Parameters,
        examples: Iterable[ShapeLike] | Gallery,
        labels: Iterable[Any] | None = None,
        groups: Iterable[Any] | None = None,
    ) -> "FittedClassifier":
        """Bad labels and groups are refused before any shape is described."""
        given = examples if isinstance(examples, Gallery) else list_shapes(examples)
        labels = given.labels if labels is None and isinstance(given, Gallery) else labels
        (classes, numbers), group_numbers = encode_labels(labels, len(given)), encode_groups(groups, len(given))
        shapes = given.stored_shapes() if isinstance(given, Gallery) else store_all(given, parameters.n_jobs)
        model, priors = _learn(parameters, shapes, numbers, group_numbers)
        return cls._assemble(parameters, Gallery.from_shapes(shapes, classes[numbers]), group_numbers, model, priors)

    @classmethod
    def load(cls, path: storage.FilePath) -> "FittedClassifier":
        """One that an earlier release saved learns again from its examples."""
        stored = storage.load(path, KIND, ON_DISK_ARRAYS)
        parameters, gallery = Parameters(**stored.values["parameters"]), Gallery.from_stored(stored)
        groups, learned = stored.arrays.get("groups", np.arange(len(gallery))), saving.unpack(stored)
        if learned is None:
            _, numbers = encode_labels(gallery.labels, len(gallery))
            learned = _learn(parameters, gallery.stored_shapes(), numbers, groups)
        return cls._assemble(parameters, gallery, groups, *learned)

    def save(self, path: storage.FilePath) -> None:
        """Write the examples and all that was learned from them."""
        examples, learned = self.gallery.to_stored(), saving.pack(self.predictor.model, self.predictor.priors)
        parameters = {name: np.asarray(value).item() for name, value in vars(self.parameters).items()}
        arrays = examples.arrays | learned.arrays | {"groups": self.groups}
        storage.save(path, KIND, examples.values | learned.values | {"parameters": parameters}, arrays)

    def with_parameters(self, **changes: Any) -> "FittedClassifier":
        """With other values of `reject`, `unknown` or `n_jobs`, on which learning does not depend."""
        return replace(self, parameters=replace(self.parameters, **changes))

    def predict(self, shapes: Iterable[ShapeLike]) -> Array:
        """(n,) labels."""
        decided = self._decide(store_all(shapes, self.parameters.n_jobs))
        return np.concatenate([self._labels([]), *map(self._labels, decided)])

    def predict_proba(self, shapes: Iterable[ShapeLike]) -> Floats:
        """(n, classes)."""
        decided = self._decide(store_all(shapes, self.parameters.n_jobs))
        return np.reshape([one.probabilities for batch in decided for one in batch], (-1, len(self.classes)))

    def predictions(self, shapes: Iterable[ShapeLike]) -> list[Prediction]:
        """One for each shape."""
        return self._predictions(store_all(shapes, self.parameters.n_jobs))

    def explain(self, shape: ShapeLike) -> Explanation:
        """The prediction for one shape, with its match to its neighbour."""
        comparison = self.parameters.comparison()
        holes = None if comparison.holes else False
        skeleton = skeletonize(shape, holes=holes)
        query = store(skeleton)
        [answer] = self._predictions(query)
        example = skeletonize(self.gallery.shape(answer.neighbor.index), holes=holes)
        if answer.partial:
            found = match(skeleton, example, partial=True, mirror=comparison.mirror, max_turn=comparison.max_turn)
        else:
            described = Descriptions.join([query.descriptions, describe(example)])
            [found] = match_pairs(comparison, [skeleton, example], described, np.array([[0, 1]]))
        # The stored outline is a little simpler than the example, whose own description gave the distance.
        return Explanation(**vars(answer), match=replace(found, distance=answer.neighbor.distance))

    @classmethod
    def _assemble(
        cls, parameters: Parameters, gallery: Gallery, groups: Integers, model: Model, priors: "ClassPriors | None"
    ) -> "FittedClassifier":
        reduced = model.examples.reduced[:, INVARIANT]
        search = PartialSearch(partial(_contours_of, gallery), reduced, parameters.comparison())
        classes, _ = encode_labels(gallery.labels, len(gallery))
        return cls(parameters, gallery, classes, groups, Predictor(model, search, priors))

    def _predictions(self, queries: StoredShapes) -> list[Prediction]:
        names, labels, answers = self.gallery.names, self.gallery.labels, []
        for decisions in self._decide(queries):
            for label, decision in zip(self._labels(decisions).tolist(), decisions, strict=True):
                found = zip(decision.rows.tolist(), decision.distances.tolist(), strict=True)
                hits = tuple(Hit(row, names[row], labels[row], distance) for row, distance in found)
                neighbor = next(hit for hit in hits if hit.label == self.classes[decision.likeliest])
                answers.append(Prediction(label, float(decision.probabilities.max()), neighbor, hits, decision.partial))
        return answers

    def _decide(self, queries: StoredShapes) -> Iterator[list[Decision]]:
        """A batch at a time, since the probabilities of many shapes for many classes can fill the memory."""
        rows, n_jobs = batches(queries.size, BATCH_SIZE), self.parameters.n_jobs
        with single_threaded_blas():
            yield from map_in_parallel(self._decide_batch, map(queries.take, rows), "classifying", n_jobs, len(rows))

    def _decide_batch(self, queries: StoredShapes) -> list[Decision]:
        count, contours = len(self.gallery), Contours.of(queries)

        def descriptions(numbers: Integers) -> Descriptions:
            """The queries are numbered after the examples."""
            examples, own = np.split(numbers, [numbers.searchsorted(count)])
            taken = self.gallery.stored_shapes(examples.tolist()).descriptions
            return Descriptions.join([taken, queries.descriptions.take(own - count)])

        aligner = Aligner(descriptions, self.parameters.comparison(), n_jobs=1)
        search = ExampleSearch(aligner, count + np.arange(queries.size), np.arange(count))
        features = extract_features(queries, contours, self.parameters.holes)
        return self.predictor.decide(Queries(queries.descriptions, contours, features.take(slice(None)), search))

    def _labels(self, decisions: list[Decision]) -> Array:
        labels = self.classes[[decision.likeliest for decision in decisions]]
        if not (share := self.parameters.rejected_share()):
            return labels
        novelty, least = np.reshape([(one.novelty, one.least_distance) for one in decisions], (-1, 2)).T
        rejected = are_rejected(novelty, least, self.predictor.model.held_out_novelty, share)
        unknown = self.parameters.unknown
        if unknown is None or isinstance(unknown, str) != (labels.dtype.kind == "U"):  # Numbers must not become text.
            return np.where(rejected, np.array(unknown, object), labels.astype(object))
        return np.where(rejected, unknown, labels)


def _learn(
    parameters: Parameters, shapes: StoredShapes, classes: Integers, groups: Integers
) -> "tuple[Model, ClassPriors | None]":
    # Opening a saved classifier need not wait for the solvers, nor one without priors for those.
    from diskel.classifier.training.train import LabelledExamples, train

    n_jobs, rows = parameters.n_jobs, np.arange(shapes.size)
    search = ExampleSearch(Aligner(shapes.descriptions.take, parameters.comparison(), n_jobs), rows, rows)
    with single_threaded_blas():
        features = extract_all(shapes, parameters.holes, n_jobs)
        examples = LabelledExamples(features, shapes.descriptions.pixels, classes, groups, search)
        model, held_out = train(examples, bool(parameters.size), n_jobs)
        if not parameters.priors:
            return model, None
        from diskel.classifier.training.class_priors import ClassPriors

        return model, ClassPriors.fit(shapes, classes, held_out, parameters.mirror, n_jobs)


def _contours_of(gallery: Gallery, rows: Integers) -> Contours:
    return Contours.of(gallery.stored_shapes(rows.tolist()))
