"""Hands: their joints over a photo, or one hand's edges, joints and best renders side by side."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from PIL import Image, ImageDraw

from diskel.core.arrays import Array, Floats
from diskel.hands import Estimate, PoseMatch, read_photo
from diskel.hands.model.bones import DIGIT_JOINTS, WRIST
from diskel.io.pictures import PictureLike
from diskel.plot import colours
from diskel.plot.canvas import BACKED_TEXT, PLAIN_TEXT, photo_axes, pixel_axes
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

    def render(self, match: PoseMatch) -> Array:
        hand, zoom = match.rendering, _CELL_PIXELS / self.side
        balls = hand.balls.copy()
        balls[:, :2] -= (self.center - self.side / 2 + 0.5 / zoom) / hand.scale
        hand = replace(hand, balls=balls, scale=hand.scale * zoom, size=(_CELL_PIXELS, _CELL_PIXELS))
        picture = hand.shaded(ground=_PAPER)
        picture[hand.edges] //= 2
        return picture

    def to_cell(self, points: Floats, column: int) -> Floats:
        return (points - self.center) / self.side * _CELL_WIDTH + (column, 0)


def draw_hand_pose(photo: PictureLike, estimate: Estimate, ax: Axes | None = None) -> Axes:
    """Draw the hand in a photo, its edges and its joints, over renders of the best three matches.

    Parameters
    ----------
    photo : path, PIL image or array
        What `estimate` was made from.
    estimate : diskel.hands.Estimate
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from diskel import hands
    >>> photo = hands.render("y").shaded()
    >>> ax = draw_hand_pose(photo, hands.HandDatabase.build("y", 20, 24).estimate(photo))
    """
    ends = estimate.edges.reshape(-1, 2)
    window = _Window((ends.min(axis=0) + ends.max(axis=0)) / 2, _MARGIN * float(np.ptp(ends, axis=0).max()))
    crop = window.crop(read_photo(photo))
    ax = pixel_axes(ax, HAND_POSE_SIZE)
    cells = {f"confidence {estimate.confidence:.2f}": crop, "edges": np.array([[_PAPER]]), "joints": crop}
    for column, (title, picture) in enumerate(cells.items()):
        _add_cell(ax, picture, column, 0, [title])
    ax.add_collection(LineCollection([*window.to_cell(estimate.edges, 1)], colors=colours.INK, linewidths=1))
    _add_bones(ax, window.to_cell(estimate.joints[:, :2], 2))
    for column, match in enumerate(estimate.matches[:_COLUMNS]):
        caption = [f"{column + 1}: shape {match.hand_shape}, {match.hand}", f"distance {match.distance:.1f}"]
        _add_cell(ax, window.render(match), column, ROW_HEIGHT, caption)
    ax.set(xlim=(-0.5, _COLUMNS - 0.5), ylim=(2 * ROW_HEIGHT - 0.5, -0.5))
    return ax


def draw_hands(photo: PictureLike, estimates: Iterable[Estimate], ax: Axes | None = None) -> Axes:
    """Draw the joints of some hands over the whole photo, each with its shape and confidence.

    Parameters
    ----------
    photo : path, PIL image or array
    estimates : iterable of diskel.hands.Estimate
        As `HandDatabase.estimate_all` gives.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from diskel import hands
    >>> photo = hands.render("y").shaded()
    >>> ax = draw_hands(photo, hands.HandDatabase.build("y", 20, 24).estimate_all(photo))
    """
    image = read_photo(photo)
    ax, style = photo_axes(image, ax, HAND_POSE_SIZE), BACKED_TEXT | PLAIN_TEXT
    for estimate in estimates:
        _add_bones(ax, estimate.joints[:, :2])
        wrist, offset = tuple(estimate.joints[WRIST, :2].clip(0, image.size)), (0, -14 * _away_from_hand(estimate))
        ax.annotate(_label(estimate), wrist, offset, textcoords="offset points", ha="center", va="center", **style)
    return ax


def with_hands_drawn(frame: PictureLike, estimates: Iterable[Estimate]) -> Array:
    """As `draw_hands`, but on a copy of the picture itself, and quickly enough for video.

    Parameters
    ----------
    frame : path, PIL image or array
    estimates : iterable of diskel.hands.Estimate

    Returns
    -------
    (height, width, 3) uint8 array

    Examples
    --------
    >>> with_hands_drawn(np.zeros((40, 60)), []).shape
    (40, 60, 3)
    """
    image = read_photo(frame).convert("RGB")
    pen, width = ImageDraw.Draw(image), max(min(image.size) // 180, 1)
    for estimate in estimates:
        for bones, colour in _digits(estimate.joints[:, :2]):
            pen.line(bones.ravel().tolist(), colour, width, joint="curve")
        label, size = _label(estimate), 6 * width + 4
        reach = np.array([pen.textlength(label, font_size=size) / 2, size / 2]) + width
        middle = (estimate.joints[WRIST, :2] + (0, size * _away_from_hand(estimate))).clip(reach, image.size - reach)
        pen.rectangle([*middle - reach, *middle + reach], "white")
        pen.text(middle.tolist(), label, "black", anchor="mm", font_size=size)
    return np.asarray(image)


def _label(estimate: Estimate) -> str:
    return f"{estimate.hand_shape}, {estimate.hand}, {estimate.confidence:.2f}"


def _away_from_hand(estimate: Estimate) -> int:
    """1 if a label is clear of the joints below the wrist, and -1 if above it."""
    return 1 if estimate.joints[:, 1].mean() < estimate.joints[WRIST, 1] else -1


def _digits(joints: Floats) -> list[tuple[Floats, str]]:
    """The line from the wrist to each fingertip, and its colour."""
    return [(joints[[WRIST, *digit]], colour) for digit, colour in zip(DIGIT_JOINTS, colours.PARTS, strict=False)]


def _add_bones(ax: Axes, joints: Floats) -> None:
    for bones, colour in _digits(joints):
        ax.plot(*bones.T, "o-", color=colour, markersize=4, markeredgecolor="white", markeredgewidth=0.5)


def _add_cell(ax: Axes, picture: Array, x: float, y: float, caption: list[str]) -> None:
    half = _CELL_WIDTH / 2
    ax.imshow(picture, extent=(x - half, x + half, y + half, y - half))
    add_caption(ax, x, y, caption)
