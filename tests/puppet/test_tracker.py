import copy
import itertools
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from diskel.errors import FormatError, InputError, LimitError
from diskel.io import storage
from diskel.puppet import Box, Footage, Puppet, Video
from diskel.puppet.teaching.frame_labels import read_labels

FACING = {"yaw": 10, "pitch": 0}
AWAY = Box(-1000, 0, 100)


def is_on(hand, box, within=0.08):
    return hand is not None and np.hypot(hand.x - box.x, hand.y - box.y) < within * box.size


def test_finds_the_place_and_pose_in_another_take(taught, take, frames):
    hands = [*taught.track_all(frames)]
    assert all(is_on(hand, take.box(number)) for number, hand in enumerate(hands))
    for name in ("yaw", "pitch"):
        assert np.median([abs(hand.pose[name] - take.pose(number)[name]) for number, hand in enumerate(hands)]) < 3
    turned = [(hand, yaw) for number, hand in enumerate(hands) if abs(yaw := take.pose(number)["yaw"]) > 25]
    assert np.mean([hand.pose["lean"] * yaw > 0 for hand, yaw in turned]) > 0.9


def test_holds_a_hand_that_stops(taught, take, frames):
    assert all(is_on(hand, take.box(5)) for hand in [*taught.track_all(frames[:5] + [frames[5]] * 600)][5:])


def test_says_when_the_hand_is_gone_and_finds_it_again(taught, take, frames):
    back = Box(80, 140, 95)
    gone = [take.draw(AWAY, FACING, grain) for grain in range(10)]
    hands = [*taught.track_all([*gone, *frames[:5], *gone, take.draw(back, FACING)])]
    assert [hand is not None for hand in hands] == [False] * 10 + [True] * 5 + [False] * 10 + [True]
    assert is_on(hands[-1], back)


def test_an_arm_or_an_upturned_hand_is_not_taken_for_the_hand(taught, take, frames):
    arms = [take.draw(Box(100 + 10 * number, -40, 100), FACING, number) for number in range(12)]
    upturned = [frame[::-1, ::-1] for frame in frames[::2]]
    assert not any(taught.track_all(arms + upturned))


@pytest.mark.parametrize(("zoom", "light"), [(0.7, 1.25), (1.5, 0.55)])
def test_follows_size_and_light(taught, take, zoom, light):
    shares = np.linspace(0, 1, 15)
    boxes = [Box(130 + 50 * share, 120, 100 * zoom**share) for share in shares]
    frames = [(take.draw(box, FACING) * light**share).clip(0, 255) for box, share in zip(boxes, shares, strict=True)]
    hands = [*taught.track_all(frames)]
    assert all(map(is_on, hands, boxes))
    assert hands[-1].size == pytest.approx(boxes[-1].size, rel=0.15)


@pytest.mark.parametrize("shape", [(240, 320, 3), (16, 16), (20, 300, 4)])
def test_blank_and_noisy_frames_hold_no_hand(taught, shape):
    noise = np.random.default_rng(0).integers(0, 256, (3, *shape), np.uint8)
    assert not any(taught.track_all([np.zeros(shape), np.ones(shape), *noise]))


def test_takes_any_kind_and_size_of_frame(taught, take, frames):
    frame = frames[0]
    kinds = [frame, Image.fromarray(frame), frame / 255, frame.astype(np.uint16) * 257, np.asfortranarray(frame)]
    assert len({next(taught.track_all([kind])).box for kind in kinds}) == 1
    _, doubled = taught.track_all([frame, frame.repeat(2, axis=0).repeat(2, axis=1)])
    assert is_on(doubled, Box(*np.multiply(take.box(0), 2)))


@pytest.mark.parametrize("frame", [None, "frame", np.zeros((3, 40, 40)), np.zeros((4, 4)), np.full((40, 40), np.nan)])
def test_refuses_what_is_no_frame(taught, frame):
    with pytest.raises(InputError, match="frame"):
        taught.track(frame)


def test_refuses_a_frame_past_the_limit(taught):
    with pytest.raises(LimitError):
        taught.track(np.broadcast_to(np.uint8(0), (9000, 9000, 3)))


def test_copies_and_threads_track_alike(taught, frames, tmp_path):
    taught.save(tmp_path / "hand.diskel")
    expected = [*taught.track_all(frames[:10])]
    copies = [Puppet.load(tmp_path / "hand.diskel"), pickle.loads(pickle.dumps(taught)), copy.copy(taught)]
    with ThreadPoolExecutor() as threads:
        for hands in threads.map(lambda puppet: [*map(puppet.track, frames[:10])], copies):
            assert np.allclose([hand.box for hand in hands], [hand.box for hand in expected], atol=0.01)
    copies[2].reset()
    assert copies[2].track(frames[0]) == expected[0]


def test_memory_stays_flat(taught, frames):
    hands, held = taught.track_all(itertools.cycle(frames)), []
    tracemalloc.start()
    for _ in range(2):
        assert all(itertools.islice(hands, 2 * len(frames)))
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 20_000


def test_opens_a_file_that_holds_only_examples():
    puppet, footage = Puppet.load(Path(__file__).parents[1] / "fixtures" / "puppet.diskel"), Footage(1, (160, 120))
    assert puppet.names == ("yaw", "pitch")
    assert puppet.examples.patches.shape == (4, 72, 72, 3)
    hand = puppet.track(next(iter(footage)))
    assert is_on(hand, footage.box(0))
    assert hand.pose == pytest.approx(footage.pose(0), abs=8)


def test_refuses_a_file_with_parts_missing(tmp_path):
    storage.save(tmp_path / "hand.diskel", "puppet", {}, {})
    with pytest.raises(FormatError, match="lacks"):
        Puppet.load(tmp_path / "hand.diskel")


def test_a_dozen_labels_serve_on_real_video(data):
    video, (_, truth) = Video(data / "hands/video/desk.mp4"), read_labels(data / "hands/video/desk-poses.csv")
    puppet = Puppet.train(video, [{"frame": label.frame, **label.box._asdict()} for label in truth[15::30]])
    hands = [*puppet.track_all(video)]
    assert np.mean([is_on(hands[label.frame], label.box, 0.15) for label in truth]) > 0.85
    assert not any(puppet.track_all(itertools.islice(Video(data / "hands/video/wall.mp4"), 120)))


def test_tracks_a_path_as_it_does_its_frames(taught, frames, tmp_path):
    for number, frame in enumerate(frames[:3]):
        Image.fromarray(frame).save(tmp_path / f"{number}.png")
    assert [*taught.track_all(str(tmp_path))] == [*taught.track_all(frames[:3])]


def test_what_was_learned_is_saved_under_the_formats_names(taught, tmp_path):
    taught.save(tmp_path / "hand.diskel")
    assert "appearance.bumps.centers" in storage.load(tmp_path / "hand.diskel", "puppet").arrays
