"""What commands print: a table for people, CSV for spreadsheets, or JSON for programs."""

import csv
import json
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Annotated, Any

import numpy as np
from cyclopts import Parameter
from rich.cells import cell_len

from diskel.core.printable import cell_text, printable, spreadsheet_text
from diskel.errors import InputError, InputWarning

Row = Mapping[str, Any]

_GAP = "  "
_AXES = "xyz"
_PAGE_ROWS = 50


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Printing:
    """How results are printed.

    Parameters
    ----------
    json
        Print JSON instead of a table.
    csv
        Print CSV instead of a table, with numbers in full.
    """

    json: Annotated[bool, Parameter(negative="")] = False
    csv: Annotated[bool, Parameter(negative="")] = False

    def __post_init__(self) -> None:
        if self.json and self.csv:
            raise InputError("give either --json or --csv, not both")

    @property
    def table(self) -> bool:
        """Whether the reader is a person, so that more may be printed than the rows."""
        return not self.json and not self.csv

    def show(self, rows: Iterable[Row], *, json: Any = None, columns: Sequence[str] = ()) -> None:
        """Print rows that share their keys. `json` is what JSON holds, if that is more than the rows.

        A cell is text, a number, a bool, None for nothing, or an array (x, y) or (x, y, z), which CSV spreads over
        columns such as ``tip_x`` and ``tip_y``. If there may be no rows, `columns` gives CSV its header.
        """
        if self.json:
            _print_json([*rows] if json is None else json)
        elif self.csv:
            _print_csv([*rows], columns)
        else:
            _print_table([*rows])

    def stream(self, rows: Iterable[Row], *, columns: Sequence[str] = ()) -> None:
        """As `show`, for rows without end, which are printed a page at a time. For CSV, no cell may be an array."""
        rows = iter(rows)
        pages = iter(lambda: [*islice(rows, _PAGE_ROWS)], [])
        if self.json:
            print("[", end="")
            for number, row in enumerate(rows):
                print(",\n" if number else "\n", _as_json(row, indent=None), sep="", end="")
            print("\n]")
        for number, page in enumerate(chain([next(pages, [])], pages)):
            if self.csv:
                _print_csv(page, columns, headings=number == 0)
            else:
                _print_table(page)


TABLE = Printing()


def rows_of(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The rows of a table that is a dict of columns, with None where it has NaN.

    >>> rows_of({"name": ["a", "b"], "length": np.array([2.0, np.nan])})
    [{'name': 'a', 'length': 2.0}, {'name': 'b', 'length': None}]
    """
    lists = (column.tolist() if isinstance(column, np.ndarray) else column for column in columns.values())
    return [
        {name: None if cell != cell else cell for name, cell in zip(columns, row, strict=True)}
        for row in zip(*lists, strict=True)
    ]


def print_error(message: object) -> None:
    """Say on standard error what went wrong."""
    print(f"diskel: {printable(message)}", file=sys.stderr)


@contextmanager
def brief_warnings() -> Iterator[None]:
    """Say a warning in one line, as errors are said, without the source code that gave it."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = lambda message, *_, **__: print_error(message)
        yield


def _print_json(value: Any) -> None:
    print(_as_json(value, indent=2))


def _as_json(value: Any, indent: int | None) -> str:
    return json.dumps(value, indent=indent, allow_nan=False, default=lambda array: array.tolist())


def _print_csv(rows: Sequence[Row], names: Sequence[str], headings: bool = True) -> None:
    columns: dict[str, list[Any]] = {}
    for name in rows[0] if rows else names:
        values, heading = [row[name] for row in rows], name.replace(" ", "_")
        size = max((len(value) for value in values if isinstance(value, np.ndarray)), default=0)
        for place, axis in enumerate(_AXES[:size]):
            columns[f"{heading}_{axis}"] = [None if value is None else value[place] for value in values]
        if not size:
            columns[heading] = values
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for line in zip(*([heading] * headings + values for heading, values in columns.items()), strict=True):
        writer.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in line)


def _print_table(rows: Sequence[Row]) -> None:
    """Each row is on one line, however long."""
    columns = []
    for name in rows[0] if rows else ():
        values = [row[name] for row in rows]
        is_numeric = any(isinstance(value, int | float | np.number) and not isinstance(value, bool) for value in values)
        cells = [printable(name), *map(cell_text, values)]
        width = max(map(cell_len, cells))
        spaces = (" " * (width - cell_len(cell)) for cell in cells)
        columns.append([pad + cell if is_numeric else cell + pad for cell, pad in zip(cells, spaces, strict=True)])
    for line in zip(*columns, strict=True):
        print(_GAP.join(line).rstrip())
