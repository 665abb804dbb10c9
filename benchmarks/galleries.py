"""A gallery of 100,000 shapes: ``python -m benchmarks.galleries DATA [FILE [QUERIES]]``.

The gallery holds every other shape of three real sets, bent and warped copies of those, and generated shapes. The
queries are real shapes, untouched, of which it holds neither the original nor a copy. Building takes 9 CPU minutes, so
FILE keeps the gallery for the next run. QUERIES is the number from each set; 2 will do for the times alone.
"""

import sys
import tempfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

import diskel
from benchmarks.timing import timed
from diskel.matching import describe_all
from tools.creatures import as_places, random_places, vary

SIZE = 100_000
BATCH = 5000
GENERATED_SHARE = 0.2
KNOWN_SETS = ("mpeg7", "tari1000", "animals")
OTHER_SETS = ("leaves", "hearts", "glyphs")


def variations(real: list[diskel.Shape]) -> Iterator[np.ndarray]:
    rng, outlines = np.random.default_rng(0), [as_places(shape.polygon) for shape in real]
    while True:
        yield vary(random_places(rng) if rng.random() < GENERATED_SHARE else outlines[rng.integers(len(outlines))], rng)


def build(path: Path, real: list[diskel.Shape]) -> None:
    gallery, shapes, seconds = diskel.Gallery(), chain(real, variations(real)), 0.0
    while len(gallery) < SIZE:
        seconds += timed(gallery.add, [*islice(shapes, BATCH)])[1]
    print(f"built {len(gallery):,} shapes in {seconds:.0f} s, and saved them in {timed(gallery.save, path)[1]:.1f} s")


def choose_queries(folder: diskel.Folder, count: int, held_out: bool) -> list[diskel.Shape]:
    """Some of the shapes that are in no gallery. Those of the even-numbered classes guided the search's constants."""
    classes = np.unique(folder.labels, return_inverse=True)[1]
    places = [place for place in range(1, len(classes), 2) if classes[place] % 2 == held_out]
    return [folder.shapes[place] for place in np.random.default_rng(0).permutation(places)[:count]]


def measure(gallery: diskel.Gallery, queries: list[diskel.Shape], n_jobs: int) -> np.ndarray:
    """For each query: the recall, and the seconds of its description, a search, and an exhaustive search."""
    quick = [timed(gallery.search, query, n_jobs=n_jobs) for query in queries]
    rows = []
    for query, (found, seconds) in zip(queries, quick, strict=True):
        truth, exhaustive = timed(gallery.search, query, candidates=len(gallery), n_jobs=n_jobs)
        rows.append((len({*found} & {*truth}) / len(truth), timed(describe_all, [query])[1], seconds, exhaustive))
    return np.array(rows)


def report(title: str, rows: np.ndarray) -> None:
    recall, describing, quick, exhaustive = rows.mean(axis=0)
    print(
        f"{title}, {len(rows)} queries: {recall:.1%} of the exact ten in {1000 * quick:.1f} ms, of which describing"
        f" takes {1000 * describing:.1f}; exhaustive {exhaustive:.2f} s, or {exhaustive / quick:.0f} times as long",
        flush=True,
    )


def main(data: Path, kept: Path | None = None, count: int = 30) -> None:
    folders = {name: diskel.read_folder(data / name) for name in KNOWN_SETS + OTHER_SETS}
    real = [shape for name in KNOWN_SETS for shape in folders[name].shapes[::2]]
    with tempfile.TemporaryDirectory() as folder:
        path = kept or Path(folder, "gallery.diskel")
        if not path.exists():
            build(path, real)
        diskel.Gallery(real[:2]).search(real[0], 1, candidates=1)  # loads the compiled code
        gallery, seconds = timed(diskel.Gallery.load, path)
        print(f"{path.stat().st_size / len(gallery):.0f} bytes a shape; opened in {1000 * seconds:.0f} ms")
        print(f"the first search, which reads from the file: {1000 * timed(gallery.search, real[0])[1]:.0f} ms")
        gallery.search(real[0], candidates=len(gallery))
        gallery.search_all(real[::10])  # The times that follow are those of a gallery in memory.
        everything = []
        for title, names in (("kinds in the gallery", KNOWN_SETS), ("other kinds", OTHER_SETS)):
            halves = [
                [query for name in names for query in choose_queries(folders[name], count // 2, held_out)]
                for held_out in (False, True)
            ]
            tuning, held_out = (measure(gallery, queries, n_jobs=1) for queries in halves)
            report(f"{title}, held out, one core", held_out)
            report(f"{title}, all, one core", np.vstack([tuning, held_out]))
            everything += halves[1][:: max(1, count // 4)]
        report("both, all cores", measure(gallery, everything, n_jobs=-1))
        added, seconds = timed(gallery.add, real[0])
        print(f"add one: {1000 * seconds:.0f} ms; remove one: {1000 * timed(gallery.remove, added)[1]:.0f} ms")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]), *map(int, sys.argv[3:]))
