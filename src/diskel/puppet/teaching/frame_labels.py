"""What a person says about some frames or crops."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from diskel.core.arrays import Floats
from diskel.errors import InputError, LimitError
from diskel.io.outputs import FilePath
from diskel.io.table import Table, read_table
from diskel.puppet.frames import Box
from diskel.puppet.training_set import MIN_EXAMPLES

LabelSource = FilePath | Iterable[Mapping[str, Any]]

PLACE_COLUMNS = ("frame", *Box._fields)
SCORE_COLUMN = "score"  # as `run` writes it, whose rows may serve as labels
MAX_POSE_NAMES = 100
MAX_POSE_VALUE = 1e12

_RESERVED = (*PLACE_COLUMNS, SCORE_COLUMN)
_SMALLEST_BOX = 8
_SIZES = (1 / 40, 3)  # of the frame's shorter and longer side
_OVERHANG = 0.25  # box sides by which the centre may lie outside the frame
_NUMBER_START = re.compile(r"[-+\u2212]?[.,]?\d[\d.,]*")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class FrameLabel(NamedTuple):
    """One labelled frame. `pose` has NaN for an empty cell, and `error` makes an error that names the row."""

    frame: int
    box: Box
    pose: Floats
    error: Callable[[str], InputError]

    def check_within(self, width: int, height: int) -> None:
        """Refuse a box that cannot be a hand's in a frame of this size."""
        x, y, size = self.box
        if self.box.overhang(width, height) > _OVERHANG:
            raise self.error(f"the centre ({x:g}, {y:g}) lies outside the frame of {width} x {height} pixels")
        least, most = _SIZES[0] * min(width, height), _SIZES[1] * max(width, height)
        if not least <= size <= most:
            raise self.error(f"size must lie from {least:g} to {most:g} in a frame of {width} x {height}, not {size:g}")


def read_labels(source: LabelSource) -> tuple[tuple[str, ...], list[FrameLabel]]:
    """The names of the pose values, and the labels in the order of their frames, each frame once."""
    is_file = isinstance(source, str | os.PathLike)
    table = read_table(source, PLACE_COLUMNS) if is_file else _as_table(source)  # type: ignore[arg-type]
    places = np.column_stack([table.numbers(name, allow_empty=True) for name in PLACE_COLUMNS])
    names, poses = pose_columns(table, _RESERVED)
    labels: dict[int, FrameLabel] = {}
    for row, (place, pose) in enumerate(zip(places.tolist(), poses, strict=True)):
        if all(map(math.isnan, place[1:])) and np.isnan(pose).all():
            continue  # as `run` writes for a frame without a hand
        label = _checked(place, pose, partial(table.error, row))
        first = labels.setdefault(label.frame, label)
        if first.box != label.box or not np.array_equal(first.pose, pose, equal_nan=True):
            raise label.error(f"frame {label.frame} is labelled twice, with different values")
    if len(labels) < MIN_EXAMPLES:
        raise InputError(f"{table.path}: too few labelled frames: {len(labels)}, of at least {MIN_EXAMPLES}")
    return names, [labels[frame] for frame in sorted(labels)]


def pose_columns(table: Table, others: tuple[str, ...]) -> tuple[tuple[str, ...], Floats]:
    """The other columns that have a name and a number, and their values. Notes and empty columns are passed over."""
    names = tuple(name for name in table.names if name and name not in others and _holds_numbers(table, name))
    check_pose_names(names, table.path)
    values = np.reshape([table.numbers(name, allow_empty=True) for name in names], (len(names), len(table))).T
    for row, column in np.argwhere(np.abs(values) > MAX_POSE_VALUE):
        raise table.error(row, f"column {names[column]}: over the limit of {MAX_POSE_VALUE:g}")
    return names, values


def check_pose_names(names: tuple[str, ...], source: str) -> None:
    """Refuse names that could not head a column of results."""
    if len(names) > MAX_POSE_NAMES:
        raise LimitError(f"{source}: {len(names)} pose values are over the limit of {MAX_POSE_NAMES}")
    for name in names:
        if not isinstance(name, str) or name in _RESERVED or name.startswith(_FORMULA_STARTS):
            rule = f"it must be text, not start as a formula does, and be none of {', '.join(_RESERVED)}"
            raise InputError(f"{source}: {name!r} cannot name a pose value: {rule}")


def _holds_numbers(table: Table, name: str) -> bool:
    """Whether a column is meant for numbers. If so, a cell such as ``5 deg`` is an error rather than a note."""
    starts = [_NUMBER_START.match(cell) for cell in table.text(name) if cell]
    return any(start and start[0] == start.string for start in starts) or 2 * sum(map(bool, starts)) > len(starts)


def _checked(place: list[float], pose: Floats, error: Callable[[str], InputError]) -> FrameLabel:
    frame, x, y, size = place
    if missing := [name for name, value in zip(PLACE_COLUMNS, place, strict=True) if math.isnan(value)]:
        raise error(f"{missing[0]} is missing; only pose values may be left empty")
    if frame < 0 or not frame.is_integer():
        raise error(f"frame must be a whole number from 0, not {frame:g}")
    if size < _SMALLEST_BOX:
        raise error(f"size must be at least {_SMALLEST_BOX}, not {size:g}; x, y and size are in pixels")
    return FrameLabel(int(frame), Box(x, y, size), pose, error)


def _as_table(rows: Iterable[Mapping[str, Any]]) -> Table:
    rows = [*rows]
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputError(f"labels must be a CSV file, or dictionaries with the keys {', '.join(PLACE_COLUMNS)}")
    keys = [*dict.fromkeys([*PLACE_COLUMNS, *(key for row in rows for key in row)])]
    cells = [[str(row.get(key, "")) for key in keys] for row in rows]
    return Table("labels", tuple(str(key).casefold() for key in keys), cells, [*range(1, len(rows) + 1)], ",")
