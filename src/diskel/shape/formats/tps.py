"""The TPS files of tpsDig: for each specimen its landmarks, curves or outlines, with y up."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import PureWindowsPath
from typing import NamedTuple

import numpy as np
import shapely

from diskel.core.arrays import Floats
from diskel.errors import InputError
from diskel.io.limits import MAX_OBJECTS, MAX_PIECES, check_limit
from diskel.shape.coordinates import trace_geometry
from diskel.shape.entries import Entry
from diskel.shape.formats.records import traced_record
from diskel.shape.read_options import ReadOptions

TPS_START = re.compile(r"^[ \t]*LM3?[ \t]*=", re.IGNORECASE | re.MULTILINE)

_KEY = re.compile(r"^[ \t]*([A-Z]\w*)[ \t]*=(.*)", re.IGNORECASE | re.MULTILINE)
_SCALE = re.compile(r"^[ \t]*SCALE[ \t]*=[ \t]*[0.,]*[1-9]", re.IGNORECASE | re.MULTILINE)
_CLOSED = 0.1  # the gap between the ends of a curve that is a whole outline, as a share of its length


class _Field(NamedTuple):
    """A line such as ``POINTS=20``, and the lines of numbers under it."""

    key: str
    value: str
    body: str


def tps_entries(text: str, options: ReadOptions) -> Iterator[Entry]:
    """An entry for each specimen: its curves, or if it has none its landmarks, in order."""
    starts = [found.start() for found in TPS_START.finditer(text)]
    check_limit(len(starts), MAX_OBJECTS, "specimens")
    if not starts:
        raise InputError("not a TPS file: no line starts with LM=")
    is_scaled = len(_SCALE.findall(text)) == len(starts)  # Otherwise some would be in pixels and some not.
    options = replace(options, coordinates="map") if options.coordinates == "auto" else options
    for place, (start, end) in enumerate(zip(starts, [*starts[1:], len(text)], strict=True)):
        _, *parts = _KEY.split(text[start:end])
        fields = [*map(_Field, map(str.upper, parts[::3]), map(str.strip, parts[1::3]), parts[2::3])]
        values = {field.key: field.value for field in fields}
        name = "-".join(filter(None, [PureWindowsPath(values.get("IMAGE", "")).stem, values.get("ID")]))
        scale = values.get("SCALE", "1") if is_scaled else "1"
        yield Entry(partial(traced_record, _trace, fields, scale, options), noun="specimen", number=name or str(place))


def _trace(fields: list[_Field], scale: str, options: ReadOptions) -> list[shapely.Polygon]:
    if fields[0].key == "LM3":
        raise InputError("its landmarks have three dimensions, where an outline has two")
    curves = [_points(field) for field in fields if field.key == "POINTS"]
    if not curves:
        curves = [_points(fields[0])]
        if (curves[0] == -1).all(axis=1).any() and curves[0][curves[0] != -1].min(initial=0) >= 0:
            raise InputError("a landmark is marked as missing, with -1 -1")
    check_limit(len(curves), MAX_PIECES, "curves")
    curves = [curve * float(scale.replace(",", ".")) for curve in curves]
    lines = [shapely.LineString(curve) for curve in curves if len(curve) > 1]
    if len(lines) > 1 and all(math.dist(line.coords[0], line.coords[-1]) < _CLOSED * line.length for line in lines):
        return trace_geometry(shapely.MultiPolygon([shapely.Polygon(line) for line in lines]), options)
    return trace_geometry(shapely.LineString(_chained([curve for curve in curves if len(curve) > 1])), options)


def _points(field: _Field) -> Floats:
    numbers = np.array(field.body.replace(",", ".").split(), float)
    if len(numbers) != 2 * int(field.value):
        raise ValueError(f"{field.value} points are announced, but {len(numbers)} numbers follow")
    return numbers.reshape(-1, 2)


def _chained(curves: list[Floats]) -> Floats:
    """Stretches of one outline, which may each be drawn either way, joined by their nearest ends."""
    chain = curves.pop(0) if curves else np.empty((0, 2))
    while curves:
        gaps = np.linalg.norm(np.array([curve[[0, -1]] for curve in curves])[:, :, None] - chain[[-1, 0]], axis=-1)
        nearest, is_reversed, at_start = np.unravel_index(gaps.argmin(), gaps.shape)
        chain = np.vstack([chain[:: -1 if at_start else 1], curves.pop(nearest)[:: -1 if is_reversed else 1]])
    return chain
