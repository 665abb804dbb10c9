"""What the readers of annotations share."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import shapely

from diskel.errors import DiskelError, InputError

Record = Mapping[str, Any]

# Annotation tools put whole numbers at the corners of pixels, where diskel has them at the centres.
CORNER = 0.5

_CATEGORY_KEYS = ("label", "class", "category", "classification", "species", "name")


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Turn what a parser raises into our error."""
    try:
        yield
    except (DiskelError, MemoryError):
        raise
    except Exception as error:  # Any value may be missing or of the wrong type.
        raise malformed(what, error) from error


def traced_record(trace: Callable[..., list[shapely.Polygon]], *content: Any) -> list[shapely.Polygon]:
    """The pieces that a record's content gives."""
    with parsing("it"):
        return trace(*content)


def malformed(what: str, error: Exception) -> InputError:
    """Our error for what a parser raised."""
    return InputError(f"{what} is malformed: {f'{error} is missing' if isinstance(error, KeyError) else error}")


def category_in(properties: Mapping[str, Any]) -> str:
    """The class that a feature's or annotation's properties give it, if any."""
    named = {
        str(key).casefold(): value for key, value in properties.items() if value not in (None, "") and value == value
    }
    value = next((named[key] for key in _CATEGORY_KEYS if key in named), "")
    return category_in(value) if isinstance(value, Mapping) else str(value).strip()


def grid_of(height: Any, width: Any) -> tuple[int, int] | None:
    """The rows and columns of an annotated picture, if they are given."""
    try:
        return (int(height), int(width)) if min(int(height), int(width)) > 0 else None
    except (TypeError, ValueError, OverflowError):
        return None
