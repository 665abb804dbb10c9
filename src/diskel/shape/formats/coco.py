"""COCO annotations: polygons, and plain or packed run lengths."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import shapely

from diskel.io.limits import MAX_OBJECTS, MAX_PIXELS, check_limit
from diskel.shape.entries import Entry, failed
from diskel.shape.formats.records import CORNER, Record, category_in, grid_of, malformed, traced_record
from diskel.shape.masks import trace_pieces
from diskel.shape.outlines import pieces_from_rings

_KEYS_READ = ("id", "image_id", "category_id", "iscrowd", "segmentation")


def coco_entries(annotations: Sequence[Record], document: Record) -> Iterator[Entry]:
    """An entry for each annotation that outlines one object. A crowd is not one."""
    check_limit(len(annotations), MAX_OBJECTS, "annotations")
    images, kinds = (
        [each for each in document.get(key) or () if isinstance(each, Mapping)] for key in ("images", "categories")
    )
    grids = {str(image.get("id")): grid_of(image.get("height"), image.get("width")) for image in images}
    categories = {str(kind.get("id")): category_in(kind) for kind in kinds}
    for place, annotation in enumerate(annotations):
        if not isinstance(annotation, Mapping):
            yield failed(malformed("it", TypeError("it is not an object")), "annotation", str(place))
            continue
        content = annotation.get("segmentation")
        if content is None or annotation.get("iscrowd") in (1, "1"):  # The first has a box or key points alone.
            continue
        grid = grids.get(str(annotation.get("image_id")))
        match content:
            case {"size": [height, width]}:
                grid = grid_of(height, width)
            case np.ndarray(ndim=2):
                grid = content.shape
        category = str(annotation.get("category_id", ""))
        trace = partial(traced_record, _trace_segmentation, content)
        yield Entry(trace, grid, "annotation", str(annotation.get("id", place)), categories.get(category) or category)


def slimmed(annotation: Record) -> Record:
    """What is read of an annotation, in a quarter of the memory that Python's lists of numbers take."""
    kept = {key: annotation[key] for key in _KEYS_READ if key in annotation}
    with suppress(TypeError, ValueError, OverflowError):  # It fails again, and alone, when it is traced.
        match kept["segmentation"]:
            case [[*_], *_] as outlines:
                kept["segmentation"] = tuple(np.array(outline, float) for outline in outlines)
    return kept


def _trace_segmentation(content: Any) -> list[shapely.Polygon]:
    if isinstance(content, Mapping):
        return _trace_runs(content["counts"], *content["size"])
    if isinstance(content, np.ndarray) and content.ndim == 2:  # as Segment Anything gives
        return trace_pieces(content.astype(bool))
    outlines = [content] if len(content) and np.isscalar(content[0]) else content
    rings = [np.asarray(outline, float) for outline in outlines]
    if any(ring.size % 2 for ring in rings):
        raise ValueError("a polygon has an odd count of numbers")
    return pieces_from_rings(ring.reshape(-1, 2) - CORNER for ring in rings)


def _trace_runs(counts: Any, height: int, width: int) -> list[shapely.Polygon]:
    """Runs go down each column in turn, and start with the ground."""
    check_limit(height * width, MAX_PIXELS, "pixels")
    if isinstance(counts, str | bytes):
        counts = _unpack_counts(counts.encode() if isinstance(counts, str) else counts)
    if sum(counts) != height * width:
        raise ValueError(f"its runs do not add up to {width} x {height} pixels")
    return trace_pieces(np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(width, height).T)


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
