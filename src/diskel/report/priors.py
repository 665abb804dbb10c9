"""A page that shows what a prior has learned."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from diskel.io.outputs import FilePath
from diskel.plot.canvas import detached_axes
from diskel.plot.priors import shape_space
from diskel.plot.priors.limbs import draw_limbs
from diskel.plot.priors.overview import draw_overview, overview_size
from diskel.plot.priors.poses import draw_all_poses
from diskel.plot.priors.trajectories import draw_trajectories, trajectories_size
from diskel.plot.sheets import sheet_size
from diskel.priors import ArticulationPrior, Trajectory
from diskel.priors.summary import section_rows, trajectory_rows
from diskel.report.drawings import picture
from diskel.report.markup import section, table, tiles
from diskel.report.page import write_page

_ODDEST_SHOWN = 6


def write_prior(
    path: FilePath, title: str, prior: ArticulationPrior, trajectories: Mapping[str, Trajectory] | None = None
) -> None:
    """Write a page with a prior's limbs, their poses, its principal components and its oddest examples.

    Parameters
    ----------
    path : path
    title : str
    prior : ArticulationPrior
    trajectories : dict of Trajectory, optional
        A sequence to show too, as `ArticulationPrior.trajectories` gives it.

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> write_prior("cat.html", "A cat", diskel.ArticulationPrior.fit(cats[:1]))
    """
    rows = section_rows(prior)
    figures = {"examples": prior.count, "sections": len(rows), "that move": len(prior.moving)}
    overview = picture(draw_overview(prior, detached_axes(overview_size(prior))), "sections")
    content = [
        tiles(figures | {"examples set aside": len(prior.set_aside)}),
        section("Sections", "Each has its colour on every example. Swing is in degrees.", overview, table(rows)),
    ]
    if rows:
        plots = draw_all_poses(prior)
        note = "Ellipses are at two standard deviations. Each silhouette lies at its own pose."
        content.append(section("Poses", note, *(picture(ax, f"poses of {name}") for name, ax in plots.items())))
    if len(prior.deviations) > 1:
        content.append(_components(prior))
    if oddest := prior.oddest_examples()[:_ODDEST_SHOWN]:
        sheet = draw_limbs(prior, oddest, detached_axes(sheet_size(len(oddest))))
        content.append(section("Least plausible examples", "Bad masks show here.", picture(sheet, "oddest examples")))
    if trajectories:
        paths = draw_trajectories(trajectories, detached_axes(trajectories_size(len(trajectories))))
        note = "Each limb's angle against the body. A cross marks where a hidden joint is bent."
        content.append(section("Sequence", note, picture(paths, "trajectories"), table(trajectory_rows(trajectories))))
    write_page(path, title, *content)


def _components(prior: ArticulationPrior) -> Element:
    along = shape_space.draw_components(prior, detached_axes(shape_space.components_size(3)))
    among = shape_space.draw_scores(prior, None, detached_axes(shape_space.SCORES_SIZE))
    note = "The chief ways in which the examples differ, and where each example lies along the first two."
    return section("Principal components", note, picture(along, "components"), picture(among, "scores"))
