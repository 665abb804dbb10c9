"""The files that a command is given."""

import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from diskel.cli.output import check_outputs, print_error
from diskel.errors import FormatError, InputError
from diskel.io import storage
from diskel.shape import Folder, Ground, read_files


def read_batch(paths: Iterable[Path], ground: Ground, jobs: int, outputs: Sequence[Path | None] = ()) -> Folder:
    """Read files and folders on this machine, and list each bad file on standard error.

    Refuses if no file is good, or if one of the command's `outputs` could not be written or would replace one.
    """
    check_outputs([], outputs)
    batch = read_files(paths, ground=ground, n_jobs=jobs)
    for failure in batch.failures:
        print_error(failure)
    if not batch.shapes:
        raise InputError("no shape could be read")
    check_outputs({*batch.paths}, outputs)
    return batch


def is_saved(path: Path) -> bool:
    """Whether a path is meant as one of diskel's own files, rather than as shapes."""
    return not path.is_dir() and (path.suffix == ".diskel" or zipfile.is_zipfile(path))


def check_replaceable(path: Path | None, kind: str) -> None:
    """Refuse to save over a file that holds anything but an earlier one of the same kind."""
    if path and path.is_file() and path.stat().st_size and not (is_saved(path) and _may_hold(path, kind)):
        raise InputError(f"{path}: is not a {kind}, and would be overwritten; choose another name")


def titles(batch: Folder) -> list[str]:
    """What tables call each shape: its file and, if that holds several, its own name too."""
    pairs = zip(batch.paths, batch.shapes, strict=True)
    return [str(path) if shape.name == path.stem else f"{path}:{shape.name}" for path, shape in pairs]


def origins(batch: Folder) -> list[dict[str, str]]:
    """What JSON says of where each shape came from."""
    return [{"file": str(path), "name": shape.name} for path, shape in zip(batch.paths, batch.shapes, strict=True)]


def _may_hold(path: Path, kind: str) -> bool:
    try:
        return storage.kind_of(path) == kind
    except FormatError:
        return path.suffix == ".diskel"  # A damaged one is of no more use.
