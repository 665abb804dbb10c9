import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from diskel import hands
from diskel.cli import main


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
    assert [record["hand_shape"] for record in records] == [None, None, "y"]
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
        ("evaluate nowhere", "nowhere: no such folder"),
        ("evaluate signs/3", "no photos in subfolders"),
    ],
)
def test_mistakes_are_named(command, message, capsys):
    assert main(["hand", *command.split()]) == 1
    assert message in capsys.readouterr().err
