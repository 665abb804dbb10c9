"""Shapes with what a prior finds on them: named limbs, a fault, or landmarks."""

from collections.abc import Iterable
from itertools import compress

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Affine2D

from diskel.core.printable import printable
from diskel.plot import colours
from diskel.plot.callouts import Callout, add_callouts
from diskel.plot.canvas import PLAIN_TEXT, pixel_axes
from diskel.plot.parts import add_limbs
from diskel.plot.priors.legends import add_legend_below, marker_of
from diskel.plot.sheets import add_cells, sheet_size
from diskel.plot.silhouettes import add_silhouette
from diskel.plot.skeletons import add_dots
from diskel.priors import ArticulationPrior, Finding
from diskel.shape import ShapeLike, read_shape
from diskel.shape.batches import list_shapes
from diskel.skeleton import skeletonize, skeletonize_all

SHAPE_SIZE = (6.0, 4.5)
MOST_SILHOUETTES = 24
SHEET_COLUMNS = 8


def draw_limbs(
    prior: ArticulationPrior,
    shapes: Iterable[ShapeLike] | None = None,
    ax: Axes | None = None,
    *,
    columns: int = SHEET_COLUMNS,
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
    if shapes is None:
        shapes = sorted(prior.examples[:MOST_SILHOUETTES], key=lambda shape: shape.name)
    given = list_shapes(shapes)
    ax, skeletons = pixel_axes(ax, sheet_size(len(given), columns)), skeletonize_all(given, n_jobs=1)
    shown = [skeleton.shape for skeleton in skeletons]
    for shape, parts, place in zip(
        shown, prior.assess(skeletons, n_jobs=1).parts, add_cells(ax, shown, columns), strict=True
    ):
        add_silhouette(ax, shape, place)
        add_limbs(ax, [*parts.values()], colours.part_colours(len(parts)), place)
    add_legend_below(ax, prior.sections, min(columns, len(shown) + 1))
    return ax


def draw_explanation(prior: ArticulationPrior, shape: ShapeLike, ax: Axes | None = None) -> Axes:
    """Draw a shape in its own pixels, with the name of each limb that shows. What is unlikely is in red.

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
    judged = prior.assess([skeleton])
    [findings], [parts], [present] = judged.explanations, judged.parts, judged.present
    hues = colours.part_colours(len(parts))
    add_silhouette(ax, skeleton.shape, Affine2D())
    add_limbs(ax, [*compress(parts.values(), present)], [*compress(hues, present)], Affine2D())
    for finding in findings:
        if finding.fault is not None:
            ax.plot(*finding.fault.T, color=colours.WRONG, lw=4, solid_capstyle="round", zorder=4)
    add_callouts(ax, [callout for finding in findings if (callout := _callout(finding))])
    missing = ", ".join(finding.name for finding in findings if finding.status == "missing")
    title = f"plausibility {judged.plausibilities[0]:.2g}" + (missing and f"; missing: {printable(missing)}")
    ax.set_title(title, fontsize=10, wrap=True, **PLAIN_TEXT)
    return ax


def draw_landmarks(
    prior: ArticulationPrior, shapes: Iterable[ShapeLike], ax: Axes | None = None, *, columns: int = SHEET_COLUMNS
) -> Axes:
    """Draw a contact sheet with the landmarks that a prior finds on each shape, each with its own colour and marker.

    Parameters
    ----------
    prior : ArticulationPrior
    shapes : iterable of shapes
        Up to 400.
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
    >>> prior = diskel.ArticulationPrior.fit(cats[:1], [cats[0].tips])
    >>> ax = draw_landmarks(prior, cats[1:])
    """
    shown = [*map(read_shape, list_shapes(shapes))]
    ax, names = pixel_axes(ax, sheet_size(len(shown), columns)), prior.landmark_names
    points = []
    for shape, place in zip(shown, add_cells(ax, shown, columns), strict=True):
        add_silhouette(ax, shape, place)
        points.append(place.transform([*prior.landmarks(shape).values()]))
    for index, own in enumerate(np.swapaxes(points, 0, 1)):
        add_dots(ax, own, [colours.part_colour(index)], size=28, marker=marker_of(index))
    add_legend_below(ax, names, min(columns, len(shown) + 1), as_dots=True)
    return ax


def _callout(finding: Finding) -> Callout | None:
    """Small extra limbs are many and mean little, so only an unlikely one is named."""
    point = finding.tip if finding.fault is None else finding.tip or tuple(finding.fault[len(finding.fault) // 2])
    if point is None or (finding.status == "extra" and not finding.unlikely):
        return None
    if not finding.unlikely:
        return Callout(point, finding.name, colours.INK)
    cause = "fault" if finding.fault is not None else "odd pose" if finding.status == "present" else "unlikely"
    return Callout(point, f"{finding.name} ({cause})", colours.WRONG)
