"""``diskel prior``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from diskel.cli.inputs import origins, read_batch, titles
from diskel.cli.options import ALL_CORES, GroundOption, Picture, Report, Workers
from diskel.cli.output import JsonFlag, check_outputs, print_error, print_json, print_table
from diskel.errors import InputError
from diskel.priors import ArticulationPrior, Finding, Trajectory, read_declarations
from diskel.priors.summary import section_rows, trajectory_rows
from diskel.skeleton import skeletonize_all

app = App(name="prior", help="Learn which poses are likely, and judge shapes by that.")

Output = Parameter(name=["--output", "-o"])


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
    output: Annotated[Path, Output],
    mirror: bool = True,
    theta: float = 1.0,
    changes: Changes = _NO_CHANGES,
    ground: GroundOption = "auto",
    workers: Workers = ALL_CORES,
    as_json: JsonFlag = False,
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
    check_outputs([changes.declare], [output])
    batch = read_batch([path, *more], ground, workers.jobs, [output])
    with workers.started() as n_jobs:
        prior = ArticulationPrior.fit(batch.shapes, mirror=mirror, theta=theta, n_jobs=n_jobs)
    _save(changes.applied_to(prior), output, as_json)
    return int(bool(batch.failures))


@app.command(sort_key=1)
def update(
    prior: Path,
    /,
    *paths: Path,
    output: Annotated[Path | None, Output] = None,
    changes: Changes = _NO_CHANGES,
    ground: GroundOption = "auto",
    workers: Workers = ALL_CORES,
    as_json: JsonFlag = False,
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
    check_outputs([changes.declare], [output])
    if paths:
        batch = read_batch(paths, ground, workers.jobs, [output])
        with workers.started() as n_jobs:
            updated, failed = updated.update(batch.shapes, n_jobs=n_jobs), bool(batch.failures)
    _save(changes.applied_to(updated), output or prior, as_json)
    return int(failed)


@app.command(sort_key=2)
def show(
    prior: Path,
    /,
    *,
    sequence: Path | None = None,
    output: Picture = None,
    report: Report = None,
    ground: GroundOption = "auto",
    workers: Workers = ALL_CORES,
    as_json: JsonFlag = False,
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
    check_outputs([prior], [output, report])
    loaded, trajectories, failed = ArticulationPrior.load(prior), {}, False
    if sequence:
        batch = read_batch([sequence], ground, workers.jobs, [output, report])
        with workers.started() as n_jobs:
            trajectories, failed = loaded.trajectories(batch.shapes, n_jobs=n_jobs), bool(batch.failures)
    _print_prior(loaded, trajectories, as_json)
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
    ground: GroundOption = "auto",
    workers: Workers = ALL_CORES,
    as_json: JsonFlag = False,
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
    check_outputs([prior], [output])
    loaded, batch = ArticulationPrior.load(prior), read_batch([path, *more], ground, workers.jobs, [output])
    with workers.started() as n_jobs:
        skeletons = skeletonize_all(batch.shapes, n_jobs=n_jobs)
    plausibilities = loaded.plausibilities(skeletons, n_jobs=1).tolist()
    verdicts = zip(titles(batch), origins(batch), plausibilities, loaded.explanations(skeletons, n_jobs=1), strict=True)
    rows: list[dict[str, Any]] = []
    for title, origin, plausibility, findings in verdicts:
        if as_json:
            rows.append({**origin, "plausibility": plausibility, "sections": [one.to_dict() for one in findings]})
        else:
            rows += [{"shape": title, "plausibility": plausibility, **row} for row in _finding_rows(findings, explain)]
    (print_json if as_json else print_table)(rows)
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


def _save(prior: ArticulationPrior, path: Path, as_json: bool) -> None:
    prior.save(path)
    if prior.set_aside:
        print_error(f"set aside as unlike the other examples: {', '.join(prior.set_aside)}")
    _print_prior(prior, {}, as_json)


def _print_prior(prior: ArticulationPrior, trajectories: dict[str, Trajectory], as_json: bool) -> None:
    if as_json:
        about = {name: getattr(prior, name) for name in ("count", "mirror", "symmetric", "theta", "set_aside")}
        paths = {name: path.to_dict() for name, path in trajectories.items()}
        print_json(about | {"sections": section_rows(prior)} | ({"trajectories": paths} if paths else {}))
        return
    print_table(section_rows(prior))
    if trajectories:
        print()
        print_table(trajectory_rows(trajectories))
