"""Text and JSON files."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from diskel.errors import InputError, LimitError
from diskel.io.limits import MAX_JSON_BYTES, MAX_JSON_CONTAINERS, MAX_TEXT_BYTES
from diskel.io.names import START_BYTES, other_format
from diskel.io.outputs import FilePath


def read_text(path: FilePath, most_bytes: int = MAX_TEXT_BYTES) -> str:
    """The text of a UTF-8 file, with any kind of line end as ``\\n``."""
    try:
        if Path(path).stat().st_size > most_bytes:
            raise LimitError(f"{path}: over the limit of {most_bytes >> 20:,} MB for such a file")
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        advice = other_format(str(path), error.object[:START_BYTES])
        advice = advice or "not UTF-8 text; save it as UTF-8 (in a spreadsheet, as CSV UTF-8)"
        raise InputError(f"{path}: {advice}") from error


def read_json(path: FilePath) -> Any:
    """The value in a JSON file."""
    return parse_json(read_text(path, MAX_JSON_BYTES), path)


def parse_json(text: str, path: FilePath, convert: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    """The value in a file's text. Each object is replaced, as soon as it is read, by what `convert` makes of it."""
    if text.count("[") + text.count("{") > MAX_JSON_CONTAINERS:
        raise LimitError(f"{path}: over the limit of {MAX_JSON_CONTAINERS:,} lists and objects")
    try:
        return json.loads(text, object_hook=convert)
    except RecursionError as error:
        raise LimitError(f"{path}: nested deeper than the limit of Python's JSON reader") from error
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error


@lru_cache(1024)  # A million records then share their keys.
def folded(name: str) -> str:
    """A key or column name as it is looked up: stripped, and in lower case."""
    return name.strip().casefold()
