"""A kind's principal components: the shapes along each, and the examples among them."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Affine2D

from diskel.errors import InputError
from diskel.plot import colours
from diskel.plot.canvas import Size, axes_or_new, pixel_axes
from diskel.plot.silhouettes import add_silhouette, place_on_graph
from diskel.plot.skeletons import add_dots
from diskel.priors import ArticulationPrior
from diskel.shape import Shape, ShapeLike, read_shape
from diskel.shape.batches import list_shapes

SCORES_SIZE = (7.0, 6.0)

_STEPS = (-2, -1, 0, 1, 2)  # standard deviations
_CELL_INCHES = 1.5
_SILHOUETTE_SHARE = 0.085  # of the plot's extent


def draw_components(prior: ArticulationPrior, ax: Axes | None = None, *, count: int = 3) -> Axes:
    """Draw a row of shapes along each of the first components, to two standard deviations either side.

    Parameters
    ----------
    prior : ArticulationPrior
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.
    count : int
        How many components, at most.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> ax = draw_components(prior)
    """
    _check_components(prior, [0])
    deviations = prior.deviations[: max(count, 1)]
    ax = pixel_axes(ax, components_size(len(deviations)))
    rows = [prior.from_scores(np.outer(_STEPS, direction)) for direction in np.diag(deviations)]
    side = max(np.ptp(np.reshape(shape.polygon.bounds, (2, 2)), axis=0).max() for row in rows for shape in row)
    for index, row in enumerate(rows):
        for step, shape in zip(_STEPS, row, strict=True):
            add_silhouette(ax, shape, _centred(shape).scale(0.92 / side).translate(step, index))
        ax.text(_STEPS[0] - 0.55, index, _title(prior, index).replace(" (", "\n("), ha="right", va="center", fontsize=9)
    for step in _STEPS:
        ax.text(step, -0.55, f"{step:+} SD" if step else "mean", ha="center", va="bottom", fontsize=9)
    ax.update_datalim([(_STEPS[0] - 1, -0.7)])
    ax.autoscale_view()
    return ax


def components_size(count: int) -> Size:
    """The inches that suit `count` components."""
    return _CELL_INCHES * (len(_STEPS) + 0.5), _CELL_INCHES * (count + 0.3)


def draw_scores(
    prior: ArticulationPrior,
    shapes: Iterable[ShapeLike] | None = None,
    ax: Axes | None = None,
    *,
    components: tuple[int, int] = (0, 1),
) -> Axes:
    """Draw shapes at their scores on two components: a dot for each, and a silhouette where there is room.

    Parameters
    ----------
    prior : ArticulationPrior
    shapes : iterable of shapes, optional
        By default, the prior's examples.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.
    components : (int, int)
        Counted from 0.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import diskel
    >>> cats = [diskel.samples.random_figure("cat", seed, size=100) for seed in range(3)]
    >>> prior = diskel.ArticulationPrior.fit(cats)
    >>> ax = draw_scores(prior)
    """
    _check_components(prior, components)
    shown = prior.examples if shapes is None else [*map(read_shape, list_shapes(shapes))]
    ax, points = axes_or_new(ax, SCORES_SIZE), prior.scores(shown)[:, components]
    ax.set(xlabel=_title(prior, components[0]), ylabel=_title(prior, components[1]))
    ax.set_aspect("equal", adjustable="datalim")
    add_dots(ax, points, [colours.part_colour(0)])
    side = _SILHOUETTE_SHARE * max(4 * prior.deviations[[*components]].max(), *np.maximum(ax.dataLim.size, 0))
    drawn: list[int] = []
    for index in np.argsort(-np.linalg.norm(points, axis=1)).tolist():  # The outermost say most about the axes.
        if (abs(points[drawn] - points[index]).max(axis=1) > side).all():
            drawn.append(index)
            add_silhouette(ax, shown[index], place_on_graph(shown[index], points[index], side), lw=0.5)
    return ax


def _check_components(prior: ArticulationPrior, components: Iterable[int]) -> None:
    for component in components:
        if component not in range(len(prior.deviations)):
            raise InputError(f"there is no component {component}: the examples vary in {len(prior.deviations)} ways")


def _title(prior: ArticulationPrior, component: int) -> str:
    return f"PC{component + 1} ({prior.variance_shares[component]:.0%})"


def _centred(shape: Shape) -> Affine2D:
    return Affine2D().translate(*-np.reshape(shape.polygon.bounds, (2, 2)).mean(axis=0))
