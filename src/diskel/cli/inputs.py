"""The files that a command is given."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from diskel.cli.output import Printing, print_error
from diskel.errors import InputError
from diskel.io.outputs import SAVED
from diskel.shape import Coordinates, Folder, Ground, Pieces, Shape, read_files, read_shape


@Parameter(name="*", group="Reading shapes")
@dataclass(frozen=True, kw_only=True)
class ShapeReader:
    """How files become shapes.

    Parameters
    ----------
    ground
        Which pixels are not the shape; auto takes what fills the frame.
    threshold
        The value, on the picture's own scale, that parts dark from light.
    pieces
        Whether separate pieces make one shape, or one each; auto splits only a mask of many objects.
    by
        A column of a table that tells its outlines apart. May be repeated.
    coordinates
        Whether an outline has y down (pixels), north up (map), or is longitude and latitude (degrees).
    """

    ground: Ground = "auto"
    threshold: float | None = None
    pieces: Pieces = "auto"
    by: Annotated[tuple[str, ...] | None, Parameter(negative="")] = None
    coordinates: Coordinates = "auto"

    def batch(self, paths: Iterable[Path], jobs: int) -> Folder:
        """Read files and folders on this machine, and list each bad file on standard error. One must be good."""
        batch = read_files(paths, n_jobs=jobs, **vars(self))
        for failure in batch.failures:
            print_error(failure)
        if not batch.shapes:
            raise InputError("no shape could be read")
        return batch

    def one(self, path: Path) -> Shape:
        """Read a file that holds one shape."""
        return read_shape(path, **vars(self))


@Parameter(name="*", group="Reading shapes")
@dataclass(frozen=True, kw_only=True)
class LabelledReader(ShapeReader):
    """How files become shapes, for a command that uses their classes.

    Parameters
    ----------
    labels
        A table of classes, with the columns file, label and optionally group.
    """

    labels: Path | None = None

    def queries(self, paths: Iterable[Path], jobs: int, examples: Path) -> Folder:
        """As `batch`. If the examples have to be read too, the table of labels is theirs, and need not list these."""
        return (self if is_saved(examples) else replace(self, labels=None)).batch(paths, jobs)


AUTOMATIC = ShapeReader()
LABELLED_BY_FOLDER = LabelledReader()


def is_saved(path: Path) -> bool:
    """Whether a path is meant as one of diskel's own files, rather than as shapes."""
    return not path.is_dir() and (path.suffix == ".diskel" or (path.is_file() and SAVED.is_in(path)))


def origins(batch: Folder, printing: Printing) -> list[dict[str, str]]:
    """The first cells of each shape's rows: its file and its name, which a table joins if the name says more."""
    pairs = zip(batch.paths, batch.shapes, strict=True)
    if printing.table:
        return [{"shape": str(path) if shape.name == path.stem else f"{path}:{shape.name}"} for path, shape in pairs]
    return [{"file": str(path), "name": shape.name} for path, shape in pairs]
