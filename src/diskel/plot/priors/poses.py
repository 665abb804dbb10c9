"""The poses of sections, in the plane of their coordinates."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Ellipse

from diskel.core.printable import printable
from diskel.plot import colours
from diskel.plot.callouts import Callout, add_callouts
from diskel.plot.canvas import PLAIN_TEXT, axes_or_new, detached_axes
from diskel.plot.priors.legends import add_legend
from diskel.plot.priors.limbs import MOST_SILHOUETTES
from diskel.plot.silhouettes import add_silhouette, place_on_graph
from diskel.plot.skeletons import add_dots
from diskel.priors import ArticulationPrior, Assessment, Gaussian, SectionPrior
from diskel.priors.naming import check_names
from diskel.shape import Shape, ShapeLike, read_shape

PLANE_SIZE = (5.5, 5.0)

_SIGMAS = 2
_SILHOUETTE_SHARE = 0.11  # of the plot's extent
_LEGEND_ROWS = 20


def draw_prior(prior: ArticulationPrior, ax: Axes | None = None) -> Axes:
    """Draw the examples' poses and the 2-sigma ellipses of all sections, each in its own frame.

    Parameters
    ----------
    prior : ArticulationPrior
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
    >>> ax = draw_prior(prior)
    """
    ax = _plane(ax)
    for index, section in enumerate(prior.sections.values()):
        _add_section(ax, section, colours.part_colour(index))
    columns = math.ceil(len(prior.sections) / _LEGEND_ROWS)
    add_legend(ax, prior.sections, loc="upper left", bbox_to_anchor=(1, 1), ncols=columns)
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
    examples = prior.examples[:MOST_SILHOUETTES]
    shapes = [*examples, *map(read_shape, others)]
    return _draw_poses(prior, section, shapes, prior.assess(shapes, n_jobs=1), ax)


def draw_all_poses(prior: ArticulationPrior) -> dict[str, Axes]:
    """What `draw_poses` draws for each section, on detached figures. The examples are cut into parts only once."""
    examples = prior.examples[:MOST_SILHOUETTES]
    judged = prior.assess(examples, n_jobs=1)
    return {name: _draw_poses(prior, name, examples, judged, detached_axes(PLANE_SIZE)) for name in prior.sections}


def _draw_poses(
    prior: ArticulationPrior, name: str, shapes: Sequence[Shape], judged: Assessment, ax: Axes | None
) -> Axes:
    """`shapes` are the first examples, and then any others."""
    ax, index, section = _plane(ax), [*prior.sections].index(name), prior.sections[name]
    _add_section(ax, section, colours.part_colour(index))
    # A kept outline is simplified, so an example goes where it was first measured.
    examples = len(prior.examples[:MOST_SILHOUETTES])
    measured = dict(zip(section.examples[::-1].tolist(), section.points[::-1], strict=True))
    points = {number: measured[number] for number in range(examples) if number in measured}
    points |= {k: judged.coordinates[k, index] for k in range(examples, len(shapes)) if judged.present[k, index]}
    ax.update_datalim(np.reshape([*points.values()], (-1, 2)))
    side, callouts = _SILHOUETTE_SHARE * max(ax.dataLim.size), []
    for number, point in points.items():
        shape, is_other = shapes[number], number >= examples
        hue = colours.WRONG if is_other else colours.part_colour(index)
        place = place_on_graph(shape, point, side)
        add_silhouette(ax, shape, place, lw=0.4, ec=hue if is_other else colours.EDGE, zorder=3.5)
        ax.plot(*place.transform(judged.parts[number][name].axis).T, color=hue, linewidth=1.5, zorder=4)
        if is_other:
            callouts.append(Callout(tuple(point), f"{shape.name}: {judged.distances[number, index]:.1f} SD", hue))
    add_callouts(ax, callouts)
    ax.set_title(f"{printable(name)}: {section.kind}, {section.frame_name} frame", fontsize=10, **PLAIN_TEXT)
    return ax


def _plane(ax: Axes | None) -> Axes:
    ax = axes_or_new(ax, PLANE_SIZE)
    ax.set(xlabel="tip's coordinate a", ylabel="tip's coordinate b")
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
