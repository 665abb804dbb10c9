import json
import os
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

import diskel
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


@pytest.fixture
def large(saved, monkeypatch):
    """An array of several blocks, whose rows straddle them, and the same left on disk."""
    monkeypatch.setattr(storage, "LARGE_FROM_BYTES", 1000)
    array = np.arange(30_000.0).reshape(-1, 3)
    storage.save(saved, "gallery", {}, {"large": array})
    return array, storage.load(saved, "gallery", ["large"]).arrays["large"]


@pytest.mark.parametrize(
    "key",
    [682, -1, np.array([9000, 682, 682]), np.arange(0), slice(600, 2100), slice(5, 2), (..., 1), slice(0, None, 7)],
)
def test_rows_on_disk_are_those_saved_even_after_another_save(saved, large, key):
    array, on_disk = large
    storage.save(saved, "gallery", {}, {})
    np.testing.assert_array_equal(on_disk[key], array[key], strict=True)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(on_disk)), array, strict=True)


@pytest.mark.parametrize("length", [0, 300_000])
def test_copying_over_an_open_file_is_an_error(saved, large, length):
    array, on_disk = large
    assert on_disk[0].tolist() == [0, 1, 2]
    saved.write_bytes(bytes(length))
    assert on_disk[1].tolist() == array[1].tolist()
    with pytest.raises(FormatError, match=r"a\.diskel: .*overwritten"):
        on_disk[5000]


@pytest.mark.usefixtures("large")
def test_a_changed_type_is_found_on_opening(saved):
    saved.write_bytes(saved.read_bytes().replace(b"<f8", b"<i8"))
    with pytest.raises(FormatError, match="wrong shape or type"):
        storage.load(saved, "gallery", ["large"])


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
        archive.writestr("header.json", json.dumps({"format": "diskel", "version": storage.FORMAT_VERSION + 1}))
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


@pytest.mark.parametrize("name", ["gallery-version-2.diskel", "gallery-summaries.diskel"])
def test_a_gallery_of_format_version_2_opens(name):
    gallery = diskel.Gallery.load(Path(__file__).parents[1] / "fixtures" / name)
    assert [*gallery.labels] == ["cat", "scissors", "fish"]
    assert len(gallery.shape(1).polygon.interiors) == 2
    assert gallery.search(diskel.samples.figure("fish"), k=1, candidates=1)[0].label == "fish"
