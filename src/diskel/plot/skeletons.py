"""A skeleton over its shape and level curves, and its sections."""

from collections.abc import Sequence

import contourpy
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.transforms import Affine2D

from diskel.core.arrays import Floats
from diskel.plot import colours
from diskel.plot.canvas import pixel_axes
from diskel.plot.silhouettes import add_silhouette
from diskel.shape import ShapeLike
from diskel.skeleton import Branch, Skeleton, skeletonize

LEVEL_CURVES = 8

_LINE_WIDTHS = {"protrusion": 1.8, "indentation": 0.9}
_KIND_COLOURS = {"protrusion": colours.PROTRUSION, "indentation": colours.INDENTATION}


def draw_skeleton(shape: ShapeLike, ax: Axes | None = None, *, levels: int = LEVEL_CURVES) -> Axes:
    """Draw protrusions in red, indentations in blue and centres in black, in the shape's own pixels.

    Parameters
    ----------
    shape : path, array, image, polygon, Shape or Skeleton
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.
    levels : int
        How many level curves to draw of the field in which the branches were traced; 0 for none.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from diskel.samples import figure
    >>> ax = draw_skeleton(figure("cat"))
    """
    skeleton, ax = skeletonize(shape), pixel_axes(ax)
    add_skeleton(ax, skeleton, Affine2D(), levels)
    return ax


def draw_sections(shape: ShapeLike, ax: Axes | None = None) -> Axes:
    """Draw each section: a quadrangle if its frame is affine, a triangle if it is Bookstein's.

    The arguments are those of `draw_skeleton`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from diskel.samples import figure
    >>> ax = draw_sections(figure("person"))
    """
    skeleton, ax = skeletonize(shape), pixel_axes(ax)
    add_sections(ax, skeleton, Affine2D())
    return ax


def add_skeleton(ax: Axes, skeleton: Skeleton, place: Affine2D, levels: int = LEVEL_CURVES) -> None:
    """Add what `draw_skeleton` draws, moved by `place`."""
    silhouette = add_silhouette(ax, skeleton.shape, place)
    if levels > 0:
        lines = [place.transform(curve) for curve in _level_curves(skeleton, levels)]
        curves = LineCollection(lines, colors=colours.LEVELS, linewidths=0.5, zorder=1.5)
        ax.add_collection(curves, autolim=False).set_clip_path(silhouette)
    add_branches(ax, skeleton.branches, [_KIND_COLOURS[branch.kind] for branch in skeleton.branches], place)
    add_dots(ax, place.transform(skeleton.centers), [colours.INK], size=22)


def add_sections(ax: Axes, skeleton: Skeleton, place: Affine2D) -> None:
    """Add what `draw_sections` draws, moved by `place`."""
    add_silhouette(ax, skeleton.shape, place)
    hues = colours.part_colours(len(skeleton.sections))
    corners = [place.transform(section.corners) for section in skeleton.sections]
    fills = [to_rgba(hue, 0.25) for hue in hues]
    ax.add_collection(PolyCollection(corners, facecolors=fills, edgecolors=hues, linewidths=1.1, joinstyle="round"))
    for points, hue in zip(corners, hues, strict=True):
        add_dots(ax, points, [hue])


def add_branches(ax: Axes, branches: Sequence[Branch], hues: Sequence[str], place: Affine2D) -> None:
    """Add branches as lines, each protrusion with a dot at its end point."""
    lines = [place.transform(branch.path) for branch in branches]
    widths = [_LINE_WIDTHS[branch.kind] for branch in branches]
    ax.add_collection(LineCollection(lines, colors=hues, linewidths=widths, capstyle="round"), autolim=False)
    limbs = [index for index, branch in enumerate(branches) if branch.kind == "protrusion"]
    add_dots(ax, np.reshape([lines[index][-1] for index in limbs], (-1, 2)), [hues[index] for index in limbs])


def add_dots(ax: Axes, points: Floats, hues: Sequence[str], size: float = 12, marker: str = "o") -> None:
    """Mark (n, 2) points, given in the axes' units."""
    ax.scatter(points[:, 0], points[:, 1], size, hues, marker=marker, linewidths=0, zorder=3)


def _level_curves(skeleton: Skeleton, count: int) -> list[Floats]:
    depth = skeleton.field.depth
    contours = contourpy.contour_generator(z=depth / depth.max(), line_type="Separate")
    levels = np.sqrt(np.arange(1, count + 1) / (count + 0.5))  # even steps of w
    return [skeleton.outline.to_pixels(np.asarray(line)) for level in levels for line in contours.lines(level)]
