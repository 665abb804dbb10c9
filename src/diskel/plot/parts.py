"""A shape's body and limbs."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.transforms import Affine2D

from diskel.plot import colours
from diskel.plot.canvas import pixel_axes
from diskel.plot.silhouettes import add_silhouette
from diskel.plot.skeletons import add_dots
from diskel.shape import Shape, ShapeLike
from diskel.skeleton import Part, Skeleton, skeletonize

_TINT = 0.4


def draw_parts(shape: ShapeLike, ax: Axes | None = None) -> Axes:
    """Draw the body in grey and each limb in a colour, with its axis and a dot at its base.

    Parameters
    ----------
    shape : path, array, image, polygon, Shape or Skeleton
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from diskel.samples import figure
    >>> ax = draw_parts(figure("cat"), Figure().add_subplot())
    """
    skeleton, ax = skeletonize(shape), pixel_axes(ax)
    add_parts(ax, skeleton, Affine2D())
    return ax


def add_parts(ax: Axes, skeleton: Skeleton, place: Affine2D) -> None:
    """Add what `draw_parts` draws, moved by `place`."""
    add_silhouette(ax, skeleton.shape, place)
    limbs = skeleton.parts[1:]
    add_limbs(ax, limbs, colours.part_colours(len(limbs)), place)


def add_limbs(ax: Axes, limbs: Sequence[Part], hues: Sequence[str], place: Affine2D) -> None:
    """Tint limbs, and draw their axes."""
    for limb, hue in zip(limbs, hues, strict=True):
        if not limb.polygon.is_empty:
            add_silhouette(ax, Shape(limb.polygon), place, facecolor=to_rgba(hue, _TINT), edgecolor="none")
    lines = [place.transform(limb.axis) for limb in limbs]
    ax.add_collection(LineCollection(lines, colors=hues, linewidths=1.2, capstyle="round"), autolim=False)
    add_dots(ax, np.reshape([line[0] for line in lines], (-1, 2)), hues)
