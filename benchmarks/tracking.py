"""The puppet on real and rendered video: accuracy beside OpenCV's template matching, speed and memory.

python -m benchmarks.tracking DATA [labelled | unlabelled | rendered | speed ...]

It is taught on a real video's even seconds and judged on the odd ones, each shifted and zoomed, against poses that are
model-labelled by MediaPipe Hands. A hand counts as found if its centre lies within 0.15 of its box's side,
and as off the hand otherwise.
"""

import csv
import itertools
import resource
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from diskel import cli
from diskel.puppet import Footage, Puppet, Video

RATE = 30
NEAR = 0.15
TEMPLATE_SIDE = 30
CHOICES = 6
LONG_RUN = 100_000

Row = dict[str, float]


def read_rows(path: Path) -> dict[int, Row]:
    with path.open(newline="") as file:
        return {int(row["frame"]): {k: float(v) for k, v in row.items()} for row in csv.DictReader(file) if row["x"]}


def write_half(video: Path, poses: dict[int, Row], odd: bool, out: Path) -> list[Row]:
    """Write the even or the odd seconds as a video, and return their poses."""
    rows = []
    with av.open(str(video)) as source, av.open(str(out), "w") as sink:
        stream = sink.add_stream("mpeg4", RATE, bit_rate=20_000_000)
        stream.width, stream.height = size = source.streams.video[0].width, source.streams.video[0].height
        frames = ((index, frame) for index, frame in enumerate(source.decode(video=0)) if index // RATE % 2 == odd)
        for number, (index, frame) in enumerate(frames):
            rng, middle = np.random.default_rng([0, index // RATE]), np.array(size) / 2
            zoom = rng.uniform(0.9, 1.12) if odd else 1
            shift = middle * (1 - zoom) + odd * rng.uniform(-0.15, 0.15, 2) * middle * [2, 1]
            inverse = (1 / zoom, 0, -shift[0] / zoom, 0, 1 / zoom, -shift[1] / zoom)
            image = frame.to_image().transform(size, Image.Transform.AFFINE, inverse, Image.Resampling.BILINEAR)
            sink.mux(stream.encode(av.VideoFrame.from_image(image)))
            if pose := poses.get(index):
                x, y = zoom * np.array([pose["x"], pose["y"]]) + shift
                rows.append(pose | {"frame": number, "x": x, "y": y, "size": zoom * pose["size"]})
        sink.mux(stream.encode())
    return rows


def evenly(rows: list[Row], count: int) -> list[Row]:
    return [rows[index] for index in np.linspace(0, len(rows) - 1, count).astype(int)]


def command(*words: object) -> None:
    if cli.main(["puppet", *map(str, words)]):
        sys.exit(1)


def teach(work: Path, labels: list[Row] | None) -> None:
    if labels:
        with (work / "labels.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, labels[0])
            writer.writeheader()
            writer.writerows(labels)
    command("train", work / "teach.mp4", *([work / "labels.csv"] if labels else []), "-o", work / "model.diskel")


def run(work: Path, video: Path) -> dict[int, Row]:
    command("run", work / "model.diskel", video, "--poses", work / "poses.csv")
    return read_rows(work / "poses.csv")


def by_templates(work: Path, labels: list[Row]) -> Iterator[tuple[int, Row]]:
    """The best normalised correlation with any labelled crop, in grey, at the paper's 30 pixels to a box."""
    scale = TEMPLATE_SIDE / np.median([row["size"] for row in labels])

    def greys(name: str) -> Iterator[np.ndarray]:
        for frame in Video(work / name):
            grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
            yield cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    taught, side = [*greys("teach.mp4")], (TEMPLATE_SIDE, TEMPLATE_SIDE)
    crops = [cv2.getRectSubPix(taught[row["frame"]], side, (scale * row["x"], scale * row["y"])) for row in labels]
    for number, grey in enumerate(greys("judge.mp4")):
        scores = np.array([cv2.matchTemplate(grey, crop, cv2.TM_CCOEFF_NORMED) for crop in crops])
        best, *corner = np.unravel_index(scores.argmax(), scores.shape)
        y, x = (np.array(corner) + TEMPLATE_SIDE / 2) / scale
        yield number, labels[best] | {"x": x, "y": y}


def report(title: str, truth: list[Row], said: dict[int, Row]) -> None:
    pairs = [(row, said[row["frame"]]) for row in truth if row["frame"] in said]
    found = sum(np.hypot(guess["x"] - row["x"], guess["y"] - row["y"]) < NEAR * row["size"] for row, guess in pairs)
    figures = [f"found {found / len(truth):6.1%}", f"off the hand in {len(pairs) - found} of {len(pairs)}"]
    for name in ("yaw", "pitch") if pairs else ():
        error = np.median([abs(guess[name] - row[name]) for row, guess in pairs])
        figures.append(f"{name} off by {error:4.1f}")
    if pairs and "open" in truth[0]:
        openness = np.transpose([[row["open"] for row in pair] for pair in pairs])
        figures.append(f"open correlates at {np.corrcoef(openness)[0, 1]:.3f}")
    print(f"{title:42}", *figures, sep="  ")


def report_speed(puppet: Puppet, video: Path) -> None:
    frames, decoding, tracking = iter(Video(video)), [], []
    while True:
        start = time.process_time()
        if (frame := next(frames, None)) is None:
            break
        decoded = time.process_time()
        puppet.track(frame)
        decoding.append(decoded - start)
        tracking.append(time.process_time() - decoded)
    for name, seconds in (("tracking", tracking), ("decoding to RGB", decoding)):
        ms = 1000 * np.array(seconds[1:])
        figures = f"mean {ms.mean():.2f}, median {np.median(ms):.2f}, 99th percentile {np.percentile(ms, 99):.2f}"
        print(f"{video.name}, ms of CPU a frame for {name}: {figures}")


def report_memory(puppet: Puppet, frames: Iterable[np.ndarray]) -> None:
    """Needs Linux. The process's peak would be that of training."""
    for count, _ in enumerate(puppet.track_all(itertools.islice(itertools.cycle(frames), LONG_RUN)), 1):
        if count in (LONG_RUN // 100, LONG_RUN):
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            print(f"resident after {count:,} frames: {pages * resource.getpagesize() / 2**20:.1f} MB")


def poses_of(video: Path) -> dict[int, Row]:
    return read_rows(video.with_name(f"{video.stem}-poses.csv"))


def halves(data: Path) -> Iterator[tuple[Path, Path, Path, list[Row], list[Row]]]:
    """Each video, the other, a folder with the first as teach.mp4 and judge.mp4, and the poses in those."""
    for video, other in itertools.permutations(data / "hands" / "video" / name for name in ("wall.mp4", "desk.mp4")):
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            taught = write_half(video, poses_of(video), False, work / "teach.mp4")
            yield video, other, work, taught, write_half(video, poses_of(video), True, work / "judge.mp4")


def labelled(data: Path) -> None:
    for video, other, work, taught, judged in halves(data):
        # Which dozen frames are labelled moves the result by several points, so one choice would say little.
        for skipped in range(CHOICES):
            teach(work, evenly(taught[skipped : len(taught) - skipped], 12))
            report(f"{video.name}, 12 labels, choice {skipped + 1}", judged, run(work, work / "judge.mp4"))
        teach(work, evenly(taught, 100))
        report(f"{video.name}, 100 labels", judged, run(work, work / "judge.mp4"))
        report(f"{video.name}, 100 labels, on {other.name}", [*poses_of(other).values()], run(work, other))
        report(f"{video.name}, 100 OpenCV templates", judged, dict(by_templates(work, evenly(taught, 100))))


def unlabelled(data: Path) -> None:
    for video, other, work, _, judged in halves(data):
        teach(work, None)
        report(f"{video.name}, no labels", judged, run(work, work / "judge.mp4"))
        report(f"{video.name}, no labels, on {other.name}", [*poses_of(other).values()], run(work, other))


def speed(data: Path) -> None:
    for video in sorted((data / "hands" / "video").glob("*.mp4")):
        report_speed(Puppet.train(video, evenly([*poses_of(video).values()], 100)), video)


def rendered(_: Path) -> None:
    lesson = Footage()
    puppet = Puppet.train([*lesson], evenly([*map(lesson.label, range(len(lesson)))], 100))
    takes = {"another take": Footage(200, seed=1), "another ground": Footage(200, seed=2, ground=1)}
    for title, take in takes.items():
        said = {number: hand.box._asdict() | hand.pose for number, hand in enumerate(puppet.track_all(take)) if hand}
        report(f"rendered, 100 labels, {title}", [*map(take.label, range(len(take)))], said)
    report_memory(puppet, takes["another take"])


if __name__ == "__main__":
    cv2.setNumThreads(1)
    parts = {part.__name__: part for part in (labelled, unlabelled, rendered, speed)}
    for chosen in sys.argv[2:] or parts:
        parts[chosen](Path(sys.argv[1]))
