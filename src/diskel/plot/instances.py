"""The instances of a template, over their picture."""

from collections.abc import Iterable

import shapely
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from diskel.io.pictures import PictureLike, read_picture
from diskel.plot import colours
from diskel.plot.canvas import BACKED_TEXT, photo_axes
from diskel.retrieval import Instance

INSTANCES_SIZE = (8.0, 6.0)

_MOST_LABELS = 100


def draw_instances(picture: PictureLike, instances: Iterable[Instance], ax: Axes | None = None) -> Axes:
    """Draw a picture with the outline of each instance, and the ranks and scores of the first 100.

    Parameters
    ----------
    picture : path, PIL image or array
    instances : iterable of Instance
        What `diskel.find` gave for that picture.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes
        In the picture's pixels.

    Examples
    --------
    >>> import numpy as np
    >>> from diskel.plot.canvas import detached_axes
    >>> draw_instances(np.zeros((30, 40)), [], detached_axes((4, 3))).get_xlim() == (-0.5, 39.5)
    True
    """
    ax = photo_axes(read_picture(picture), ax, INSTANCES_SIZE)
    halo = [withStroke(linewidth=3, foreground="white")]
    for index, instance in enumerate(instances):
        colour = colours.part_colour(index)
        for ring in shapely.get_rings(instance.polygon):
            ax.plot(*ring.xy, color=colour, linewidth=1.5, path_effects=halo)
        if index < _MOST_LABELS:
            (x, y), label = instance.center, f"{index + 1}: {instance.score:.2f}"
            ax.text(x, y, label, color=colours.INK, fontsize=9, ha="center", va="center", **BACKED_TEXT)
    return ax
