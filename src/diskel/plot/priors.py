"""What a prior has learned and what it makes of shapes: named limbs, poses, faults, trajectories and feedback."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Ellipse, Patch
from matplotlib.transforms import Affine2D

from diskel.core.printable import printable
from diskel.plot import colours
from diskel.plot.canvas import PLAIN_TEXT, Size, axes_or_new, pixel_axes
from diskel.plot.labels import Label, add_labels
from diskel.plot.matches import draw_hits
from diskel.plot.parts import add_limbs
from diskel.plot.sheets import add_cells, sheet_size
from diskel.plot.silhouettes import add_silhouette, place_in_cell
from diskel.plot.skeletons import add_dots
from diskel.priors import ArticulationPrior, Finding, Gaussian, SectionPrior, Trajectory
from diskel.priors.naming import check_names
from diskel.retrieval import Gallery
from diskel.shape import ShapeLike, read_shape
from diskel.shape.batches import list_shapes
from diskel.skeleton import skeletonize

PLANE_SIZE = (5.5, 5.0)
SHAPE_SIZE = (6.0, 4.5)
OVERVIEW_SIZE = (12.0, 10.5)
MOST_SILHOUETTES = 24

_COLUMNS = 8
_SIGMAS = 2
_SILHOUETTE_SHARE = 0.11  # of the plot's extent
_LEGEND_ROWS = 20
_TRAJECTORY_INCHES = 0.9


def draw_limbs(
    prior: ArticulationPrior,
    shapes: Iterable[ShapeLike] | None = None,
    ax: Axes | None = None,
    *,
    columns: int = _COLUMNS,
) -> Axes:
    """Draw a contact sheet on which each named limb has its own colour.

    Parameters
    ----------
    prior : ArticulationPrior
    shapes : iterable of shapes, optional
        Up to 400. By default, 24 of the prior's examples.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.
    columns : int

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> ax = draw_limbs(prior)
    """
    shown = (
        sorted(prior.examples[:MOST_SILHOUETTES], key=lambda shape: shape.name)
        if shapes is None
        else [*map(read_shape, list_shapes(shapes))]
    )
    ax = pixel_axes(ax, sheet_size(len(shown), columns))
    for shape, place in zip(shown, add_cells(ax, shown, columns), strict=True):
        _add_limbs(ax, prior, shape, place)
    _add_legend(ax, prior.sections, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=min(columns, len(shown) + 1))
    return ax


def draw_prior(prior: ArticulationPrior, ax: Axes | None = None) -> Axes:
    """Draw the examples' poses and the 2-sigma ellipses of all sections, each in its own frame.

    The arguments are as for `draw_limbs`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> ax = draw_prior(prior)
    """
    ax = _plane(ax)
    for index, section in enumerate(prior.sections.values()):
        _add_section(ax, section, colours.part_colour(index))
    columns = math.ceil(len(prior.sections) / _LEGEND_ROWS)
    _add_legend(ax, prior.sections, loc="upper left", bbox_to_anchor=(1, 1), ncols=columns)
    return ax


def draw_overview(prior: ArticulationPrior, ax: Axes | None = None) -> Axes:
    """Draw a typical example with its limbs named, beside it what `draw_prior` draws, and below what `draw_limbs` does.

    The arguments are as for `draw_limbs`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> ax = draw_overview(prior)
    """
    ax = axes_or_new(ax, OVERVIEW_SIZE)
    ax.set_axis_off()
    draw_explanation(prior, prior.typical_example(), ax.inset_axes((0, 0.6, 0.48, 0.37))).set_title("")
    draw_prior(prior, ax.inset_axes((0.55, 0.63, 0.35, 0.36)))
    draw_limbs(prior, None, ax.inset_axes((0, 0.04, 1, 0.52))).set_anchor("N")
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

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> ax = draw_poses(prior, "section1")
    """
    check_names([section], prior.sections)
    ax, index, poses = _plane(ax), [*prior.sections].index(section), prior.sections[section]
    _add_section(ax, poses, colours.part_colour(index))
    examples = prior.examples[:MOST_SILHOUETTES]
    shapes = [*examples, *map(read_shape, others)]
    judged = prior.assess(shapes, n_jobs=1)
    present, points = judged.present[:, index], judged.coordinates[:, index]
    # A kept outline is simplified, so an example goes where it was first measured.
    measured = dict(zip(poses.examples[::-1].tolist(), poses.points[::-1], strict=True))
    for number in range(len(examples)):
        present[number], points[number] = number in measured, measured.get(number, 0)
    ax.update_datalim(points[present])
    side, labels = _SILHOUETTE_SHARE * max(ax.dataLim.size), []
    for number in np.flatnonzero(present).tolist():
        shape, is_other = shapes[number], number >= len(examples)
        hue = colours.WRONG if is_other else colours.part_colour(index)
        place = place_in_cell(shape, 0, 0, side).scale(1, -1).translate(*points[number])
        add_silhouette(ax, shape, place, lw=0.4, ec=hue if is_other else colours.EDGE, zorder=3.5)
        ax.plot(*place.transform(prior.parts(shape)[section].axis).T, color=hue, linewidth=1.5, zorder=4)
        if is_other:
            labels.append(Label(tuple(points[number]), f"{shape.name}: {judged.distances[number, index]:.1f}", hue))
    add_labels(ax, labels)
    ax.set_title(f"{printable(section)}: {poses.kind}, {poses.frame_name} frame", fontsize=10, **PLAIN_TEXT)
    return ax


def draw_trajectories(trajectories: Mapping[str, Trajectory], ax: Axes | None = None) -> Axes:
    """Draw each limb's angle against the frame, one above another and at one scale.

    Parameters
    ----------
    trajectories : dict of Trajectory
        As `ArticulationPrior.trajectories` gives them. A line breaks where its limb is missing, and a cross marks
        where a hidden joint is most bent.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> ax = draw_trajectories(prior.trajectories(cats))
    """
    ax = axes_or_new(ax, trajectories_size(len(trajectories)))
    ax.set_axis_off()
    first, height = None, 1 / max(len(trajectories), 1)
    for index, (name, path) in enumerate(trajectories.items()):
        row = ax.inset_axes((0, 1 - (index + 1) * height, 1, 0.85 * height), sharex=first, sharey=first)
        first, hue, is_last = first or row, colours.part_colour(index), index == len(trajectories) - 1
        gaps = np.flatnonzero(np.diff(path.frames) > 1) + 1
        row.axhline(0, color=colours.LEVELS, lw=0.6)
        row.plot(*np.insert([path.frames, path.angles], gaps, np.nan, axis=1), ".-", color=hue, lw=1, markersize=3)
        if path.joint:
            row.plot(path.joint.frame, path.angles[path.frames == path.joint.frame], "x", color=colours.INK)
        words = printable(name) + ("" if path.moves else "\n(still)")
        row.text(1.01, 0.5, words, color=hue, fontsize=9, va="center", transform=row.transAxes, **PLAIN_TEXT)
        row.tick_params(labelbottom=is_last, labelsize=8)
        row.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        row.set(xlabel="frame" * is_last, ylabel="degrees")
        row.spines[["top", "right"]].set_visible(False)
    return ax


def trajectories_size(count: int) -> Size:
    """The inches that suit the trajectories of `count` limbs."""
    return 7.0, 0.6 + _TRAJECTORY_INCHES * count


def draw_explanation(prior: ArticulationPrior, shape: ShapeLike, ax: Axes | None = None) -> Axes:
    """Draw a shape in its own pixels, with each limb's name and distance. A fault is drawn in red.

    Parameters
    ----------
    prior : ArticulationPrior
    shape : path, array, image, polygon, Shape or Skeleton
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> ax = draw_explanation(prior, cats[0])
    """
    skeleton, ax = skeletonize(shape), pixel_axes(ax, SHAPE_SIZE)
    _add_limbs(ax, prior, skeleton, Affine2D())
    findings = prior.explain(skeleton)
    for finding in findings:
        if finding.fault is not None:
            ax.plot(*finding.fault.T, color=colours.WRONG, lw=4, solid_capstyle="round", zorder=4)
    add_labels(ax, [label for finding in findings if (label := _label(finding))])
    missing = ", ".join(finding.name for finding in findings if finding.status == "missing")
    title = f"plausibility {prior.plausibility(skeleton):.2g}" + (missing and f"; missing: {printable(missing)}")
    ax.set_title(title, fontsize=10, wrap=True, **PLAIN_TEXT)
    return ax


def draw_landmarks(
    prior: ArticulationPrior, shapes: Iterable[ShapeLike], ax: Axes | None = None, *, columns: int = _COLUMNS
) -> Axes:
    """Draw a contact sheet of shapes with the landmarks that a prior finds on them, each in its own colour.

    The arguments are as for `draw_limbs`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats[:1], [cats[0].tips])
    >>> ax = draw_landmarks(prior, cats[1:])
    """
    shown = [*map(read_shape, list_shapes(shapes))]
    ax, hues = (
        pixel_axes(ax, sheet_size(len(shown), columns)),
        [*map(colours.part_colour, range(len(prior.landmark_names)))],
    )
    for shape, place in zip(shown, add_cells(ax, shown, columns), strict=True):
        add_silhouette(ax, shape, place)
        add_dots(ax, place.transform([*prior.landmarks(shape).values()]), hues, size=24)
    _add_legend(
        ax, prior.landmark_names, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=min(columns, len(shown) + 1)
    )
    return ax


def draw_feedback(
    query: ShapeLike, gallery: Gallery, prior: ArticulationPrior, ax: Axes | None = None, *, k: int = 5
) -> Axes:
    """Draw a query's best hits without the prior and, below them, with it.

    Parameters
    ----------
    query : path, array, image, polygon, Shape or Skeleton
    gallery : Gallery
    prior : ArticulationPrior
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.
    k : int
        How many hits.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> ax = draw_feedback(cats[0], diskel.Gallery(cats[1:]), prior, k=2)
    """
    width, height = sheet_size(k + 1)
    skeleton, ax = skeletonize(query), axes_or_new(ax, (width, 2.2 * height))
    ax.set_axis_off()
    for bottom, used, title in ((0.52, None, "without feedback"), (0.0, prior, "with feedback")):
        hits = gallery.search(skeleton, k=k, prior=used, mirror=prior.mirror)
        half = draw_hits(skeleton, hits, gallery, ax.inset_axes((0, bottom, 1, 0.43)), prior=used, mirror=prior.mirror)
        half.set_title(title, fontsize=10)
    return ax


def _add_limbs(ax: Axes, prior: ArticulationPrior, shape: ShapeLike, place: Affine2D) -> None:
    limbs = [*prior.parts(shape).values()]
    add_silhouette(ax, read_shape(shape), place)
    add_limbs(ax, limbs, [*map(colours.part_colour, range(len(limbs)))], place)


def _add_legend(ax: Axes, names: Iterable[str], **place: Any) -> None:
    patches = [Patch(color=colours.part_colour(index)) for index, _ in enumerate(names)]
    if patches:
        for text in ax.legend(patches, [*map(printable, names)], frameon=False, fontsize=9, **place).get_texts():
            text.set(**PLAIN_TEXT)


def _label(finding: Finding) -> Label | None:
    """Small extra limbs are many and mean little, so only an unlikely one is named."""
    point = finding.tip if finding.fault is None else finding.tip or tuple(finding.fault[len(finding.fault) // 2])
    if point is None or (finding.status == "extra" and not finding.unlikely):
        return None
    distance = "" if finding.distance is None else f" {finding.distance:.1f}"
    return Label(point, finding.name + distance, colours.WRONG if finding.unlikely else colours.INK)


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
