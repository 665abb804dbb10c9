import os
import threading

import numpy as np
import pytest
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.image import imsave

from diskel import plot, samples
from diskel.errors import InputError
from diskel.io import storage
from diskel.io.outputs import PICTURE, FileKind, check_outputs, locked, replacing, streaming

NOTE = FileKind("note", r"\Anote")


@pytest.mark.parametrize(
    "suffix", sorted(FigureCanvasBase.get_supported_filetypes().keys() - {"pgf", "raw", "rgba", "svgz"})
)
def test_a_picture_replaces_a_drawing_but_no_mask(tmp_path, suffix):
    ax, path = Figure((0.5, 0.5)).add_axes((0, 0, 1, 1), xticks=[], yticks=[]), tmp_path / f"a.{suffix}"
    plot.save_picture(ax, path)
    plot.save_picture(ax, path)
    imsave(path, np.eye(8), format="png")
    mask = path.read_bytes()
    with pytest.raises(InputError, match="is not a picture that diskel drew"):
        plot.save_picture(ax, path)
    assert path.read_bytes() == mask


def test_a_save_replaces_only_its_own_kind_whole_or_damaged(tmp_path):
    path = tmp_path / "a.diskel"
    path.touch()
    storage.save(path, "gallery", {}, {})
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="is not a prior"):
        storage.save(path, "prior", {}, {})
    storage.save(path, "gallery", {}, {})
    assert storage.kind_of(path) == "gallery"


def test_samples_do_not_replace_a_users_file_of_the_same_name(tmp_path):
    own = tmp_path / samples.KINDS[0] / f"{samples.sample_figures()[0].shape.name}.png"
    own.parent.mkdir()
    imsave(own, np.eye(8))
    with pytest.raises(InputError, match="would overwrite"):
        samples.write_samples(tmp_path)


@pytest.mark.parametrize("name", ["set/a.png", "set/../set/a.png", "link/a.png", "alias.png"])
def test_a_drawing_in_an_input_folder_is_an_input(tmp_path, name):
    (tmp_path / "set").mkdir()
    (tmp_path / "link").symlink_to("set")
    (tmp_path / "alias.png").symlink_to("set/a.png")
    check_outputs([(tmp_path / name, PICTURE)], [tmp_path / "set"])
    (tmp_path / "set/a.png").write_text(PICTURE.signature)
    with pytest.raises(InputError, match="one of the inputs"):
        check_outputs([(tmp_path / name, PICTURE)], [tmp_path / "set"])


def test_two_outputs_cannot_share_a_name(tmp_path):
    with pytest.raises(InputError, match="would overwrite"):
        check_outputs([(tmp_path / "a", NOTE), (tmp_path / "a", PICTURE)], [])


def test_a_read_only_file_is_kept(tmp_path, monkeypatch):
    (tmp_path / "a").write_text("note")
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions would not stop root.
    with pytest.raises(PermissionError), replacing(tmp_path / "a", NOTE):
        pass


@pytest.mark.parametrize(
    ("old", "written", "stop", "kept"),
    [
        (b"note 1", b"note 2", OSError, b"note 1"),
        (b"note 1", b"note 2", KeyboardInterrupt, b"note 2"),
        (b"note 1", b"", KeyboardInterrupt, b"note 1"),
        (None, b"note 2", OSError, b"note 2"),
        (None, b"", OSError, None),
    ],
)
def test_what_a_stream_leaves_when_it_is_stopped(tmp_path, old, written, stop, kept):
    if old:
        (tmp_path / "a").write_bytes(old)
    with pytest.raises(stop), streaming(tmp_path / "a", NOTE) as file:  # noqa: PT012
        file.write(written)
        raise stop
    assert [path.read_bytes() for path in tmp_path.iterdir()] == ([kept] if kept else [])


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such lock")
def test_updates_at_once_all_land(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(b"note")

    def append():
        for _ in range(10):
            with locked(path), replacing(path, NOTE) as file:
                file.write(path.read_bytes() + b"+")

    threads = [threading.Thread(target=append) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert path.read_bytes() == b"note" + b"+" * 40
