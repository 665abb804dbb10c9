"""One picture of all that a prior has learned."""

import math

from matplotlib.axes import Axes

from diskel.plot.canvas import Size, axes_or_new
from diskel.plot.priors.limbs import MOST_SILHOUETTES, SHEET_COLUMNS, draw_explanation, draw_limbs
from diskel.plot.priors.poses import draw_prior
from diskel.priors import ArticulationPrior

_WIDTH, _TOP, _SHEET_ROW, _LEGEND = 12.0, 4.6, 1.8, 0.6  # inches


def draw_overview(prior: ArticulationPrior, ax: Axes | None = None) -> Axes:
    """Draw a typical example with its limbs named, beside it what `draw_prior` draws, and below what `draw_limbs` does.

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
    >>> ax = draw_overview(prior)
    """
    size = overview_size(prior)
    ax, top, legend = axes_or_new(ax, size), _TOP / size[1], _LEGEND / size[1]
    ax.set_axis_off()
    example = ax.inset_axes((0, 1 - 0.92 * top, 0.48, 0.85 * top))
    draw_explanation(prior, prior.typical_example(), example).set_title("")
    draw_prior(prior, ax.inset_axes((0.55, 1 - 0.84 * top, 0.35, 0.82 * top)))
    draw_limbs(prior, None, ax.inset_axes((0, legend, 1, 1 - top - legend)))
    return ax


def overview_size(prior: ArticulationPrior) -> Size:
    """The inches that suit a prior's overview, which grows with the rows of its sheet."""
    rows = math.ceil(len(prior.examples[:MOST_SILHOUETTES]) / SHEET_COLUMNS)
    return _WIDTH, _TOP + _SHEET_ROW * rows + _LEGEND
