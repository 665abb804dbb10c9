"""Tables, read as people and spreadsheets save them."""

import importlib.util
import io
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from diskel.core.arrays import Floats
from diskel.errors import InputError, LimitError
from diskel.io.limits import MAX_CELLS, MAX_ROWS, MAX_TEXT_BYTES
from diskel.io.numerals import MISSING, decimal_marks, is_number, parse_number
from diskel.io.outputs import FilePath
from diskel.io.text import folded, read_text

_SAMPLE_ROWS = 200
_UNIT = re.compile(r"|-|°|px|pixels?|deg(rees)?|mm|[(\[]\D*[)\]]", re.IGNORECASE)
_UNIT_AFTER_NAME = re.compile(r"(?<=\S) ?[(\[][^(\[]*[)\]]$")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])", re.IGNORECASE)
_POINT_LIST = re.compile(r"\(\s*-?[\d.]+ -?\d")


class _Row(NamedTuple):
    line: int  # from 1
    cells: list[str]


def _load_csv() -> ModuleType:
    """An instance of Python's CSV reader for us alone. A cell may hold a whole outline, so we raise its limit."""
    spec = importlib.util.find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_TEXT_BYTES)
    return module


_csv = _load_csv()


@dataclass(frozen=True)
class Table:
    """The body of a table. A column is given by its name, in any letter case, or by its place from 0.

    Attributes
    ----------
    path : str
    names : tuple of str
        The header in lower case, with ``""`` for a column that has no name. All are so if there is no header.
    rows : list of list of str
        The cells, stripped. Every row is as long as `names`.
    lines : list of int
        Each row's line in the file, from 1.
    separator : str
    """

    path: str
    names: tuple[str, ...]
    rows: list[list[str]]
    lines: list[int]
    separator: str

    @classmethod
    def from_columns(cls, columns: Mapping[Any, Sequence[object]], name: str = "the table") -> "Table":
        """A table of values that are already in memory. Its rows count as its lines."""
        rows = [
            ["" if cell is None or str(cell) in ("nan", "<NA>") else str(cell).strip() for cell in row]
            for row in zip(*columns.values(), strict=True)
        ]
        if not rows:
            raise InputError(f"{name}: the table has no rows")
        return cls(name, tuple(folded(str(key)) for key in columns), rows, [*range(1, len(rows) + 1)], ",")

    @classmethod
    def from_frame(cls, frame: Any) -> "Table":
        """As `from_columns`, from a data frame. An index that has names or repeats counts among the columns."""
        if hasattr(frame, "reset_index") and (any(frame.index.names) or not frame.index.is_unique):
            frame = frame.reset_index(drop=not {*frame.index.names}.isdisjoint(frame.columns))
        return cls.from_columns({name: frame[name].to_list() for name in frame.columns})

    @classmethod
    def from_records(cls, records: Sequence[Mapping[Any, object]], name: str = "the table") -> "Table":
        """As `from_columns`, from a dict for each row."""
        keys = dict.fromkeys(key for record in records for key in record)
        return cls.from_columns({key: [record.get(key) for record in records] for key in keys}, name)

    def __len__(self) -> int:
        return len(self.rows)

    def text(self, column: str | int) -> list[str]:
        """The cells of a column."""
        place = self._place(column)
        return [row[place] for row in self.rows]

    def numbers(self, columns: str | int | Sequence[str | int], allow_empty: bool = False) -> Floats:
        """A column of finite numbers, or an (n, k) array of several. Only these decide what a comma means.

        With `allow_empty`, a cell that is empty or says ``NA`` gives NaN.
        """
        if isinstance(columns, str | int):
            return self.numbers([columns], allow_empty)[:, 0]
        places = [*map(self._place, columns)]
        cells = [row[place] for row in self.rows for place in places]
        with suppress(ValueError):  # Without commas a dot is a decimal mark, and most columns need no closer look.
            return np.asarray_chkfinite(cells, float).reshape(len(self), len(places))
        marks = decimal_marks(cells, self.separator)
        values = np.empty((len(self), len(places)))
        for (row, column), cell in zip(np.ndindex(values.shape), cells, strict=True):
            try:
                values[row, column] = parse_number(cell, marks)
                if math.isnan(values[row, column]) and not allow_empty:
                    raise ValueError("a number is missing")
            except ValueError as error:
                raise self.error(row, f"column {self.names[places[column]] or places[column] + 1}: {error}") from None
        return values

    def error(self, row: int, cause: str) -> InputError:
        """An error to raise about a row, which names the file and the line."""
        return InputError(f"{self.path}, line {self.lines[row]}: {cause}")

    def _place(self, column: str | int) -> int:
        if isinstance(column, int):
            return column
        count = self.names.count(folded(column))
        if count != 1:
            found = f"the header has {', '.join(filter(None, self.names))}" if any(self.names) else "there is no header"
            raise InputError(
                f"{self.path}: {'several columns are' if count else 'no column is'} named {column}; {found}"
            )
        return self.names.index(folded(column))


def read_table(path: FilePath, expected: Collection[str] = ()) -> Table:
    """Read a table whose cells are separated by commas, semicolons, tabs, bars or spaces.

    Empty rows and columns, ``#`` comments, units, and titles above the header are passed over. The header is optional.

    Parameters
    ----------
    path : path
    expected : collection of str
        Column names that mark a row as the header. Without them, or if no row has them all, the header is the
        widest row of words above the numbers.
    """
    return parse_table(read_text(path), path, expected)


def parse_table(text: str, path: FilePath, expected: Collection[str] = ()) -> Table:
    """As `read_table`, for a file's text."""
    if text.count("\n") > MAX_ROWS:
        raise LimitError(f"{path}: over the limit of {MAX_ROWS:,} rows")
    try:
        separator = _separator(text)
        if text.count(separator) > MAX_CELLS:
            raise LimitError(f"{path}: over the limit of {MAX_CELLS:,} cells")
        rows = list(_split(text, separator))
    except _csv.Error as error:
        raise InputError(f"{path}: not a table: {error}") from error

    rows[:_SAMPLE_ROWS] = [row for row in rows[:_SAMPLE_ROWS] if not all(map(_UNIT.fullmatch, row.cells))]
    header, start = _find_header(rows[:_SAMPLE_ROWS], separator, {folded(name) for name in expected})
    heading = rows[start - 1].cells if header else None  # Files that were joined end to end repeat it.
    body = [(line, cells) for line, cells in rows[start:] if not _is_comment(cells) and cells != heading]
    if not body:
        raise InputError(f"{path}: the table has no rows")
    if header and separator in " \t" and all(len(cells) == len(header) + 1 for _, cells in body):
        header = ["", *header]  # R gives the names of the rows no heading.
    width = len(header) or max(len(cells) for _, cells in body)
    if width * len(body) > MAX_CELLS:
        raise LimitError(f"{path}: over the limit of {MAX_CELLS:,} cells")
    for line, cells in body:
        if len(cells) > width:
            advice = "; with decimal commas, separate cells by semicolons" if separator == "," else ""
            raise InputError(f"{path}, line {line}: {len(cells)} cells under a header of {width}{advice}")
        cells += [""] * (width - len(cells))

    names = header or [""] * width
    used = [place for place in range(width) if names[place] or any(cells[place] for _, cells in body)]
    cells_used = [cells if len(used) == width else [cells[place] for place in used] for _, cells in body]
    return Table(str(path), tuple(names[place] for place in used), cells_used, [line for line, _ in body], separator)


def _split(text: str, separator: str) -> Iterator[_Row]:
    """The rows that hold anything, each with its line number and without empty cells at its end."""
    reader = _csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield _Row(reader.line_num, cells)


def _separator(text: str) -> str:
    """The separator that splits most of the last rows, where no title can mislead."""
    sample = [line for line in text.rstrip().rsplit("\n", _SAMPLE_ROWS)[-_SAMPLE_ROWS:] if line.strip()]
    splits = {mark: [*_csv.reader(sample, delimiter=mark, skipinitialspace=True)] for mark in "\t;|, "}
    marks = [mark for mark, rows in splits.items() if 2 * sum(len(row) > 1 for row in rows) >= len(rows)]
    if marks != [",", " "]:
        return marks[0] if marks else ","
    if any('"' in cell for row in splits[" "] for cell in row):  # The spaces lie within quoted cells.
        return ","
    # "1, 2" or "1,5 2,5": the right separator leaves more cells that are numbers.
    return max(marks, key=lambda mark: _share_of_numbers([cell.strip() for row in splits[mark] for cell in row]))


def _find_header(rows: list[_Row], separator: str, expected: set[str]) -> tuple[list[str], int]:
    """The column names, if any, and the index of the row where the body starts."""
    names = [_names(cells, separator) for _, cells in rows]
    for index, row in enumerate(names):
        if expected and expected.issubset(row):
            return row, index + 1

    filled = [[name for name in row if name] for row in names]
    if len(filled) > 1 and len(filled[0]) + (not names[0][0]) > 2 and filled[0] == [*map(str, range(len(filled[0])))]:
        return names[0], 1  # what pandas calls the columns of a bare array
    if separator == " " and (titles := _count_titles(rows)):
        return [], titles
    start = next((index for index, (_, cells) in enumerate(rows) if _is_data(cells)), None)
    if start is None:
        top = max(range(len(rows)), key=lambda index: len(filled[index]), default=None)
        return ([], 0) if top is None else (names[top], top + 1)
    # A row as full of numbers as of words is the first of the body, with a bad cell that must not go unnoticed.
    if start and not _is_comment(rows[start - 1].cells) and _share_of_numbers(filled[start - 1]) >= 0.5:
        start -= 1
    usual_width = Counter(len(row) for row in filled[start:]).most_common(1)[0][0]
    top = max(reversed(range(start)), key=lambda index: len(filled[index]), default=None)
    if top is None or len(filled[top]) < min(2, usual_width):
        return [], start
    return names[top], top + 1


def _count_titles(rows: list[_Row]) -> int:
    """Where spaces part bare numbers, words above them are a title if they hold a number or outnumber the columns."""
    start = next((index for index, (_, cells) in enumerate(rows) if all(map(is_number, cells))), 0)
    if not start or _is_comment(above := rows[start - 1].cells):
        return 0
    has_word = any(cell[:1].isalpha() and cell.casefold() not in MISSING for cell in above)
    is_header = len(above) <= len(rows[start][1]) and not any(map(is_number, above))
    return start if has_word and not is_header and len(rows[start][1]) == 2 else 0


def _is_data(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    has_numbers = _share_of_numbers(filled) > 0.5 or _share_of_numbers(filled[:1]) == 1
    return not _is_comment(cells) and (has_numbers or any(map(_POINT_LIST.search, filled)))


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "```")) and not _SPREADSHEET_ERROR.fullmatch(cells[0])


def _share_of_numbers(cells: list[str]) -> float:
    return sum(map(is_number, cells)) / max(len(cells), 1)


def _names(cells: list[str], separator: str) -> list[str]:
    """Cells as column names. NumPy writes its header as a comment."""
    names = [folded(_UNIT_AFTER_NAME.sub("", cell.removeprefix("#"))) for cell in cells]
    return names[1:] if cells[0] == "#" and separator == " " else names
