from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from diskel import hands
from diskel.errors import InputError

HEADER = ",".join(["file", *(f"{joint}_{axis}" for joint in hands.JOINT_NAMES for axis in "xyz")])


@pytest.mark.parametrize("side", ["right", "left"])
def test_the_orientation_of_a_renders_joints_is_the_renders(side):
    turn = Rotation.from_rotvec([0.4, -2, 1])
    assert hands.orientation_of(hands.render("s", turn, hand=side).joints, side).approx_equal(turn, atol=1e-4)


def test_a_match_needs_the_right_shape_and_orientation_and_bad_files_are_reported(database, tmp_path):
    rows = [HEADER]
    for name, shape, labelled_turn in [("v/good.png", "2", 20), ("5/turned.png", "5", 90), ("n/other.png", "m", 0)]:
        (tmp_path / name).parent.mkdir()
        Image.fromarray(hands.render(shape).shaded()).save(tmp_path / name)
        joints = hands.render(shape, Rotation.from_euler("z", labelled_turn, degrees=True)).joints
        rows.append(",".join([name, *(f"{value:.2f}" for value in joints.flat)]))
    (tmp_path / "5/broken.png").write_text("no picture")
    (tmp_path / "joints.csv").write_text("\n".join(rows))

    photos, skipped = hands.labelled_photos(tmp_path, database.shapes, tmp_path / "joints.csv")
    broken, turned, good = hands.evaluate(database, photos)
    assert skipped == ["n"]
    assert "broken.png" in broken.failure
    assert (good.found, good.rank) == ("2", 1)
    assert turned.found == "5"
    assert turned.rank != 1
    assert turned.fingertip_error > 0.4 > good.fingertip_error


def test_photos_that_gave_nothing_count_as_the_worst():
    photo = hands.LabelledPhoto(Path("a.png"), "a", np.zeros((21, 3)))
    outcomes = [hands.Outcome(photo, "a", 1, 0.02), hands.Outcome(photo, "s", 4, 0.1), hands.Outcome(photo)]
    summary = hands.summarize(outcomes)
    assert (summary["right_shape"], summary["median_rank"], summary["fingertip_error"]) == (1 / 3, 4, 0.1)
    assert summary["no_hand"] == 1
    assert hands.summarize(outcomes[1:])["median_rank"] is None


@pytest.mark.parametrize(
    ("values", "name", "message"),
    [(np.zeros(63), "a/1.png", "line 2: the wrist and the knuckles"), (np.arange(63) ** 2, "1.png", "no row names")],
)
def test_useless_joints_are_refused(tmp_path, values, name, message):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/1.png").touch()
    (tmp_path / "joints.csv").write_text(f"{HEADER}\n{name},{','.join(map(str, values))}")
    with pytest.raises(InputError, match=message):
        hands.labelled_photos(tmp_path, "a", tmp_path / "joints.csv")


@pytest.mark.parametrize(("name", "step", "least"), [("massey", 4, 0.92), ("ankara", 11, 0.88)])
def test_real_digits_are_recognised(database, data, name, step, least):
    photos, _ = hands.labelled_photos(data / "hands" / name, range(10))
    digits = [photo for photo in photos if photo.path.parent.name.isdigit()]
    assert hands.summarize(hands.evaluate(database, digits[::step], range(10)))["right_shape"] >= least


def test_real_poses_are_ranked_first_or_second_among_all(database, data):
    photos, _ = hands.labelled_photos(data / "hands/massey", database.shapes, data / "hands/massey-joints.csv")
    summary = hands.summarize(hands.evaluate(database, photos[::9]))
    assert summary["median_rank"] <= 2
    assert summary["fingertip_error"] <= 0.08
