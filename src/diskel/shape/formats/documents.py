"""Which kind of JSON a document is."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from diskel.errors import InputError
from diskel.io.limits import MAX_JSON_BYTES, MAX_OBJECTS, check_limit
from diskel.io.table import Table
from diskel.io.text import folded, parse_json, read_text
from diskel.shape.entries import Entry, ForeignFileError, as_part_of, failing_alone, numbered
from diskel.shape.formats.coco import coco_entries, slimmed
from diskel.shape.formats.features import geojson_entries
from diskel.shape.formats.labelme import labelme_entries
from diskel.shape.formats.records import category_in, grid_of, parsing
from diskel.shape.formats.tables import table_entries
from diskel.shape.pixels.axes import array_entries
from diskel.shape.read_options import ReadOptions

_OUTLINE_KEYS = ("points", "outline", "contour", "polygon", "vertices", "segments")
_ITEMS_SEARCHED = 100


def json_file_entries(path: Path, options: ReadOptions) -> Iterator[Entry]:
    """The objects in a JSON file, whose keys may be in any letter case."""
    text = read_text(path, MAX_JSON_BYTES)
    # Counting is quick, and takes no memory.
    check_limit(max(text.count('"segmentation"'), text.count('"geometry"')), MAX_OBJECTS, "annotations")
    return document_entries(parse_json(text, path, _compact), options)


def document_entries(document: Any, options: ReadOptions) -> Iterator[Entry]:
    """The objects in a parsed JSON document."""
    with parsing("the document"):
        yield from _entries(document, options)


def _entries(document: Any, options: ReadOptions) -> Iterator[Entry]:
    match document:
        case {"annotations": [{"segments_info": _}, *_]}:
            raise InputError("this is COCO panoptic, whose shapes are in its PNG files; read those")
        case {"_via_img_metadata": _} | [{"annotations": [{"result": _}, *_]}, *_] | {"type": "Topology"}:
            raise InputError(
                "this is VIA, Label Studio or TopoJSON, which is not read here; export it as COCO or GeoJSON"
            )
        case {"annotations": list(annotations)}:
            return coco_entries(annotations, document)
        case [*items] if any(isinstance(item, Mapping) and "segmentation" in item for item in items[:_ITEMS_SEARCHED]):
            return coco_entries(document, {})
        case {"segmentation": _}:
            return coco_entries([document], {})
        case {"counts": _, "size": _}:
            return coco_entries([{"segmentation": document}], {})
        case {"shapes": list(shapes)}:
            # A dict that the caller parsed still has LabelMe's own capitals.
            height, width = (document.get(key, document.get(key.lower())) for key in ("imageHeight", "imageWidth"))
            return labelme_entries(shapes, grid_of(height, width))
        case {"features": [*features]}:
            return geojson_entries(features, document.get("crs"), options)
        case {"geometry": _} | {"type": _, "coordinates": _} | {"geometries": _}:
            return geojson_entries([document], document.get("crs"), options)
        case [{"geometry": _} | {"type": _, "coordinates": _}, *_]:
            return geojson_entries(document, None, options)
        case [{} as first, *_] if _is_point_record(first):
            return table_entries(Table.from_records(document), options)
        case {"columns": [*names], "data": [[*_], *_] as rows}:
            return table_entries(Table.from_columns(dict(zip(names, zip(*rows, strict=True), strict=True))), options)
        case {"x": [*_] | {}, "y": [*_] | {}}:
            return _column_entries(document, options)
        case [[int() | float(), int() | float(), *_] | [[int() | float(), _]], *_]:
            return array_entries(np.array(document, float), options)
        case {} if key := _outline_key(document):
            category = category_in({key: value for key, value in document.items() if key != "name"})
            return (entry._replace(category=category) for entry in _entries(document[key], options))
        case {} if document and all(map(_is_outline, document.values())):
            return (
                as_part_of(entry, name, "outline")
                for name, item in document.items()
                for entry in failing_alone(document_entries(item, options))
            )
        case [*items] if any(map(_is_outline, items[:_ITEMS_SEARCHED])):
            check_limit(len(document), MAX_OBJECTS, "outlines")
            return numbered((failing_alone(document_entries(item, options)) for item in document), "outline")
        case {} if len(lists := [*filter(_lists_shapes, document.values())]) == 1:
            return _entries(lists[0], options)
    raise ForeignFileError("not COCO, LabelMe, GeoJSON or a list of [x, y] points")


def _outline_key(record: Mapping[str, Any]) -> str | None:
    return next((key for key in _OUTLINE_KEYS if isinstance(record.get(key), list | Mapping)), None)


def _is_outline(item: Any) -> bool:
    match item:
        case [[_, _, *_] | [[_, _]] | {"x": _}, _, _, *_] | {"counts": _, "size": _} | {"x": [*_], "y": [*_]}:
            return True
    return isinstance(item, Mapping) and bool(_outline_key(item))


def _is_point_record(item: Any) -> bool:
    """Whether something is a row of a table of points. A detection has an x and y too, beside its outline."""
    if not isinstance(item, Mapping) or _outline_key(item):
        return False
    row = {folded(str(key)): value for key, value in item.items()}
    return {"x", "y"} <= row.keys() and not isinstance(row["x"], list | Mapping)


def _lists_shapes(member: Any) -> bool:
    match member:
        case [{"width": _, "height": _} as box, *_]:
            return _is_outline(box)
        case [first, *_]:
            return _is_outline(first) or _is_point_record(first)
    return False


def _column_entries(document: Mapping[str, Any], options: ReadOptions) -> Iterator[Entry]:
    """Columns are lists, or objects by row as pandas writes them."""
    columns = {name: [*cells.values()] if isinstance(cells, Mapping) else cells for name, cells in document.items()}
    full = {
        name: cells for name, cells in columns.items() if isinstance(cells, list) and len(cells) == len(columns["x"])
    }
    return table_entries(Table.from_columns(full), options)


def _compact(members: dict[str, Any]) -> Any:
    """An object with its keys folded, and in a small form if it is one that a file may hold a million of."""
    record = {folded(key): value for key, value in members.items()}
    if "segmentation" in record:
        return slimmed(record)
    if isinstance(record.get("geometry"), dict):
        with suppress(Exception), np.errstate(invalid="ignore"):  # It fails again, and alone, when it is read.
            record["geometry"] = shapely.geometry.shape(record["geometry"])
    return record
