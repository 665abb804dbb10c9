"""``diskel evaluate``."""

from collections.abc import Sequence
from pathlib import Path

import diskel
from diskel import report as reports
from diskel.cli.inputs import AUTOMATIC, ShapeReader
from diskel.cli.options import ALL_CORES, PLAIN, Comparing, Picture, Report, Rerank, Workers
from diskel.cli.output import TABLE, Printing
from diskel.core.arrays import Floats
from diskel.errors import InputError
from diskel.matching import Comparison
from diskel.retrieval import Hit, nearest_others, retrieval_scores
from diskel.shape import Folder, ShapeLike

_HITS_REPORTED = 8


def evaluate(
    folder: Path,
    /,
    *,
    rerank: Rerank = False,
    report: Report = None,
    output: Picture = None,
    comparing: Comparing = PLAIN,
    reader: ShapeReader = AUTOMATIC,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """Score how well each shape of a labelled folder finds the others of its class.

    For a class of c shapes, bullseye is the percentage of it among the 2c nearest, the query included; precision is
    its percentage of the c - 1 nearest others; and nearest is how often the nearest other belongs to it.

    Parameters
    ----------
    folder
        Shapes in a subfolder for each class, or with names like apple-12.gif.
    output
        A confusion matrix to write, of each shape's nearest other: .png, .svg or .pdf.
    """
    options = comparing.keywords()
    batch = reader.batch([folder], workers.jobs)
    if len({*batch.labels}) == len(batch.labels):
        raise InputError(f"{folder}: no class has two shapes; give each a subfolder, or names like apple-12.gif")
    if output:
        from diskel.plot import canvas, confusion

        inches = confusion.confusion_size(len({*batch.labels}))  # Too many classes are refused before the work.
    with workers.started() as n_jobs:
        shapes: Sequence[ShapeLike] = diskel.skeletonize_all(batch.shapes, n_jobs=n_jobs) if report else batch.shapes
        distances = diskel.distance_matrix(shapes, rerank=rerank, n_jobs=n_jobs, **options)
    scores = retrieval_scores(distances, batch.labels)._asdict()
    sizes = {"shapes": len(shapes), "classes": len({*batch.labels})}
    figures = {name: f"{score:.2f}%" for name, score in scores.items()} | sizes
    row = (figures if printing.table else scores | sizes) | {"failures": len(batch.failures)}
    printing.show([row], json=row | {"failures": [*map(str, batch.failures)]})

    if output:
        answers = [batch.labels[other] for (other,) in nearest_others(distances, 1)]
        ax = canvas.detached_axes(inches)
        canvas.save_picture(confusion.draw_confusion(batch.labels, answers, ax), output)
    if report:
        reports.write_rankings(
            report,
            f"Evaluation of {folder}",
            _rankings(batch, shapes, distances),
            shapes.__getitem__,
            figures=figures,
            failures=batch.failures,
            comparison=Comparison(**options),
            n_jobs=workers.jobs,
        )
    return int(bool(batch.failures))


def _rankings(batch: Folder, shapes: Sequence[ShapeLike], distances: Floats) -> "list[reports.Ranking]":
    rankings = []
    for query, others in enumerate(nearest_others(distances, _HITS_REPORTED).tolist()):
        hits = [Hit(other, batch.shapes[other].name, batch.labels[other], distances[query, other]) for other in others]
        rankings.append(reports.Ranking(shapes[query], hits, batch.labels[query], hits[0].label))
    return rankings
