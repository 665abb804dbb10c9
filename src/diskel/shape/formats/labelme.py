"""LabelMe annotations."""

import base64
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import shapely

from diskel.errors import InputError
from diskel.io.limits import MAX_OBJECTS, check_limit
from diskel.io.pictures import read_rgb
from diskel.shape.entries import Entry, failed
from diskel.shape.formats.records import Record, category_in, malformed, traced_record
from diskel.shape.masks import trace_pieces
from diskel.shape.outlines import pieces_from_geometry

_RESERVED_LABELS = ("__ignore__", "_background_")
_WITHOUT_AREA = ("point", "points", "line", "linestrip")


def labelme_entries(shapes: Sequence[Record], grid: tuple[int, int] | None) -> Iterator[Entry]:
    """An entry for each object. Shapes that share a label and a group are the parts of one."""
    check_limit(len(shapes), MAX_OBJECTS, "annotations")
    objects: dict[object, tuple[int, list[Record]]] = {}
    for place, shape in enumerate(shapes):
        if not isinstance(shape, Mapping):
            yield failed(malformed("it", TypeError("it is not an object")), "annotation", str(place))
        elif shape.get("shape_type") not in _WITHOUT_AREA and shape.get("label") not in _RESERVED_LABELS:
            key = place if shape.get("group_id") is None else (str(shape.get("label")), str(shape["group_id"]))
            objects.setdefault(key, (place, []))[1].append(shape)
    for place, parts in objects.values():
        yield Entry(partial(traced_record, _trace, parts), grid, "annotation", str(place), category_in(parts[0]))


def _trace(parts: Sequence[Record]) -> list[shapely.Polygon]:
    return pieces_from_geometry(shapely.GeometryCollection([_geometry(part) for part in parts]))


def _geometry(part: Record) -> shapely.Geometry:
    points = np.asarray_chkfinite(part["points"], float)
    match part.get("shape_type") or "polygon":
        case "polygon" | "oriented_rectangle" | "rotation":
            return shapely.Polygon(points if len(points) > 2 else None)
        case "rectangle":
            return shapely.box(*points.min(axis=0), *points.max(axis=0))
        case "circle":
            return shapely.Point(points[0]).buffer(math.dist(points[0], points[1]), quad_segs=32)
        case "mask":
            mask = read_rgb(base64.b64decode(part["mask"]), "its mask").max(axis=2) > 0
            return shapely.MultiPolygon(trace_pieces(mask, origin=tuple(points[0].astype(int).tolist())))
        case other:
            raise InputError(f"its shape_type, {other!r}, is not one that diskel reads")
