"""Everything that diskel raises on purpose."""

import importlib
import shlex
import sys
from types import ModuleType


class DiskelError(Exception):
    """Base of all errors that diskel raises on purpose. The message names the input and the cause.

    Examples
    --------
    >>> import diskel
    >>> try:
    ...     diskel.read_shape("missing.png")
    ... except diskel.DiskelError as error:
    ...     print(error)
    missing.png: No such file or directory
    """


class InputError(DiskelError, ValueError):
    """A file, array or argument cannot be used as given."""


class LimitError(InputError):
    """An input is larger than a stated limit."""


class FormatError(InputError):
    """A saved file is damaged, foreign, of another kind, or from a newer release."""


class MissingExtraError(DiskelError, ImportError):
    """A feature needs an optional dependency that is not installed."""


class InputWarning(UserWarning):
    """Part of an input was left out, or something had to be assumed to read it. The message says what."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        # pip keeps the diskel that is installed, wherever it came from. A bare pip may be another environment's.
        command = f'{shlex.quote(sys.executable)} -m pip install "diskel[{extra}]"'
        raise MissingExtraError(f"this needs {module}; to install it, run: {command}") from error
