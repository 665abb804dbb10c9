import pickle
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from diskel import read_folder
from diskel.errors import InputError, InputWarning, LimitError
from diskel.shape import read_files
from diskel.shape.formats import numpy_files

SQUARE = Image.fromarray(np.pad(np.ones((5, 5), bool), 3))


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        SQUARE.save(folder / name)


def test_classes_come_from_subfolders_or_names_in_natural_order(tmp_path):
    fill(tmp_path, "apple-10.gif", "apple-2.gif", "Bat07.PNG", "cats/b-1.png", "device0-1.png", "train/dogs/x.bmp")
    folder = read_folder(tmp_path)
    assert [shape.name for shape in folder.shapes] == ["apple-2", "apple-10", "Bat07", "b-1", "device0-1", "x"]
    assert folder.labels == ["apple", "apple", "Bat", "cats", "device0", "dogs"]
    assert pickle.loads(pickle.dumps(folder)) == folder == read_folder(tmp_path, n_jobs=1)


def test_strays_are_skipped_and_bad_files_listed(tmp_path):
    fill(tmp_path, "a-1.png", ".thumbnails/a-1.png", "__MACOSX/a-1.png")
    strays = {"Thumbs.db": "?", "README.txt": "1 2", "labels.csv": "file,label\na-1.png,apple\n", "info.json": "{}"}
    bad = {"a-2.png": "", "a-3.csv": "x,y\n1,2\n3,four\n", "a-4.svg": "<svg/>"}
    for name, text in (strays | bad | {".DS_Store": "?", "._a-1.png": "?"}).items():
        (tmp_path / name).write_text(text)
    folder = read_folder(tmp_path)
    assert folder.paths == [tmp_path / "a-1.png"]
    assert {path.name for path in folder.skipped} == strays.keys()
    assert [failure.path.name for failure in folder.failures] == [*bad]
    assert all(str(failure).startswith(str(failure.path)) for failure in folder.failures)
    assert len(read_files([tmp_path / "info.json", tmp_path / "a-1.png", tmp_path / "gone.png"]).failures) == 2


def test_pages_take_the_class_of_their_file_and_annotations_their_own(tmp_path):
    SQUARE.save(tmp_path / "jump-1.tif", save_all=True, append_images=[SQUARE])
    (tmp_path / "scene.json").write_text('{"shapes": [{"label": "sail", "points": [[0, 0], [4, 0], [4, 4]]}]}')
    assert read_folder(tmp_path).labels == ["jump", "jump", "sail"]


def test_links_are_followed_but_not_in_circles(tmp_path):
    fill(tmp_path, "elsewhere/a.png", "set/dogs/b.png")
    (tmp_path / "set/cats").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "set/dogs/again").symlink_to(tmp_path / "set")
    assert read_folder(tmp_path / "set").labels == ["cats", "dogs"]


def test_folders_without_shapes(tmp_path):
    with pytest.raises(InputError, match="no image or outline files"):
        read_folder(tmp_path)
    with pytest.raises(InputError, match="no such folder"):
        read_folder(tmp_path / "absent")
    fill(tmp_path, "d/" * 40 + "a.png")
    with pytest.raises(LimitError, match="nested deeper"):
        read_folder(tmp_path)


@pytest.mark.parametrize(
    ("name", "classes", "each"), [("mpeg7", 70, 20), ("tari1000", 50, 20), ("kimia99", 9, 11), ("horses", 1, 100)]
)
def test_real_sets_read_whole_and_with_the_right_ground(data, name, classes, each):
    folder = read_folder(data / name)
    assert not folder.failures
    assert [*Counter(folder.labels).values()] == [each] * classes
    for shape in folder.shapes:
        assert shape.polygon.is_valid
        assert shape.mask[[0, 0, -1, -1], [0, -1, 0, -1]].sum() <= 2, shape.name


def test_every_frame_of_the_action_sequences_reads(data):
    folder = read_folder(data / "actions")
    assert (len(folder.shapes), len(set(folder.labels)), folder.failures) == (4015, 10, [])


@pytest.mark.parametrize(
    ("files", "classes"),
    [
        ("cat/masks/1 fish/masks/1", "cat fish"),
        ("cat/images/1 cat/masks/1 fish/images/1 fish/masks/1", "cat fish"),
        ("cat/cut/1 fish/cut/1", "cat fish"),
        ("apple/object1/1 apple/object2/1 pear/object1/1", "apple apple pear"),
        ("apple/apple1/maps/1 apple/apple2/maps/1 cow/cow1/maps/1", "apple apple cow"),
        ("cat/seq_01/1 cat/seq_02/1 cat/x dog/take A1/1", "cat cat cat dog"),
        ("test/cat/1 train/cat/1 train/dog/1", "cat cat dog"),
        ("cat/test/1 cat/train/1 dog/train/1", "cat cat dog"),
        ("test/0/a train/0/a train/1/a", "0 0 1"),
        ("digits/0/a digits/1/a", "0 1"),
        ("class1/object1/a class2/object1/a", "class1 class2"),
        ("animals/cat/1 animals/dog/1 tools/saw/1", "cat dog saw"),
        ("set/apple/1 set/device0/1 set/device1/1", "apple device0 device1"),
        ("cat/side/cat-1 cat/top/cat-2 dog/side/dog-1 dog/top/dog-2", "cat cat dog dog"),
        ("ann/cat/cat1 ann/dog/dog1 bob/cat/cat1 bob/dog/dog1", "cat dog cat dog"),
        ("cat/1/a cat/2/a dog/1/a dog/2/a", "cat cat dog dog"),
        (" ".join(f"writer{who}/{digit}/a" for who in "12" for digit in range(10)), "0 1 2 3 4 5 6 7 8 9 " * 2),
        ("cat/cat_masks/1 dog/dog_masks/1", "cat dog"),
        ("cat/SegmentationClass/1 cat/SegmentationObject/1 dog/SegmentationClass/1", "cat cat dog"),
        ("480p/bear/1 480p/bus/1 1080p/bear/1", "bear bus bear"),
        ("apple/110_13051/masks/1 apple/189_20393/masks/1 cup/12_100/masks/1", "apple apple cup"),
        ("gloves/1 masks/1", "gloves masks"),
        ("masks/cat-1 masks/dog-1", "cat dog"),
        ("cats/tom-1", "cats"),
    ],
)
def test_nested_folders_get_the_class_that_a_person_would_give(tmp_path, files, classes):
    fill(tmp_path, *(f"{name}.png" for name in re.split(r" (?!A)", files)))
    assert read_folder(tmp_path).labels == classes.split()


@pytest.mark.parametrize(
    "text",
    [
        "file,label,group\n001.png,oak,ann\na/b.png,elm,bob\nc/b.png,ash,ann\n",
        "My trees\n\nGroup;Species;Filename\nann;oak;1\nbob;elm;C:\\set\\A\\b.PNG\nann;ash;./c/b\n",
    ],
)
def test_classes_and_groups_from_a_table(tmp_path, text):
    fill(tmp_path / "set", "001.png", "a/b.png", "c/b.png", "d.png")
    (tmp_path / "set/trees.csv").write_text(text)
    folder = read_folder(tmp_path / "set", labels=tmp_path / "set/trees.csv")
    assert (folder.labels, folder.groups) == (["oak", "elm", "ash"], ["ann", "bob", "ann"])
    assert "d.png: has no row in" in str(*folder.failures)


def test_crossed_folders_never_merge_classes(tmp_path):
    fill(tmp_path, "cat/side/1.png", "cat/top/1.png", "dog/side/1.png", "dog/top/1.png")
    with pytest.warns(InputWarning, match=r"either level.*set labels"):
        assert read_folder(tmp_path).labels == ["cat/side", "cat/top", "dog/side", "dog/top"]
    assert read_folder(tmp_path, labels=lambda path: path.parts[-3]).labels == ["cat", "cat", "dog", "dog"]


def test_other_forms_of_labels(tmp_path):
    fill(tmp_path, "a/1.png", "b/2.png")
    table = pd.DataFrame({"file": ["1.png", "2.png"], "group": [5, 6]})
    assert read_folder(tmp_path, labels={"1": "x", tmp_path / "b/2.png": "y"}).labels == ["x", "y"]
    assert read_folder(tmp_path, labels=lambda path: path.stem).labels == ["1", "2"]
    folder = read_folder(tmp_path, labels=table)
    assert (folder.labels, folder.groups, read_folder(tmp_path).groups) == (["a", "b"], ["5", "6"], [])
    assert "add its folder" in str(read_folder(tmp_path, labels=table.assign(file="1.png")).failures[0])
    fill(tmp_path, "c/2.png")
    assert read_folder(tmp_path, labels=table).labels == ["a"]
    with pytest.raises(InputError, match="columns file, and label or group"):
        read_folder(tmp_path, labels=table[["group"]])


def test_no_error_of_a_reader_ends_a_batch(tmp_path, monkeypatch):
    fill(tmp_path, "a.png")
    Image.new("RGB", (9, 9), (68, 1, 84)).save(tmp_path / "b.png")
    np.save(tmp_path / "c.npy", np.eye(9))
    monkeypatch.setattr(numpy_files, "array_entries", lambda *_: 1 / 0)
    folder = read_folder(tmp_path)
    assert len(folder.shapes) == 1
    assert ["all one colour" in str(folder.failures[0]), "ZeroDivision" in str(folder.failures[1])] == [True, True]
