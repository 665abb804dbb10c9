"""What was read from some files."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from diskel.shape.shape import Shape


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
    >>> from diskel.shape import read_files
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
