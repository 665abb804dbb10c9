"""Numbers as people write them, with either decimal mark and with thousands marks."""

import math
import re
from collections.abc import Iterable

MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null", "<na>"}

_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,'\u2019\s]*(e[-+]?\d+)?", re.IGNORECASE)
_PLAIN_SPELLING = str.maketrans({"\u2212": "-"} | dict.fromkeys("'\u2019\u00a0\u202f", " "))
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[., ])\d{3}((?P=mark)\d{3})*(?P<fraction>(?!(?P=mark))[.,]\d*)?")
_GROUPED_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def is_number(cell: str) -> bool:
    """Whether some text looks like one number."""
    return " " not in cell and bool(_NUMBER.fullmatch(cell))


def decimal_marks(cells: Iterable[str], separator: str) -> set[str]:
    """The decimal marks of the numbers that can be read in only one way. They settle the likes of 1,234."""
    marks = set()
    doubtful = set()
    for cell in (cell.translate(_PLAIN_SPELLING) for cell in cells if _NUMBER.fullmatch(cell)):
        if _GROUPED_OR_DECIMAL.fullmatch(cell):
            doubtful.add(cell[-4])
        elif grouped := _GROUPED.fullmatch(cell):
            marks |= {(grouped["fraction"] or "")[:1]} - {""}
        else:
            marks |= {".", ","}.intersection(cell)
    # Spreadsheets turn to semicolons because the comma is their decimal mark.
    return marks or ({","} if separator == ";" and "," in doubtful else set())


def parse_number(cell: str, marks: set[str]) -> float:
    """A finite number, or NaN if it is missing. `marks` are the `decimal_marks` of the numbers that it is among.

    >>> parse_number("1.200", {","}), parse_number("1.200", {"."})
    (1200.0, 1.2)
    """
    if cell.casefold() in MISSING:
        return math.nan
    plain = cell.translate(_PLAIN_SPELLING)
    if _GROUPED_OR_DECIMAL.fullmatch(plain):
        if len(marks) != 1 and ("," in plain or marks):
            raise ValueError(f"{cell!r} may have a decimal or a thousands mark; write numbers as 1234.5")
        if marks - {plain[-4]}:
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
