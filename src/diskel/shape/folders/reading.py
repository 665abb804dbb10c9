"""Labelled folders of shapes."""

import warnings
from collections.abc import Iterable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from diskel.core.arrays import flatten_column
from diskel.core.batch import map_in_parallel
from diskel.errors import InputError, InputWarning
from diskel.io.outputs import FilePath
from diskel.shape.contents import Contents, read_contents
from diskel.shape.entries import ForeignFileError
from diskel.shape.folders.classes import tidied
from diskel.shape.folders.folder import Failure, Folder
from diskel.shape.folders.label_table import Labels, LabelTable
from diskel.shape.folders.listing import ListedFile, list_files
from diskel.shape.read_options import Coordinates, Ground, Pieces, ReadOptions

_FILES_AT_ONCE = 32  # Handing a worker a small mask takes about as long as reading it.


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
    files = [file for path in given for file in list_files(path, result, has_labels=labels is not None)]
    if isinstance(labels, str | PathLike):
        own = Path(labels).resolve()
        files = [file for file in files if file.path.name != own.name or file.path.resolve() != own]
    if callable(labels):
        files = [file._replace(label=str(labels(file.path))) for file in files]
    table = None if labels is None or callable(labels) else LabelTable(labels, (file.path for file in files))

    assumptions = []
    read, paths = partial(read_contents, options=options), [file.path for file in files]
    outcomes = map_in_parallel(read, paths, "reading", n_jobs, most_at_once=_FILES_AT_ONCE)
    for file, contents in zip(files, outcomes, strict=True):
        if not contents.shapes and isinstance(contents.errors[0], ForeignFileError) and not file.is_named:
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


def _add(result: Folder, file: ListedFile, contents: Contents, table: LabelTable | None, by_category: bool) -> None:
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
