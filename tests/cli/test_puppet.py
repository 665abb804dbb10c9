import csv
import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from diskel.cli import main
from diskel.cli import puppet as commands
from diskel.puppet import Footage, Puppet, Video, record

FOOTAGE = Footage(20, size=(240, 180))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A clip whose last frame is blank, its labels, and a puppet trained from them."""
    folder = tmp_path_factory.mktemp("puppet")
    with record(folder / "clip.mp4") as add:
        for frame in [*FOOTAGE, np.zeros((180, 240, 3), np.uint8)]:
            add(frame)
    with record(folder / "blank.mp4") as add:
        for _ in range(4):
            add(np.full((180, 240, 3), 128, np.uint8))
    with (folder / "labels.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, FOOTAGE.label(0))
        writer.writeheader()
        writer.writerows(map(FOOTAGE.label, range(len(FOOTAGE))))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert puppet("train clip.mp4 labels.csv -o hand.diskel") == 0
        yield folder


def puppet(words):
    return main(["puppet", *words.split()])


def test_run_writes_a_row_and_a_picture_for_each_frame(folder, capsys):
    assert puppet("run hand.diskel clip.mp4 --video lamp.mp4") == 0
    header, *rows, last = csv.reader(capsys.readouterr().out.splitlines())
    assert header == ["frame", "x", "y", "size", "yaw", "pitch", "score"]
    assert np.array(rows, float)[:, :-1] == pytest.approx(np.loadtxt("labels.csv", delimiter=",", skiprows=1), abs=6)
    assert [float(row[-1]) for row in rows] == pytest.approx([0.9] * 20, abs=0.25)
    assert last == ["20", "", "", "", "", "", ""]
    assert [frame.shape for frame in Video("lamp.mp4")] == [(360, 840, 3)] * 21


@pytest.mark.parametrize("video", ["stopped.mp4", "stopped.gif"])
def test_an_interrupted_run_keeps_its_work(folder, monkeypatch, video):
    track, calls = Puppet.track, itertools.count()

    def interrupted(self, frame):
        if next(calls) == 7:
            raise KeyboardInterrupt
        return track(self, frame)

    monkeypatch.setattr(Puppet, "track", interrupted)
    assert puppet(f"run hand.diskel clip.mp4 --poses stopped.csv --video {video}") == 130
    assert len(np.loadtxt("stopped.csv", delimiter=",", skiprows=1)) == len([*Video(video)]) == 7


def test_it_teaches_itself_from_a_clip_with_no_labels(folder):
    lesson = Footage(60, size=(240, 180))
    with record("lesson.mp4") as add:
        for frame in lesson:
            add(frame)
    assert puppet("train lesson.mp4 -o own.diskel") == puppet("run own.diskel lesson.mp4 --poses own.csv") == 0
    said, truth = pd.read_csv("own.csv"), pd.DataFrame(map(lesson.label, range(len(lesson))))
    assert [*said] == ["frame", "x", "y", "size", "yaw", "pitch", "open", "score"]
    assert (np.hypot(said.x - truth.x, said.y - truth.y) < 0.15 * truth["size"]).all()
    assert (said["size"] / truth["size"]).median() == pytest.approx(1, abs=0.15)
    assert said.corrwith(truth)[["yaw", "pitch"]].min() > 0.5
    assert said.open.median() == pytest.approx(1, abs=0.2)


def test_show_draws_the_eigenimages(folder):
    assert puppet("show hand.diskel -o hand.svg") == 0
    assert "eigenimage 5" in Path("hand.svg").read_text()


def test_trains_from_grey_crops_alone(folder):
    Path("crops").mkdir()
    for number, crop in enumerate(Puppet.load("hand.diskel").examples.crops):
        Image.fromarray(crop).convert("L").resize((30, 30)).save(f"crops/{number}.png")
    assert puppet("train crops") == puppet("show puppet.diskel") == 0
    *hands, _ = Puppet.load("puppet.diskel").track_all(Video("clip.mp4"))
    assert (hands[-1].x, hands[-1].y) == pytest.approx(FOOTAGE.box(19)[:2], abs=6)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train blank.mp4", "blank.mp4: a hand was found in 0 frames"),
        ("train clip.mp4 labels.csv -o labels.csv", "would overwrite"),
        ("train clip.mp4 labels.csv -o nowhere/a.diskel", "does not exist"),
        ("run hand.diskel", "give either"),
        ("run hand.diskel clip.mp4 --video clip.mp4", "would overwrite"),
        ("run hand.diskel clip.mp4 --poses poses.csv --video a.xyz", "must end in"),
        ("run hand.diskel missing.mp4 --poses poses.csv", "no such file"),
        ("run hand.diskel clip.mp4 --poses labels.csv", "is not a table of tracked poses"),
        ("run labels.csv clip.mp4", "not a file that diskel saved"),
    ],
)
def test_a_mistake_is_explained_and_costs_no_file(folder, capsys, words, cause):
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    assert puppet(words) == 1
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.glob("*.*")} == before


def test_the_demo_needs_no_files(tmp_path, monkeypatch):
    for name, value in {"_DEMO_LESSON_FRAMES": 4, "_DEMO_LABEL_EVERY": 1, "_DEMO_FRAMES": 3}.items():
        monkeypatch.setattr(commands, name, value)
    monkeypatch.chdir(tmp_path)
    assert puppet("demo") == 0
    assert [frame.shape for frame in Video("puppet-demo.gif")] == [(360, 840, 3)] * 3
