"""Wall-clock seconds for each job, in a warm program and as a command: ``python -m benchmarks.speed``.

Inputs are generated files, at a usual size and at ten times that. Both ways start from the files.
"""

import contextlib
import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from PIL import Image
from scipy.spatial.transform import Rotation

import diskel
from benchmarks.timing import timed
from diskel import ArticulationPrior, Gallery, ShapeClassifier, hands, puppet, samples

SHAPES, PHOTOS, FRAMES, SIDE = 200, 20, 60, 400
QUERIES = "small/shapes/cat"


def write_inputs(folder: Path, scale: int) -> None:
    def save(pixels: object, name: str) -> None:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / name)

    for seed in range(SHAPES * scale):
        kind = samples.KINDS[seed % len(samples.KINDS)]
        save(samples.random_figure(kind, seed, scramble=True).shape.mask, f"shapes/{kind}/{seed}.png")
        save(samples.random_figure("person", seed, size=128).shape.mask, f"people/{seed}.png")
    for seed in range(2):
        save(samples.random_figure("horse", seed, size=SIDE * scale).shape.mask, f"{seed}.png")
    for seed in range(PHOTOS * scale):
        turn = Rotation.from_euler("z", 7 * seed, degrees=True)
        save(hands.render(str(seed % 10), turn, forearm=100).shaded(), f"photos/{seed}.png")
    footage = puppet.Footage(FRAMES * scale)
    with puppet.record(folder / "hand.mp4", rate=30) as add:
        for frame in footage:
            add(frame)
    labels = [footage.label(number) for number in range(0, len(footage), 3 * scale)]
    with (folder / "labels.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, labels[0])
        writer.writeheader()
        writer.writerows(labels)


def jobs(at: Path) -> dict[str, tuple[Callable[[], object], str]]:
    """Each job as a call and as a command. Later ones open what earlier ones saved."""

    def labelled() -> tuple[list[diskel.Shape], list[str]]:
        data = diskel.read_folder(at / "shapes")
        return data.shapes, data.labels

    def evaluate() -> None:
        shapes, labels = labelled()
        diskel.retrieval.retrieval_scores(diskel.distance_matrix(shapes), labels)

    def pose() -> None:
        database = hands.HandDatabase.default()
        for photo in photos:
            database.estimate(photo)

    queries, photos = sorted(Path(QUERIES).iterdir()), sorted((at / "photos").iterdir())
    return {
        "match two files": (lambda: diskel.match(at / "0.png", at / "1.png"), f"match {at}/0.png {at}/1.png"),
        "skeletons": (lambda: diskel.skeletonize_all(labelled()[0]), f"skeleton {at}/shapes"),
        "index": (lambda: Gallery(*labelled()).save("g"), f"index {at}/shapes -o g"),
        "search, one query": (lambda: Gallery.load("g").search(queries[0]), f"search g {queries[0]}"),
        "fit a classifier": (lambda: ShapeClassifier().fit(*labelled()).save("c"), f"classify {at}/shapes --save c"),
        "classify 20": (lambda: ShapeClassifier.load("c").predict(queries), f"classify c {QUERIES}"),
        "evaluate": (evaluate, f"evaluate {at}/shapes"),
        "fit a prior": (lambda: ArticulationPrior.fit(at / "people").save("p"), f"prior fit {at}/people -o p"),
        "score by it": (
            lambda: ArticulationPrior.load("p").plausibilities(at / "people"),
            f"prior score p {at}/people",
        ),
        "hand pose": (pose, f"hand pose {' '.join(map(str, photos))}"),
        "train a puppet": (
            lambda: puppet.Puppet.train(at / "hand.mp4", at / "labels.csv").save("h"),
            f"puppet train {at}/hand.mp4 {at}/labels.csv -o h",
        ),
        "run it": (
            lambda: [*puppet.Puppet.load("h").track_all(puppet.Video(at / "hand.mp4"))],
            f"puppet run h {at}/hand.mp4",
        ),
    }


def command_seconds(words: str, **environment: str) -> float:
    program = Path(sys.executable).with_name("diskel")
    return timed(
        subprocess.run, [program, *words.split()], check=True, capture_output=True, env=os.environ | environment
    )[1]


def main() -> None:
    importing = "import time; start = time.perf_counter(); import diskel; print(f'{time.perf_counter() - start:.3f}')"
    print("import diskel:", subprocess.check_output([sys.executable, "-c", importing], text=True), end="")
    diskel.warm_up(hands=True, puppet=True)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs(Path("small"), 1)
        write_inputs(Path("large"), 10)
        for call, _ in jobs(Path("small")).values():
            call()
        rows: dict[str, list[float]] = {}
        for size in ("small", "large"):
            for title, (call, words) in jobs(Path(size)).items():
                rows.setdefault(title, []).extend([timed(call)[1], command_seconds(words)])
    print(f"{'':18}", *(f"{heading:>12}" for heading in ("library", "command", "library x10", "command x10")))
    for title, seconds in rows.items():
        print(f"{title:18}", *(f"{value:12.2f}" for value in seconds))


if __name__ == "__main__":
    main()
