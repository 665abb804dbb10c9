"""One picture of all that a prior has learned."""

from matplotlib.axes import Axes

from diskel.plot.canvas import axes_or_new
from diskel.plot.priors.limbs import draw_explanation, draw_limbs
from diskel.plot.priors.poses import draw_prior
from diskel.priors import ArticulationPrior

OVERVIEW_SIZE = (12.0, 10.5)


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
    ax = axes_or_new(ax, OVERVIEW_SIZE)
    ax.set_axis_off()
    draw_explanation(prior, prior.typical_example(), ax.inset_axes((0, 0.6, 0.48, 0.37))).set_title("")
    draw_prior(prior, ax.inset_axes((0.55, 0.63, 0.35, 0.36)))
    draw_limbs(prior, None, ax.inset_axes((0, 0.04, 1, 0.52))).set_anchor("N")
    return ax
