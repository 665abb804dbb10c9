"""The commands that apply a prior to shapes."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from diskel.cli.head_start import expect_matching
from diskel.cli.inputs import AUTOMATIC, ShapeReader, origins
from diskel.cli.options import ALL_CORES, Picture, Workers
from diskel.cli.output import TABLE, Printing
from diskel.core.arrays import Floats
from diskel.errors import InputError
from diskel.priors import ArticulationPrior, Finding
from diskel.priors.judging.explanation import BODY
from diskel.shape.batches import map_shapes

_MOST_DRAWN = 48


def score_shapes(
    prior: Path,
    path: Path,
    /,
    *more: Path,
    explain: Annotated[bool, Parameter(negative="")] = False,
    output: Picture = None,
    reader: ShapeReader = AUTOMATIC,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """Say how plausible each shape is, and where its fault lies.

    Parameters
    ----------
    prior
        A saved prior.
    path
        A file or a folder.
    more
        More of them.
    explain
        Print a row for each section. JSON always has them.
    output
        A picture to write of the least plausible shape, with its fault marked: .png, .svg or .pdf.
    """
    loaded, batch = ArticulationPrior.load(prior), reader.batch([path, *more], workers.jobs)
    with workers.started() as n_jobs:
        judged = loaded.assess(batch.shapes, n_jobs=n_jobs)
        plausibilities, explanations = judged.plausibilities.tolist(), judged.explanations
    rows: list[dict[str, Any]] = []
    for origin, plausibility, findings in zip(origins(batch, printing), plausibilities, explanations, strict=True):
        details = _details(findings, explain, printing)
        rows += [{**origin, "plausibility": plausibility, **detail} for detail in details]
    printing.show(rows)
    if output:
        from diskel.plot import canvas
        from diskel.plot.priors import limbs

        oddest = batch.shapes[plausibilities.index(min(plausibilities))]
        canvas.save_picture(limbs.draw_explanation(loaded, oddest, canvas.detached_axes(limbs.SHAPE_SIZE)), output)
    return int(bool(batch.failures))


def find_landmarks(
    prior: Path,
    path: Path,
    /,
    *more: Path,
    output: Picture = None,
    reader: ShapeReader = AUTOMATIC,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """Find on each shape the points that were marked on the prior's examples.

    Parameters
    ----------
    prior
        A saved prior that was fitted with --landmarks.
    path
        A file or a folder.
    more
        More of them.
    output
        A picture to write of the first 48 shapes with their landmarks: .png, .svg or .pdf.
    """
    loaded = ArticulationPrior.load(prior)
    if not loaded.landmark_names:
        raise InputError(f"{prior}: has no landmarks; give --landmarks to prior fit or prior update")
    expect_matching()
    batch = reader.batch([path, *more], workers.jobs)
    with workers.started() as n_jobs:
        found = [*map_shapes(loaded.landmarks, batch.shapes, "landmarks", n_jobs)]
    printing.show(
        {**origin, "landmark": name, "x": x, "y": y}
        for origin, points in zip(origins(batch, printing), found, strict=True)
        for name, (x, y) in points.items()
    )
    if output:
        from diskel.plot import canvas, sheets
        from diskel.plot.priors import limbs

        shown = batch.shapes[:_MOST_DRAWN]
        ax = canvas.detached_axes(sheets.sheet_size(len(shown)))
        canvas.save_picture(limbs.draw_landmarks(loaded, shown, ax, columns=sheets.COLUMNS), output)
    return int(bool(batch.failures))


def _details(findings: list[Finding], explain: bool, printing: Printing) -> list[dict[str, Any]]:
    """The rest of the row or rows about one shape."""
    if printing.json:
        return [{"sections": [one.to_dict() for one in findings]}]
    if explain:
        return [
            {"section": one.name, "status": one.status, "distance": one.distance, "chance": one.chance}
            | {"unlikely": one.unlikely, "fault": _fault_point([one])}
            for one in findings or [Finding(BODY, "present", None, 1)]
        ]
    unlikely = (one.name + " missing" * (one.status == "missing") for one in findings if one.unlikely)
    return [{"unlikely": ", ".join(unlikely), "fault": _fault_point(findings)}]


def _fault_point(findings: list[Finding]) -> Floats | None:
    return next((one.fault[len(one.fault) // 2] for one in findings if one.fault is not None), None)
