import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from diskel.errors import InputError
from diskel.puppet import Box, Puppet
from diskel.puppet.teaching.crops import crop_examples
from diskel.puppet.teaching.frame_labels import read_labels
from diskel.puppet.teaching.gathering import gather_examples
from diskel.puppet.training_set import MAX_EXAMPLES, choose_examples, cut_patch, cut_scene

GOOD = "frame,x,y,size,yaw\n0,20,20,16,1\n1,20,20,16,\n2,20,20,16,3\n"
BLANK = [np.zeros((40, 60, 3), np.uint8)] * 4


@pytest.fixture
def csv(tmp_path):
    def write(text):
        (tmp_path / "labels.csv").write_text(text)
        return tmp_path / "labels.csv"

    return write


def test_reads_labels_as_people_write_them(csv):
    text = "Take 1\n\nSize;Frame;X;Y;Yaw (deg);Note;Open\n16;7;1,5;2;;left;\n16;2;3;4;-5;2nd try;\n;3;;;;;\n"
    names, labels = read_labels(csv(text + "16;2;3;4;-5;;\n20;9;5;6;8;;\n"))
    assert names == ("yaw",)
    assert [(label.frame, *label.box) for label in labels] == [(2, 3, 4, 16), (7, 1.5, 2, 16), (9, 5, 6, 20)]
    np.testing.assert_equal([label.pose for label in labels], [[-5], [np.nan], [8]])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("4,20,20,16,1", "past the end: the video has 4 frames"),
        ("3,70,20,16,1", "outside the frame of 60 x 40"),
        ("3,20,20,900,1", "from 1 to 180"),
        ("3,0.5,0.5,0.2,1", "in pixels"),
        ("3,20,,16,1", "y is missing"),
        ("2.5,20,20,16,1", "whole number"),
        ("-1,20,20,16,1", "whole number"),
        ("2,25,20,16,3", "labelled twice"),
        ("3,20,20,16,left", "not a number"),
    ],
)
def test_a_bad_label_is_named(csv, row, cause):
    with pytest.raises(InputError, match=f"labels.csv, line 5: .*{cause}"):
        Puppet.train(BLANK, csv(GOOD + row))


@pytest.mark.parametrize(
    ("frames", "text", "cause"),
    [
        (BLANK, GOOD.replace("2,20,20,16,3", "0,20,20,16,1"), "too few labelled frames: 2"),
        (BLANK, GOOD.replace("size", "width"), "no column is named size"),
        (BLANK, GOOD.replace("yaw", "=1+1"), "cannot name a pose value"),
        ([*BLANK[:2], np.zeros((50, 50))], GOOD, "same size"),
        (BLANK, GOOD, "one plain colour"),
        (iter(BLANK), GOOD, "more than once"),
    ],
)
def test_refuses_what_cannot_teach(csv, frames, text, cause):
    with pytest.raises(InputError, match=cause):
        Puppet.train(frames, csv(text))


def test_gathered_crops_are_those_that_labels_would_give(taught, lesson):
    gathered = taught.examples.patches[~taught.examples.posed].astype(float)
    assert len(gathered) == 99
    for index in (0, 50, 98):
        box = lesson.box(2 * index + 1)
        frame = lesson.draw(box, lesson.pose(2 * index + 1))
        boxes = (box, Box(box.x + 0.06 * box.size, box.y, box.size), Box(box.x, box.y + 0.06 * box.size, box.size))
        assert np.argmin([np.abs(gathered[index] - cut_patch(frame, each)).mean() for each in boxes]) == 0


def test_a_long_video_gives_a_bounded_number_of_examples():
    labels = [{"frame": frame, "x": 20, "y": 20, "size": 16, "a": frame} for frame in range(1500)]
    examples = gather_examples(BLANK[:1] * 1500, labels)
    assert len(examples.patches) == MAX_EXAMPLES
    assert examples.poses[[0, -1], 0].tolist() == [0, 1499]


@pytest.mark.parametrize("box", [Box(30, 600, 32), Box(900, 300, 40), Box(500, 200, 300)])
def test_a_scene_is_small_and_its_box_is_on_the_hand(box):
    frame = np.zeros((720, 1280, 3), np.uint8)
    frame[box.y - 10 : box.y + 11, box.x - 10 : box.x + 11] = 255
    scene, within = cut_scene(frame, box, box.size)
    assert max(scene.shape) <= 192
    assert within == pytest.approx((*ndimage.center_of_mass(scene)[1::-1], 32), abs=0.3)


def test_scarce_pose_values_are_kept():
    poses = np.full((5000, 2), [1, np.nan])
    poses[[7, 8, 9], 1] = 1
    chosen = choose_examples(poses)
    assert len(chosen) == MAX_EXAMPLES
    assert {7, 8, 9} <= set(chosen)


def test_crops_are_matched_to_their_rows(tmp_path, csv):
    for number in (1, 2, 10):
        Image.new("L", (30, 20 + number), number).save(tmp_path / f"{number}.png")
    examples = crop_examples(tmp_path, csv("file,yaw\ncrops\\10.png,5\n1,6\n"))
    assert examples.crops[:, 0, 0, 0].tolist() == [1, 2, 10]
    np.testing.assert_equal(examples.poses, [[6], [np.nan], [5]])
    with pytest.raises(InputError, match=r"line 2: .* no picture named '3\.png'"):
        crop_examples(tmp_path, csv("file,yaw\n3.png,5\n"))


def test_too_few_crops():
    with pytest.raises(InputError, match="too few crops"):
        Puppet.from_crops(BLANK[:2])


def test_one_crop_repeated_finds_that_hand(taught, lesson):
    puppet = Puppet.from_crops([taught.examples.crops[0]] * 3, {"a": [1, 2, 3], "b": [4, 4, np.nan]})
    hand = puppet.track(next(iter(lesson)))
    assert hand.box == pytest.approx(lesson.box(0), abs=8)
    assert hand.pose == pytest.approx({"a": 2, "b": 4}, abs=1)


def test_where_the_hand_tracker_is_unsure_its_pose_is_kept_and_its_box_is_not(take, frames, monkeypatch):
    rows = [take.label(number) for number in range(30)]
    misplaced = [row | {"x": row["x"] + 40} for row in rows[1::2]]
    monkeypatch.setattr("diskel.puppet.teaching.tracker_labels.tracker_labels", lambda _: (rows[::2], misplaced))
    examples, truth = gather_examples(frames[:30], None), gather_examples(frames[:30], rows)
    np.testing.assert_array_equal(examples.poses, truth.poses)
    assert np.abs(examples.patches.astype(int) - truth.patches).mean() < 6
