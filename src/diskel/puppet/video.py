"""Frames from a video file, a folder of pictures or a camera."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from diskel.core.arrays import Array
from diskel.errors import DiskelError, InputError, import_extra
from diskel.io.pictures import open_image, upright
from diskel.io.storage import FilePath
from diskel.puppet.frames import as_rgb, check_size
from diskel.shape.folders import natural_order
from diskel.shape.sources import IMAGE_SUFFIXES

USUAL_RATE = 30.0

_RATES = (1, 1000)
_MISSING_SECONDS = 0.5
# FFmpeg's driver, and how it spells a device's number or name.
_CAMERAS = {"darwin": ("avfoundation", "{}"), "win32": ("dshow", "video={}")}
_LINUX_CAMERAS = ("v4l2", "/dev/video{}")


class Video:
    """A video file or a folder of frames. Each iteration reads it anew, and yields RGB arrays one at a time.

    Attributes
    ----------
    path : pathlib.Path
    rate : float
        Frames a second; 30 for a folder.
    length : int or None
        The number of frames, if the file states it.
    """

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path)
        self.rate = USUAL_RATE
        if self.path.is_dir():
            self.length: int | None = len(pictures_in(self.path))
            return
        with self._opened() as stream:
            self.rate, self.length = _rate_of(stream), stream.frames or None

    def __iter__(self) -> Iterator[Array]:
        if self.path.is_dir():
            yield from map(read_picture, pictures_in(self.path))
            return
        with self._opened() as stream:
            yield from _decode(stream)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        if not self.path.is_file():
            raise InputError(f"{self.path}: {'not a regular file' if self.path.exists() else 'no such file or folder'}")
        # A playlist could otherwise send FFmpeg to the network.
        with _stream_of(str(self.path), f"file:{self.path}", options={"protocol_whitelist": "file"}) as stream:
            yield stream


class Camera:
    """Frames from a camera, for as long as they are asked for.

    Parameters
    ----------
    device : int or str
        Its number or path on Linux, its number or name on macOS, its name on Windows.
    driver : str, optional
        An input format of FFmpeg's, which is then given `device` as it is. By default, the system's own for cameras.
    """

    rate = USUAL_RATE
    length = None

    def __init__(self, device: int | str = 0, driver: str | None = None) -> None:
        self.device, self.driver = str(device), driver

    def __iter__(self) -> Iterator[Array]:
        driver, spelling = _CAMERAS.get(sys.platform, _LINUX_CAMERAS)
        address = self.device if self.driver or self.device.startswith("/") else spelling.format(self.device)
        options = {"framerate": f"{self.rate:g}"}
        with _stream_of(f"camera {self.device}", address, format=self.driver or driver, options=options) as stream:
            yield from _decode(stream)


def pictures_in(folder: Path) -> list[Path]:
    """The pictures directly in a folder, with 2 before 10."""
    paths = [path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES and path.name[0] != "."]
    if not paths:
        raise InputError(f"{folder}: no pictures in this folder")
    return sorted(paths, key=natural_order)


def read_picture(path: Path) -> Array:
    """A picture file as an upright RGB frame."""
    try:
        with path.open("rb") as file, open_image(file) as image:
            check_size(*image.size)
            return as_rgb(upright(image))
    except DiskelError as error:
        raise type(error)(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


@contextmanager
def _stream_of(name: str, address: str, **settings: Any) -> Iterator[Any]:
    av = import_extra("av", "video")
    try:
        with av.open(address, metadata_errors="ignore", **settings) as container:
            if (stream := container.streams.best("video")) is None or stream.codec_context is None:
                raise InputError("holds no video that can be decoded")
            if stream.width:
                check_size(stream.width, stream.height)
            yield stream
    except DiskelError as error:
        raise type(error)(f"{name}: {error}") from error
    except (av.FFmpegError, ValueError) as error:
        raise InputError(f"{name}: cannot be read as video ({getattr(error, 'strerror', error)})") from error


def _decode(stream: Any) -> Iterator[Array]:
    av = import_extra("av", "video")
    converter = av.video.reformatter.VideoReformatter()  # A frame's own would be set up again for every frame.
    count, seconds = 0, 0.0
    try:
        for frame in stream.container.decode(stream):
            check_size(frame.width, frame.height)
            # Phones store their frames on their side, with a note of the turn.
            yield np.rot90(converter.reformat(frame, format="rgb24").to_ndarray(), round(frame.rotation / 90))
            count, seconds = count + 1, frame.time or count / _rate_of(stream)
    except av.FFmpegError as error:
        raise InputError(f"damaged or cut short at frame {count} ({error.strerror})") from error
    if not count:
        raise InputError("the video has no frames")
    if count < stream.frames and seconds + _MISSING_SECONDS < (stream.duration or 0) * stream.time_base:
        raise InputError(f"cut short: it ends after {count} of its {stream.frames} frames")


def _rate_of(stream: Any) -> float:
    return float(np.clip(float(stream.average_rate or USUAL_RATE), *_RATES))
