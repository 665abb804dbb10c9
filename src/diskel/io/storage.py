"""The one file format of everything that diskel saves: a zip of ``header.json`` and ``.npy`` arrays."""

import json
import os
import struct
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from diskel.core.arrays import Array
from diskel.errors import FormatError, InputError
from diskel.io.disk_arrays import DiskArray, block_checksums
from diskel.io.outputs import FilePath as FilePath
from diskel.io.outputs import replacing, saved

FORMAT_VERSION = 2
LARGE_FROM_BYTES = 16 << 20

_HEADER = "header.json"
_CHECKSUMS = "{}.checksums"
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of a member's name and extra field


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
        for name, given in arrays.items():
            array = np.asarray(given, order="C")
            _write_array(archive, name, array)
            if array.nbytes > LARGE_FROM_BYTES and array.ndim:
                _write_array(archive, _CHECKSUMS.format(name), _checksums(array))


def load(path: FilePath, kind: str, on_disk: Collection[str] = ()) -> Stored:
    """Read a file of the given kind, checking each part against its checksum.

    A large array that is named in `on_disk` comes as a `DiskArray`, whose rows are read and checked when they are used.
    """
    with _opened(path) as (file, archive, header):
        if header["kind"] != kind:
            raise FormatError(f"{path}: holds a {header['kind']}, not a {kind}")
        arrays = {name: _read_array(file, archive, name, name in on_disk) for name in header["arrays"]}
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


def _write_array(archive: zipfile.ZipFile, name: str, array: Array) -> None:
    with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
        np.lib.format.write_array(member, array, (1, 0), allow_pickle=False)


def _checksums(array: Array) -> Array:
    return np.append(_form_checksum(array.shape, array.dtype), block_checksums(array))


def _form_checksum(shape: tuple[int, ...], dtype: Any) -> np.uint32:
    return np.uint32(zlib.crc32(f"{shape}{dtype.str}".encode()))


def _read_array(file: IO[bytes], archive: zipfile.ZipFile, name: str, may_wait: bool) -> Array:
    member = archive.getinfo(f"{name}.npy")
    with archive.open(member) as stream:
        np.lib.format.read_magic(stream)
        shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
        header_bytes = stream.tell()
        # Reading to the member's very end is what makes zipfile test its checksum.
        if fortran_order or header_bytes + np.prod(shape, dtype=float) * dtype.itemsize != member.file_size:
            raise ValueError(f"{name} has the wrong size")
        has_checksums = f"{_CHECKSUMS.format(name)}.npy" in archive.namelist()
        if not (may_wait and has_checksums and member.compress_type == zipfile.ZIP_STORED and hasattr(os, "pread")):
            stream.seek(0)
            return np.lib.format.read_array(stream, allow_pickle=False)
    checksums = _read_array(file, archive, _CHECKSUMS.format(name), may_wait=False)
    if checksums[0] != _form_checksum(shape, dtype):
        raise ValueError(f"{name} has the wrong shape or type")
    file.seek(member.header_offset)
    start = member.header_offset + _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size)))
    return cast(Array, DiskArray(file, start + header_bytes, shape, dtype, checksums[1:]))
