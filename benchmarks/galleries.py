"""A gallery of 100,000 shapes: ``python -m benchmarks.galleries DATA [FILE]``.

Most are bent and warped copies of MPEG-7 and tari1000 shapes; the rest are generated. Building takes a quarter of an
hour, so FILE keeps the gallery for the next run.
"""

import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

import diskel
from benchmarks.timing import timed
from tools.creatures import as_places, random_places, vary

SIZE = 100_000
QUERIES = 80
BATCH = 5000
GENERATED_SHARE = 0.2


def variations(real: list[diskel.Shape], seed: int) -> Iterator[np.ndarray]:
    rng, outlines = np.random.default_rng(seed), [as_places(shape.polygon) for shape in real]
    while True:
        yield vary(random_places(rng) if rng.random() < GENERATED_SHARE else outlines[rng.integers(len(outlines))], rng)


def build(path: Path, real: list[diskel.Shape]) -> None:
    gallery, shapes, seconds = diskel.Gallery(), variations(real, 0), 0.0
    while len(gallery) < SIZE:
        seconds += timed(gallery.add, [*islice(shapes, BATCH)])[1]
    print(f"built {len(gallery):,} shapes in {seconds:.0f} s, and saved them in {timed(gallery.save, path)[1]:.1f} s")


def report_search(title: str, gallery: diskel.Gallery, queries: list) -> None:
    gallery.search(queries[0])
    quick, quick_seconds = zip(*(timed(gallery.search, query) for query in queries), strict=True)
    exact, seconds = zip(*(timed(gallery.search, query, candidates=len(gallery)) for query in queries), strict=True)
    recall = np.mean([len({*found} & {*truth}) / len(truth) for found, truth in zip(quick, exact, strict=True)])
    print(
        f"{title} queries: {recall:.1%} of the exact ten, in {1000 * np.mean(quick_seconds):.0f} ms;"
        f" exhaustive {np.mean(seconds):.2f} s, or {sum(seconds) / sum(quick_seconds):.1f} times as long"
    )


def main(data: Path, kept: Path | None = None) -> None:
    real = [shape for name in ("mpeg7", "tari1000") for shape in diskel.read_folder(data / name).shapes]
    with tempfile.TemporaryDirectory() as folder:
        path = kept or Path(folder, "gallery.diskel")
        if not path.exists():
            build(path, real)
        gallery, seconds = timed(diskel.Gallery.load, path)
        print(f"{path.stat().st_size / len(gallery):.0f} bytes a shape; opened in {1000 * seconds:.0f} ms")
        report_search("real", gallery, real[:: len(real) // QUERIES])
        report_search("warped", gallery, [*islice(variations(real, 1), QUERIES)])
        added, seconds = timed(gallery.add, real[0])
        print(f"add one: {1000 * seconds:.0f} ms; remove one: {1000 * timed(gallery.remove, added)[1]:.0f} ms")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
