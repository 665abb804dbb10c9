"""What every reader yields."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import shapely

from diskel.errors import InputError


class NoShapeError(InputError):
    """An input is sound but blank. Among many pages or annotations, such a one is passed over."""


class ForeignFileError(InputError):
    """A file is about something other than shapes. In a folder, such a one is passed over."""


class Entry(NamedTuple):
    """One object in an input, found but not yet traced. An error in tracing it costs no other entry."""

    trace: Callable[[], list[shapely.Polygon]]  # its pieces: valid, apart, and at least one
    grid: tuple[int, int] | None = None
    noun: str = "shape"  # what messages call it
    number: str = ""  # which page, label or annotation it is
    category: str = ""
    is_one_object: bool = True  # The pieces of a mask may instead be an object each.
    assumption: str = ""  # to warn of, if it could not be read without one

    @property
    def title(self) -> str:
        """What a message calls it, such as "page 3". Nothing, if it is all that its input holds."""
        return f"{self.noun} {self.number}" if self.number else ""


def numbered(groups: Iterable[Iterable[Entry]], noun: str) -> Iterator[Entry]:
    """The entries of each page or item in turn, with its place from 0 before their own numbers."""
    return (as_part_of(entry, str(place), noun) for place, group in enumerate(groups) for entry in group)


def as_part_of(entry: Entry, number: str, noun: str) -> Entry:
    """An entry as part of a page or item."""
    return (
        entry._replace(number=f"{number}-{entry.number}") if entry.number else entry._replace(number=number, noun=noun)
    )


def failing_alone(entries: Iterator[Entry]) -> Iterator[Entry]:
    """The entries of one item among several, or one that fails if they cannot be found."""
    try:
        yield from entries
    except InputError as error:
        yield failed(error, "shape", "")


def failed(error: Exception, noun: str, number: str) -> Entry:
    """An entry for a record that cannot be read."""

    def fail() -> list[shapely.Polygon]:
        raise error

    return Entry(fail, noun=noun, number=number)
