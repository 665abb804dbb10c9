"""The paths and other shapes of SVG drawings, read by svgelements."""

import gzip
import io
import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import shapely

from diskel.core.arrays import Floats, step_lengths
from diskel.errors import InputError
from diskel.io.limits import MAX_DRAWING_BYTES, check_limit
from diskel.shape.entries import Entry, NoShapeError
from diskel.shape.formats.records import CORNER, parsing, traced_record
from diskel.shape.outlines import pieces_by_winding, pieces_from_geometry
from diskel.shape.read_options import ReadOptions

_CURVE_STEPS = 200  # across the whole element
_WHITE = 0xFFFFFF


class _Layer(NamedTuple):
    element: Any
    erasers: list[Any]  # the white elements on top of it


def svg_entries(path: Path, options: ReadOptions) -> Iterator[Entry]:
    """An entry for each element that is filled, or is a closed line.

    White on top of another is a hole in that, and a line round a filled one is no second shape.
    """
    import svgelements

    with parsing("the drawing"):
        with gzip.open(path) if path.suffix.lower() == ".svgz" else path.open("rb") as file:
            content = file.read(MAX_DRAWING_BYTES + 1)
        check_limit(len(content), MAX_DRAWING_BYTES, "bytes of SVG")
        drawing = svgelements.SVG.parse(_prepared(content), reify=False)
        elements = [each for each in drawing.elements() if isinstance(each, svgelements.Shape) and _is_seen(each)]
        page = shapely.box(0, 0, drawing.width, drawing.height)
        if len(elements) > 1 and _is_backdrop(elements[0], page):
            elements.pop(0)
    if not elements:
        raise NoShapeError("there is no shape: it has no path; turn text and pictures into paths first")
    filled = {element.d() for element in elements if _fill(element) is not None}
    elements = [element for element in elements if _fill(element) is not None or element.d() not in filled]
    has_ink = any(_fill(element) not in (None, _WHITE) for element in elements)
    layers: list[_Layer] = []
    for element in elements:
        if has_ink and _fill(element) == _WHITE and element.stroke.value is None:
            for layer in layers:
                layer.erasers.append(element)
        else:
            layers.append(_Layer(element, []))
    if options.pieces == "join":
        yield Entry(partial(traced_record, _trace_all, layers))
        return
    for place, layer in enumerate(layers):
        yield Entry(
            partial(traced_record, _trace, *layer),
            noun="path",
            number=layer.element.id or str(place),
            is_one_object=False,
        )


def _prepared(content: bytes) -> io.BytesIO:
    """svgelements would draw markers, masks and symbols outside ``defs``, and fails on sizes in em and bare paths."""
    root = ElementTree.fromstring(content)
    root.attrib = {key: value for key, value in root.items() if key not in ("width", "height") or "em" not in value}
    for path in root.iterfind(".//{*}path"):
        path.attrib.setdefault("d", "")
    for parent in [*root.iter()]:
        for place, child in enumerate(parent):
            if child.tag.rpartition("}")[2] in ("marker", "mask", "symbol"):
                parent[place] = ElementTree.Element("defs")
                parent[place].append(child)
    return io.BytesIO(ElementTree.tostring(root))


def _fill(element: Any) -> int | None:
    return (
        element.fill.rgb if element.fill is not None and element.fill.value is not None and element.fill.alpha else None
    )


def _is_seen(element: Any) -> bool:
    is_painted = _fill(element) is not None or (element.stroke is not None and element.stroke.value is not None)
    is_hidden = element.values.get("visibility") in ("hidden", "collapse") or element.values.get("opacity") == "0"
    return is_painted and not is_hidden and element.bbox() is not None


def _is_backdrop(element: Any, page: shapely.Polygon) -> bool:
    try:
        return bool(shapely.area(shapely.intersection(_trace(element, []), page)).sum() > 0.95 * page.area)
    except InputError:
        return False


def _trace_all(layers: list[_Layer]) -> list[shapely.Polygon]:
    return pieces_from_geometry(shapely.union_all([_area(*layer) for layer in layers]))


def _trace(element: Any, erasers: list[Any]) -> list[shapely.Polygon]:
    return pieces_from_geometry(_area(element, erasers))


def _area(element: Any, erasers: list[Any]) -> shapely.Geometry:
    rings = _rings(element)
    is_line = _fill(element) is None
    if is_line:
        rings = [ring for ring in rings if math.dist(ring[0], ring[-1]) <= 0.01 * np.ptp(ring, axis=0).max()]
    try:
        area = shapely.MultiPolygon(pieces_by_winding(rings, is_line or element.values.get("fill-rule") == "evenodd"))
    except NoShapeError:
        return shapely.Polygon()
    return area - shapely.union_all([_area(eraser, []) for eraser in erasers]) if erasers else area


def _rings(element: Any) -> list[Floats]:
    import svgelements

    left, top, right, bottom = element.bbox(transformed=False)
    step = math.hypot(right - left, bottom - top) / _CURVE_STEPS or 1
    rings: list[list[Any]] = []
    for segment in element.segments(transformed=False):
        if isinstance(segment, svgelements.Move):
            rings.append([tuple(segment.end)])
        elif isinstance(segment, svgelements.Linear):
            rings[-1].append(tuple(segment.end))
        else:
            length = step_lengths(segment.npoint(np.linspace(0, 1, 5))).sum()
            rings[-1] += [
                *map(tuple, segment.npoint(np.linspace(0, 1, math.ceil(length / step) + 2)[1:-1])),
                tuple(segment.end),
            ]
    m = element.transform
    return [np.array(ring, float) @ [[m.a, m.b], [m.c, m.d]] + (m.e - CORNER, m.f - CORNER) for ring in rings]
