"""The one guard that every file goes through on its way to disk."""

import errno
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from diskel.errors import InputError
from diskel.io.names import IMAGE_SUFFIXES

FilePath = str | os.PathLike[str]

_END_BYTES = 1 << 20  # how much of each end of a file is searched for a signature
_FOLDER_SUFFIXES = IMAGE_SUFFIXES | {".svg"}  # what diskel both writes and reads from folders


class FileKind(NamedTuple):
    """A kind of file that diskel writes. A file is replaced only by another of its kind.

    Attributes
    ----------
    name : str
        What messages call it.
    signature : str
        A regular expression that is found near the start or the end of every such file, and in no other.
    """

    name: str
    signature: str

    def is_in(self, path: Path) -> bool:
        """Whether a file is of this kind."""
        with path.open("rb") as file:
            ends = file.read(_END_BYTES)
            file.seek(max(file.tell(), path.stat().st_size - _END_BYTES))
            return re.search(self.signature, (ends + file.read()).decode("latin-1")) is not None


# Only words in their metadata tell these from a user's own masks, photos and footage.
PICTURE = FileKind("picture that diskel drew", "diskel picture")
VIDEO = FileKind("video that diskel recorded", "diskel video")
REPORT = FileKind("report", r"\A<!doctype html>\n<html .{,200}content=\"default-src 'none'; style-src")
SAVED = FileKind("file that diskel saved", r'(?s)\APK.{,100}\{"format": "diskel", "version": \d+, ')


def saved(name: str) -> FileKind:
    """The kind of the files in diskel's own format that hold, say, a ``"gallery"``. It includes damaged ones."""
    return FileKind(name, f'{SAVED.signature}"kind": "{re.escape(name)}"')


def check_outputs(outputs: Iterable[tuple[Path, FileKind]], inputs: Iterable[Path]) -> None:
    """Refuse, before any long work, an output that cannot be written or whose writing would lose a file.

    That is one of the `inputs`, a file to be read from a folder among them, another output, or a file of another kind.
    """
    taken = [*inputs]
    for path, kind in outputs:
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"{path}: {'this is a folder' if path.is_dir() else 'its folder does not exist'}")
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a regular file")
        if not os.access(path.resolve().parent, os.W_OK):
            raise InputError(f"{path}: its folder cannot be written to")
        for other in taken:
            if path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve():
                raise InputError(f"{path}: would overwrite {other}; choose another name")
            if path.exists() and _is_read_from(other, path):
                raise InputError(f"{path}: would overwrite one of the inputs in {other}; choose another folder")
        _check_replaceable(path, kind)
        taken.append(path)


@contextmanager
def replacing(path: FilePath, kind: FileKind) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` only once it is whole and on disk."""
    _check_replaceable(Path(path), kind)
    target = Path(path).resolve()
    draft = target.with_name(f".diskel-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename not in (None, os.fspath(draft)):
            raise
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def streaming(path: FilePath, kind: FileKind) -> Iterator[IO[bytes]]:
    """Open a file for what may not come again, such as a camera's frames, and is of use however early it stops.

    A new file is written in place, so that it keeps whatever came. An old one is replaced at the end, or at Ctrl-C if
    anything has been written, but not after a failure.
    """
    if Path(path).exists():
        interrupt = None
        with replacing(path, kind) as file:
            try:
                yield file
            except KeyboardInterrupt as error:
                if not file.tell():
                    raise
                interrupt = error
        if interrupt:
            raise interrupt
        return
    target = Path(path).resolve()
    with target.open("xb") as file:
        try:
            yield file
        finally:
            if not file.tell():
                target.unlink()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Have a file to oneself between reading it and replacing it, among all who ask. Windows has no such lock."""
    if sys.platform == "win32" or not path.is_file():
        yield
        return
    import fcntl

    while True:
        with path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            try:
                if os.path.samestat(os.fstat(file.fileno()), path.stat()):  # or else the last holder replaced it
                    yield
                    return
            finally:
                fcntl.flock(file, fcntl.LOCK_UN)  # A forked child may still have the file open.


def _is_read_from(folder: Path, path: Path) -> bool:
    places = (path.resolve(), path.parent.resolve(), Path(os.path.normpath(path.absolute())))
    return path.suffix.lower() in _FOLDER_SUFFIXES and any(place.is_relative_to(folder.resolve()) for place in places)


def _check_replaceable(path: Path, kind: FileKind) -> None:
    if not path.exists():
        return
    if not path.is_file():  # Renaming would destroy a device or a pipe.
        raise OSError(errno.EISDIR if path.is_dir() else errno.EINVAL, "Not a regular file", os.fspath(path))
    if not os.access(path, os.W_OK):  # Renaming would not ask.
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    if path.stat().st_size and not kind.is_in(path):
        raise InputError(
            f"{path}: is not a {kind.name}, and saving would overwrite it; choose another name, or delete it first"
        )
