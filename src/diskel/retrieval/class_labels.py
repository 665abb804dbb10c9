"""The labels that users give to shapes."""

import math
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from diskel.core.arrays import flatten_column
from diskel.errors import InputError

Label = str | int | float | None


def check_labels(labels: Iterable[Any] | None, count: int, thing: str = "shape") -> tuple[Label, ...]:
    """One label for each of `count` things, each of a kind that a saved file gives back unchanged."""
    if labels is None:
        return (None,) * count
    if isinstance(labels, str | bytes | Mapping | Set) or not np.iterable(labels):
        kind = type(labels).__name__
        raise InputError(f"labels must be a list with one for each {thing}, in order, not one {kind}")
    plain = tuple(label.item() if isinstance(label, np.generic) else label for label in flatten_column(labels))
    if len(plain) != count:
        raise InputError(f"there are {count} {thing}s but {len(plain)} labels")
    for index, label in enumerate(plain):
        if not isinstance(label, Label) or (isinstance(label, float) and not math.isfinite(label)):
            raise InputError(f"label {index} is {label!r}, but a label is text, a finite number or None")
    return plain
