"""What commands print: a table for people, or JSON for programs."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from cyclopts import Parameter
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from diskel.printable import printable

JsonFlag = Annotated[bool, Parameter(name="--json", negative="", help="Print JSON instead of a table.")]
Jobs = Annotated[int, Parameter(name="--jobs", help="Number of workers; -1 uses all cores.")]

_PIPE_WIDTH = 10_000


def print_json(value: Any) -> None:
    """Print plain values, NumPy's included, as JSON."""
    print(json.dumps(value, indent=2, allow_nan=False, default=lambda array: array.tolist()))


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """Print rows that share their keys. Cells are never read as markup, nor cut short."""
    if not rows:
        return
    columns = (
        Column(Text(name), justify="right" if isinstance(value, int | float) else "left", overflow="fold")
        for name, value in rows[0].items()
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(_cell, row.values()))
    console = Console()
    (console if console.is_terminal else Console(width=_PIPE_WIDTH)).print(table)


def print_rows(rows: Sequence[Mapping[str, Any]], as_json: bool) -> None:
    """Print rows in the form that the user asked for."""
    (print_json if as_json else print_table)(rows)


def _cell(value: Any) -> Text:
    text = "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
    return Text(printable(text))
