"""The pictures of the articulation paper: distributions, trajectories, feedback and unlikely limbs."""

from collections.abc import Iterable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Ellipse
from matplotlib.transforms import Affine2D

from diskel.core.printable import printable
from diskel.errors import InputError
from diskel.plot import colours
from diskel.plot.canvas import PLAIN_TEXT, axes_or_new, pixel_axes
from diskel.plot.matches import draw_hits
from diskel.plot.sheets import sheet_size
from diskel.plot.silhouettes import add_silhouette, place_in_cell
from diskel.plot.skeletons import add_branches, add_dots
from diskel.priors import ArticulationPrior, Finding, Gaussian, SectionPrior, Trajectory
from diskel.retrieval import Gallery
from diskel.shape import ShapeLike
from diskel.skeleton import Branch, skeletonize

PLANE_SIZE = (5.5, 5.0)
SHAPE_SIZE = (5.0, 5.0)
OVERVIEW_SIZE = (9.0, 4.5)
MOST_SILHOUETTES = 24

_SIGMAS = 2
_SILHOUETTE_SHARE = 0.11  # of the plot's extent
_LABEL_ROOM = 0.3  # around a shape, as a share of its extent
_LABEL_BOX = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none", "alpha": 0.8}


def draw_prior(prior: ArticulationPrior, ax: Axes | None = None) -> Axes:
    """Draw the examples' poses and the 2-sigma ellipses of all sections, each in its own frame."""
    ax = _plane(ax)
    for index, (name, section) in enumerate(prior.sections.items()):
        _add_section(ax, section, colours.part_colour(index))
        _add_label(ax, section.modes[0].mean, name, colours.part_colour(index))
    return ax


def draw_overview(prior: ArticulationPrior, ax: Axes | None = None) -> Axes:
    """Draw a typical example with its sections named, and beside it what `draw_prior` draws."""
    ax = axes_or_new(ax, OVERVIEW_SIZE)
    ax.set_axis_off()
    draw_explanation(prior, prior.typical_example(), ax.inset_axes((0, 0, 0.42, 0.93)))
    draw_prior(prior, ax.inset_axes((0.48, 0.1, 0.52, 0.9)))
    return ax


def draw_poses(
    prior: ArticulationPrior, section: str, ax: Axes | None = None, *, others: Iterable[ShapeLike] = ()
) -> Axes:
    """Draw one section's 2-sigma ellipses, with the silhouettes of up to 24 examples, each at its point.

    Parameters
    ----------
    prior : ArticulationPrior
    section : str
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.
    others : iterable of shapes
        Further shapes to place, in red and with their distances.
    """
    if section not in prior.sections:
        raise InputError(f"there is no section {section!r}; the sections are {', '.join(prior.sections)}")
    ax, index, poses = _plane(ax), [*prior.sections].index(section), prior.sections[section]
    _add_section(ax, poses, colours.part_colour(index))
    examples = np.unique(poses.examples)
    shown = prior.examples.take(examples[:: -(-len(examples) // MOST_SILHOUETTES)])
    skeletons = [*map(skeletonize, [*map(shown.shape, range(shown.size)), *others])]
    findings = [prior.explain(skeleton)[index] for skeleton in skeletons]
    # A kept outline is simplified, so an example goes where it was first measured.
    points = [*prior.assess(shown).coordinates[:, index], *(one.coordinates for one in findings[shown.size :])]
    ax.update_datalim([point for point in points if point is not None])
    side = _SILHOUETTE_SHARE * max(ax.dataLim.size)
    for number, (skeleton, finding, point) in enumerate(zip(skeletons, findings, points, strict=True)):
        if finding.branch and point is not None:
            is_other = number >= shown.size
            hue = colours.WRONG if is_other else colours.part_colour(index)
            place = place_in_cell(skeleton.shape, 0, 0, side).scale(1, -1).translate(*point)
            add_silhouette(ax, skeleton.shape, place, lw=0.4, ec=hue if is_other else colours.EDGE, zorder=3.5)
            ax.plot(*place.transform(finding.branch.path).T, color=hue, linewidth=1.2, zorder=4)
            if is_other:
                _add_label(ax, (point[0], point[1] + side / 3), f"{skeleton.shape.name}: {finding.distance:.1f}", hue)
    ax.set_title(f"{printable(section)}: {poses.kind}, {poses.frame_name} frame", fontsize=10, **PLAIN_TEXT)
    return ax


def draw_trajectories(trajectories: Mapping[str, Trajectory], ax: Axes | None = None) -> Axes:
    """Draw what `ArticulationPrior.trajectories` gives. Each path starts at a dot; a cross marks a hidden joint."""
    ax = _plane(ax)
    for index, (name, path) in enumerate(trajectories.items()):
        if len(path.frames):
            hue, gaps = colours.part_colour(index), np.flatnonzero(np.diff(path.frames) > 1) + 1
            ax.plot(*np.insert(path.coordinates, gaps, np.nan, axis=0).T, ".-", color=hue, lw=0.8, markersize=3)
            add_dots(ax, path.coordinates[:1], [hue], size=40)
            _add_label(ax, path.coordinates[0], f"{name}{'' if path.moves else ' (still)'}", hue)
            if path.joint:
                ax.plot(*path.coordinates[path.frames == path.joint.frame].T, "x", color=colours.INK, zorder=4)
    return ax


def draw_explanation(prior: ArticulationPrior, shape: ShapeLike, ax: Axes | None = None) -> Axes:
    """Draw a shape in its own pixels, with each limb's name and distance. Unlikely limbs are red and ringed."""
    skeleton, ax = skeletonize(shape), pixel_axes(ax, SHAPE_SIZE)
    add_silhouette(ax, skeleton.shape, Affine2D())
    findings = prior.explain(skeleton)
    for finding in findings:
        if finding.branch and finding.tip:
            add_branches(ax, [finding.branch], [_verdict_colour(finding)], Affine2D())
            distance = "" if finding.distance is None else f" {finding.distance:.1f}"
            _label_limb(ax, finding.branch, finding.name + distance, _verdict_colour(finding))
            if finding.unlikely:
                ax.plot(*finding.tip, "o", markersize=14, fillstyle="none", color=colours.WRONG, clip_on=False)
    missing = ", ".join(finding.name for finding in findings if finding.status == "missing")
    title = f"plausibility {prior.plausibility(skeleton):.2g}" + (missing and f"; missing: {printable(missing)}")
    ax.set_title(title, fontsize=10, wrap=True, **PLAIN_TEXT)
    left, top, right, bottom = skeleton.shape.polygon.bounds
    room = _LABEL_ROOM * max(right - left, bottom - top)
    ax.update_datalim([(left - room, top - room), (right + room, bottom + room)])
    ax.autoscale_view()
    return ax


def draw_feedback(
    query: ShapeLike, gallery: Gallery, prior: ArticulationPrior, ax: Axes | None = None, *, k: int = 5
) -> Axes:
    """Draw a query's `k` best hits without the prior and, below them, with it."""
    width, height = sheet_size(k + 1)
    skeleton, ax = skeletonize(query), axes_or_new(ax, (width, 2.2 * height))
    ax.set_axis_off()
    for bottom, used, title in ((0.52, None, "without feedback"), (0.0, prior, "with feedback")):
        hits = gallery.search(skeleton, k=k, prior=used, mirror=prior.mirror)
        half = draw_hits(skeleton, hits, gallery, ax.inset_axes((0, bottom, 1, 0.43)), prior=used, mirror=prior.mirror)
        half.set_title(title, fontsize=10)
    return ax


def _plane(ax: Axes | None) -> Axes:
    ax = axes_or_new(ax, PLANE_SIZE)
    ax.set(xlabel="a", ylabel="b")
    ax.set_aspect("equal", adjustable="datalim")
    return ax


def _add_section(ax: Axes, section: SectionPrior, hue: str) -> None:
    add_dots(ax, section.points, [hue], size=6)
    for mode in section.modes if section.kind != "free" else ():
        ax.add_patch(_ellipse(mode, hue))
    ax.autoscale_view()


def _ellipse(gaussian: Gaussian, hue: str) -> Ellipse:
    variances, axes = np.linalg.eigh(gaussian.covariance)
    (width, height), angle = 2 * _SIGMAS * np.sqrt(variances), np.degrees(np.arctan2(axes[1, 0], axes[0, 0]))
    return Ellipse(tuple(gaussian.mean), width, height, angle=angle, facecolor=to_rgba(hue, 0.1), edgecolor=hue)


def _add_label(ax: Axes, point: Iterable[float], text: str, hue: str) -> None:
    x, y = point
    style = {"color": hue, "fontsize": 9, "ha": "center", "bbox": _LABEL_BOX, "zorder": 5, **PLAIN_TEXT}
    ax.annotate(printable(text), (x, y), (0, 9), textcoords="offset points", **style)


def _label_limb(ax: Axes, limb: Branch, text: str, hue: str) -> None:
    """Write on from the tip in the limb's own direction, which keeps the names of close limbs apart."""
    heading = np.angle((limb.tip - limb.path[len(limb.path) // 2]) @ (1, -1j))
    is_leftward = np.cos(heading) < 0
    turned = {"rotation": np.degrees(heading) + 180 * is_leftward, "rotation_mode": "anchor", "va": "center"}
    style = {"color": hue, "fontsize": 8, "ha": "right" if is_leftward else "left", **turned, **PLAIN_TEXT}
    offset = 9 * np.cos(heading), 9 * np.sin(heading)
    ax.annotate(printable(text), tuple(limb.tip), offset, textcoords="offset points", **style)


def _verdict_colour(finding: Finding) -> str:
    return colours.WRONG if finding.unlikely else colours.EDGE if finding.status == "extra" else colours.RIGHT
