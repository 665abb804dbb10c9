"""Users' names and labels, made safe to show."""


def printable(value: object) -> str:
    r"""A value as text, with escapes for control characters and for the bytes of a file name that are not text.

    >>> print(printable("né\x1b[0m"))
    né\x1b[0m
    """
    text = str(value)
    return text if text.isprintable() else "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text)


def cell_text(value: object) -> str:
    """A value as a table shows it: None as nothing, and a float to three places."""
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else printable(value)
