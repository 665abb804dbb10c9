"""Reading and checking the points that a user marked on examples."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

import numpy as np
import shapely
from numpy.typing import ArrayLike

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.io.outputs import FilePath
from diskel.io.table import read_table
from diskel.shape import Shape

Marks = Mapping[str, ArrayLike]
Landmarks = Iterable[Marks | None] | FilePath

_FARTHEST_OUTSIDE = 0.75  # of the root of the area: a hidden joint may lie a little outside its mask


def read_marks(
    landmarks: Landmarks | None, shapes: Sequence[Shape], names: Sequence[str]
) -> tuple[tuple[str, ...], Array]:
    """The names of the landmarks, and their (n, names) places; NaN for a shape without. Any `names` must be theirs."""
    source = f"{landmarks}: " if isinstance(landmarks, str | os.PathLike) else ""
    if isinstance(landmarks, Mapping):
        raise InputError("landmarks must be a list with a {name: (x, y)} or None for each example, or a CSV file")
    if isinstance(landmarks, str | os.PathLike):
        landmarks = _read_file(landmarks, shapes)
    given = [None] * len(shapes) if landmarks is None else [*landmarks]
    if len(given) != len(shapes):
        raise InputError(
            f"there are landmarks for {len(given)} examples, not {len(shapes)}; give None for unmarked ones"
        )
    names = [*names] or next(([*marks] for marks in given if isinstance(marks, Mapping) and marks), [])
    places = np.full((len(shapes), len(names)), np.nan, complex)
    for index, (shape, marks) in enumerate(zip(shapes, given, strict=True)):
        try:
            places[index] = _checked(marks, shape, names)
        except InputError as error:
            raise InputError(f"{source}{shape.name or f'example {index}'}: {error}") from None
    return (*names,), places


def _checked(marks: Marks | None, shape: Shape, names: list[str]) -> list[complex] | float:
    if marks is not None and not isinstance(marks, Mapping):
        raise InputError(f"landmarks are a {{name: (x, y)}} or None, not a {type(marks).__name__}")
    if not marks:
        return np.nan
    if differing := [name for name in (*names, *marks) if (name in names) != (name in marks)]:
        cause = "is missing" if differing[0] in names else "is on no earlier example"
        raise InputError(f"the landmark {differing[0]!r} {cause}; every marked example must have the same names")
    places = []
    for name in names:
        try:
            x, y = np.asarray_chkfinite(marks[name], float).tolist()
            outside = shape.polygon.distance(shapely.Point(x, y))
        except (TypeError, ValueError):
            raise InputError(f"the landmark {name!r} must be an (x, y), not {marks[name]!r}") from None
        if not isinstance(name, str):
            raise InputError(f"a landmark's name must be text, not {name!r}")
        if outside > _FARTHEST_OUTSIDE * shape.polygon.area**0.5:
            raise InputError(
                f"the landmark {name!r} at ({x:g}, {y:g}) is {outside:.0f} pixels outside the shape;"
                " points are (x, y), not (row, column), in the shape's own pixels"
            )
        places.append(complex(x, y))
    return places


def _read_file(path: FilePath, shapes: Sequence[Shape]) -> list[Marks | None]:
    """Rows of ``file``, ``name``, ``x`` and ``y``. Rows about other shapes are passed over."""
    table = read_table(path, expected=("file", "name", "x", "y"))
    indexes: dict[str, list[int]] = {}
    for index, shape in enumerate(shapes):
        indexes.setdefault(shape.name, []).append(index)
    marks: list[dict[str, ArrayLike]] = [{} for _ in shapes]
    rows = zip(table.text("file"), table.text("name"), table.numbers("x"), table.numbers("y"), strict=True)
    for row, (file, name, x, y) in enumerate(rows):
        named = PurePosixPath(file.replace("\\", "/"))
        owners = indexes.get(file) or indexes.get(named.name) or indexes.get(named.stem, [])
        if len(owners) > 1:
            raise table.error(row, f"{len(owners)} examples are named {shapes[owners[0]].name!r}; rename their files")
        for owner in owners:
            if name in marks[owner]:
                raise table.error(row, f"{name} is marked twice on {file}")
            marks[owner][name] = (float(x), float(y))
    if not any(marks):
        example = f", such as {shapes[0].name!r}" if shapes and shapes[0].name else "; shapes from arrays have no names"
        raise InputError(f"{path}: no row's file is one of the examples{example}")
    return [*marks]
