"""What commands print and write: a table for people, JSON for programs, and files that replace no input."""

import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter
from rich.cells import cell_len

from diskel.core.arrays import Floats
from diskel.core.printable import cell_text, printable
from diskel.errors import InputError

JsonFlag = Annotated[bool, Parameter(name="--json", negative="", help="Print JSON instead of a table.")]
Jobs = Annotated[int, Parameter(name="--jobs", help="Number of workers; -1 uses all cores.")]

_GAP = "  "


def print_json(value: Any) -> None:
    """Print plain values, NumPy's included, as JSON."""
    print(json.dumps(value, indent=2, allow_nan=False, default=lambda array: array.tolist()))


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """Print rows that share their keys, each on one line however long, under a line of those keys."""
    columns = []
    for name in rows[0] if rows else ():
        values = [row[name] for row in rows]
        is_numeric = any(isinstance(value, int | float) and not isinstance(value, bool) for value in values)
        cells = [printable(name), *map(cell_text, values)]
        width = max(map(cell_len, cells))
        spaces = (" " * (width - cell_len(cell)) for cell in cells)
        columns.append([pad + cell if is_numeric else cell + pad for cell, pad in zip(cells, spaces, strict=True)])
    for line in zip(*columns, strict=True):
        print(_GAP.join(line).rstrip())


def print_error(message: object) -> None:
    """Say on standard error what went wrong."""
    print(f"diskel: {printable(message)}", file=sys.stderr)


def check_outputs(inputs: Iterable[Path | None], outputs: Iterable[Path | None]) -> None:
    """Refuse, before any long work, a file that cannot be written or that would replace another of the command's."""
    taken = [*filter(None, inputs)]
    for path in filter(None, outputs):
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"{path}: {'this is a folder' if path.is_dir() else 'its folder does not exist'}")
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a regular file")
        if not os.access(path.resolve().parent, os.W_OK):
            raise InputError(f"{path}: its folder cannot be written to")
        for other in taken:
            if path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve():
                raise InputError(f"{path}: would overwrite {other}; choose another name")
        taken.append(path)


def point_text(point: Floats) -> str:
    """A point as a table shows it."""
    return "({:z.1f}, {:z.1f})".format(*point)
