import itertools
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from diskel.errors import InputError
from diskel.puppet import Camera, Video, record

LEVELS = range(0, 240, 4)
SUFFIXES = [".mp4", ".mov", ".mkv", ".gif"]


def write(path, rate=30):
    """Record a fade, and give the bytes that were on disk before the file was closed."""
    with record(path, rate) as add:
        for level in LEVELS:
            add(np.full((33, 49, 3), level, np.uint8))
        return path.read_bytes()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_what_is_recorded_plays_even_if_never_closed(tmp_path, suffix):
    whole, unclosed = tmp_path / f"whole{suffix}", tmp_path / f"unclosed{suffix}"
    unclosed.write_bytes(write(whole))
    assert [frame.mean() for frame in Video(whole)] == pytest.approx(LEVELS, abs=3)
    assert len([*Video(unclosed)]) >= len(LEVELS) - 16


@pytest.mark.parametrize("rate", [10, 30, 120])
def test_a_gif_keeps_time(tmp_path, rate):
    write(tmp_path / "a.gif", rate)
    with Image.open(tmp_path / "a.gif") as gif:
        delays = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert min(delays) >= 20
    assert sum(delays) == pytest.approx(1000 * len(LEVELS) / rate, abs=20)


def encode(path, frames, codec="mpeg4", prepare=lambda stream: None):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, width=frames[0].width, height=frames[0].height)
        prepare(stream)
        container.mux([packet for frame in [*frames, None] for packet in stream.encode(frame)])
    return Video(path)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_a_phones_turn_and_mirroring_are_applied(tmp_path, quarters, mirrored):
    stored = np.zeros((32, 64, 3), np.uint8)
    stored[:16, :16] = 255
    video = encode(
        tmp_path / "a.mp4",
        [av.VideoFrame.from_ndarray(stored, "rgb24")] * 2,
        prepare=lambda stream: stream.set_display_rotation(90 * quarters, hflip=mirrored),
    )
    shown = np.rot90(stored, quarters)[:, :: -1 if mirrored else 1]
    assert (video.rate, video.length) == (25, 2)
    np.testing.assert_array_equal(np.array([*video]) > 127, [shown > 127] * 2)


@pytest.mark.parametrize(("aspect", "size"), [(Fraction(3, 2), (96, 32)), (Fraction(1, 2), (64, 64))])
def test_pixels_are_made_square_before_the_turn(tmp_path, aspect, size):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = aspect
        stream.set_display_rotation(90)

    (frame,) = encode(tmp_path / "a.mp4", [av.VideoFrame(64, 32, "yuv420p")], prepare=prepare)
    assert frame.shape == (*size, 3)


@pytest.mark.parametrize(
    ("form", "white"),
    [
        ("gray12le", 4095),
        ("gray16le", 4095),
        ("gray16le", 65535),
        ("gbrp16le", 4095),
        ("grayf32le", 1),
        ("gbrpf32le", 1),
        ("png", 65535),
    ],
)
def test_deep_frames_keep_their_brightness(tmp_path, form, white):
    shape = (32, 32, 3) if form.startswith("gbr") else (32, 32)
    frames = [np.full(shape, white * level / 255).astype("f4" if white == 1 else "u2") for level in (200, 10)]
    if form == "png":
        for number, frame in enumerate(frames):
            Image.fromarray(frame).save(tmp_path / f"{number}.png")
        video = Video(tmp_path)
    else:
        frames = [av.VideoFrame.from_ndarray(frame, form) for frame in frames]
        codec, name = ("exr", "a.mov") if white == 1 else ("ffv1", "a.mkv")
        video = encode(tmp_path / name, frames, codec, lambda stream: setattr(stream, "pix_fmt", form))
    assert [frame.mean() for frame in video] == pytest.approx([200, 10], abs=1)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_recording_replaces_only_a_recording_and_only_if_it_succeeds(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    write(path, 10)
    write(path)
    old = path.read_bytes()
    with pytest.raises(ZeroDivisionError), record(path) as add:
        any(add(np.full((32, 32, 3), 1 // level, np.uint8)) for level in (1, 0))
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [old]
    path.write_bytes(old.replace(b"diskel", b"camera"))
    with pytest.raises(InputError, match="is not a video that diskel recorded"):
        write(path)


def test_a_folder_is_read_in_natural_order(tmp_path):
    for number in (10, 2, 1):
        Image.new("L", (20, 20), number).save(tmp_path / f"frame{number}.png")
    (tmp_path / "notes.txt").touch()
    (tmp_path / "._frame1.png").touch()
    assert [frame[0, 0, 0] for frame in Video(tmp_path)] == [1, 2, 10]
    (tmp_path / "frame11.png").write_text("broken")
    with pytest.raises(InputError, match=r"frame11\.png: damaged"):
        [*Video(tmp_path)]


@pytest.mark.parametrize("content", [None, b"", b"not a video" * 100])
def test_what_is_no_video_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.mp4: "):
        [*Video(tmp_path / "a.mp4")]


def test_a_video_that_is_cut_short_gives_its_frames_and_then_an_error(tmp_path):
    path, frames = tmp_path / "a.mp4", []
    with av.open(str(path), "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("mpeg4", 30, width=32, height=32)
        for noise in np.random.default_rng(0).integers(0, 256, (90, 32, 32, 3), np.uint8):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(noise, "rgb24")))
        container.mux(stream.encode())
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=r"a\.mp4: .*cut short"):
        frames.extend(Video(path))
    assert 10 < len(frames) < 60


def test_a_camera_gives_frames_for_as_long_as_they_are_wanted():
    frames = [*itertools.islice(Camera("color=red:size=64x48", driver="lavfi"), 3)]
    assert np.array(frames) == pytest.approx(np.broadcast_to((255, 0, 0), (3, 48, 64, 3)), abs=4)


def test_a_missing_camera_is_named(tmp_path):
    with pytest.raises(InputError, match=r"camera .*none"):
        [*Camera(str(tmp_path / "none"))]
