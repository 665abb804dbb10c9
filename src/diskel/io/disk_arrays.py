"""Large arrays that stay in their file until their rows are needed, and are checked as they are read.

Mapping the file would not do: damage would pass unseen, and copying another file over it would kill the process.
"""

import math
import mmap
import os
import weakref
import zlib
from typing import IO, Any

import numpy as np

from diskel.core.arrays import Array, Integers
from diskel.errors import FormatError

BLOCK_BYTES = 1 << 14


def block_checksums(array: Array) -> Integers:
    """The CRC-32 of each block of a contiguous array's bytes."""
    content = array.reshape(-1).view(np.uint8).data
    return np.array([zlib.crc32(content[at : at + BLOCK_BYTES]) for at in range(0, len(content), BLOCK_BYTES)], "<u4")


def with_rows(array: Any, rows: Integers) -> Array:
    """An array for a kernel that reads only some of its rows."""
    return array.with_rows(rows, rows + 1) if isinstance(array, DiskArray) else array


def with_runs(array: Any, starts: Integers, indexes: Integers) -> Array:
    """An array for a kernel that reads only some runs of its rows, where run i is ``starts[i]:starts[i + 1]``."""
    return array.with_rows(starts[indexes], starts[indexes + 1]) if isinstance(array, DiskArray) else array


class DiskArray:
    """A read-only array. Taking rows by a slice or by their numbers reads only those; any other use reads it all.

    Parameters
    ----------
    file : binary file
        It is kept open, so the array outlasts the file's being replaced or deleted.
    start : int
        Where the values start in the file.
    shape, dtype
    checksums : array
        From `block_checksums`.
    """

    def __init__(self, file: IO[bytes], start: int, shape: tuple[int, ...], dtype: Any, checksums: Integers) -> None:
        self.shape, self.dtype = shape, np.dtype(dtype)
        self._row_bytes = math.prod(shape[1:]) * self.dtype.itemsize
        # Private memory of no file, which costs nothing until it is written to.
        self._memory = mmap.mmap(-1, shape[0] * self._row_bytes, access=mmap.ACCESS_COPY)
        self._array = np.frombuffer(self._memory, dtype).reshape(shape)
        self._array.flags.writeable = False
        if len(checksums) != math.ceil(len(self._memory) / BLOCK_BYTES):
            raise ValueError("an array and its checksums differ in length")
        self._checksums, self._unread = checksums, np.ones(len(checksums), bool)
        self._is_whole = False
        self._path, self._start, self._descriptor = file.name, start, os.dup(file.fileno())
        weakref.finalize(self, os.close, self._descriptor)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice) and key.step is None:
            first, end, _ = key.indices(len(self))
            return self.with_rows(np.array([first]), np.array([max(first, end)]))[key]
        if isinstance(key, int | np.integer | np.ndarray) and np.asarray(key).dtype.kind in "iu":
            rows = np.ravel(key).astype(np.int64) % len(self)
            return self.with_rows(rows, rows + 1)[key]
        return np.asarray(self)[key]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        self._read(np.flatnonzero(self._unread))
        return np.array(self._array, dtype, copy=copy)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (np.asarray(self),)

    def with_rows(self, firsts: Integers, ends: Integers) -> Array:
        """The whole array, of which only the rows from each of `firsts` up to its end are sure to hold their values."""
        if self._is_whole:
            return self._array
        first_blocks = firsts.astype(np.int64) * self._row_bytes // BLOCK_BYTES
        counts = -(-ends.astype(np.int64) * self._row_bytes // BLOCK_BYTES) - first_blocks
        blocks = np.repeat(first_blocks - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
        self._read(np.unique(blocks[self._unread[blocks]]))
        return self._array

    def _read(self, blocks: Integers) -> None:
        """Two threads may read one block. That does no harm, since only checked bytes are ever stored."""
        for block in blocks.tolist():
            at = block * BLOCK_BYTES
            size = min(BLOCK_BYTES, len(self._memory) - at)
            content = os.pread(self._descriptor, size, self._start + at)
            if len(content) != size or zlib.crc32(content) != self._checksums[block]:
                raise FormatError(f"{self._path}: damaged, or overwritten since it was opened")
            self._memory[at : at + size] = content
            self._unread[block] = False
        self._is_whole = not self._unread.any()
