"""Well-known text (WKT)."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import shapely

from diskel.errors import InputError
from diskel.io.limits import MAX_NESTING, MAX_OBJECTS, MAX_POINTS_IN_ALL, check_limit
from diskel.shape.coordinates import guess_coordinates, trace_geometry
from diskel.shape.entries import Entry, numbered
from diskel.shape.read_options import ReadOptions

WKT_START = re.compile(
    r"\s*(SRID=\d+;\s*)?((MULTI)?POLYGON|LINESTRING|LINEARRING|GEOMETRYCOLLECTION)\s*(ZM?|M)?\s*(\(\s*[-+.(\dPML]|EMPTY$)",
    re.IGNORECASE,
)
_SYSTEM = re.compile(r"SRID=(\d+);", re.IGNORECASE)


def wkt_entries(text: str, options: ReadOptions) -> Iterator[Entry]:
    """The geometries written one after another in a text. They are in pixels, unless they name a reference system."""
    check_limit(max(text.count(","), text.count("(")), MAX_POINTS_IN_ALL, "points in all outlines")
    content = re.sub(r"(?im)^\s*\w+ EMPTY\s*$", "", _SYSTEM.sub("", text)).encode()
    characters = np.frombuffer(content, "S1")
    brackets = np.flatnonzero((characters == b"(") | (characters == b")"))
    depths = np.where(characters[brackets] == b"(", 1, -1).cumsum()
    cuts = [0, *(brackets[depths == 0] + 1), len(content)]
    check_limit(len(cuts) - 2, MAX_OBJECTS, "geometries")
    parts = (content[start:end].decode().strip(" \t\r\n,;") for start, end in pairwise(cuts))
    system = system_of(text)
    return numbered(([Entry(partial(_trace, part, system, options))] for part in parts if part), "geometry")


def parse_wkt(text: str) -> shapely.Geometry:
    """One geometry."""
    check_limit(text.upper().count("COLLECTION"), MAX_NESTING, "levels of nesting")
    try:
        with np.errstate(invalid="ignore", over="ignore"):
            return shapely.from_wkt(_SYSTEM.sub("", text))
    except (shapely.errors.ShapelyError, NotImplementedError) as error:
        raise InputError(f"not valid WKT: {str(error).strip()}") from error


def system_of(text: str) -> str | None:
    """The reference system that a text starts with, as PostGIS writes it. Number 0 stands for none."""
    found = _SYSTEM.match(text.lstrip())
    return found[1] if found and int(found[1]) else None


def _trace(text: str, system: str | None, options: ReadOptions) -> list[shapely.Polygon]:
    geometry = parse_wkt(text)
    if system and options.coordinates == "auto":
        options = replace(options, coordinates=guess_coordinates([geometry], system))
    return trace_geometry(geometry, options)
