"""The files that a command is given."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cyclopts import Parameter

from diskel.cli.output import Printing, print_error
from diskel.errors import InputError
from diskel.io.outputs import SAVED
from diskel.shape import Folder, Ground, Shape, read_files, read_shape


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ShapeReader:
    """How files become shapes.

    Parameters
    ----------
    ground
        Which pixels are not the shape; auto takes what fills the frame.
    """

    ground: Ground = "auto"

    def batch(self, paths: Iterable[Path], jobs: int) -> Folder:
        """Read files and folders on this machine, and list each bad file on standard error. One must be good."""
        batch = read_files(paths, ground=self.ground, n_jobs=jobs)
        for failure in batch.failures:
            print_error(failure)
        if not batch.shapes:
            raise InputError("no shape could be read")
        return batch

    def one(self, path: Path) -> Shape:
        """Read a file that holds one shape."""
        return read_shape(path, ground=self.ground)


AUTOMATIC = ShapeReader()


def is_saved(path: Path) -> bool:
    """Whether a path is meant as one of diskel's own files, rather than as shapes."""
    return not path.is_dir() and (path.suffix == ".diskel" or (path.is_file() and SAVED.is_in(path)))


def origins(batch: Folder, printing: Printing) -> list[dict[str, str]]:
    """The first cells of each shape's rows: its file and its name, which a table joins if the name says more."""
    pairs = zip(batch.paths, batch.shapes, strict=True)
    if printing.table:
        return [{"shape": str(path) if shape.name == path.stem else f"{path}:{shape.name}"} for path, shape in pairs]
    return [{"file": str(path), "name": shape.name} for path, shape in pairs]
