"""What a puppet was taught: its eigenimages, and its examples among them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from diskel.core.arrays import Array, Floats
from diskel.plot.canvas import PLAIN_TEXT, axes_or_new
from diskel.puppet import Eigenimages, Puppet

PUPPET_SIZE = (9, 9.5)

_COMPONENTS = 5
_THUMBNAILS = 16
_RING = 1.65  # where the thumbnails lie, in units of the points' own reach from their middle
_MARGIN = 1.18


def draw_puppet(puppet: Puppet, ax: Axes | None = None) -> Axes:
    """Draw the crops at their first two coefficients, below the mean and the first five eigenimages of `cutouts`.

    Examples that have pose values are circled, and coloured by the first of them. Some are joined to their crops.

    Parameters
    ----------
    puppet : Puppet
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from diskel.puppet import Footage
    >>> clip = Footage(length=4, size=(160, 120))
    >>> puppet = Puppet.train(clip, map(clip.label, range(4)))
    >>> draw_puppet(puppet).get_xlabel()
    'coefficient 1'
    """
    ax, examples = axes_or_new(ax, PUPPET_SIZE), puppet.examples
    greys = puppet.cutouts
    space = Eigenimages.fit(greys, _COMPONENTS)
    _draw_eigenimages(ax, space, greys.var(axis=0, ddof=1).sum())

    points = np.pad(space.project(greys), ((0, 0), (0, 2)))[:, :2]  # Repeated crops may span fewer than two.
    ax.set(xlabel="coefficient 1", ylabel="coefficient 2")
    ax.scatter(points[:, 0], points[:, 1], s=8, color="0.6")
    shown = examples.posed if examples.names else np.ones(len(points), bool)
    if examples.names:
        xs, ys = points[shown].T
        circles = ax.scatter(xs, ys, s=55, c=examples.poses[shown, 0], edgecolors="black", plotnonfinite=True, zorder=4)
        ax.figure.colorbar(circles, ax=ax, shrink=0.6).set_label(examples.names[0], **PLAIN_TEXT)
    middle, reach = (points.max(axis=0) + points.min(axis=0)) / 2, np.maximum(np.ptp(points, axis=0) / 2, 1)
    _draw_thumbnails(ax, points[shown], examples.crops[shown], middle, _RING * reach)
    return ax


def _draw_eigenimages(ax: Axes, space: Eigenimages, total_variance: float) -> None:
    shares = space.variances / total_variance
    titles = ["mean", *(f"eigenimage {number}\n{share:.0%} of variance" for number, share in enumerate(shares, 1))]
    width = 1 / (_COMPONENTS + 1)
    for place, (image, title) in enumerate(zip([space.mean, *space.components], titles, strict=True)):
        panel = ax.inset_axes((place * width, 1.03, 0.95 * width, 0.95 * width))
        panel.imshow(image, cmap="gray")
        panel.set_title(title, fontsize="small")
        panel.set_axis_off()


def _draw_thumbnails(ax: Axes, points: Floats, crops: Array, middle: Floats, reach: Floats) -> None:
    angles = np.linspace(0, 2 * np.pi, _THUMBNAILS, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    # The cheapest pairing of examples with places around them gives short lines that do not cross.
    for place, example in zip(*linear_sum_assignment(cdist(ring, (points - middle) / reach)), strict=True):
        spot, line = middle + reach * ring[place], {"arrowstyle": "-", "color": "0.5"}
        ax.add_artist(AnnotationBbox(OffsetImage(crops[example]), points[example], spot, pad=0.1, arrowprops=line))
    low, high = middle - _MARGIN * reach, middle + _MARGIN * reach
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
