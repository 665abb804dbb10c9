"""What a prior has learned: as a table, a picture or a page."""

from pathlib import Path

from diskel.cli.inputs import AUTOMATIC, ShapeReader
from diskel.cli.options import ALL_CORES, Picture, Report, Workers
from diskel.cli.output import TABLE, Printing
from diskel.priors import ArticulationPrior, Trajectory
from diskel.priors.summary import section_rows, trajectory_rows


def show_prior(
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
    """List a prior's sections, and how each moves. --csv and --json add the mean and covariance of its poses.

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
    print_prior(loaded, trajectories, printing)
    if output:
        from diskel.plot import canvas
        from diskel.plot.priors import overview

        ax = canvas.detached_axes(overview.overview_size(loaded))
        canvas.save_picture(overview.draw_overview(loaded, ax), output)
    if report:
        from diskel.report.priors import write_prior

        write_prior(report, f"Articulation prior {prior.name}", loaded, trajectories)
    return int(failed)


def print_prior(prior: ArticulationPrior, trajectories: dict[str, Trajectory], printing: Printing) -> None:
    """Print a row for each section or, given a sequence, for its trajectory. A plain table has both."""
    about = {name: getattr(prior, name) for name in ("count", "mirror", "symmetric", "upright", "theta", "set_aside")}
    paths = {name: path.to_dict() for name, path in trajectories.items()}
    sections, followed = section_rows(prior, brief=printing.table), trajectory_rows(trajectories)
    if printing.table and followed:
        printing.show(sections)
        print()
    everything = about | {"sections": sections} | ({"trajectories": paths} if paths else {})
    printing.show(followed or sections, json=everything)
