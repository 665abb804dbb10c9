"""Labelled folders of shapes."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from diskel.core.arrays import flatten_column
from diskel.core.batch import map_in_parallel
from diskel.errors import InputError, InputWarning, LimitError
from diskel.io.limits import MAX_FOLDER_DEPTH
from diskel.io.names import natural_order
from diskel.io.outputs import FilePath
from diskel.shape.classes import Labels, LabelTable, class_in_name, classes_by_folder, tidied
from diskel.shape.contents import Contents, read_contents
from diskel.shape.entries import ForeignFileError
from diskel.shape.options import Coordinates, Ground, Pieces, ReadOptions
from diskel.shape.shape import Shape
from diskel.shape.sources import SHAPE_SUFFIXES

# Pictures that diskel cannot read are tried too, so that they are listed as failures.
_SUFFIXES = SHAPE_SUFFIXES | {".heic", ".heif", ".avif", ".jxl", ".exr", ".psd", ".eps", ".dcm", ".nii", ".kml"}
_HIDDEN = re.compile(r"\.|~\$|__MACOSX$|__pycache__$|@eaDir$")
_NOTES = re.compile(r"(read_?me|licen[cs]e|copying|classes)\b.*\.txt", re.IGNORECASE)
# A folder of the first kind, beside one of the second, holds the photos that were outlined.
_PHOTO_FOLDERS = {"images", "imgs", "img", "photos"}
_OUTLINE_FOLDERS = {"masks", "mask", "labels", "annotations"}


class Failure(NamedTuple):
    """A file, or a part of one, that gave no shape. The message names it and the cause."""

    path: Path
    message: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True, repr=False)
class Folder:
    """What was read from some files.

    Attributes
    ----------
    shapes : list of Shape
    labels : list of str
        Each shape's class.
    paths : list of pathlib.Path
        Each shape's file.
    failures : list of Failure
    skipped : list of pathlib.Path
        Files that are not about shapes, such as a README. Hidden files are not listed.
    groups : list of str
        Each shape's group, if a table of labels gave them; otherwise empty.

    Examples
    --------
    >>> read_files(["absent.png"])
    <Folder: 0 shapes, 0 classes, 1 failures>
    """

    shapes: list[Shape] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Folder: {len(self.shapes)} shapes, {len(set(self.labels))} classes, {len(self.failures)} failures>"


class _File(NamedTuple):
    path: Path
    label: str
    named: bool  # by the user, rather than met in a folder


def read_folder(
    folder: FilePath,
    *,
    labels: Labels | None = None,
    ground: Ground = "auto",
    threshold: float | None = None,
    pieces: Pieces = "auto",
    by: str | Sequence[str] | None = None,
    coordinates: Coordinates = "auto",
    n_jobs: int | None = -1,
) -> Folder:
    """Read every shape in a folder and its subfolders, in natural order (``2`` before ``10``).

    A shape's class is its annotation's category, or else the name of its subfolder, or else its file's name up to
    the last dash or a closing number: ``apple-12.gif`` and ``apple12.gif`` are apples. A file of several pages or
    objects gives them all. A bad file or record is listed in ``.failures``, and the rest are read.

    Parameters
    ----------
    folder : path
    labels : path, data frame, dict or function, optional
        The classes, in place of those above: a table with the columns ``file``, ``label`` and optionally ``group``,
        a dict from file to label, or a function of a file's path. A file that has no row is a failure.
    ground, threshold, pieces, by, coordinates
        As in `read_shape`.
    n_jobs : int
        How many files to read at once; -1 for as many as there are cores.

    Returns
    -------
    Folder

    Raises
    ------
    InputError
        If there is no such folder, or no file in it that could hold a shape.

    Examples
    --------
    >>> read_folder("shapes")  # doctest: +SKIP
    <Folder: 92 shapes, 10 classes, 0 failures>
    """
    if not Path(folder).is_dir():
        raise InputError(f"{folder}: {'not a folder' if Path(folder).exists() else 'no such folder'}")
    return _read([Path(folder)], labels, ReadOptions(ground, threshold, pieces, by, coordinates), n_jobs)


def read_files(
    paths: FilePath | Iterable[FilePath],
    *,
    labels: Labels | None = None,
    ground: Ground = "auto",
    threshold: float | None = None,
    pieces: Pieces = "auto",
    by: str | Sequence[str] | None = None,
    coordinates: Coordinates = "auto",
    n_jobs: int | None = -1,
) -> Folder:
    """Read files and folders, in the order given, as `read_folder` does.

    Parameters
    ----------
    paths : path, or series of paths
    labels, ground, threshold, pieces, by, coordinates, n_jobs
        As in `read_folder`.

    Returns
    -------
    Folder

    Examples
    --------
    >>> print(*read_files(["absent.png"]).failures)
    absent.png: No such file or directory
    """
    given = [Path(paths)] if isinstance(paths, str | PathLike) else [*map(Path, flatten_column(paths))]
    return _read(given, labels, ReadOptions(ground, threshold, pieces, by, coordinates), n_jobs)


def _read(given: list[Path], labels: Labels | None, options: ReadOptions, n_jobs: int | None) -> Folder:
    result = Folder()
    files = [file for path in given for file in _files_at(path, result, is_labelled=labels is not None)]
    if isinstance(labels, str | PathLike):
        own = Path(labels).resolve()
        files = [file for file in files if file.path.name != own.name or file.path.resolve() != own]
    if callable(labels):
        files = [file._replace(label=str(labels(file.path))) for file in files]
    table = None if labels is None or callable(labels) else LabelTable(labels, (file.path for file in files))

    assumptions = []
    outcomes = map_in_parallel(
        partial(read_contents, options=options), [file.path for file in files], "reading", n_jobs
    )
    for file, contents in zip(files, outcomes, strict=True):
        if not contents.shapes and isinstance(contents.errors[0], ForeignFileError) and not file.named:
            result.skipped.append(file.path)
        else:
            _add(result, file, contents, table, by_category=not callable(labels))
            assumptions += [contents.assumption] if contents.assumption else []
    if not result.shapes and not result.failures:
        raise InputError(f"{', '.join(map(str, given)) or 'no paths'}: no image or outline files")
    if assumptions:
        more = f" (and {len(assumptions) - 1} more files needed a guess)" if len(assumptions) > 1 else ""
        warnings.warn(assumptions[0] + more, InputWarning, 3)
    return result


def _add(result: Folder, file: _File, contents: Contents, table: LabelTable | None, by_category: bool) -> None:
    messages = [*map(str, contents.errors)]
    for shape, category in zip(contents.shapes, contents.categories, strict=True):
        try:
            label, group = table.row_of(file.path, shape.name) if table else ("", "")
        except InputError as error:
            messages.append(str(error))
            continue
        result.shapes.append(shape)
        result.labels.append(tidied(label or (category if by_category else "") or file.label))
        result.paths.append(file.path)
        result.groups.extend([tidied(group)] if group else [])
    result.failures.extend(Failure(file.path, message) for message in dict.fromkeys(messages))


def _files_at(path: Path, result: Folder, is_labelled: bool) -> list[_File]:
    if not path.is_dir():
        return [_File(path, class_in_name(path), named=True)]
    found = [*_walk(path, (), result)]
    classes, warning = classes_by_folder([file.relative_to(path) for file in found])
    if warning and not is_labelled:
        warnings.warn(f"{path}: {warning}", InputWarning, 5)
    return [_File(file, label, named=False) for file, label in zip(found, classes, strict=True)]


def _walk(folder: Path, above: tuple[Path, ...], result: Folder) -> Iterator[Path]:
    """Follow links, but not in circles. What cannot be listed or is no shape goes into `result`."""
    if len(above) > MAX_FOLDER_DEPTH:
        raise LimitError(f"{folder}: folders are nested deeper than the limit of {MAX_FOLDER_DEPTH}")
    place = folder.resolve()
    if place in above:
        return
    try:
        children = {path: path.is_dir() for path in folder.iterdir() if not _HIDDEN.match(path.name)}
    except OSError as error:
        result.failures.append(Failure(folder, f"{folder}: {error.strerror}"))
        return
    has_outlines = any(is_folder and path.name.casefold() in _OUTLINE_FOLDERS for path, is_folder in children.items())
    for path in sorted(children, key=natural_order):
        if children[path] and not (has_outlines and path.name.casefold() in _PHOTO_FOLDERS):
            yield from _walk(path, (*above, place), result)
        elif path.suffix.lower() in _SUFFIXES and not _NOTES.fullmatch(path.name):
            yield path
        else:
            result.skipped.append(path)
