"""Users' names and labels, made safe to show."""

import re

import numpy as np

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_FORMULA = re.compile(r"\s*([=@]|[-+](?![\d.]*\Z))")  # A signed number is none.


def printable(value: object) -> str:
    r"""A value as text, with escapes for control characters and for the bytes of a file name that are not text.

    >>> print(printable("né\x1b[0m"))
    né\x1b[0m
    """
    text = str(value)
    return text if text.isprintable() else "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text)


def cell_text(value: object) -> str:
    """A value as a table shows it: None as nothing, a float to three places, and a point to one."""
    if isinstance(value, np.ndarray):
        return f"({', '.join(f'{number:z.1f}' for number in value)})"
    return "" if value is None else f"{value:.3f}" if isinstance(value, float | np.floating) else printable(value)


def spreadsheet_text(text: str) -> str:
    """Text for a cell of a CSV, with an apostrophe before what a spreadsheet would run as a formula.

    >>> print(spreadsheet_text("=1+1"), spreadsheet_text("-1"))
    '=1+1 -1
    """
    text = _CONTROLS.sub(lambda found: printable(found[0]), text)
    return f"'{text}" if _FORMULA.match(text) else text
