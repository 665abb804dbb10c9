"""Which reader each kind of input goes to."""

import io
import os
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from PIL import Image

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.io.table import read_json
from diskel.shape.annotations import document_entries
from diskel.shape.entries import Entry
from diskel.shape.images import array_entries, image_entries, image_file_entries, page_entries
from diskel.shape.outlines import polygon_from_geometry
from diskel.shape.pictures import Ground
from diskel.shape.texts import WKT_START, text_file_entries, wkt_entries

JSON_SUFFIXES = {".json", ".geojson"}
TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".xy", ".wkt"}


def path_of(source: object) -> Path | None:
    """The file that a source names, if it names one."""
    if isinstance(source, os.PathLike) or (isinstance(source, str) and not WKT_START.match(source)):
        return Path(source)
    return None


def entries_in(source: Any, ground: Ground, all_pages: bool) -> Iterator[Entry]:
    """The objects in any one input, in order. Without `all_pages`, an open image stands for the page it is at."""
    if (path := path_of(source)) is not None:
        yield from _file_entries(path, ground)
    elif isinstance(source, str):
        yield from wkt_entries(source)
    elif isinstance(source, bytes) or hasattr(source, "read"):
        yield from image_file_entries(io.BytesIO(source) if isinstance(source, bytes) else source, ground)
    elif isinstance(source, Image.Image):
        yield from (image_entries if all_pages else page_entries)(source, ground)
    elif isinstance(source, shapely.Geometry):
        yield Entry(partial(polygon_from_geometry, source))
    elif isinstance(source, Mapping) or hasattr(source, "__geo_interface__"):
        yield from document_entries(getattr(source, "__geo_interface__", source))
    else:
        yield from array_entries(_as_array(source), ground)


def _file_entries(path: Path, ground: Ground) -> Iterator[Entry]:
    if "\0" in str(path):
        raise InputError("a file's name cannot hold a null character")
    suffix = path.suffix.lower()
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise InputError("this is a folder, which read_folder reads" if path.is_dir() else "not a regular file")
        if not size:
            raise InputError("the file is empty")
        if suffix == ".diskel":
            raise InputError("this is a file that diskel saved, such as a gallery, where a shape is wanted")
        if suffix in JSON_SUFFIXES:
            yield from document_entries(read_json(path, fold_keys=True))
        elif suffix in TEXT_SUFFIXES:
            yield from text_file_entries(path, ground)
        elif suffix == ".npy":
            yield from array_entries(_mapped_array(path), ground)
        else:
            with path.open("rb") as file:
                yield from image_file_entries(file, ground)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from error


def _mapped_array(path: Path) -> Array:
    """Mapping reads no values before the limits are checked, and never unpickles."""
    try:
        return np.asarray(np.lib.format.open_memmap(path, "r"))
    except Exception as error:  # The header is Python source, which can be broken in many ways.
        raise InputError(f"cannot be read as a NumPy array of numbers ({error})") from error


def _as_array(source: Any) -> Array:
    if hasattr(source, "detach"):  # A tensor may carry a gradient, or lie on a graphics card.
        source = source.detach().cpu()
    names = [str(name).casefold() for name in getattr(source, "columns", ())]
    if {"x", "y"} < {*names}:
        raise InputError("has other columns beside x and y: give just those two, with the rows of one outline")
    try:
        array = np.asarray(source)
        if array.dtype == object and array.ndim:  # as when cut from a table that also has text
            array = np.array(array.tolist())
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot be read as an array: {error}") from error
    if array.dtype == object and not array.ndim:
        raise InputError("give a path, an array, a PIL image or a shapely polygon")
    return array[:, ::-1] if names == ["y", "x"] else array
