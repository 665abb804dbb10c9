"""Matched shapes, with partners in one colour."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from diskel.matching import Match, Measure, Prior, match
from diskel.plot import colours
from diskel.plot.canvas import pixel_axes
from diskel.plot.sheets import COLUMNS, ROW_HEIGHT, add_caption, sheet_size
from diskel.plot.silhouettes import add_silhouette, place_in_cell
from diskel.plot.skeletons import add_branches
from diskel.retrieval import Gallery, Hit
from diskel.shape import ShapeLike
from diskel.skeleton import Branch, Skeleton, skeletonize

MATCH_SIZE = (6.0, 3.8)


def draw_match(match: Match, ax: Axes | None = None) -> Axes:
    """Draw two shapes side by side. Paired limbs share a colour, and limbs without a partner are grey.

    Any stretch that a partial match has set aside is dotted in red.

    Parameters
    ----------
    match : Match
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.
    """
    ax = pixel_axes(ax, MATCH_SIZE)
    hues = _paired_colours(match)
    for column, skeleton in enumerate([match.first, match.second]):
        _add_limbs(ax, skeleton, hues, column, 0)
        add_caption(ax, column, 0, [skeleton.shape.name])
    for stretch in match.set_aside:
        ax.plot(
            *place_in_cell(match.first.shape, 0, 0).transform(stretch).T, color=colours.WRONG, lw=2.5, ls=(0, (1, 1))
        )
    ax.set_title(f"distance {match.distance:.3f}, score {match.score:.3f}{', mirrored' * match.mirrored}", fontsize=10)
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
    """
    skeleton, ax = skeletonize(query), pixel_axes(ax, sheet_size(len(hits) + 1))
    _add_limbs(ax, skeleton, _own_colours(skeleton), 0, 0)
    add_caption(ax, 0, 0, [skeleton.shape.name, "query"])
    for rank, hit in enumerate(hits, 1):
        found = match(
            skeleton,
            gallery.shape(hit.index),
            prior=prior,
            mirror=mirror,
            max_turn=max_turn,
            holes=holes,
            measure=measure,
            partial=partial,
        )
        row, column = divmod(rank, COLUMNS)
        _add_limbs(ax, found.second, _paired_colours(found), column, row * ROW_HEIGHT)
        distance = f"{hit.distance:.3f}" if hit.label is None else f"{hit.label}, {hit.distance:.3f}"
        add_caption(ax, column, row * ROW_HEIGHT, [hit.name or f"#{hit.index}", distance])
    ax.margins(0.01)
    return ax


def _own_colours(skeleton: Skeleton) -> dict[Branch, str]:
    return {limb: colours.part_colour(index) for index, limb in enumerate(skeleton.protrusions)}


def _paired_colours(found: Match) -> dict[Branch, str]:
    own = _own_colours(found.first)
    return {branch: own[pair[0]] for pair in found.pairs if pair[0] in own for branch in pair}


def _add_limbs(ax: Axes, skeleton: Skeleton, hues: dict[Branch, str], x: float, y: float) -> None:
    place = place_in_cell(skeleton.shape, x, y)
    add_silhouette(ax, skeleton.shape, place)
    add_branches(ax, skeleton.protrusions, [hues.get(limb, colours.MUTED) for limb in skeleton.protrusions], place)
