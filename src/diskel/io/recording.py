"""Video, written as it comes, so that a run that is cut off leaves a file that plays."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction
from pathlib import Path

from PIL import GifImagePlugin, Image

from diskel.core.arrays import Array
from diskel.errors import InputError, import_extra
from diskel.io.outputs import VIDEO, FilePath, streaming

Recorder = Callable[[Array], None]

# Each half second of video is a piece that plays without the index that usually ends the file.
_FRAGMENTS = {"movflags": "empty_moov+default_base_moof", "frag_duration": "500000"}
# For each suffix, FFmpeg's format and its options.
_CONTAINERS = {
    ".mp4": ("mp4", _FRAGMENTS),
    ".mov": ("mov", _FRAGMENTS),
    ".mkv": ("matroska", {"cluster_time_limit": "500"}),
}
_GIF_TRAILER = b";"
_GIF_TICKS = 100  # a second
_SHORTEST_DELAY = 2  # ticks; browsers slow down anything shorter


def record(path: FilePath, rate: float = 30.0) -> AbstractContextManager[Recorder]:
    """Write a video, a picture at a time.

    A video that diskel recorded earlier is replaced only if all goes well, or at Ctrl-C. No other file ever is.

    Parameters
    ----------
    path : str or path
        Its name ends in .gif, .mp4, .mov or .mkv.
    rate : float
        Frames a second.

    Returns
    -------
    context manager
        It gives a function that adds a (height, width, 3) array of bytes. All have one size.

    Examples
    --------
    >>> import numpy as np, tempfile
    >>> with tempfile.TemporaryDirectory() as folder, record(f"{folder}/fade.gif") as add:
    ...     for level in (0, 100, 200):
    ...         add(np.full((32, 32, 3), level, np.uint8))
    """
    path = Path(path)
    if path.suffix.lower() == ".gif":
        return _gif(path, rate)
    if path.suffix.lower() not in _CONTAINERS:
        raise InputError(f"{path}: a video's name must end in {', '.join(_CONTAINERS)} or .gif")
    import_extra("av", "video")
    return _video(path, rate)


@contextmanager
def _video(path: Path, rate: float) -> Iterator[Recorder]:
    av = import_extra("av", "video")
    name, options = _CONTAINERS[path.suffix.lower()]
    options = options | {"flush_packets": "1"}
    with streaming(path, VIDEO) as file, av.open(file, "w", name, container_options=options) as container:
        container.metadata["comment"] = VIDEO.signature
        fraction = Fraction(rate).limit_denominator(1001)
        stream = container.add_stream("h264", fraction, options={"preset": "veryfast", "tune": "zerolatency"})

        def add(picture: Array) -> None:
            height, width = (side - side % 2 for side in picture.shape[:2])  # as H.264 needs
            if not stream.codec_context.is_open:
                stream.width, stream.height = width, height
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture[:height, :width], "rgb24")))
            file.flush()

        try:
            yield add
        finally:
            if stream.codec_context.is_open:
                container.mux(stream.encode())


@contextmanager
def _gif(path: Path, rate: float) -> Iterator[Recorder]:
    """Pillow's `save` would hold every frame until the end."""
    numbers, shown = itertools.count(1), 0
    with streaming(path, VIDEO) as file:

        def add(picture: Array) -> None:
            nonlocal shown
            delay = round(next(numbers) * _GIF_TICKS / rate) - shown
            if delay < _SHORTEST_DELAY and shown:
                return
            delay = max(delay, _SHORTEST_DELAY)
            image = Image.fromarray(picture).quantize(method=Image.Quantize.FASTOCTREE)
            header = [] if shown else GifImagePlugin.getheader(image, info={"loop": 0, "comment": VIDEO.signature})[0]
            body = GifImagePlugin.getdata(image, duration=delay * 1000 // _GIF_TICKS, include_color_table=True)
            file.write(b"".join([*header, *body, _GIF_TRAILER]))
            file.flush()
            file.seek(-len(_GIF_TRAILER), os.SEEK_CUR)
            shown += delay

        yield add
