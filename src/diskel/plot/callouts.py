"""Names for points of a drawing, set out so that none covers another."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from diskel.core.printable import printable
from diskel.plot.canvas import PLAIN_TEXT

_LARGEST_TYPE = 9.0  # points
_LEADING = 1.5
_POINTS_AN_INCH = 72


class Callout(NamedTuple):
    """Words about a point, which is in the axes' units."""

    point: tuple[float, float]
    text: str
    colour: str


def add_callouts(ax: Axes, callouts: Sequence[Callout]) -> None:
    """Write callouts in a column on either side of all that has been drawn, each with a line to its point."""
    (left, low), (right, high) = ax.dataLim.get_points()
    # However the axes end up scaled, a drawing is at least this tall.
    inches = 0.7 * min(ax.bbox.height, ax.bbox.width * 0.6 * (high - low) / (right - left)) / ax.figure.dpi
    for side, edge in ((-1, left), (1, right)):
        column = [callout for callout in callouts if (callout.point[0] > (left + right) / 2) == (side > 0)]
        column.sort(key=lambda callout: callout.point[1])
        size = min(_LARGEST_TYPE, max(4.0, inches * _POINTS_AN_INCH / _LEADING / max(len(column), 1)))
        step = (high - low) * _LEADING * size / (inches * _POINTS_AN_INCH)
        for callout, y in zip(column, _spread([callout.point[1] for callout in column], step), strict=True):
            place = edge + side * 0.08 * max(right - left, high - low), y
            line = {"arrowstyle": "-", "color": callout.colour, "lw": 0.6, "relpos": (side < 0, 0.5), "shrinkB": 1}
            style: dict[str, Any] = {"color": callout.colour, "ha": "right" if side < 0 else "left", "va": "center"}
            text = printable(callout.text)
            ax.annotate(text, callout.point, place, arrowprops=line, fontsize=size, **style, **PLAIN_TEXT)
            ax.update_datalim([(place[0] + side * 0.25 * max(right - left, high - low), y)])
    ax.autoscale_view()


def _spread(heights: list[float], step: float) -> list[float]:
    """Rising heights, moved to be at least a step apart."""
    ladder = step * np.arange(len(heights))
    offsets = np.subtract(heights, ladder)
    return (ladder + (np.maximum.accumulate(offsets) + np.minimum.accumulate(offsets[::-1])[::-1]) / 2).tolist()
