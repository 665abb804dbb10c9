"""All that one input holds: its entries, traced, joined or split, and named."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from diskel.errors import DiskelError, InputError, LimitError
from diskel.shape.entries import Entry, NoShapeError
from diskel.shape.pieces import are_separate_objects, count_apart, join_pieces
from diskel.shape.read_options import ReadOptions
from diskel.shape.shape import Shape
from diskel.shape.sources import entries_in, path_of

_JOINED = '{} pieces that lie apart were joined into one shape; set pieces to "split" or "join"'


@dataclass
class Contents:
    """The shapes of an input, with their categories, and what went wrong. There is a shape or an error."""

    shapes: list[Shape] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    errors: list[DiskelError] = field(default_factory=list)
    assumption: str = ""  # to warn of


def read_contents(source: object, options: ReadOptions) -> Contents:
    """Read an input, and raise nothing."""
    path = path_of(source)
    kind = "array" if isinstance(source, np.ndarray) else type(source).__name__
    origin, stem = (str(path), path.stem) if path else (f"the {kind} given", "")
    contents = Contents()
    blank: Exception = NoShapeError("there is no shape: it has no outline or mask")
    try:
        for entry, outcome in _traced(entries_in(path or source, options), options):
            if isinstance(outcome, NoShapeError):
                blank = outcome
            elif isinstance(outcome, Exception):
                contents.errors.append(_located(outcome, origin, entry.title))
            elif options.only_one and contents.shapes:
                raise InputError(_several(entry.noun))
            else:
                name = "-".join(filter(None, [entry.category or stem, entry.number])) if entry.number else stem
                contents.shapes.append(Shape(outcome, name, grid=entry.grid))
                contents.categories.append(entry.category)
                if entry.assumption:
                    contents.assumption = f"{origin}: {entry.assumption}"
    except Exception as error:  # No input may end a batch.
        contents.errors.append(_located(error, origin))
    if not contents.shapes and not contents.errors:
        contents.errors.append(_located(blank, origin))
    if len(contents.shapes) == 1 and not contents.errors and contents.shapes[0].name != stem:  # It needs no number.
        contents.shapes = [replace(contents.shapes[0], name=stem)]
    return contents


def _traced(entries: Iterator[Entry], options: ReadOptions) -> Iterator[tuple[Entry, shapely.Polygon | Exception]]:
    """Each shape, or the error that came in its place. An entry whose pieces are split gives several."""
    for entry in entries:
        try:
            pieces = entry.trace()
            is_split = len(pieces) > 1 and options.pieces == "split"
            if len(pieces) > 2 and options.pieces == "auto" and not entry.is_one_object:
                is_split = are_separate_objects(pieces)
                # A caller who wants one shape has said that a few pieces are one.
                if not (is_split or options.only_one) and (count := count_apart(pieces)) > 2:
                    entry = entry._replace(assumption=_JOINED.format(count))
            polygons = pieces if is_split else [join_pieces(pieces)]
        except Exception as error:
            yield entry, error
            continue
        for place, polygon in enumerate(polygons):
            number = f"{entry.number}-{place}".lstrip("-")
            yield entry._replace(noun="separate object", number=number) if is_split else entry, polygon


def _located(error: Exception, origin: str, part: str = "") -> DiskelError:
    """One of our errors, which starts with the input's name, and has no traceback to keep its pixels alive."""
    if isinstance(error, MemoryError):
        error = LimitError("there is not enough memory to read it")
    elif not isinstance(error, DiskelError):
        error = InputError(f"cannot be read ({type(error).__name__}: {error})")
    if str(error).startswith((f"{origin}:", f"{origin}, line")):
        return type(error)(str(error))
    return type(error)(": ".join(filter(None, [origin, part, str(error)])))


def _several(noun: str) -> str:
    cures = {"label": "threshold", "separate object": 'pieces to "join"', "path": 'pieces to "join"'}
    cure = f"; to read them as one, set {cures[noun]}" if noun in cures else ""
    plural = "geometries" if noun == "geometry" else f"{noun}s"
    return f"holds several {plural}, where one shape is wanted. diskel.read_shapes gives each of them{cure}"
