"""Which classes are taken for which."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from diskel.core.printable import printable
from diskel.errors import InputError
from diskel.plot import colours
from diskel.plot.canvas import PLAIN_TEXT, Size, axes_or_new

MOST_CLASSES = 300

_CELL_INCHES = 0.2
_FAINTEST = 0.2  # so that one mistake in a large class still shows


def draw_confusion(labels: Sequence[Hashable], predicted: Sequence[Hashable], ax: Axes | None = None) -> Axes:
    """Draw a confusion matrix: right answers in blue and mistakes in red, shaded by their share of the true class.

    Parameters
    ----------
    labels, predicted : sequence
        The true class and the answer for each shape. There may be up to 300 classes.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = draw_confusion(["cat", "cat", "dog"], ["cat", "dog", "dog"])
    """
    if len(labels) != len(predicted) or not len(labels):
        raise InputError(f"each label needs one prediction, but there are {len(labels)} and {len(predicted)}")
    places = {label: place for place, label in enumerate(dict.fromkeys([*labels, *predicted]))}
    ax = axes_or_new(ax, confusion_size(len(places)))

    sizes = Counter(labels)
    cells = np.zeros((len(places), len(places), 4))
    for (label, answer), count in Counter(zip(labels, predicted, strict=True)).items():
        row, column, share = places[label], places[answer], count / sizes[label]
        hue = colours.INDENTATION if row == column else colours.WRONG
        cells[row, column] = *to_rgb(hue), _FAINTEST + (1 - _FAINTEST) * share
        ink = "white" if share > 0.5 else colours.INK
        ax.text(column, row, str(count), ha="center", va="center", fontsize=7, color=ink)
    ax.imshow(cells, interpolation="nearest")
    names = [*map(printable, places)]
    ax.set_xticks(range(len(names)), names, rotation=90, fontsize=8, **PLAIN_TEXT)
    ax.set_yticks(range(len(names)), names, fontsize=8, **PLAIN_TEXT)
    ax.tick_params(length=0)
    ax.set(xlabel="taken for", ylabel="class")
    return ax


def confusion_size(classes: int) -> Size:
    """The inches that suit a matrix of so many classes."""
    if classes > MOST_CLASSES:
        raise InputError(f"{classes:,} classes are over the limit of {MOST_CLASSES} for a confusion matrix")
    side = max(4.5, 1.5 + _CELL_INCHES * classes)
    return side, side
