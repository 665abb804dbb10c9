"""Which files of a folder may hold shapes."""

import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from diskel.errors import InputWarning, LimitError
from diskel.io.limits import MAX_FOLDER_DEPTH
from diskel.io.names import natural_order
from diskel.shape.folders.classes import class_in_name, classes_by_folder
from diskel.shape.folders.folder import Failure, Folder
from diskel.shape.sources import SHAPE_SUFFIXES

# Pictures that diskel cannot read are tried too, so that they are listed as failures.
_SUFFIXES = SHAPE_SUFFIXES | {".heic", ".heif", ".avif", ".jxl", ".exr", ".psd", ".eps", ".dcm", ".nii", ".kml"}
_HIDDEN = re.compile(r"\.|~\$|__MACOSX$|__pycache__$|@eaDir$")
_NOTES = re.compile(r"(read_?me|licen[cs]e|copying|classes)\b.*\.txt", re.IGNORECASE)
# A folder of the first kind, beside one of the second, holds the photos that were outlined.
_PHOTO_FOLDERS = {"images", "imgs", "img", "photos"}
_OUTLINE_FOLDERS = {"masks", "mask", "labels", "annotations"}


class ListedFile(NamedTuple):
    """A file to read."""

    path: Path
    label: str  # as its folders or its name give it
    is_named: bool  # by the user, rather than met in a folder


def list_files(path: Path, result: Folder, has_labels: bool) -> list[ListedFile]:
    """A file itself, or those under a folder. What cannot be listed or is no shape goes into `result`."""
    if not path.is_dir():
        return [ListedFile(path, class_in_name(path), is_named=True)]
    found = [*_walk(path, (), result)]
    classes, warning = classes_by_folder(found, len(path.parts))
    if warning and not has_labels:
        warnings.warn(f"{path}: {warning}", InputWarning, 5)
    return [ListedFile(file, label, is_named=False) for file, label in zip(found, classes, strict=True)]


def _walk(folder: Path, above: tuple[Path, ...], result: Folder) -> Iterator[Path]:
    """Follow links, but not in circles."""
    if len(above) > MAX_FOLDER_DEPTH:
        raise LimitError(f"{folder}: folders are nested deeper than the limit of {MAX_FOLDER_DEPTH}")
    place = folder.resolve()
    if place in above:
        return
    try:
        with os.scandir(folder) as entries:
            children = {folder / entry.name: entry for entry in entries if not _HIDDEN.match(entry.name)}
        # Only a link has to be looked up, and one that leads nowhere is then tried as a file.
        folders = {path for path, entry in children.items() if (path if entry.is_symlink() else entry).is_dir()}
    except OSError as error:
        result.failures.append(Failure(folder, f"{folder}: {error.strerror}"))
        return
    has_outlines = any(path.name.casefold() in _OUTLINE_FOLDERS for path in folders)
    for path in sorted(children, key=natural_order):
        if path in folders and not (has_outlines and path.name.casefold() in _PHOTO_FOLDERS):
            yield from _walk(path, (*above, place), result)
        elif path.suffix.lower() in _SUFFIXES and not _NOTES.fullmatch(path.name):
            yield path
        else:
            result.skipped.append(path)
