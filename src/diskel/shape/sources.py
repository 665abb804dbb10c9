"""Which reader each kind of input goes to."""

import io
import os
import stat
import zipfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from PIL import Image

from diskel.errors import InputError
from diskel.io.names import IMAGE_SUFFIXES
from diskel.io.pages import current_page, image_pages, read_pages
from diskel.io.table import Table
from diskel.shape.coordinates import trace_geometry
from diskel.shape.entries import Entry, ForeignFileError
from diskel.shape.formats.documents import document_entries, json_file_entries
from diskel.shape.formats.features import layer_entries
from diskel.shape.formats.imagej import roi_entries
from diskel.shape.formats.numpy_files import npy_entries, npz_entries
from diskel.shape.formats.svg import svg_entries
from diskel.shape.formats.tables import table_entries
from diskel.shape.formats.texts import text_file_entries
from diskel.shape.formats.wkt import WKT_START, wkt_entries
from diskel.shape.pixels.axes import array_entries, page_entries
from diskel.shape.read_options import ReadOptions

_SHAPEFILE_PARTS = {".dbf", ".shx", ".prj"}


def path_of(source: object) -> Path | None:
    """The file that a source names, if it names one."""
    if isinstance(source, os.PathLike) or (isinstance(source, str) and not WKT_START.match(source)):
        return source if isinstance(source, Path) else Path(source)
    return None


def entries_in(source: Any, options: ReadOptions) -> Iterator[Entry]:
    """The objects in any one input, in order. Where only one is wanted, an open image stands for the page it is at."""
    if isinstance(source, np.ndarray):
        return array_entries(source, options)
    if (path := path_of(source)) is not None:
        return _file_entries(path, options)
    if isinstance(source, str):
        return wkt_entries(source, options)
    if isinstance(source, bytes) or hasattr(source, "read"):
        return page_entries(read_pages(io.BytesIO(source) if isinstance(source, bytes) else source), options)
    if isinstance(source, Image.Image):
        return page_entries([current_page(source)] if options.only_one else image_pages(source), options)
    if isinstance(source, shapely.Geometry):
        return iter([Entry(partial(trace_geometry, source, options))])
    if isinstance(source, Mapping) or hasattr(source, "__geo_interface__") or holds_point_records(source):
        return document_entries(getattr(source, "__geo_interface__", source), options)
    if any(isinstance(name, str) for name in getattr(source, "columns", ())):
        return table_entries(Table.from_frame(source), options)
    return array_entries(source, options)


def holds_point_records(source: object) -> bool:
    """Whether something is a list of points as dicts."""
    match source:
        case [{"points": _}, *_]:
            return False
        case [{"x": int() | float(), "y": _} | {"X": int() | float(), "Y": _}, *_]:
            return True
    return False


def _file_entries(path: Path, options: ReadOptions) -> Iterator[Entry]:
    if "\0" in str(path):
        raise InputError("a file's name cannot hold a null character")
    suffix = path.suffix.lower()
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("this is a folder, which read_folder reads" if path.is_dir() else "not a regular file")
        if not status.st_size:  # YOLO leaves an empty text for a picture of nothing.
            raise (ForeignFileError if suffix == ".txt" else InputError)("the file is empty")
        if suffix == ".diskel":
            raise InputError("this is a file that diskel saved, such as a gallery, where a shape is wanted")
        if suffix in _SHAPEFILE_PARTS:
            raise InputError("this is part of a shapefile; give its .shp")
        yield from _READERS.get(suffix, _picture_entries)(path, options)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from error


def _picture_entries(path: Path, options: ReadOptions) -> Iterator[Entry]:
    with path.open("rb") as file:
        yield from page_entries(read_pages(file), options)


def _archive_entries(path: Path, options: ReadOptions) -> Iterator[Entry]:
    try:
        with zipfile.ZipFile(path) as archive:
            suffixes = {Path(name).suffix.lower() for name in archive.namelist()}
    except zipfile.BadZipFile as error:
        raise InputError(f"the archive is damaged or cut short ({error})") from error
    if ".roi" in suffixes:
        return roi_entries(path)
    if ".shp" in suffixes:
        return layer_entries(path, options)
    raise ForeignFileError("this is an archive, and not of ImageJ ROIs or a shapefile; unpack it")


_READERS: dict[str, Callable[[Path, ReadOptions], Iterator[Entry]]] = {
    **dict.fromkeys(IMAGE_SUFFIXES, _picture_entries),
    **dict.fromkeys([".json", ".geojson"], json_file_entries),
    **dict.fromkeys([".csv", ".tsv", ".txt", ".dat", ".xy", ".xyz", ".wkt", ".tps"], text_file_entries),
    **dict.fromkeys([".svg", ".svgz"], svg_entries),
    **dict.fromkeys([".shp", ".gpkg"], layer_entries),
    ".npy": npy_entries,
    ".npz": npz_entries,
    ".roi": lambda path, _: roi_entries(path),
    ".zip": _archive_entries,
}
SHAPE_SUFFIXES = _READERS.keys()
