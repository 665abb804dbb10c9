"""The outlines in tables and in well-known text (WKT)."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapely

from diskel.errors import InputError, LimitError
from diskel.io.limits import MAX_OBJECTS, MAX_OUTLINE_POINTS, check_limit
from diskel.io.table import MAX_NESTING, Table, read_table, read_text
from diskel.shape.entries import Entry, ForeignFileError, numbered
from diskel.shape.images import array_entries
from diskel.shape.outlines import polygon_from_geometry, polygon_from_points
from diskel.shape.pictures import Ground

WKT_START = re.compile(
    r"\s*(SRID=\d+;\s*)?((MULTI)?POLYGON|LINESTRING|LINEARRING|GEOMETRYCOLLECTION)\s*(ZM?|M)?\s*(\(\s*[-+.(\dPML]|EMPTY$)",
    re.IGNORECASE,
)

_COORDINATE_COLUMNS = [("x", "y"), ("column", "row"), ("col", "row"), ("axis-1", "axis-0")]
_OUTLINE_COLUMNS = ("id", "shape", "object", "contour", "outline", "frame", "index", "name", "label")


def text_file_entries(path: Path, ground: Ground) -> Iterator[Entry]:
    """The outlines in a file of WKT or of points, or the objects in a mask written out as numbers."""
    text = read_text(path)
    if path.suffix.lower() == ".wkt" or WKT_START.match(text):
        return wkt_entries(text)
    try:
        return _table_entries(read_table(path, expected=("x", "y")), ground)
    except LimitError:
        raise
    except InputError as error:
        start = text[:10_000]
        if sum(map(str.isalpha, start)) > 2 * sum(map(str.isdigit, start)) and not re.search(r"(?i)\bx\W+y\b", start):
            raise ForeignFileError("holds words, not the x and y of an outline") from error
        raise


def wkt_entries(text: str) -> Iterator[Entry]:
    """The geometries written one after another in a text."""
    content = re.sub(r"(?im)SRID=\d+;|^\s*\w+ EMPTY\s*$", "", text).encode()
    characters = np.frombuffer(content, "S1")
    brackets = np.flatnonzero((characters == b"(") | (characters == b")"))
    check_limit(len(brackets) // 2, MAX_OUTLINE_POINTS, "brackets")
    check_limit(content.count(b","), 4 * MAX_OUTLINE_POINTS, "points in all outlines")
    depths = np.where(characters[brackets] == b"(", 1, -1).cumsum()
    check_limit(depths.max(initial=0), MAX_NESTING, "levels of nesting")
    cuts = [0, *(brackets[depths == 0] + 1), len(content)]
    check_limit(len(cuts) - 2, MAX_OBJECTS, "geometries")
    parts = (content[start:end].decode().strip(" \t\r\n,;") for start, end in pairwise(cuts))
    return numbered(([Entry(partial(_wkt_polygon, part))] for part in parts if part), "geometries")


def _wkt_polygon(text: str) -> shapely.Polygon:
    try:
        with np.errstate(invalid="ignore", over="ignore"):
            geometry = shapely.from_wkt(text)
    except (shapely.errors.ShapelyError, NotImplementedError) as error:
        raise InputError(f"not valid WKT: {str(error).strip()}") from error
    return polygon_from_geometry(geometry)


def _table_entries(table: Table, ground: Ground) -> Iterator[Entry]:
    width = len(table.names)
    if width > 3 and not any(table.names):
        return array_entries(np.column_stack([table.numbers(place) for place in range(width)]), ground)
    named = (pair for pair in _COORDINATE_COLUMNS if set(pair) <= set(table.names))
    columns: tuple[str | int, ...] = next(named, (0, 1) if width == 2 else ("x", "y"))
    outlines = _rows_by_outline(table)
    check_limit(max(map(len, outlines.values())), MAX_OUTLINE_POINTS, "outline points")
    points = np.column_stack([table.numbers(column) for column in columns])
    return (
        Entry(partial(polygon_from_points, points[rows]), one_of="outlines", number=key)
        for key, rows in outlines.items()
    )


def _rows_by_outline(table: Table) -> dict[str, list[int]]:
    """Rows are split by the first naming column whose values repeat as those of outlines would."""
    for name in _OUTLINE_COLUMNS:
        if name in table.names:
            outlines = defaultdict(list)
            for row, key in enumerate(table.text(name)):
                outlines[unicodedata.normalize("NFC", key)].append(row)
            in_outlines = sum(len(rows) for rows in outlines.values() if len(rows) >= 3)
            if len(outlines) > 1 and 2 * in_outlines >= len(table) and "" not in outlines:
                for key, rows in outlines.items():
                    if len(rows) < 3:
                        raise table.error(rows[0], f"the outline whose {name} is {key!r} has under 3 points")
                return outlines
    return {"": list(range(len(table)))}
