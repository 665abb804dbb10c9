import json
import os
import zipfile

import numpy as np
import pytest

from diskel.errors import FormatError, InputError
from diskel.io import storage

ARRAYS = {"grid": np.arange(12.0).reshape(3, 4).T, "none": np.empty((0, 2), "i1"), "one": np.array(3)}


@pytest.fixture
def saved(tmp_path):
    storage.save(tmp_path / "a.diskel", "gallery", {"names": ["né", "手"]}, ARRAYS)
    return tmp_path / "a.diskel"


def assert_whole(stored):
    assert stored.values == {"names": ["né", "手"]}
    assert stored.arrays.keys() == ARRAYS.keys()
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(stored.arrays[name], array, strict=True)


def test_round_trip(saved):
    assert_whole(storage.load(saved, "gallery"))
    assert storage.kind_of(saved) == "gallery"


def test_large_arrays_are_mapped_aligned_and_survive_being_saved_over(saved):
    large = np.arange(storage.MAPPED_FROM_BYTES // 8 + 1.0)
    storage.save(saved, "gallery", {}, {"odd": np.zeros(3, "u1"), "large": large})
    mapped = storage.load(saved, "gallery", mapped=["large"]).arrays["large"]
    storage.save(saved, "gallery", {}, {})
    assert isinstance(mapped.base, np.memmap)
    assert mapped.ctypes.data % 64 == 0
    np.testing.assert_array_equal(mapped, large)


def test_every_truncation_is_refused(saved):
    whole = saved.read_bytes()
    for length in range(len(whole)):
        saved.write_bytes(whole[:length])
        with pytest.raises(FormatError, match=r"a\.diskel: truncated"):
            storage.load(saved, "gallery")


def test_a_changed_byte_is_refused_or_harmless(saved):
    whole = saved.read_bytes()
    for position in range(len(whole)):
        saved.write_bytes(whole[:position] + bytes([whole[position] ^ 0x11]) + whole[position + 1 :])
        try:
            stored = storage.load(saved, "gallery")
        except FormatError:
            continue
        assert_whole(stored)


def test_other_kinds_newer_versions_and_missing_files_are_named(saved):
    with pytest.raises(FormatError, match="holds a gallery, not a prior"):
        storage.load(saved, "prior")
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("header.json", json.dumps({"format": "diskel", "version": 2}))
    with pytest.raises(FormatError, match="newer"):
        storage.load(saved, "gallery")
    with pytest.raises(InputError, match="absent: No such file"):
        storage.load(saved.with_name("absent"), "gallery")


def test_a_failed_save_leaves_the_old_file_and_nothing_else(saved):
    with pytest.raises(ValueError, match="Object arrays"):
        storage.save(saved, "gallery", {}, {"fine": np.ones(3), "objects": np.array([object()])})
    assert_whole(storage.load(saved, "gallery"))
    assert [*saved.parent.iterdir()] == [saved]


def test_saving_over_a_private_file_keeps_it_private(saved):
    saved.chmod(0o600)
    storage.save(saved, "gallery", {}, {})
    assert saved.stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(os.name != "posix", reason="makes a pipe")
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="Not a regular file"):
        storage.save(tmp_path / "pipe", "gallery", {}, ARRAYS)
    assert (tmp_path / "pipe").is_fifo()
