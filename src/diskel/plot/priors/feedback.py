"""What a prior does to the hits of a search."""

from matplotlib.axes import Axes

from diskel.plot.canvas import axes_or_new
from diskel.plot.matches import draw_hits
from diskel.plot.sheets import sheet_size
from diskel.priors import ArticulationPrior
from diskel.retrieval import Gallery
from diskel.shape import ShapeLike
from diskel.skeleton import skeletonize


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
