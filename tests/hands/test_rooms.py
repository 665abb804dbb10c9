"""Hands among other things. The grounds are photos, and the hands come from another renderer than the networks knew."""

from itertools import islice

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.spatial.transform import Rotation
from skimage import data as photos

from diskel.hands import SKIN_TONES, render
from diskel.hands.detection import Detector
from diskel.io.video import Video

SIZE = (640, 480)


def room(name):
    return np.asarray(Image.fromarray(getattr(photos, name)()).convert("RGB").resize(SIZE))


def hand_at(shape, center, degrees=0, scale=0.9, side="right"):
    turn = Rotation.from_euler("yz", [15, degrees], degrees=True)
    return render(shape, turn, SIZE, center=center, scale=scale, hand=side, forearm=150)


def error(estimate, hand):
    return np.linalg.norm((estimate.joints - hand.joints)[:, :2], axis=1).mean()


@pytest.mark.parametrize("skin", [*SKIN_TONES[::2], SKIN_TONES[-1], (70, 130, 230)])
def test_a_hand_of_any_colour_is_found_beside_a_face(database, skin):
    hand = hand_at("5", (440, 130), -20)
    estimate = database.estimate(hand.shaded(skin, room("astronaut")))
    assert estimate.hand_shape == "5"
    assert error(estimate, hand) < 8


def test_a_hand_is_found_in_a_grey_photo(database):
    hand = hand_at("3", (450, 150), 130)
    assert error(database.estimate(hand.shaded(SKIN_TONES[1], room("rocket")).mean(axis=2)), hand) < 8


@pytest.mark.parametrize("name", ["astronaut", "chelsea", "coffee", "rocket", "gravel"])
def test_a_face_or_a_cup_is_no_hand(database, name):
    assert database.estimate(room(name)) is None
    assert database.estimate_all(room(name)[:, ::-1]) == []


def test_a_small_hand_in_a_full_hd_frame_is_found(database):
    hand = render("5", size=(1920, 1080), center=(975, 475), scale=0.62)
    assert database.estimate(hand.shaded(SKIN_TONES[3], (220, 220, 225))).hand_shape == "5"


def test_every_hand_is_given_once_and_the_most_confident_first(database):
    shown = {"5": hand_at("5", (130, 200), 20, 1.2), "2": hand_at("2", (350, 150), -10, 0.6, "left")}
    shown["y"] = hand_at("y", (530, 300), -40)
    photo = room("rocket")
    for hand in shown.values():
        photo = hand.shaded(ground=photo)
    found = database.estimate_all(photo)
    assert sorted(each.hand_shape for each in found) == sorted(shown)
    assert all(error(each, shown[each.hand_shape]) < 8 for each in found)
    assert [each.confidence for each in found] == sorted((each.confidence for each in found), reverse=True)
    assert [each.hand_shape for each in database.estimate_all(photo, box=(280, 0, 440, 300))] == ["2"]


def test_confidence_compares_between_photos(database):
    hand, lump = hand_at("5", (320, 240)), np.hypot(*np.mgrid[-240:240, -320:320]) < 90
    clear = database.estimate(hand.shaded(), mask=hand.silhouette)
    assert 0.95 < clear.confidence <= 1
    assert 0 <= database.estimate(room("coffee"), mask=lump).confidence < 0.2


def waving(count, shape="5", start=150):
    ground = room("rocket")
    for step in range(count):
        hand = hand_at(shape, (start + 14 * step, 220), 4 * step)
        yield hand, hand.shaded(ground=ground)


def test_a_hand_is_followed_lost_when_it_leaves_and_found_again(database):
    clip = [*waving(5), *2 * [(None, room("rocket"))], *waving(3, "2", start=450)]
    tracked = [*database.track(frame for _, frame in clip)]
    assert [each and each.hand_shape for each in tracked] == [*"55555", None, None, *"222"]
    assert max(error(each, hand) for each, (hand, _) in zip(tracked, clip, strict=True) if hand) < 8


def test_a_still_hand_is_steadier_tracked_than_photo_by_photo(database):
    _, frame = next(waving(1))
    noise = np.random.default_rng(0).normal(0, 8, (10, *frame.shape[:2], 1))
    frames = (frame + noise).clip(0, 255).astype(np.uint8)

    def jitter(estimates):
        return np.abs(np.diff([each.joints[:, :2] for each in estimates], axis=0)).mean()

    assert jitter(database.track(frames)) < 0.6 * jitter(map(database.estimate, frames))


def test_a_tracked_hand_may_change_its_shape(database):
    frames = [hand_at(shape, (300, 240)).shaded() for shape in "553322"]
    assert [each.hand_shape for each in database.track(frames)][1::2] == [*"532"]


def test_two_hands_keep_their_numbers_and_a_late_one_gets_the_next(database):
    other = hand_at("y", (540, 240), side="left")
    frames = [other.shaded(ground=frame) if step > 1 else frame for step, (_, frame) in enumerate(waving(10, start=90))]
    first, *_, last = (
        {number: each.hand_shape for number, each in hands.items()} for hands in database.track_all(frames)
    )
    assert (first, last) == ({1: "5"}, {1: "5", 2: "y"})


def test_frames_are_read_only_as_they_are_needed(database):
    frames = iter(3 * [render("5").shaded()])
    assert next(database.track(frames)).hand_shape == "5"
    assert len([*frames]) == 2


def test_a_blurred_hand_is_held_where_one_photo_would_not_do(database):
    _, frame = next(waving(1, "s", start=450))
    blurred = [ndimage.uniform_filter1d(frame, width, axis=1) for width in range(1, 34, 2)]
    tracked, alone = (
        sum(each is not None for each in way) for way in (database.track(blurred), map(database.estimate, blurred))
    )
    assert tracked > alone


def test_real_hands_before_clothes_are_found_and_fruit_is_not(database, data):
    assert sum(database.estimate(path) is not None for path in sorted((data / "hands/clothes").iterdir())[::5]) >= 19
    assert sum(database.estimate(path) is not None for path in sorted((data / "hands/none").iterdir())[::2]) <= 1


def test_a_real_hand_is_held_on_a_desk(database, data):
    tracked = database.track(islice(Video(data / "hands/video/desk.mp4"), 30, 90))
    assert sum(each is not None for each in tracked) >= 54


def test_real_hands_on_gravel_are_found(database, data):
    found = 0
    for sign in "2345ly":
        hand = Image.open(sorted((data / "hands/massey" / sign).iterdir())[0]).resize((140, 140), Image.LANCZOS)
        photo = Image.fromarray(room("gravel"))
        photo.paste(hand, (200, 150), hand.convert("L").point(lambda level: 255 * (level > 25)))
        found += database.estimate(photo) is not None
    assert found >= 5


def test_a_real_tracked_hand_keeps_its_side_through_poses_that_look_like_the_other_hand(database, data):
    tracked = database.track(islice(Video(data / "hands/video/wall.mp4"), 295, 335))
    assert {each.hand for each in tracked} == {"right"}


def test_one_frame_does_not_change_a_tracked_hands_side_but_many_do(database):
    right, left = (hand_at("y", (300, 240), side=side).shaded() for side in ("right", "left"))
    sides = [each.hand for each in database.track(9 * [right] + [left] + 2 * [right] + 60 * [left])]
    assert (sides[:12], sides[-1]) == (12 * ["right"], "left")


@pytest.mark.parametrize("side", ["right", "left"])
def test_a_tracked_hand_is_of_the_side_that_was_asked_for(database, side):
    assert {each.hand for each in database.track((frame for _, frame in waving(4)), hand=side)} == {side}


def test_an_empty_room_is_searched_again_only_when_it_changes(database, monkeypatch):
    searched, first = [], Detector.first
    monkeypatch.setattr(Detector, "first", lambda self, photo: searched.append(photo) or first(self, photo))
    *_, last = database.track(
        [*5 * [room("rocket")], hand_at("5", (450, 150), scale=0.4).shaded(ground=room("rocket"))]
    )
    assert (len(searched), last.hand_shape) == (2, "5")


def test_real_hands_with_a_deep_shadow_inside_are_not_refused(database, data):
    assert all(database.estimate(path) for path in (data / "hands/massey/0").iterdir())
