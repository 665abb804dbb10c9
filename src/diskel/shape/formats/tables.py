"""Tables of points, of WKT, or of a mask's pixels."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely

from diskel.core.arrays import Floats
from diskel.errors import InputError
from diskel.io.table import Table
from diskel.shape.entries import Entry, as_part_of
from diskel.shape.formats.features import feature_entries
from diskel.shape.formats.grouping import outline_rows
from diskel.shape.formats.point_lists import point_entries, starts_astray
from diskel.shape.formats.records import category_in
from diskel.shape.formats.wkt import WKT_START, parse_wkt, system_of
from diskel.shape.pixels.axes import array_entries
from diskel.shape.read_options import Coordinates, ReadOptions

_COORDINATE_COLUMNS: dict[tuple[str, str], Coordinates] = {
    ("x", "y"): "auto",
    ("column", "row"): "auto",
    ("col", "row"): "auto",
    ("axis-4", "axis-3"): "auto",  # napari's last two axes
    ("axis-3", "axis-2"): "auto",
    ("axis-2", "axis-1"): "auto",
    ("axis-1", "axis-0"): "auto",
    ("longitude", "latitude"): "degrees",
    ("lon", "lat"): "degrees",
    ("long", "lat"): "degrees",
    ("lng", "lat"): "degrees",
    ("easting", "northing"): "map",
}
_CLASS_COLUMNS = ("class", "category", "species")
_NO_NAME = re.compile(r"[vx]?\d*")  # what pandas and R call the columns of a bare array
_SEPARATORS = {"na", "nan"}
_ROWS_SEARCHED = 100


def table_entries(table: Table, options: ReadOptions) -> Iterator[Entry]:
    """The objects in a table, whatever it was read from."""
    cells = ((place, cell) for row in table.rows[:_ROWS_SEARCHED] for place, cell in enumerate(row))
    if (place := next((place for place, cell in cells if WKT_START.match(cell)), None)) is not None:
        return _wkt_entries(table, place, options)
    # Beside named columns, a first one without a name numbers the rows.
    places = [*range(int(any(table.names) and not table.names[0]), len(table.names))]
    if len(places) > 3 and all(_NO_NAME.fullmatch(name) for name in table.names):
        return array_entries(_pixels(table.numbers(places)), options)
    if len(places) == 3 and not any(table.names) and len({*table.text(2)}) > 1:
        raise InputError("it has three columns and no header; add a line that names x and y")
    columns, coordinates = _coordinate_columns(table.names, places)
    if options.coordinates == "auto":
        options = replace(options, coordinates=coordinates)
    table = _without_separators(table, columns)
    points = table.numbers(columns)
    may_be_header = not any(table.names) and table.rows[0] == ["0", "1"] and len(points) > 3  # as pandas writes it
    if may_be_header and ((points[1:] % 1 != 0).mean() > 0.8 or starts_astray(points)):
        table, points = replace(table, rows=table.rows[1:], lines=table.lines[1:]), points[1:]
    others = [place for place, name in enumerate(table.names) if place not in columns and name not in columns]
    outlines = outline_rows(table, points, others, [options.by] if isinstance(options.by, str) else options.by)
    classes = next((table.text(name) for name in _CLASS_COLUMNS if name in table.names), [""] * len(table))
    forms = table.text("shape-type") if "shape-type" in table.names else [""] * len(table)
    return (
        (as_part_of(entry, name, "outline") if len(outlines) > 1 else entry)._replace(category=classes[rows[0]])
        for name, rows in outlines.items()
        for entry in point_entries(_ellipse(points[rows]) if forms[rows[0]] == "ellipse" else points[rows], options)
    )


def _pixels(numbers: Floats) -> Floats:
    """Neighbouring pixels are alike, where neighbouring measurements are not."""
    if len(np.unique(numbers)) > 2 and np.median(np.abs(np.diff(numbers))) > 0.5 * numbers.std():
        raise InputError("its numbers are not a mask, and it has no header; add a line that names x and y")
    return numbers


def _ellipse(corners: Floats) -> Floats:
    """napari saves an ellipse as the four corners of its box."""
    circle = shapely.get_coordinates(shapely.Point(0, 0).buffer(0.5, quad_segs=32))
    return corners.mean(axis=0) + circle @ (corners[[1, 3]] - corners[0])


def _coordinate_columns(names: tuple[str, ...], places: list[int]) -> tuple[list[str | int], Coordinates]:
    for pair, coordinates in _COORDINATE_COLUMNS.items():
        if {*pair} <= {*names} and f"{pair[0]}.1" not in names:  # as pandas calls a second x
            return [*pair], coordinates
    alike = [
        [name, other]
        for name in names
        for found in re.finditer("x", name)
        if (other := f"{name[: found.start()]}y{name[found.end() :]}") in names
    ]
    if len(alike) > 1:
        raise InputError(
            "it has several pairs of x and y; give one point to a row, as x, y and the name of its outline"
        )
    if alike:  # such as point_x and point_y
        return [*alike[0]], "auto"
    return [*places[:2]] if len(places) == 2 or (len(places) == 3 and not any(names)) else ["x", "y"], "auto"


def _without_separators(table: Table, columns: list[str | int]) -> Table:
    """Between outlines, R and MATLAB put a row of missing values, and GMT a ``>``. It counts as a blank line."""
    kept = [
        row
        for row, pair in enumerate(zip(*map(table.text, columns), strict=True))
        if not {*map(str.lower, pair)} <= _SEPARATORS and not pair[0].startswith(">")
    ]
    if len(kept) in (0, len(table)):
        return table
    return replace(table, rows=[table.rows[row] for row in kept], lines=[table.lines[row] for row in kept])


def _wkt_entries(table: Table, place: int, options: ReadOptions) -> Iterator[Entry]:
    geometries: list[shapely.Geometry | InputError | None] = []
    for row, cell in enumerate(table.text(place)):
        try:
            geometries.append(parse_wkt(cell) if "(" in cell else None)
        except InputError as error:
            geometries.append(type(error)(f"line {table.lines[row]}: {error}"))
    categories = [category_in(dict(zip(table.names, row, strict=True))) for row in table.rows]
    return feature_entries(geometries, categories, options, system_of(table.rows[0][place]))
