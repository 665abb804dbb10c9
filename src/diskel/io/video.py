"""Frames from a video file, a folder of pictures or a camera."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from diskel.core.arrays import Array
from diskel.errors import DiskelError, InputError, import_extra
from diskel.io.limits import MAX_PIXELS, check_limit
from diskel.io.names import IMAGE_SUFFIXES, VIDEO_SUFFIXES, natural_order
from diskel.io.outputs import FilePath
from diskel.io.pictures import Exposure, PictureLike, read_rgb

Frames = FilePath | Iterable[PictureLike]

USUAL_RATE = 30.0

_RATES = (1, 1000)
_MISSING_SECONDS = 0.5
# FFmpeg's driver, and how it spells a device's number or name.
_CAMERAS = {"darwin": ("avfoundation", "{}"), "win32": ("dshow", "video={}")}
_LINUX_CAMERAS = ("v4l2", "/dev/video{}")


class Video:
    """A video file or a folder of frames. Each iteration reads it anew, and yields RGB arrays one at a time.

    Frames are (height, width, 3) bytes, as a player shows them: turned, mirrored, and with square pixels.

    Parameters
    ----------
    path : str or path

    Attributes
    ----------
    path : pathlib.Path
    rate : float
        Frames a second; 30 for a folder.
    length : int or None
        The number of frames, if the file states it.

    Examples
    --------
    >>> import tempfile
    >>> from PIL import Image
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Image.new("L", (64, 48)).save(f"{folder}/1.png")
    ...     [frame.shape for frame in Video(folder)]
    [(48, 64, 3)]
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
            exposure = Exposure()
            yield from (read_rgb(path, exposure=exposure) for path in pictures_in(self.path))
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

    Examples
    --------
    >>> next(iter(Camera("color=red:size=64x48", driver="lavfi"))).shape  # a test signal, in place of a camera
    (48, 64, 3)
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


def frames_of(source: Frames) -> Iterable[PictureLike]:
    """The frames of a video file or a folder, or else those that were given."""
    return Video(source) if isinstance(source, str | os.PathLike) else source


def is_video(path: FilePath) -> bool:
    """Whether a file's name is that of a video. A GIF's is not, though `Video` reads it."""
    return Path(path).suffix.lower() in VIDEO_SUFFIXES


def pictures_in(folder: Path) -> list[Path]:
    """The pictures directly in a folder, with 2 before 10."""
    paths = [path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES and path.name[0] != "."]
    if not paths:
        raise InputError(f"{folder}: no pictures in this folder")
    return sorted(paths, key=natural_order)


@contextmanager
def _stream_of(name: str, address: str, **settings: Any) -> Iterator[Any]:
    av = import_extra("av", "video")
    try:
        with av.open(address, metadata_errors="ignore", **settings) as container:
            if (stream := container.streams.best("video")) is None or stream.codec_context is None:
                raise InputError("holds no video that can be decoded")
            check_limit(stream.width * stream.height, MAX_PIXELS, "pixels")
            yield stream
    except DiskelError as error:
        raise type(error)(f"{name}: {error}") from error
    except (av.FFmpegError, ValueError) as error:
        raise InputError(f"{name}: cannot be read as video ({getattr(error, 'strerror', error)})") from error


def _decode(stream: Any) -> Iterator[Array]:
    av = import_extra("av", "video")
    converter = av.video.reformatter.VideoReformatter()  # A frame's own would be set up again for every frame.
    count, seconds, display, exposure = 0, 0.0, None, Exposure()
    try:
        for frame in stream.container.decode(stream):
            if display is None:
                display = _display_matrix(frame)
            width, height = _square_size(frame, stream.sample_aspect_ratio)
            plain = frame
            if deep := _deep_format(frame.format):
                pixels = read_rgb(frame.to_ndarray(format=deep), f"frame {count}", exposure)
                plain = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            yield _displayed(converter.reformat(plain, width, height, "rgb24").to_ndarray(), display)
            count, seconds = count + 1, frame.time or count / _rate_of(stream)
    except av.FFmpegError as error:
        raise InputError(f"damaged or cut short at frame {count} ({error.strerror})") from error
    if not count:
        raise InputError("the video has no frames")
    if count < stream.frames and seconds + _MISSING_SECONDS < (stream.duration or 0) * stream.time_base:
        raise InputError(f"cut short: it ends after {count} of its {stream.frames} frames")


def _deep_format(stored: Any) -> str | None:
    """The format in which to take values that may not fill their range, as when 12 bits are stored in 16."""
    bits, is_grey = stored.components[0].bits, stored.name.startswith("gray")
    if bits < 16 or not (is_grey or stored.is_rgb):
        return None
    if re.search("f(16|32)", stored.name):
        return "grayf32le" if is_grey else "gbrpf32le"
    return "gray16le" if is_grey else "rgb48le"


def _square_size(frame: Any, pixel_aspect: Any) -> tuple[int, int]:
    """A frame's size in square pixels. One side grows, so that no detail is lost."""
    stretch = float(pixel_aspect or 1)
    width, height = round(frame.width * max(stretch, 1)), round(frame.height / min(stretch, 1))
    check_limit(width * height, MAX_PIXELS, "pixels")
    return width, height


def _display_matrix(frame: Any) -> Array:
    """What a stored (x, y) is multiplied by to be shown. Phones store frames on their side, and selfies mirrored."""
    note = frame.side_data.get("DISPLAYMATRIX")
    return np.eye(2) if note is None else np.frombuffer(note, np.int32).reshape(3, 3)[:2, :2].astype(float)


def _displayed(pixels: Array, matrix: Array) -> Array:
    """A frame in the nearest of the eight orientations."""
    if abs(matrix[0, 1]) > abs(matrix[0, 0]):
        pixels, matrix = pixels.swapaxes(0, 1), matrix[::-1]
    across, down = np.where(matrix.diagonal() < 0, -1, 1)
    return pixels[::down, ::across]


def _rate_of(stream: Any) -> float:
    return float(np.clip(float(stream.average_rate or USUAL_RATE), *_RATES))
