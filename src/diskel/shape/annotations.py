"""The objects in COCO, LabelMe and GeoJSON documents. Their keys are in lower case."""

import base64
import io
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import shapely
from PIL import Image

from diskel.core.arrays import Floats
from diskel.errors import DiskelError, InputError
from diskel.io.limits import MAX_OBJECTS, MAX_PIXELS, check_limit
from diskel.shape.entries import Entry, ForeignFileError, numbered
from diskel.shape.masks import trace
from diskel.shape.outlines import polygon_from_geometry, polygon_from_points

Record = Mapping[str, Any]

_CATEGORY_KEYS = ("label", "class", "category", "classification", "name")
_LABELME_AREAS = {"polygon", "rectangle", "oriented_rectangle", "circle", "mask"}


def document_entries(document: Any) -> list[Entry]:
    """The objects in a parsed JSON document."""
    with _parsing("the document"):
        return list(_entries(document))


def _entries(document: Any) -> Iterator[Entry]:
    match document:
        case {"annotations": [*annotations]}:
            yield from _coco(annotations, document)
        case [{"segmentation": _}, *_]:
            yield from _coco(document, {})
        case {"segmentation": _}:
            yield from _coco([document], {})
        case {"counts": _, "size": _}:
            yield from _coco([{"segmentation": document}], {})
        case {"shapes": [*shapes]}:
            # A dict that the caller parsed still has LabelMe's own capitals.
            height, width = (document.get(key, document.get(key.lower())) for key in ("imageHeight", "imageWidth"))
            yield from _labelme(shapes, _grid(height, width))
        case {"features": [*features]} | {"geometries": [*features]}:
            check_limit(len(features), MAX_OBJECTS, "features")
            yield from numbered(map(_entries, features), "features")
        case {"geometry": geometry}:
            category = _category(document.get("properties") or {})
            yield from (entry._replace(category=category) for entry in (_entries(geometry) if geometry else ()))
        case {"type": _, "coordinates": _}:
            yield Entry(_guarded(_geojson_polygon, document, "a geometry"))
        case [{"x": _, "y": _}, *_]:
            yield from _entries([[point["x"], point["y"]] for point in document])
        case [[int() | float(), int() | float()], *_]:
            yield Entry(partial(polygon_from_points, np.array(document, float)))
        case {"points": [*_] as points}:
            yield from _entries(points)
        case [[[*_], *_] | {"geometry": _} | {"coordinates": _} | {"counts": _}, *_]:
            yield from numbered(map(_entries, document), "shapes")
        case _:
            raise ForeignFileError("not COCO, LabelMe, GeoJSON or a list of [x, y] points")


def _coco(annotations: Sequence[Record], document: Record) -> Iterator[Entry]:
    check_limit(len(annotations), MAX_OBJECTS, "annotations")
    grids = {image.get("id"): _grid(image.get("height"), image.get("width")) for image in document.get("images", ())}
    categories = {category["id"]: _category(category) for category in document.get("categories", ())}
    read: Callable[[Any], shapely.Polygon]
    for place, annotation in enumerate(annotations):
        number, category = str(annotation.get("id", place)), annotation.get("category_id", "")
        match annotation.get("segmentation"):
            case {"size": [height, width]} as runs:
                read, content, grid = _run_length_polygon, runs, _grid(height, width)
            case [_, *_] as outlines:
                read, content, grid = _coco_polygon, outlines, grids.get(annotation.get("image_id"))
            case np.ndarray() as mask:
                read, content, grid = trace, mask.astype(bool), _grid(*mask.shape)
            case _:  # a box or key points alone
                continue
        guarded = _guarded(read, content, f"annotation {number}")
        yield Entry(guarded, grid, "annotations", number, categories.get(category) or str(category))


def _coco_polygon(outlines: Any) -> shapely.Polygon:
    rings = [_finite(flat).reshape(-1, 2) for flat in (outlines if np.ndim(outlines[0]) else [outlines])]
    return polygon_from_geometry(shapely.MultiPolygon([shapely.Polygon(ring) for ring in rings if len(ring) > 2]))


def _run_length_polygon(runs: Any) -> shapely.Polygon:
    """Runs go down each column in turn, and start with the ground."""
    height, width = runs["size"]
    check_limit(height * width, MAX_PIXELS, "pixels")
    counts = runs["counts"]
    if isinstance(counts, str | bytes):
        counts = _unpack_counts(counts.encode() if isinstance(counts, str) else counts)
    if sum(counts) != height * width:
        raise ValueError(f"its runs do not add up to {width} x {height} pixels")
    return trace(np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(width, height).T)


def _unpack_counts(packed: bytes) -> list[int]:
    """COCO's packed counts. A character, less 48, holds 5 bits, lowest first, and a sixth if more follow.

    The numbers are signed. From the fourth on, each is the change from the count two before.
    """
    counts: list[int] = []
    value = shift = 0
    for character in packed:
        bits = character - ord("0")
        if not 0 <= bits < 64 or shift > 60:
            raise ValueError("its packed runs are damaged")
        value |= (bits & 0b11111) << shift
        shift += 5
        if not bits & 0b100000:
            if bits & 0b10000:
                value -= 1 << shift
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts


def _labelme(shapes: Sequence[Record], grid: tuple[int, int] | None) -> Iterator[Entry]:
    """Shapes that share a label and a group are the parts of one object."""
    check_limit(len(shapes), MAX_OBJECTS, "annotations")
    objects: dict[object, tuple[int, list[Record]]] = {}
    for place, shape in enumerate(shapes):
        if (shape.get("shape_type") or "polygon") in _LABELME_AREAS:
            key = place if shape.get("group_id") is None else (shape.get("label"), shape["group_id"])
            objects.setdefault(key, (place, []))[1].append(shape)
    for place, parts in objects.values():
        guarded = _guarded(_labelme_polygon, parts, f"annotation {place}")
        yield Entry(guarded, grid, "annotations", str(place), _category(parts[0]))


def _labelme_polygon(parts: Sequence[Record]) -> shapely.Polygon:
    return polygon_from_geometry(shapely.GeometryCollection([_labelme_part(part) for part in parts]))


def _labelme_part(part: Record) -> shapely.Geometry:
    points = _finite(part["points"])
    match part.get("shape_type"):
        case "rectangle":
            return shapely.box(*points.min(axis=0), *points.max(axis=0))
        case "circle":
            return shapely.Point(points[0]).buffer(math.dist(points[0], points[1]), quad_segs=32)
        case "mask":
            with Image.open(io.BytesIO(base64.b64decode(part["mask"])), formats=["PNG"]) as image:
                check_limit(image.width * image.height, MAX_PIXELS, "pixels")
                return trace(np.asarray(image.convert("L")) > 0, origin=points[0])
    return shapely.Polygon(points if len(points) > 2 else None)


def _geojson_polygon(geometry: Record) -> shapely.Polygon:
    shape = shapely.geometry.shape(geometry)
    is_open_line = isinstance(shape, shapely.LineString) and not shape.is_closed
    return polygon_from_geometry(shapely.Polygon() if is_open_line else shape)


def _finite(coordinates: Any) -> Floats:
    points = np.array(coordinates, float)
    if not np.isfinite(points).all():
        raise ValueError("a coordinate is null, NaN or infinite")
    return points


def _category(properties: Record) -> str:
    value = next((properties[key] for key in _CATEGORY_KEYS if properties.get(key) is not None), "")
    return _category(value) if isinstance(value, Mapping) else str(value).strip()


def _grid(height: Any, width: Any) -> tuple[int, int] | None:
    return (int(height), int(width)) if height and width and min(int(height), int(width)) > 0 else None


def _guarded(read: Callable[[Any], shapely.Polygon], content: Any, what: str) -> Callable[[], shapely.Polygon]:
    return partial(_parsing(what)(read), content)


@contextmanager
def _parsing(what: str) -> Iterator[None]:
    try:
        with np.errstate(invalid="ignore"):
            yield
    except (DiskelError, MemoryError):
        raise
    except Exception as error:  # Any value may be missing or of the wrong type.
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{what} is malformed: {cause}") from error
