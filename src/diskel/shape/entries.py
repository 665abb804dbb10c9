"""What every reader yields."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import shapely

from diskel.errors import InputError


class NoShapeError(InputError):
    """An input is sound but blank. Among many pages or annotations, such a one is passed over."""


class ForeignFileError(InputError):
    """A text file is about something other than shapes. In a folder, such a one is passed over."""


class Entry(NamedTuple):
    """One object in an input, found but not yet traced."""

    trace: Callable[[], shapely.Polygon]
    grid: tuple[int, int] | None = None
    one_of: str = "shapes"  # what an input that has several is said to have
    number: str = ""  # which page, label or annotation it is
    category: str = ""


def numbered(groups: Iterable[Iterable[Entry]], one_of: str) -> Iterator[Entry]:
    """The entries of each page or item in turn, with its place from 0 before their own numbers."""
    for place, group in enumerate(groups):
        for entry in group:
            if entry.number:
                yield entry._replace(number=f"{place}-{entry.number}")
            else:
                yield entry._replace(number=str(place), one_of=one_of)
