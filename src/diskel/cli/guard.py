"""What a command reads and writes, taken from its parameters, so that no command has to guard its own files.

A parameter that is annotated with `Writes` is an output. Every other path that a command is given is an input.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, is_dataclass
from inspect import BoundArguments, get_annotations
from pathlib import Path
from typing import Any, TextIO, cast

from diskel.io.outputs import FileKind, check_outputs, locked


@dataclass(frozen=True)
class Writes:
    """Marks a command's parameter as the path of an output.

    Attributes
    ----------
    kind : FileKind
    updates : str, optional
        The parameter for an input that this output may replace, and does replace by default.
    """

    kind: FileKind
    updates: str | None = None


@contextmanager
def guarded(command: Callable[..., Any], call: BoundArguments) -> Iterator[None]:
    """Check a command's outputs, and then keep other commands from them and closed pipes from stopping it."""
    call.apply_defaults()
    given = dict(call.arguments)
    outputs = []
    for name, writes in declared_outputs(command).items():
        path = given.pop(name)
        if writes.updates:
            updated = given.pop(writes.updates)
            path = path or updated
        if path:
            outputs.append((path, writes.kind))
    check_outputs(outputs, _paths_in([*given.values()]))
    with ExitStack() as held:
        for path in sorted(path.resolve() for path, _ in outputs):  # in one order, so that two never wait on each other
            held.enter_context(locked(path))
        if outputs:
            held.enter_context(redirect_stdout(cast(TextIO, _Unbreakable(sys.stdout))))
            held.enter_context(redirect_stderr(cast(TextIO, _Unbreakable(sys.stderr))))
        yield
        sys.stdout.flush()


def declared_outputs(command: Callable[..., Any]) -> dict[str, Writes]:
    """A command's outputs, by the names of their parameters."""
    hints = get_annotations(command)
    notes = ((name, note) for name, hint in hints.items() for note in getattr(hint, "__metadata__", ()))
    return {name: note for name, note in notes if isinstance(note, Writes)}


def discard(stream: TextIO) -> None:
    """Send all that is still to come nowhere, once a stream's reader, such as head, has had enough."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _paths_in(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, list | tuple) or is_dataclass(value):
        for item in value if isinstance(value, list | tuple) else vars(value).values():
            yield from _paths_in(item)


class _Unbreakable:
    """A stream whose reader may leave without stopping the writer."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except BrokenPipeError:
            discard(self._stream)
        return len(text)
