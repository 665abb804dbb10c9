"""A page that shows what a prior has learned."""

from collections.abc import Mapping

import numpy as np

from diskel.io.storage import FilePath
from diskel.plot.canvas import detached_axes
from diskel.plot.colours import WRONG
from diskel.plot.priors import PLANE_SIZE, SHAPE_SIZE, draw_explanation, draw_poses, draw_trajectories
from diskel.priors import ArticulationPrior, Trajectory
from diskel.priors.summary import section_rows, trajectory_rows
from diskel.report.drawings import Drawings, picture
from diskel.report.markup import row, section, table, tiles
from diskel.report.page import write_page
from diskel.skeleton import skeletonize

_ODDEST_SHOWN = 9


def write_prior(
    path: FilePath, title: str, prior: ArticulationPrior, trajectories: Mapping[str, Trajectory] | None = None
) -> None:
    """Write a page with a prior's sections, each one's poses, its oddest examples, and any trajectories."""
    drawings, rows = Drawings(), section_rows(prior)
    figures = {"examples": prior.count, "sections": len(rows), "that move": len(prior.moving)}
    key = draw_explanation(prior, prior.typical_example(), detached_axes(SHAPE_SIZE))
    poses = (picture(draw_poses(prior, name, detached_axes(PLANE_SIZE)), f"poses of {name}") for name in prior.sections)
    oddest = []
    plausibilities = prior.plausibilities(prior.examples)
    for index in np.argsort(plausibilities)[:_ODDEST_SHOWN].tolist():
        skeleton = skeletonize(prior.examples.shape(index))
        marked = {finding.branch for finding in prior.explain(skeleton) if finding.unlikely}
        limbs = {number: WRONG for number, limb in enumerate(skeleton.protrusions) if limb in marked}
        oddest.append(drawings.show(skeleton, skeleton.shape.name, f"{plausibilities[index]:.2g}", limbs=limbs))
    content = [
        tiles(figures | {"examples set aside": len(prior.set_aside)}),
        section("Sections", "Named on a typical example. Swing is in degrees.", picture(key, "sections"), table(rows)),
        section("Poses", "Ellipses are at two standard deviations. Each silhouette lies at its own pose.", *poses),
        section("Least plausible examples", "Bad masks show here. Unlikely limbs are red.", row(oddest)),
    ]
    if trajectories:
        paths = picture(draw_trajectories(trajectories, detached_axes(PLANE_SIZE)), "trajectories")
        note = "Each path starts at its large dot. A cross marks where a hidden joint is bent."
        content.append(section("Sequence", note, paths, table(trajectory_rows(trajectories))))
    write_page(path, title, *content, drawings.definitions())
