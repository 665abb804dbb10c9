"""A hand's pose: the photo, its edges, the joints and the best renders, side by side in one set of axes."""

from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from PIL import Image

from diskel.core.arrays import Array, Floats
from diskel.hands import Estimate, Match, read_photo
from diskel.hands.model.bones import DIGIT_JOINTS
from diskel.hands.photos import PhotoLike
from diskel.plot import colours
from diskel.plot.canvas import pixel_axes
from diskel.plot.sheets import ROW_HEIGHT, add_caption

HAND_POSE_SIZE = (8.0, 6.4)

_COLUMNS = 3
_CELL_PIXELS = 320
_CELL_WIDTH = 0.94
_MARGIN = 1.25
_PAPER = (233, 237, 242)


@dataclass(frozen=True)
class _Window:
    """The square of the photo that every cell shows."""

    center: Floats
    side: float

    def crop(self, photo: Image.Image) -> Array:
        corner = self.center + 0.5 - self.side / 2
        size, box = (_CELL_PIXELS, _CELL_PIXELS), (*corner, *corner + self.side)
        return np.asarray(
            photo.transform(size, Image.Transform.EXTENT, box, Image.Resampling.BICUBIC, fillcolor=_PAPER)
        )

    def render(self, match: Match) -> Array:
        hand, zoom = match.rendering, _CELL_PIXELS / self.side
        balls = hand.balls.copy()
        balls[:, :2] -= (self.center - self.side / 2 + 0.5 / zoom) / hand.scale
        hand = replace(hand, balls=balls, scale=hand.scale * zoom, size=(_CELL_PIXELS, _CELL_PIXELS))
        picture = hand.shaded(ground=_PAPER)
        picture[hand.edges] //= 2
        return picture

    def to_cell(self, points: Floats, column: int) -> Floats:
        return (points - self.center) / self.side * _CELL_WIDTH + (column, 0)


def draw_hand_pose(photo: PhotoLike, estimate: Estimate, ax: Axes | None = None) -> Axes:
    """Draw the hand in a photo, its edges and its joints, over renders of the best three matches.

    Parameters
    ----------
    photo : path, PIL image or array
        What `estimate` was made from.
    estimate : diskel.hands.Estimate
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.
    """
    ends = estimate.edges.reshape(-1, 2)
    window = _Window((ends.min(axis=0) + ends.max(axis=0)) / 2, _MARGIN * float(np.ptp(ends, axis=0).max()))
    crop = window.crop(read_photo(photo))
    ax = pixel_axes(ax, HAND_POSE_SIZE)
    for column, (title, picture) in enumerate({"photo": crop, "edges": np.array([[_PAPER]]), "joints": crop}.items()):
        _add_cell(ax, picture, column, 0, [title])
    ax.add_collection(LineCollection([*window.to_cell(estimate.edges, 1)], colors=colours.INK, linewidths=1))
    for digit, colour in zip(DIGIT_JOINTS, colours.PARTS, strict=False):
        bones = window.to_cell(estimate.joints[[0, *digit], :2], 2)
        ax.plot(*bones.T, "o-", color=colour, markersize=4, markeredgecolor="white", markeredgewidth=0.5)
    for column, match in enumerate(estimate.matches[:_COLUMNS]):
        caption = [f"{column + 1}: shape {match.hand_shape}", f"{match.hand}, cost {match.distance:.1f}"]
        _add_cell(ax, window.render(match), column, ROW_HEIGHT, caption)
    ax.set(xlim=(-0.5, _COLUMNS - 0.5), ylim=(2 * ROW_HEIGHT - 0.5, -0.5))
    return ax


def _add_cell(ax: Axes, picture: Array, x: float, y: float, caption: list[str]) -> None:
    half = _CELL_WIDTH / 2
    ax.imshow(picture, extent=(x - half, x + half, y + half, y - half))
    add_caption(ax, x, y, caption)
