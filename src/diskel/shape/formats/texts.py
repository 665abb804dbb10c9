"""Which kind of outlines a text file holds."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import shapely

from diskel.errors import InputError, LimitError
from diskel.io.limits import MAX_OBJECTS, check_limit
from diskel.io.table import parse_table
from diskel.io.text import read_text
from diskel.shape.entries import Entry, ForeignFileError, numbered
from diskel.shape.formats.records import traced_record
from diskel.shape.formats.tables import table_entries
from diskel.shape.formats.tps import TPS_START, tps_entries
from diskel.shape.formats.wkt import WKT_START, wkt_entries
from diskel.shape.formats.yolo import is_yolo, is_yolo_in_pixels, yolo_entries
from diskel.shape.outlines import pieces_from_points
from diskel.shape.read_options import ReadOptions

_START_LENGTH = 100_000
_FLAT_OUTLINE = re.compile(r"\d++, ?\d++(, ?\d++, ?\d++){2,}+")


def text_file_entries(path: Path, options: ReadOptions) -> Iterator[Entry]:
    """The objects in a file of WKT, TPS, YOLO or Cellpose outlines, or in a table."""
    text, suffix = read_text(path), path.suffix.lower()
    start = text[:_START_LENGTH]
    if suffix == ".wkt" or (WKT_START.match(text) and not re.search(r"\)[ ]*[,;\t|] *(?![\s(]|\w+ *\(|SRID)", start)):
        return wkt_entries(text, options)
    if suffix == ".tps" or TPS_START.match(start.lstrip()):
        return tps_entries(text, options)
    if is_yolo(start):
        return yolo_entries(text, path, in_pixels=False)
    if is_yolo_in_pixels(start, options):
        return yolo_entries(text, path, in_pixels=True)
    if _is_cellpose(start):
        check_limit(text.count("\n"), MAX_OBJECTS, "outlines")
        lines = filter(str.strip, text.splitlines())
        return numbered(([Entry(partial(traced_record, _trace_flat, line))] for line in lines), "outline")
    try:
        return table_entries(parse_table(text, path, expected=("x", "y")), options)
    except LimitError:
        raise
    except InputError as error:
        if sum(map(str.isalpha, start)) >= 2 * sum(map(str.isdigit, start)) and not re.search(r"(?i)\bx\W+y\b", start):
            raise ForeignFileError("holds no x and y of an outline") from error
        raise


def _is_cellpose(start: str) -> bool:
    """Whether each line is x, y, x, y and so on. In a mask written out as numbers, neighbours tend to be equal."""
    lines = [line for line in map(str.strip, start.splitlines()[:20]) if line]
    flat = [np.array(line.split(","), float) for line in lines if _FLAT_OUTLINE.fullmatch(line)]
    if 2 * len(flat) <= len(lines):
        return False
    to_next, to_second = (sum(np.abs(row[step:] - row[:-step]).mean() for row in flat) for step in (1, 2))
    return bool(len(lines) == 1 or len({*map(len, flat)}) > 1 or (to_second < to_next / 2 and len(flat[0]) > 8))


def _trace_flat(line: str) -> list[shapely.Polygon]:
    return pieces_from_points(np.array(line.split(","), int).reshape(-1, 2))
