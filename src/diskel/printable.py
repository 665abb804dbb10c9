"""Users' names and labels, made safe to show."""


def printable(value: object) -> str:
    r"""A value as text, with escapes for control characters and for the bytes of a file name that are not text.

    >>> print(printable("né\x1b[0m"))
    né\x1b[0m
    """
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(value))
