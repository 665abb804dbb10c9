"""Everything that diskel raises on purpose."""

import importlib
from types import ModuleType


class DiskelError(Exception):
    """Base of all errors that diskel raises on purpose. The message names the input and the cause."""


class InputError(DiskelError, ValueError):
    """A file, array or argument cannot be used as given."""


class LimitError(InputError):
    """An input is larger than a stated limit."""


class FormatError(InputError):
    """A saved file is damaged, foreign, of another kind, or from a newer release."""


class MissingExtraError(DiskelError, ImportError):
    """A feature needs an optional dependency that is not installed."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        advice = f'run pip install ".[{extra}]" in your clone of diskel'
        raise MissingExtraError(f"this needs {module}, from the extra diskel[{extra}]: {advice}") from error
