"""``diskel prior``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter
from cyclopts.validators import Number

from diskel.cli.guard import Writes
from diskel.cli.inputs import AUTOMATIC, ShapeReader, origins
from diskel.cli.options import ALL_CORES, OUTPUT, Picture, Report, Workers
from diskel.cli.output import TABLE, Printing, print_error
from diskel.errors import InputError
from diskel.io.outputs import saved
from diskel.priors import ArticulationPrior, Finding, Trajectory, read_declarations
from diskel.priors.summary import section_rows, trajectory_rows
from diskel.shape import Shape
from diskel.shape.batches import map_shapes

app = App(name="prior", help="Learn which poses are likely, and judge shapes by that.")

_PRIOR = saved("prior")
_MOST_DRAWN = 48


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Changes:
    """What the user sets.

    Parameters
    ----------
    rename
        A new name for a section, as OLD=NEW. May be repeated.
    declare
        A table that declares sections rigid, free or given. It uses the new names.
    """

    rename: Annotated[tuple[str, ...], Parameter(negative="")] = ()
    declare: Path | None = None

    def __post_init__(self) -> None:
        for change in self.rename:
            if "=" not in change:
                raise InputError(f"--rename takes OLD=NEW, not {change!r}")
        if self.declare:
            read_declarations(self.declare)  # A fault in it should not wait for the fit.

    def applied_to(self, prior: ArticulationPrior) -> ArticulationPrior:
        """The prior with its new names and declarations."""
        return prior.rename(dict(change.split("=", 1) for change in self.rename)).declare(self.declare)


_NO_CHANGES = Changes()


@app.command(sort_key=0)
def fit(
    path: Path,
    /,
    *more: Path,
    output: Annotated[Path, Writes(_PRIOR), OUTPUT],
    landmarks: Path | None = None,
    mirror: bool = True,
    theta: float = 1.0,
    changes: Changes = _NO_CHANGES,
    reader: ShapeReader = AUTOMATIC,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """Learn a prior from examples of one kind of thing.

    Parameters
    ----------
    path
        A file or a folder.
    more
        More of them.
    output
        The prior to write.
    landmarks
        A table of points marked on some of the examples, with the columns file, name, x and y.
    mirror
        Whether a shape counts as the same as its mirror image; --no-mirror keeps left and right apart.
    theta
        The Mahalanobis distance between two poses at which matching halves the weight of their limb.
    """
    batch = reader.batch([path, *more], workers.jobs)
    with workers.started() as n_jobs:
        prior = ArticulationPrior.fit(batch.shapes, landmarks, mirror=mirror, theta=theta, n_jobs=n_jobs)
    _save(changes.applied_to(prior), output, printing)
    return int(bool(batch.failures))


@app.command(sort_key=1)
def update(
    prior: Path,
    /,
    *paths: Path,
    output: Annotated[Path | None, Writes(_PRIOR, updates="prior"), OUTPUT] = None,
    landmarks: Path | None = None,
    changes: Changes = _NO_CHANGES,
    reader: ShapeReader = AUTOMATIC,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """Add examples, names or declarations to a prior.

    Parameters
    ----------
    prior
        A saved prior.
    paths
        Files or folders of more examples.
    output
        Where to write the result; by default, over the prior.
    landmarks
        A table of points marked on some of these examples, with the columns file, name, x and y.
    """
    if landmarks and not paths:
        raise InputError("--landmarks needs the examples that it marks; give them too, even if the prior has them")
    if not paths and changes == _NO_CHANGES:
        raise InputError("there is nothing to add: give examples, --rename or --declare")
    updated, failed = ArticulationPrior.load(prior), False
    if paths:
        batch = reader.batch(paths, workers.jobs)
        with workers.started() as n_jobs:
            updated, failed = updated.update(batch.shapes, landmarks, n_jobs=n_jobs), bool(batch.failures)
    _save(changes.applied_to(updated), output or prior, printing)
    return int(failed)


@app.command(sort_key=2)
def show(
    prior: Path,
    /,
    *,
    sequence: Path | None = None,
    output: Picture = None,
    report: Report = None,
    reader: ShapeReader = AUTOMATIC,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """List a prior's sections, and how each moves.

    Parameters
    ----------
    prior
        A saved prior.
    sequence
        A folder, or a file of several pages, through which to follow the sections.
    output
        A picture to write of the ellipses, and of the examples with their named limbs coloured: .png, .svg or .pdf.
    """
    loaded, trajectories, failed = ArticulationPrior.load(prior), {}, False
    if sequence:
        batch = reader.batch([sequence], workers.jobs)
        with workers.started() as n_jobs:
            trajectories, failed = loaded.trajectories(batch.shapes, n_jobs=n_jobs), bool(batch.failures)
    _print_prior(loaded, trajectories, printing)
    if output:
        from diskel.plot import canvas, priors

        canvas.save_picture(priors.draw_overview(loaded, canvas.detached_axes(priors.OVERVIEW_SIZE)), output)
    if report:
        from diskel.report.priors import write_prior

        write_prior(report, f"Articulation prior {prior.name}", loaded, trajectories)
    return int(failed)


@app.command(sort_key=3)
def score(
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
        details = (
            [{"sections": [one.to_dict() for one in findings]}] if printing.json else _finding_rows(findings, explain)
        )
        rows += [{**origin, "plausibility": plausibility, **detail} for detail in details]
    printing.show(rows)
    if output:
        from diskel.plot import canvas, priors

        oddest = batch.shapes[plausibilities.index(min(plausibilities))]
        canvas.save_picture(priors.draw_explanation(loaded, oddest, canvas.detached_axes(priors.SHAPE_SIZE)), output)
    return int(bool(batch.failures))


@app.command(sort_key=4, name="landmarks")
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
    batch = reader.batch([path, *more], workers.jobs)
    with workers.started() as n_jobs:
        found = [*map_shapes(loaded.landmarks, batch.shapes, "landmarks", n_jobs)]
    printing.show(
        {**origin, "landmark": name, "x": x, "y": y}
        for origin, points in zip(origins(batch, printing), found, strict=True)
        for name, (x, y) in points.items()
    )
    if output:
        from diskel.plot import canvas, priors, sheets

        shown = batch.shapes[:_MOST_DRAWN]
        ax = canvas.detached_axes(sheets.sheet_size(len(shown)))
        canvas.save_picture(priors.draw_landmarks(loaded, shown, ax, columns=sheets.COLUMNS), output)
    return int(bool(batch.failures))


@app.command(sort_key=5)
def sample(
    prior: Path,
    /,
    *,
    count: Annotated[int, Parameter(name=["--count", "-n"], validator=Number(gte=1))] = 12,
    seed: int = 0,
    output: Picture = None,
    printing: Printing = TABLE,
) -> None:
    """Make new shapes of the prior's kind. --csv and --json print their outlines, which diskel reads as shapes.

    Parameters
    ----------
    prior
        A saved prior.
    count
        How many.
    seed
        The same seed gives the same shapes.
    output
        A picture to write of the first 48: .png, .svg or .pdf.
    """
    loaded = ArticulationPrior.load(prior)
    shapes = loaded.sample(count, seed)
    if printing.table:
        judged = zip(shapes, loaded.plausibilities(shapes).tolist(), strict=True)
        printing.show(
            {"shape": shape.name, "area": shape.polygon.area, "plausibility": value} for shape, value in judged
        )
    else:
        points = (
            {"name": shape.name, "x": x, "y": y} for shape in shapes for x, y in shape.polygon.exterior.coords[:-1]
        )
        printing.show(points, json=_as_features(shapes) if printing.json else None)
    if output:
        from diskel.plot import canvas, sheets

        shown = shapes[:_MOST_DRAWN]
        ax = canvas.detached_axes(sheets.sheet_size(len(shown)))
        canvas.save_picture(sheets.draw_sheet(shown, ax, show="shape"), output)


def _as_features(shapes: list[Shape]) -> dict[str, Any]:
    geometries = ((shape.name, shape.polygon.__geo_interface__) for shape in shapes)
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": geometry} for name, geometry in geometries
    ]
    return {"type": "FeatureCollection", "features": features}


def _finding_rows(findings: list[Finding], each: bool) -> list[dict[str, Any]]:
    if each:
        return [
            {"section": one.name, "status": one.status, "distance": one.distance, "chance": one.chance}
            for one in findings
        ]
    unlikely = (one.name + " missing" * (one.status == "missing") for one in findings if one.unlikely)
    fault = next((one.fault[len(one.fault) // 2] for one in findings if one.fault is not None), None)
    return [{"unlikely": ", ".join(unlikely), "fault": fault}]


def _save(prior: ArticulationPrior, path: Path, printing: Printing) -> None:
    prior.save(path)
    if prior.set_aside:
        print_error(f"set aside as unlike the other examples: {', '.join(prior.set_aside)}")
    _print_prior(prior, {}, printing)


def _print_prior(prior: ArticulationPrior, trajectories: dict[str, Trajectory], printing: Printing) -> None:
    about = {name: getattr(prior, name) for name in ("count", "mirror", "symmetric", "upright", "theta", "set_aside")}
    paths = {name: path.to_dict() for name, path in trajectories.items()}
    sections, followed = section_rows(prior), trajectory_rows(trajectories)
    if printing.table and followed:
        printing.show(sections)
        print()
    printing.show(
        followed or sections, json=about | {"sections": sections} | ({"trajectories": paths} if paths else {})
    )
