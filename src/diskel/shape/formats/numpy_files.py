"""NumPy's own files. Nothing in them is ever unpickled."""

import math
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from diskel.errors import InputError
from diskel.io.limits import MAX_ARRAY_BYTES, MAX_OBJECTS, check_limit
from diskel.shape.entries import Entry, as_part_of, failing_alone
from diskel.shape.formats.records import parsing
from diskel.shape.pixels.axes import array_entries
from diskel.shape.read_options import ReadOptions

_SHAPE_NAME = re.compile(r"mask|label|seg|gt|outline|contour|shape|polygon", re.IGNORECASE)


def npy_entries(path: Path, options: ReadOptions) -> Iterator[Entry]:
    """The objects in an array. Mapping it reads no values before the limits are checked."""
    try:
        array = np.asarray(np.lib.format.open_memmap(path, "r"))
    except Exception as error:  # The header is Python source, which can be broken in many ways.
        if path.name.endswith("_seg.npy"):
            raise InputError(
                "this is Cellpose's pickle, which is not read here; save its masks as PNG or TIFF"
            ) from error
        raise InputError(f"cannot be read as a NumPy array of numbers ({error})") from error
    return array_entries(array, options)


def npz_entries(path: Path, options: ReadOptions) -> Iterator[Entry]:
    """The objects in each array of two axes or more. If some are named as masks or outlines, only in those."""
    with parsing("the archive"), zipfile.ZipFile(path) as archive:
        check_limit(len(archive.infolist()), MAX_OBJECTS, "arrays")
        names = [name for name in archive.namelist() if _is_image_or_outline(archive, name)]
        names = [*filter(_SHAPE_NAME.search, names)] or names
        for name in names:
            with archive.open(name) as file:
                entries = array_entries(np.lib.format.read_array(file), options)
            if len(names) > 1:
                entries = (as_part_of(entry, name.removesuffix(".npy"), "array") for entry in failing_alone(entries))
            yield from entries


def _is_image_or_outline(archive: zipfile.ZipFile, name: str) -> bool:
    with archive.open(name) as file:
        is_first_version = np.lib.format.read_magic(file) == (1, 0)
        read = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
        shape, _, kind = read(file)
    check_limit(math.prod(shape) * kind.itemsize, MAX_ARRAY_BYTES, "bytes in one array")
    return sum(size > 1 for size in shape) > 1 and not kind.hasobject
