"""Users' classes and groups, as numbers from 0."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from diskel.core.arrays import Array, Integers
from diskel.errors import InputError
from diskel.retrieval.class_labels import check_labels


def encode_labels(labels: Iterable[Any] | None, count: int) -> tuple[Array, Integers]:
    """The classes in order, and the place among them of each of `count` labels."""
    checked = check_labels(labels, count)
    if not count:
        raise InputError("a classifier needs at least one example")
    if None in checked or len({isinstance(label, str) for label in checked}) > 1:
        raise InputError("every example needs a label, and the labels must be all text or all numbers")
    return np.unique(np.array(checked), return_inverse=True)


def encode_groups(groups: Iterable[Any] | None, count: int) -> Integers:
    """(count,). A shape without a group is a group of its own."""
    try:
        checked = check_labels(groups, count)
    except InputError as error:
        raise InputError(f"groups are given as labels are: {error}") from error
    numbers: dict[object, int] = {}
    return np.array(
        [numbers.setdefault((row,) if one is None else one, len(numbers)) for row, one in enumerate(checked)]
    )
