"""Labelled folders of shapes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from diskel.core.arrays import flatten_column
from diskel.core.batch import map_in_parallel
from diskel.errors import InputError, LimitError
from diskel.io.limits import MAX_FOLDER_DEPTH
from diskel.io.names import IMAGE_SUFFIXES, natural_order
from diskel.io.storage import FilePath
from diskel.shape.entries import ForeignFileError
from diskel.shape.pictures import Ground
from diskel.shape.read import Found, check_ground, find_shapes
from diskel.shape.shape import Shape
from diskel.shape.sources import JSON_SUFFIXES, TEXT_SUFFIXES

# Pictures that diskel cannot read are tried too, so that they are listed as failures.
_SUFFIXES = IMAGE_SUFFIXES | JSON_SUFFIXES | TEXT_SUFFIXES | {".npy", ".svg", ".heic", ".avif", ".psd", ".eps"}
_HIDDEN = re.compile(r"\.|~\$|__MACOSX$|__pycache__$|@eaDir$")
_NOTES = re.compile(r"(read_?me|licen[cs]e|copying)\b.*\.txt", re.IGNORECASE)


class Failure(NamedTuple):
    """A file that gave no shape. The message names it and the cause."""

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
    """

    shapes: list[Shape] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Folder: {len(self.shapes)} shapes, {len(set(self.labels))} classes, {len(self.failures)} failures>"


class _File(NamedTuple):
    path: Path
    label: str
    named: bool  # by the user, rather than met in a folder


def read_folder(folder: FilePath, *, ground: Ground = "auto", n_jobs: int | None = -1) -> Folder:
    """Read every shape in a folder and its subfolders, in natural order (``2`` before ``10``).

    A shape's class is its annotation's category, or else the name of its subfolder, or else its file's name up to
    the last dash or a closing number: ``apple-12.gif`` and ``apple12.gif`` are apples. A file of several pages or
    objects gives them all. A bad file is listed in ``.failures``, and the rest are read.

    Parameters
    ----------
    folder : path
    ground : {"auto", "dark", "light"}
        As in `read_shape`.
    n_jobs : int
        How many files to read at once; -1 for as many as there are cores.

    Raises
    ------
    InputError
        If there is no such folder, or no file in it that could hold a shape.
    """
    if not Path(folder).is_dir():
        raise InputError(f"{folder}: {'not a folder' if Path(folder).exists() else 'no such folder'}")
    return read_files([folder], ground=ground, n_jobs=n_jobs)


def read_files(paths: FilePath | Iterable[FilePath], *, ground: Ground = "auto", n_jobs: int | None = -1) -> Folder:
    """Read files and folders, in the order given, as `read_folder` does."""
    check_ground(ground)
    given = [Path(paths)] if isinstance(paths, str | PathLike) else [*map(Path, flatten_column(paths))]
    result = Folder()
    files: list[_File] = []
    for path in given:
        files += _files_in(path, (), result) if path.is_dir() else [_File(path, _class_in_name(path), named=True)]

    outcomes = map_in_parallel(partial(_read_file, ground=ground), [file.path for file in files], "reading", n_jobs)
    for file, outcome in zip(files, outcomes, strict=True):
        if isinstance(outcome, ForeignFileError) and not file.named:
            result.skipped.append(file.path)
        elif isinstance(outcome, InputError):
            result.failures.append(Failure(file.path, str(outcome)))
        else:
            result.shapes.extend(found.shape for found in outcome)
            result.labels.extend(found.category or file.label for found in outcome)
            result.paths.extend(file.path for _ in outcome)
    if not result.shapes and not result.failures:
        raise InputError(f"{', '.join(map(str, given)) or 'no paths'}: no image or outline files")
    return result


def _read_file(path: Path, ground: Ground) -> list[Found] | InputError:
    try:
        return find_shapes(path, ground)
    except InputError as error:
        return type(error)(str(error))  # Its traceback would keep the file's pixels alive.


def _files_in(folder: Path, above: tuple[Path, ...], result: Folder) -> Iterator[_File]:
    """Walk a folder, following links but not in circles. What cannot be listed or is no shape goes into `result`."""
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
    for path in sorted(children, key=natural_order):
        if children[path]:
            yield from _files_in(path, (*above, place), result)
        elif path.suffix.lower() in _SUFFIXES and not _NOTES.fullmatch(path.name):
            yield _File(path, folder.name if above else _class_in_name(path), named=False)
        else:
            result.skipped.append(path)


def _class_in_name(path: Path) -> str:
    name = path.stem.rpartition("-")[0] or re.sub(r"[_ ]*\(?\d+\)?$", "", path.stem)
    return name.strip() or path.stem
