"""``diskel classify``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from diskel import report as reports
from diskel.classifier import Prediction
from diskel.classifier.fitted import FittedClassifier
from diskel.classifier.parameters import Parameters
from diskel.cli.guard import Writes
from diskel.cli.head_start import expect_matching
from diskel.cli.inputs import LABELLED_BY_FOLDER, LabelledReader, is_saved, origins
from diskel.cli.options import ALL_CORES, Report, Workers
from diskel.cli.output import TABLE, Printing
from diskel.errors import InputError
from diskel.io import storage
from diskel.io.outputs import saved
from diskel.matching import Measure
from diskel.retrieval import Gallery
from diskel.shape import Folder

_HITS_REPORTED = 8


def classify(
    examples: Path,
    /,
    *queries: Path,
    save: Annotated[Path | None, Writes(saved("classifier"))] = None,
    reject: Annotated[bool, Parameter(negative="")] = False,
    priors: bool | None = None,
    measure: Measure | None = None,
    mirror: bool | None = None,
    max_turn: float | None = None,
    holes: bool | None = None,
    size: bool | None = None,
    report: Report = None,
    reader: LabelledReader = LABELLED_BY_FOLDER,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """Give each shape the class of the examples that it is most like.

    Parameters
    ----------
    examples
        A labelled folder, a gallery from diskel index, or a classifier from --save.
    queries
        Files or folders of shapes to classify.
    save
        Save the classifier, so that later runs need not learn again.
    reject
        Answer "none of these" for a shape unlike any class.
    priors
        Whether to learn how each class's limbs move, and let that count.
    measure
        What the distance weighs; by default, both.
    mirror
        Whether a shape counts as the same as its mirror image, as it does by default.
    max_turn
        How many degrees either way a shape may be turned at no cost; by default, 180.
    holes
        Whether holes count, as they do by default.
    size
        Whether size in pixels counts; by default it does not.
    """
    if not queries and not save:
        raise InputError("give some shapes to classify, or --save FILE")
    expect_matching()
    choices = {
        "priors": priors,
        "measure": measure,
        "mirror": mirror,
        "max_turn": max_turn,
        "holes": holes,
        "size": size,
    }
    choices = {name: value for name, value in choices.items() if value is not None}
    batch = reader.queries(queries, workers.jobs, examples) if queries else Folder()
    known = Folder() if is_saved(examples) else reader.batch([examples], workers.jobs)
    failures = [*known.failures, *batch.failures]

    with workers.started() as n_jobs:
        classifier = _classifier(examples, known, choices, n_jobs)
        classifier = classifier.with_parameters(reject=classifier.parameters.reject or reject)
        if save:
            classifier.save(save)
        predictions = classifier.predictions(batch.shapes) if batch.shapes else []
    classes = {*classifier.classes.tolist()}
    sizes = {"examples": len(classifier.gallery), "classes": len(classes)}
    if queries or not printing.table:
        _show(predictions, batch, classes, printing)
    else:
        printing.show([{"classifier": str(save), **sizes, "failures": len(failures)}])

    if report:
        rankings = [
            reports.Ranking(shape, one.hits[:_HITS_REPORTED], label if label in classes else None, one.label)
            for shape, label, one in zip(batch.shapes, batch.labels, predictions, strict=True)
        ]
        reports.write_rankings(
            report,
            f"Classification by {examples}",
            rankings,
            classifier.gallery.shape,
            figures=sizes | reports.tally(rankings),
            failures=failures,
            comparison=classifier.parameters.comparison(),
            n_jobs=workers.jobs,
        )
    return int(bool(failures))


def _classifier(path: Path, known: Folder, choices: dict[str, Any], n_jobs: int) -> FittedClassifier:
    """Learn from the shapes that were read from a path or, if there are none, open the file that it names."""
    parameters = Parameters(**choices, n_jobs=n_jobs)
    if known.shapes:
        return FittedClassifier.fit(parameters, known.shapes, known.labels, known.groups or None)
    if storage.kind_of(path) == "gallery":
        return FittedClassifier.fit(parameters, Gallery.load(path))
    opened = FittedClassifier.load(path)
    for name, value in choices.items():
        if (own := getattr(opened.parameters, name)) != value:
            raise InputError(f"{path}: was saved with {name}={own}; to change that, give its examples")
    return opened.with_parameters(n_jobs=n_jobs)


def _show(predictions: list[Prediction], batch: Folder, classes: set[Any], printing: Printing) -> None:
    rows, records = [], []
    for origin, one in zip(origins(batch, printing), predictions, strict=True):
        answer = {**origin, "label": one.label, "probability": one.probability}
        records.append(answer | {"neighbor": asdict(one.neighbor), "partial": one.partial})
        if printing.table and one.label not in classes:
            answer["probability"] = None  # That of the refused class would read as that of "none of these".
        reason = {"most like": one.neighbor.name, "distance": one.neighbor.distance, "partial": one.partial}
        rows.append(answer | reason)
    printing.show(rows, json=records)
