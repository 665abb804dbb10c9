"""Text, JSON and tables, read as people and spreadsheets save them."""

import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from diskel.core.arrays import Floats
from diskel.errors import InputError, LimitError
from diskel.io.storage import FilePath

MAX_TEXT_BYTES = 64 << 20
MAX_ROWS = 2_000_000
MAX_CELLS = 8_000_000
MAX_NESTING = 64

_SAMPLE_ROWS = 200
_EMPTY = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null"}
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,'\u2019\s]*(e[-+]?\d+)?", re.IGNORECASE)
_PLAIN_SPELLING = str.maketrans({"\u2212": "-"} | dict.fromkeys("'\u2019\u00a0\u202f", " "))
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[., ])\d{3}((?P=mark)\d{3})*(?P<fraction>(?!(?P=mark))[.,]\d*)?")
_GROUPED_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_UNIT = re.compile(r"|-|°|px|pixels?|deg(rees)?|mm|[(\[]\D*[)\]]", re.IGNORECASE)
_UNIT_AFTER_NAME = re.compile(r"(?<=\S) ?[(\[][^(\[]*[)\]]$")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])", re.IGNORECASE)
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)

_Row = tuple[int, list[str]]


def read_text(path: FilePath) -> str:
    """The text of a UTF-8 file, with any kind of line end as ``\\n``."""
    try:
        if Path(path).stat().st_size > MAX_TEXT_BYTES:
            raise LimitError(f"{path}: over the limit of {MAX_TEXT_BYTES >> 20} MB for a text file")
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8 (in a spreadsheet, as CSV UTF-8)") from error


def read_json(path: FilePath, fold_keys: bool = False) -> Any:
    """The value in a JSON file. With `fold_keys`, the keys of all its objects are in lower case."""
    text = read_text(path)
    brackets = np.frombuffer(re.sub(r"[^][{}]+", "", _JSON_STRING.sub("", text)).encode(), "S1")
    steps = np.where((brackets == b"[") | (brackets == b"{"), np.int8(1), np.int8(-1))
    if steps.cumsum(dtype=np.int32).max(initial=0) > MAX_NESTING:
        raise LimitError(f"{path}: nested deeper than the limit of {MAX_NESTING} levels")
    if len(brackets) > MAX_CELLS:
        raise LimitError(f"{path}: over the limit of {MAX_CELLS // 2:,} lists and objects")
    try:
        return json.loads(text, object_hook=_with_folded_keys if fold_keys else None)
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error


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

    def __len__(self) -> int:
        return len(self.rows)

    def text(self, column: str | int) -> list[str]:
        """The cells of a column."""
        place = self._place(column)
        return [row[place] for row in self.rows]

    def numbers(self, column: str | int, allow_empty: bool = False) -> Floats:
        """A column of finite numbers. With `allow_empty`, a cell that is empty or says ``NA`` gives NaN."""
        cells = self.text(column)
        if not self._has_commas:  # Then a dot is a decimal mark, and most columns need no closer look.
            with suppress(ValueError):
                return np.asarray_chkfinite(cells, float)
        values = np.empty(len(self))
        for row, cell in enumerate(cells):
            try:
                values[row] = self._number(cell, allow_empty)
            except ValueError as error:
                place = self._place(column)
                raise self.error(row, f"column {self.names[place] or place + 1}: {error}") from None
        return values

    def error(self, row: int, cause: str) -> InputError:
        """An error to raise about a row, which names the file and the line."""
        return InputError(f"{self.path}, line {self.lines[row]}: {cause}")

    def _place(self, column: str | int) -> int:
        if isinstance(column, int):
            return column
        count = self.names.count(_folded(column))
        if count != 1:
            found = f"the header has {', '.join(filter(None, self.names))}" if any(self.names) else "there is no header"
            raise InputError(
                f"{self.path}: {'several columns are' if count else 'no column is'} named {column}; {found}"
            )
        return self.names.index(_folded(column))

    def _number(self, cell: str, allow_empty: bool) -> float:
        if cell.casefold() in _EMPTY:
            if not allow_empty:
                raise ValueError("a number is missing")
            return math.nan
        plain = cell.translate(_PLAIN_SPELLING)
        if _GROUPED_OR_DECIMAL.fullmatch(plain):
            if len(self._decimal_marks) != 1 and ("," in plain or self._decimal_marks):
                raise ValueError(f"{cell!r} may have a decimal or a thousands mark; write numbers as 1234.5")
            if self._decimal_marks - {plain[-4]}:
                plain = plain.replace(plain[-4], "")
        elif grouped := _GROUPED.fullmatch(plain):
            plain = plain.replace(grouped["mark"], "")
        try:
            value = float(plain.replace(",", "."))
        except ValueError:
            raise ValueError(f"{cell!r} is not a number") from None
        if not math.isfinite(value):
            raise ValueError(f"{cell!r} is not a finite number")
        return value

    @cached_property
    def _has_commas(self) -> bool:
        return any("," in cell for row in self.rows for cell in row)

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The decimal marks of the numbers that can be read in only one way. They settle the likes of 1,234."""
        marks = set()
        doubtful = set()
        for cell in (cell.translate(_PLAIN_SPELLING) for row in self.rows for cell in row if _NUMBER.fullmatch(cell)):
            if _GROUPED_OR_DECIMAL.fullmatch(cell):
                doubtful.add(cell[-4])
            elif grouped := _GROUPED.fullmatch(cell):
                marks |= {(grouped["fraction"] or "")[:1]} - {""}
            else:
                marks |= {".", ","}.intersection(cell)
        # Spreadsheets turn to semicolons because the comma is their decimal mark.
        return marks or ({","} if self.separator == ";" and "," in doubtful else set())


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
    text = read_text(path)
    if text.count("\n") > MAX_ROWS:
        raise LimitError(f"{path}: over the limit of {MAX_ROWS:,} rows")
    try:
        separator = _separator(text)
        if text.count(separator) > MAX_CELLS:
            raise LimitError(f"{path}: over the limit of {MAX_CELLS:,} cells")
        rows = list(_split(text, separator))
    except csv.Error as error:
        raise InputError(f"{path}: not a table: {error}") from error

    rows[:_SAMPLE_ROWS] = [row for row in rows[:_SAMPLE_ROWS] if not all(map(_UNIT.fullmatch, row[1]))]
    header, start = _find_header(rows[:_SAMPLE_ROWS], separator, {_folded(name) for name in expected})
    body = [(line, cells) for line, cells in rows[start:] if not _is_comment(cells)]
    if not body:
        raise InputError(f"{path}: the table has no rows")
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
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield reader.line_num, cells


def _separator(text: str) -> str:
    """The separator that splits most of the last rows, where no title can mislead."""
    sample = [line for line in text.rstrip().rsplit("\n", _SAMPLE_ROWS)[-_SAMPLE_ROWS:] if line.strip()]
    splits = {mark: [*csv.reader(sample, delimiter=mark, skipinitialspace=True)] for mark in "\t;|, "}
    marks = [mark for mark, rows in splits.items() if 2 * sum(len(row) > 1 for row in rows) >= len(rows)]
    if marks != [",", " "]:
        return marks[0] if marks else ","
    # "1, 2" or "1,5 2,5": the right separator leaves more cells that are numbers.
    return max(marks, key=lambda mark: _share_of_numbers([cell.strip() for row in splits[mark] for cell in row]))


def _find_header(rows: list[_Row], separator: str, expected: set[str]) -> tuple[list[str], int]:
    """The column names, if any, and the index of the row where the body starts."""
    names = [_names(cells, separator) for _, cells in rows]
    for index, row in enumerate(names):
        if expected and expected.issubset(row):
            return row, index + 1

    filled = [[name for name in row if name] for row in names]
    start = next((index for index, (_, cells) in enumerate(rows) if _is_data(cells)), None)
    if start is None:
        top = max(range(len(rows)), key=lambda index: len(filled[index]), default=None)
        return ([], 0) if top is None else (names[top], top + 1)
    # A row as full of numbers as of words is the first of the body, with a bad cell that must not go unnoticed.
    if start and not _is_comment(rows[start - 1][1]) and _share_of_numbers(filled[start - 1]) >= 0.5:
        start -= 1
    usual_width = Counter(len(row) for row in filled[start:]).most_common(1)[0][0]
    top = max(reversed(range(start)), key=lambda index: len(filled[index]), default=None)
    if top is None or len(filled[top]) < min(2, usual_width):
        return [], start
    return names[top], top + 1


def _is_data(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return not _is_comment(cells) and (_share_of_numbers(filled) > 0.5 or _share_of_numbers(filled[:1]) == 1)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "```")) and not _SPREADSHEET_ERROR.fullmatch(cells[0])


def _share_of_numbers(cells: list[str]) -> float:
    return sum(" " not in cell and bool(_NUMBER.fullmatch(cell)) for cell in cells) / max(len(cells), 1)


def _names(cells: list[str], separator: str) -> list[str]:
    """Cells as column names. NumPy writes its header as a comment."""
    names = [_folded(_UNIT_AFTER_NAME.sub("", cell.removeprefix("#"))) for cell in cells]
    return names[1:] if cells[0] == "#" and separator == " " else names


def _folded(name: str) -> str:
    return name.strip().casefold()


def _with_folded_keys(members: dict[str, Any]) -> dict[str, Any]:
    return {_folded(key): value for key, value in members.items()}
