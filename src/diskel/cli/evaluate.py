"""``diskel evaluate``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

import diskel
from diskel import report as reports
from diskel.classifier.validation import Splits, Validation
from diskel.cli.comparing import PLAIN, Comparing
from diskel.cli.head_start import expect_matching
from diskel.cli.inputs import LABELLED_BY_FOLDER, LabelledReader, origins
from diskel.cli.options import ALL_CORES, Picture, Report, Rerank, Workers
from diskel.cli.output import TABLE, Printing, rows_of
from diskel.core.arrays import Floats
from diskel.errors import InputError
from diskel.matching import Comparison, store_all
from diskel.retrieval import Hit, nearest_others, retrieval_scores
from diskel.retrieval.galleries.matrix import check_matrix_size, reranked
from diskel.shape import Folder, ShapeLike

_HITS_REPORTED = 8


def evaluate(
    folder: Path,
    /,
    *,
    rerank: Rerank = False,
    size: Annotated[bool, Parameter(negative="")] = False,
    each: Literal["class", "shape"] | None = None,
    report: Report = None,
    output: Picture = None,
    comparing: Comparing = PLAIN,
    reader: LabelledReader = LABELLED_BY_FOLDER,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """Score how well the shapes of a labelled folder are found and named, and list those that look mislabelled.

    Accuracy is that of the classifier, by five-fold cross-validation that never splits a group of the --labels table.
    For a class of c shapes, bullseye is the percentage of it among the 2c nearest, the query included; precision is
    its percentage of the c - 1 nearest others; and nearest is how often the nearest other belongs to it.

    Parameters
    ----------
    folder
        Shapes in a subfolder for each class, or with names like apple-12.gif.
    size
        Let size in pixels count for the classifier.
    each
        Print only a row for each class, or for each shape.
    output
        A confusion matrix to write, of the classifier's answers: .png, .svg or .pdf.
    """
    expect_matching()
    comparison = Comparison(**comparing.keywords())
    batch = reader.batch([folder], workers.jobs)
    sizes = {"shapes": len(batch.shapes), "classes": len({*batch.labels})}
    if sizes["classes"] == sizes["shapes"]:
        raise InputError(f"{folder}: no class has two shapes; give each a subfolder, or names like apple-12.gif")
    check_matrix_size(len(batch.shapes), len(batch.shapes))
    splits = Splits.of(batch.labels, batch.groups or None, len(batch.shapes))
    if output:
        from diskel.plot import canvas, confusion

        inches = confusion.confusion_size(sizes["classes"])  # Too many classes are refused before the work.
    with workers.started() as n_jobs:
        skeletons = diskel.skeletonize_all(batch.shapes, n_jobs=n_jobs) if report else []
        stored = store_all(skeletons or batch.shapes, n_jobs)
        distances = comparison.matrix(stored.descriptions, n_jobs=n_jobs)
    # The classifier takes no prior, so distances that one has lengthened are of no use to it.
    known = distances if comparison.prior is None else None
    validation = splits.validate(stored, Comparison(**comparison.settings()), size, workers.jobs, known)
    distances = reranked(distances) if rerank else distances

    scores = {"accuracy": validation.accuracy} | retrieval_scores(distances, batch.labels)._asdict()
    figures = {name: _percent(score) for name, score in scores.items()} | sizes
    classes, answers = rows_of(validation.by_class()), _answers(batch, validation, printing)
    if printing.table:
        classes = [row | {"accuracy": _percent(row["accuracy"]).rjust(len("accuracy"))} for row in classes]
    suspects = [answers[row] for row in validation.suspects]
    if each:
        printing.show(classes if each == "class" else answers)
    else:
        row = (figures if printing.table else scores | sizes) | {"failures": len(batch.failures)}
        more = {"failures": [*map(str, batch.failures)], "by_class": classes, "suspects": suspects}
        printing.show([row], json=row | more)
        for heading, rows in [("Classes, worst first", classes), ("These look mislabelled", suspects)]:
            if printing.table and rows:
                print(f"\n{heading}:")
                printing.show(rows)

    if output:
        ax = canvas.detached_axes(inches)
        canvas.save_picture(confusion.draw_confusion(batch.labels, validation.answers.tolist(), ax), output)
    if report:
        reports.write_rankings(
            report,
            f"Evaluation of {folder}",
            _rankings(batch, skeletons, distances, validation),
            skeletons.__getitem__,
            figures=figures,
            failures=batch.failures,
            suspects=validation.suspects,
            comparison=comparison,
            described=(skeletons, stored.descriptions),
            n_jobs=workers.jobs,
        )
    return int(bool(batch.failures))


def _percent(score: float) -> str:
    return f"{score:.2f}%"


def _answers(batch: Folder, validation: Validation, printing: Printing) -> list[dict[str, Any]]:
    columns = {"label": validation.labels, "answer": validation.answers, "probability": validation.probabilities}
    return [origin | row for origin, row in zip(origins(batch, printing), rows_of(columns), strict=True)]


def _rankings(
    batch: Folder, shapes: Sequence[ShapeLike], distances: Floats, validation: Validation
) -> "list[reports.Ranking]":
    rankings, answers = [], validation.answers.tolist()
    for query, others in enumerate(nearest_others(distances, _HITS_REPORTED).tolist()):
        hits = [Hit(other, batch.shapes[other].name, batch.labels[other], distances[query, other]) for other in others]
        rankings.append(reports.Ranking(shapes[query], hits, batch.labels[query], answers[query]))
    return rankings
