"""``diskel prior``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from diskel.cli.guard import Writes
from diskel.cli.inputs import AUTOMATIC, ShapeReader, origins
from diskel.cli.options import ALL_CORES, OUTPUT, Picture, Report, Workers
from diskel.cli.output import TABLE, Printing, print_error
from diskel.errors import InputError
from diskel.io.outputs import saved
from diskel.priors import ArticulationPrior, Finding, Trajectory, read_declarations
from diskel.priors.summary import section_rows, trajectory_rows
from diskel.skeleton import skeletonize_all

app = App(name="prior", help="Learn which poses are likely, and judge shapes by that.")

_PRIOR = saved("prior")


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
    mirror
        Whether a shape counts as the same as its mirror image; --no-mirror keeps left and right apart.
    theta
        The Mahalanobis distance between two poses at which matching halves the weight of their pair.
    """
    batch = reader.batch([path, *more], workers.jobs)
    with workers.started() as n_jobs:
        prior = ArticulationPrior.fit(batch.shapes, mirror=mirror, theta=theta, n_jobs=n_jobs)
    _save(changes.applied_to(prior), output, printing)
    return int(bool(batch.failures))


@app.command(sort_key=1)
def update(
    prior: Path,
    /,
    *paths: Path,
    output: Annotated[Path | None, Writes(_PRIOR, updates="prior"), OUTPUT] = None,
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
    """
    if not paths and changes == _NO_CHANGES:
        raise InputError("there is nothing to add: give examples, --rename or --declare")
    updated, failed = ArticulationPrior.load(prior), False
    if paths:
        batch = reader.batch(paths, workers.jobs)
        with workers.started() as n_jobs:
            updated, failed = updated.update(batch.shapes, n_jobs=n_jobs), bool(batch.failures)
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
        A picture to write of the ellipses, beside an example with its sections named: .png, .svg or .pdf.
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
    """Say how plausible each shape's pose is, and which of its limbs are unlikely.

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
        A picture to write of the least plausible shape, with its unlikely limbs marked: .png, .svg or .pdf.
    """
    loaded, batch = ArticulationPrior.load(prior), reader.batch([path, *more], workers.jobs)
    with workers.started() as n_jobs:
        skeletons = skeletonize_all(batch.shapes, n_jobs=n_jobs)
    plausibilities = loaded.plausibilities(skeletons, n_jobs=1).tolist()
    explanations = loaded.explanations(skeletons, n_jobs=1)
    rows: list[dict[str, Any]] = []
    for origin, plausibility, findings in zip(origins(batch, printing), plausibilities, explanations, strict=True):
        details = (
            [{"sections": [one.to_dict() for one in findings]}] if printing.json else _finding_rows(findings, explain)
        )
        rows += [{**origin, "plausibility": plausibility, **detail} for detail in details]
    printing.show(rows)
    if output:
        from diskel.plot import canvas, priors

        oddest = skeletons[plausibilities.index(min(plausibilities))]
        canvas.save_picture(priors.draw_explanation(loaded, oddest, canvas.detached_axes(priors.SHAPE_SIZE)), output)
    return int(bool(batch.failures))


def _finding_rows(findings: list[Finding], each: bool) -> list[dict[str, Any]]:
    if each:
        return [
            {"section": one.name, "status": one.status, "distance": one.distance, "chance": one.chance}
            for one in findings
        ]
    unlikely = (one.name + " missing" * (one.status == "missing") for one in findings if one.unlikely)
    return [{"unlikely": ", ".join(unlikely)}]


def _save(prior: ArticulationPrior, path: Path, printing: Printing) -> None:
    prior.save(path)
    if prior.set_aside:
        print_error(f"set aside as unlike the other examples: {', '.join(prior.set_aside)}")
    _print_prior(prior, {}, printing)


def _print_prior(prior: ArticulationPrior, trajectories: dict[str, Trajectory], printing: Printing) -> None:
    about = {name: getattr(prior, name) for name in ("count", "mirror", "symmetric", "theta", "set_aside")}
    paths = {name: path.to_dict() for name, path in trajectories.items()}
    sections, followed = section_rows(prior), trajectory_rows(trajectories)
    if printing.table and followed:
        printing.show(sections)
        print()
    printing.show(
        followed or sections, json=about | {"sections": sections} | ({"trajectories": paths} if paths else {})
    )
