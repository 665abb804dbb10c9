"""The one file format of everything that diskel saves: a zip of ``header.json`` and ``.npy`` arrays."""

import json
import struct
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from diskel.core.arrays import Array
from diskel.errors import FormatError, InputError
from diskel.io.outputs import FilePath as FilePath
from diskel.io.outputs import replacing, saved

FORMAT_VERSION = 1
MAPPED_FROM_BYTES = 16 << 20

_HEADER = "header.json"
_ALIGNMENT = 64
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of a member's name and extra field
_ZIP64_FIELD_BYTES = 20
_PADDING_FIELD = struct.Struct("<HH")
_PADDING_ID = 0xD935


@dataclass(frozen=True)
class Stored:
    """What a file holds: values that JSON can express, and arrays."""

    values: dict[str, Any]
    arrays: dict[str, Array]


def save(path: FilePath, kind: str, values: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Write a file of the given kind. A failure leaves any old file whole."""
    header = {"format": "diskel", "version": FORMAT_VERSION, "kind": kind, "arrays": [*arrays], "values": values}
    with replacing(path, saved(kind)) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, allow_nan=False))
        for name, array in arrays.items():
            with archive.open(_aligned_member(f"{name}.npy", file.tell()), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array, order="C"), (1, 0), allow_pickle=False)


def load(path: FilePath, kind: str, mapped: Collection[str] = ()) -> Stored:
    """Read a file of the given kind, checking each part against its checksum.

    Large arrays named in `mapped` stay on disk until they are used. They are read-only, and not checked.
    """
    with _opened(path) as (file, archive, header):
        if header["kind"] != kind:
            raise FormatError(f"{path}: holds a {header['kind']}, not a {kind}")
        arrays = {name: _read_array(file, archive, f"{name}.npy", name in mapped) for name in header["arrays"]}
        return Stored(header["values"], arrays)


def kind_of(path: FilePath) -> str:
    """What a saved file holds, such as ``"gallery"``."""
    with _opened(path) as (_, _, header):
        return header["kind"]


@contextmanager
def _opened(path: FilePath) -> Iterator[tuple[IO[bytes], zipfile.ZipFile, dict[str, Any]]]:
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            header = json.loads(archive.read(_HEADER))
            if header["format"] != "diskel":
                raise FormatError(f"{path}: not a file that diskel saved")
            if header["version"] > FORMAT_VERSION:
                raise FormatError(f"{path}: saved by a newer diskel (format {header['version']}); upgrade to open it")
            yield file, archive, header
    except (FormatError, MemoryError):
        raise
    except Exception as error:  # zipfile, json and numpy each have many ways to reject broken bytes
        raise FormatError(f"{path}: truncated, damaged, or not a file that diskel saved ({error})") from error


def _aligned_member(name: str, position: int) -> zipfile.ZipInfo:
    """A member padded so that its array can be mapped at an aligned address."""
    member = zipfile.ZipInfo(name)
    padding = -(position + _LOCAL_HEADER.size + len(name) + _PADDING_FIELD.size + _ZIP64_FIELD_BYTES) % _ALIGNMENT
    member.extra = _PADDING_FIELD.pack(_PADDING_ID, padding) + bytes(padding)
    return member


def _read_array(file: IO[bytes], archive: zipfile.ZipFile, name: str, may_map: bool) -> Array:
    member = archive.getinfo(name)
    with archive.open(member) as stream:
        np.lib.format.read_magic(stream)
        shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
        header_bytes = stream.tell()
        # Reading to the member's very end is what makes zipfile test its checksum.
        if fortran_order or header_bytes + np.prod(shape, dtype=float) * dtype.itemsize != member.file_size:
            raise ValueError(f"{name} has the wrong size")
        if not may_map or member.file_size < MAPPED_FROM_BYTES or dtype.hasobject:
            stream.seek(0)
            return np.lib.format.read_array(stream, allow_pickle=False)
    file.seek(member.header_offset)
    start = member.header_offset + _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size)))
    return np.asarray(np.memmap(file, dtype, "r", start + header_bytes, shape))
