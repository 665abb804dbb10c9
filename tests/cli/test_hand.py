import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from diskel import hands
from diskel.cli import main
from diskel.io.recording import record
from diskel.io.video import Video


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for shape in "3y":
        Path("signs", shape).mkdir(parents=True)
        Image.fromarray(hands.render(shape).shaded()).save(f"signs/{shape}/1.png")
    Image.new("RGB", (50, 50)).save("blank.png")


def test_pose_prints_the_matches_and_draws_them(capsys):
    assert main(["hand", "pose", "signs/3/1.png", "--among", "3,v", "-k", "2", "-o", "pose.png"]) == 0
    _, first, _ = capsys.readouterr().out.splitlines()
    assert first.split()[:4] == ["signs/3/1.png", "1", "3", "right"]
    with Image.open("pose.png") as picture:
        assert np.asarray(picture).std() > 20


def test_pose_goes_on_past_photos_that_give_nothing(capsys):
    assert main(["hand", "pose", "blank.png", "missing.png", "signs/y/1.png", "--json"]) == 1
    output = capsys.readouterr()
    records = json.loads(output.out)
    assert [each["hand_shape"] for each in records] == [None, None, "y"]
    np.testing.assert_allclose(np.array(records[2]["joints"])[:, :2], hands.render("y").joints[:, :2], atol=8)
    assert "blank.png: no hand found" in output.err
    assert "missing.png: No such file" in output.err


def test_evaluate_scores_the_shapes_asked_for(capsys):
    assert main(["hand", "evaluate", "signs", "--among", "0123456789", "--json"]) == 0
    output = capsys.readouterr()
    summary = json.loads(output.out)
    assert (summary["photos"], summary["right_shape"], summary["median_rank"]) == (1, 1, 1)
    assert "other shapes: y" in output.err


def test_build_adds_a_users_shapes(capsys):
    Path("shapes.json").write_text(json.dumps({"flat": 20 * [0]}))
    assert main(["hand", "build", "--shapes", "shapes.json", "--viewpoints", "1", "--turns", "2", "-o", "own.db"]) == 0
    assert "54 poses of 27 shapes" in capsys.readouterr().out
    assert hands.HandDatabase.load("own.db").shapes["flat"] == 20 * (0,)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("build --turns 4", "needs --output"),
        ("build --shapes blank.png -o own.db", "blank.png"),
        ("pose blank.png --among n", "unknown hand shape 'n'"),
        ("pose blank.png -o blank.png", "overwrite"),
        ("pose blank.png blank.png -o pose.png", "one photo"),
        ("pose blank.png --database blank.png", "not a file that diskel saved"),
        ("pose clip.mp4 -o pose.png", "give a video alone"),
        ("pose blank.png --video copy.mp4", "goes with a video"),
        ("evaluate nowhere", "nowhere: no such folder"),
        ("evaluate signs/3", "no photos in subfolders"),
    ],
)
def test_mistakes_are_named(command, message, capsys):
    assert main(["hand", *command.split()]) == 1
    assert message in capsys.readouterr().err


def two_hands():
    first, second = (hands.render(shape, size=(480, 220), center=(x, 120)) for shape, x in (("5", 110), ("2", 360)))
    return second.shaded(ground=first.shaded())


def test_all_gives_and_draws_every_hand(capsys):
    Image.fromarray(two_hands()).save("two.png")
    assert main(["hand", "pose", "two.png", "--all", "--json", "-o", "both.png"]) == 0
    records = json.loads(capsys.readouterr().out)
    assert sorted(each["hand_shape"] for each in records) == ["2", "5"]
    assert [(each["number"], each["confidence"] > 0.9) for each in records] == [(1, True), (2, True)]
    assert Path("both.png").exists()


def test_a_video_gives_a_row_for_each_frame_and_a_drawn_copy(capsys, monkeypatch):
    monkeypatch.setattr("diskel.cli.output._PAGE_ROWS", 2)
    hand = hands.render("3")
    with record("clip.mp4") as add:
        for frame in (0 * hand.shaded(), 0 * hand.shaded(), hand.shaded()):
            add(frame)
    assert main(["hand", "pose", "clip.mp4", "--csv", "--video", "drawn.mp4"]) == 0
    rows = [*csv.DictReader(capsys.readouterr().out.splitlines())]
    assert [(row["frame"], row["hand_shape"]) for row in rows] == [("0", ""), ("1", ""), ("2", "3")]
    np.testing.assert_allclose([float(rows[2][f"index4_{axis}"]) for axis in "xy"], hand.joints[8, :2], atol=6)
    changes = [np.abs(new - 1.0 * old).max() for old, new in zip(Video("clip.mp4"), Video("drawn.mp4"), strict=True)]
    assert changes[0] < 10 < 100 < changes[2]
    assert main(["hand", "pose", "clip.mp4", "--json", "--all"]) == 0
    assert [each["number"] for each in json.loads(capsys.readouterr().out)] == [None, None, 1]
    assert main(["hand", "pose", "clip.mp4", "--box", "0", "0", "30", "30"]) == 1


def test_a_database_keeps_the_search_that_it_was_built_for(capsys):
    assert main(["hand", "build", "--search", "exhaustive", "--viewpoints", "6", "--turns", "4", "-o", "own.db"]) == 0
    assert hands.HandDatabase.load("own.db").search == "exhaustive"
    assert main(["hand", "pose", "signs/y/1.png", "--database", "own.db", "--search", "cosine", "--csv"]) == 0
    assert capsys.readouterr().out.splitlines()[2].startswith("signs/y/1.png,1,y,")
