import csv
import io
import json

import numpy as np
import pytest
from PIL import Image
from skimage import data as photos

from diskel.cli import main
from diskel.io.recording import record


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    photo = Image.fromarray(photos.astronaut()[:256, 100:356])
    photo.save("photo.png")
    photo.crop((70, 70, 180, 180)).save("face.png")
    photo.rotate(-90).save("turned.png")
    Image.fromarray(photos.coins()).save("coins.png")


def find(words):
    return main(["find", *words.split()])


def test_it_prints_the_transform_and_draws_a_picture(capsys):
    assert find("face.png turned.png --json -o found.png") == 0
    (found,) = json.loads(capsys.readouterr().out)
    np.testing.assert_allclose(found["matrix"], [[0, -1, 185], [1, 0, 70], [0, 0, 1]], atol=0.1)
    assert (found["file"], found["turn"]) == ("turned.png", pytest.approx(90, abs=0.1))
    with Image.open("found.png") as picture:
        assert (np.asarray(picture.convert("RGB")) == (0, 0x77, 0xBB)).all(axis=2).sum() > 1000


def test_a_picture_without_it_is_no_failure_but_a_bad_file_is(capsys):
    assert find("face.png coins.png --json") == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out) == []
    assert "coins.png: face.png was not found" in printed.err
    assert find("photo.png gone.png turned.png --box 70 70 180 180") == 1
    printed = capsys.readouterr()
    assert "gone.png" in printed.err
    assert "turned.png" in printed.out


def test_a_video_has_a_row_for_each_frame_with_an_instance(capsys):
    with record("clip.mp4") as add:
        for frame in (photos.astronaut()[:256, 100:356], photos.coffee()[:256, :256], photos.astronaut()[:256, 90:346]):
            add(frame)
    assert find("face.png clip.mp4 --csv") == 0
    first, last = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert (first["frame"], last["frame"]) == ("0", "2")
    assert float(last["x"]) - float(first["x"]) == pytest.approx(10, abs=0.3)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("face.png photo.png --scales 2 1", "scales are reversed"),
        ("photo.png face.png", "face.png is 110 x 110, smaller than the template"),
        ("face.png photo.png coins.png -o found.png", "--output goes with one picture"),
    ],
)
def test_a_mistake_is_named(words, message, capsys):
    assert find(words) == 1
    assert message in capsys.readouterr().err
