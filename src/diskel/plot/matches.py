"""Matched shapes, with partners in one colour."""

from matplotlib.axes import Axes

from diskel.matching import Match
from diskel.plot import colours
from diskel.plot.canvas import pixel_axes
from diskel.plot.sheets import add_caption
from diskel.plot.silhouettes import add_silhouette, place_in_cell
from diskel.plot.skeletons import add_branches
from diskel.skeleton import Branch, Skeleton

MATCH_SIZE = (6.0, 3.8)


def draw_match(match: Match, ax: Axes | None = None) -> Axes:
    """Draw two shapes side by side. Paired limbs share a colour, and limbs without a partner are grey.

    Parameters
    ----------
    match : Match
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.
    """
    ax = pixel_axes(ax, MATCH_SIZE)
    hues = colours.limb_colours(match)
    for column, skeleton in enumerate([match.first, match.second]):
        _add_limbs(ax, skeleton, hues, column, 0)
        add_caption(ax, column, 0, [skeleton.shape.name])
    ax.set_title(f"distance {match.distance:.3f}, score {match.score:.3f}{', mirrored' * match.mirrored}", fontsize=10)
    return ax


def _add_limbs(ax: Axes, skeleton: Skeleton, hues: dict[Branch, str], x: float, y: float) -> None:
    place = place_in_cell(skeleton.shape, x, y)
    add_silhouette(ax, skeleton.shape, place)
    add_branches(ax, skeleton.protrusions, [hues.get(limb, colours.MUTED) for limb in skeleton.protrusions], place)
