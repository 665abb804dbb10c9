"""Matched shapes, with partners in one colour."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb
from matplotlib.transforms import Affine2D

from diskel.core.arrays import Floats, as_complex
from diskel.matching import Comparison, Match, Measure, Prior, describe_all, match, match_pairs
from diskel.plot import colours
from diskel.plot.canvas import pixel_axes
from diskel.plot.sheets import COLUMNS, add_cells, sheet_size
from diskel.plot.silhouettes import add_silhouette
from diskel.plot.skeletons import add_branches
from diskel.retrieval import Gallery, Hit
from diskel.shape import ShapeLike
from diskel.skeleton import Branch, Skeleton, skeletonize

MATCH_SIZE = (6.0, 3.5)

_DOTS_ACROSS = 40


def draw_match(match: Match, ax: Axes | None = None) -> Axes:
    """Draw two shapes side by side. Paired limbs share a colour, and limbs without a partner are grey.

    Any stretch that a partial match has set aside is dotted in red.

    Parameters
    ----------
    match : Match
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import diskel
    >>> ax = draw_match(diskel.match(diskel.samples.figure("cat"), diskel.samples.figure("horse")))
    """
    ax = pixel_axes(ax, MATCH_SIZE)
    hues, skeletons = _paired_colours(match), [match.first, match.second]
    places = add_cells(ax, [skeleton.shape for skeleton in skeletons], COLUMNS)
    for skeleton, place in zip(skeletons, places, strict=True):
        _add_protrusions(ax, skeleton, hues, place)
    for stretch in match.set_aside:
        ax.plot(*places[0].transform(stretch).T, color=colours.WRONG, lw=2.5, ls=(0, (1, 1)))
    ax.set_title(f"distance {match.distance:.3f}, score {match.score:.3f}{', mirrored' * match.mirrored}", fontsize=10)
    return ax


def draw_correspondence(match: Match, ax: Axes | None = None) -> Axes:
    """Draw where each place of the first shape lies on the second: dots of one colour are the same place.

    Parameters
    ----------
    match : Match
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from diskel import samples
    >>> from diskel.plot.canvas import detached_axes
    >>> ax = draw_correspondence(match(samples.figure("horse"), samples.figure("cat")), detached_axes(MATCH_SIZE))
    """
    ax, dots = pixel_axes(ax, MATCH_SIZE), _even_dots(match.first.shape.polygon)
    offsets = as_complex(dots - dots.mean(axis=0))
    saturations = np.sqrt(np.abs(offsets) / np.abs(offsets).max())
    hues = hsv_to_rgb(np.column_stack([np.angle(offsets) / math.tau % 1, saturations, np.full(len(dots), 0.8)]))
    shapes = [match.first.shape, match.second.shape]
    for shape, points, place in zip(shapes, [dots, match.carry(dots)], add_cells(ax, shapes, COLUMNS), strict=True):
        add_silhouette(ax, shape, place)
        x, y = place.transform(points).T
        ax.scatter(x, y, s=9, c=hues, linewidths=0, zorder=3)
    return ax


def draw_hits(
    query: ShapeLike,
    hits: Sequence[Hit],
    gallery: Gallery,
    ax: Axes | None = None,
    *,
    prior: Prior | None = None,
    mirror: bool = True,
    max_turn: float = 180,
    holes: bool = True,
    measure: Measure = "both",
    partial: bool = False,
) -> Axes:
    """Draw a query and then its hits, six to a row. Each limb of a hit has the colour of its partner in the query.

    Parameters
    ----------
    query : path, array, image, polygon, Shape or Skeleton
    hits : sequence of Hit
    gallery : Gallery
        Where the hits were found.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.
    prior, mirror, max_turn, holes, measure, partial
        As in `match`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import diskel
    >>> cat, *others = (diskel.samples.figure(kind) for kind in ("cat", "horse", "fish"))
    >>> gallery = diskel.Gallery(others)
    >>> ax = draw_hits(cat, gallery.search(cat), gallery)
    """
    ax, shapes = pixel_axes(ax, sheet_size(len(hits) + 1)), [query, *(gallery.shape(hit.index) for hit in hits)]
    first, *others = skeletons = [skeletonize(shape, holes=None if holes else False) for shape in shapes]
    comparison = Comparison(measure, mirror, prior, max_turn, holes)
    if partial:
        matches = [match(first, other, **vars(comparison), partial=True) for other in others]
    else:
        pairs = np.column_stack([np.zeros(len(hits), int), np.arange(1, len(shapes))])
        matches = match_pairs(comparison, skeletons, describe_all(skeletons, 1), pairs)

    captions = [[first.shape.name, "query"], *map(_caption, hits)]
    places = add_cells(ax, [skeleton.shape for skeleton in skeletons], COLUMNS, captions)
    _add_protrusions(ax, first, _own_colours(first), places[0])
    for found, place in zip(matches, places[1:], strict=True):
        _add_protrusions(ax, found.second, _paired_colours(found), place)
    return ax


def _caption(hit: Hit) -> list[str]:
    return [
        hit.name or f"#{hit.index}",
        f"{hit.distance:.3f}" if hit.label is None else f"{hit.label}, {hit.distance:.3f}",
    ]


def _even_dots(polygon: shapely.Polygon) -> Floats:
    """A grid of points inside a shape, and points along its outline, which also reach its thinnest limbs."""
    left, top, right, bottom = polygon.bounds
    step = max(right - left, bottom - top) / _DOTS_ACROSS
    grid = np.mgrid[left:right:step, top:bottom:step].reshape(2, -1).T
    inside = grid[shapely.contains_xy(polygon.buffer(-step / 2), *grid.T)]
    along = shapely.line_interpolate_point(polygon.exterior, np.arange(0, polygon.exterior.length, step))
    return np.vstack([inside, shapely.get_coordinates(along)])


def _own_colours(skeleton: Skeleton) -> dict[Branch, str]:
    return {limb: colours.part_colour(index) for index, limb in enumerate(skeleton.protrusions)}


def _paired_colours(found: Match) -> dict[Branch, str]:
    own = _own_colours(found.first)
    return {branch: own[pair[0]] for pair in found.pairs if pair[0] in own for branch in pair}


def _add_protrusions(ax: Axes, skeleton: Skeleton, hues: dict[Branch, str], place: Affine2D) -> None:
    add_silhouette(ax, skeleton.shape, place)
    add_branches(ax, skeleton.protrusions, [hues.get(limb, colours.MUTED) for limb in skeleton.protrusions], place)
