"""A shape as a filled outline."""

from typing import Any

import shapely
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from diskel.core.arrays import Floats
from diskel.plot import colours
from diskel.plot.canvas import pixel_axes
from diskel.shape import Shape, ShapeLike, read_shape


def draw_shape(shape: ShapeLike, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw a silhouette in its own pixels, so that it can lie over its image.

    Parameters
    ----------
    shape : path, array, image, polygon, Shape or Skeleton
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.
    **style
        Properties of a matplotlib patch, such as ``facecolor``.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = draw_shape([(0, 0), (4, 0), (4, 3)], facecolor="gold")
    """
    ax = pixel_axes(ax)
    add_silhouette(ax, read_shape(shape), Affine2D(), **style)
    return ax


def add_silhouette(ax: Axes, shape: Shape, place: Affine2D, **style: Any) -> PathPatch:
    """Add a shape, which `place` takes from its own pixels to the axes' units, and bring it into view."""
    rings = (Path(place.transform(ring.coords), closed=True) for ring in shapely.get_rings(shape.polygon))
    patch = PathPatch(Path.make_compound_path(*rings), fc=colours.FILL, ec=colours.EDGE, lw=0.8, joinstyle="round")
    patch.set(**style)
    patch.set_in_layout(False)  # It lies within the axes, and finding that out takes as long as drawing it.
    ax.add_artist(patch)  # add_patch would find the bounds edge by edge, in Python.
    ax.update_datalim(place.transform(shape.polygon.envelope.exterior.coords))
    ax.autoscale()
    return patch


def place_in_cell(shape: Shape, column: float, row: float, side: float = 0.9) -> Affine2D:
    """The move that fits a shape into a square of the given `side`, with its middle at ``(column, row)``."""
    left, top, right, bottom = shape.polygon.bounds
    middle = Affine2D().translate(-(left + right) / 2, -(top + bottom) / 2)
    return middle.scale(side / max(right - left, bottom - top)).translate(column, row)


def place_on_graph(shape: Shape, point: Floats, side: float) -> Affine2D:
    """As `place_in_cell`, about a point of axes whose y runs up."""
    return place_in_cell(shape, 0, 0, side).scale(1, -1).translate(*point)
