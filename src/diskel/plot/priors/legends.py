"""Keys to the colours of named limbs and landmarks."""

from collections.abc import Collection
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from diskel.core.printable import printable
from diskel.plot import colours
from diskel.plot.canvas import PLAIN_TEXT

_MARKERS = "o^sDvP"


def marker_of(index: int) -> str:
    """The marker that tells apart landmarks for which the colours have come round again."""
    return _MARKERS[index // len(colours.PARTS) % len(_MARKERS)]


def add_legend(ax: Axes, names: Collection[str], as_dots: bool = False, **place: Any) -> None:
    """Add a key to the names, which have the colours of parts in order. `place` is as for a matplotlib legend."""
    keys: list[Artist] = [
        Line2D([], [], color=hue, marker=marker_of(index), linestyle="") if as_dots else Patch(color=hue)
        for index, hue in enumerate(colours.part_colours(len(names)))
    ]
    if keys:
        for text in ax.legend(keys, [*map(printable, names)], frameon=False, fontsize=9, **place).get_texts():
            text.set(**PLAIN_TEXT)


def add_legend_below(ax: Axes, names: Collection[str], columns: int, as_dots: bool = False) -> None:
    """As `add_legend`, under the captions of a sheet."""
    add_legend(ax, names, as_dots, loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=2, ncols=columns)
