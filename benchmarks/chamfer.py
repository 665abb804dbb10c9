"""Chamfer search on the full hand database: cost, recall and speed, and Athitsos and Sclaroff's Tables 1 to 3.

python -m benchmarks.chamfer DATA            about 4 minutes
python -m benchmarks.chamfer DATA --tenfold  only the cost, at ten times the poses

Memory is read from /proc, so this needs Linux.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from skimage.draw import line

from diskel import hands
from diskel.hands.evaluation import CORRECT_WITHIN
from diskel.hands.model.canonical import MIDDLE, SPREAD
from diskel.retrieval import LipschitzEmbedding, average_distortion, chamfer_distance, chamfer_matrix
from diskel.retrieval.chamfer.edge_images import EdgeImages

QUERIES = 100
TIMED = {"cosine": 100, "two-step": 20, "exhaustive": 2}
COUNTS = (4, 8, 16, 32, 64, 128)
RIVALS = 8000

# The peak that the kernel reports for a child would include this process's own, inherited at the fork.
SEARCHER = """
import sys, time
from pathlib import Path
from diskel import hands
database = hands.HandDatabase.load(sys.argv[1])
queries = [database.index.images[index] for index in range(0, len(database), len(database) // 100)]
photo = hands.render("3").shaded()
for work in (database.index.search, lambda _: database.estimate(photo)):
    work(queries[0])
    start = time.process_time()
    for query in queries:
        work(query)
    print((time.process_time() - start) / len(queries))
print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def print_cost(viewpoints: int) -> hands.HandDatabase:
    hands.HandDatabase.build("0", 1, 1, search="cosine")  # compiles
    wall, cpu = time.perf_counter(), time.process_time()
    database = hands.HandDatabase.build(viewpoints=viewpoints, search="cosine")
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "hands.diskel")
        database.save(path)
        for _ in range(2):  # The first run may compile, which takes memory of its own.
            output = subprocess.check_output([sys.executable, "-c", SEARCHER, path])
        search, estimate, kilobytes = map(float, output.split())
        print(
            f"{len(database):,} poses: built in {wall:.1f} s ({cpu:.1f} s of CPU),",
            f"{path.stat().st_size / 1e6:.0f} MB on disk, {kilobytes * 1024 / 1e6:.0f} MB to search,",
            f"{search * 1e3:.1f} ms a search, {estimate * 1e3:.1f} ms a pose",
        )
    return database


def clean_query(random: np.random.Generator) -> np.ndarray:
    """A pose that is not in the database, centred and scaled as those are."""
    angles = random.choice([*hands.HAND_SHAPES.values()]) + random.normal(0, 5, 20)
    hand = hands.render(angles.clip(*hands.ANGLE_LIMITS.T), Rotation.from_quat(random.normal(size=4)), 320)
    pixels = np.argwhere(hand.silhouette)[:, ::-1]
    points = (hand.edge_points - pixels.mean(axis=0)) * SPREAD / np.sqrt(pixels.var(axis=0).sum())
    return EdgeImages.from_point_sets(points[None] + MIDDLE, (128, 128))[0]


def cluttered(edges: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """With five gaps, eight stray lines and forty specks."""
    edges = edges.copy()
    for y, x in random.choice(np.argwhere(edges), 5):
        edges[max(y - 6, 0) : y + 6, max(x - 6, 0) : x + 6] = False
    for start in random.integers(0, 128, (8, 2)):
        edges[line(*start, *(start + random.integers(-25, 26, 2)).clip(0, 127))] = True
    edges[tuple(random.integers(0, 128, (2, 40)))] = True
    return edges


def print_searches(database: hands.HandDatabase, queries: dict[str, list], exact: dict[str, np.ndarray]) -> None:
    print("\nShare of the exact ten nearest, and time for a query")
    for kind, images in queries.items():
        tenth = np.partition(exact[kind], 9, axis=1)[:, 9] * (1 + 1e-5)
        for method, count in TIMED.items():
            database.index.search(images[0], method=method)
            start = time.process_time()
            found = [database.index.search(image, method=method) for image in images[:count]]
            seconds = (time.process_time() - start) / count
            recall = np.mean([hit.distance <= limit for hits, limit in zip(found, tenth, strict=False) for hit in hits])
            print(f"  {kind:10} {method:11} {recall:7.1%} {seconds * 1e3:8.1f} ms   ({count} queries)")


def massey_queries(database: hands.HandDatabase, data: Path) -> dict[str, list[tuple[np.ndarray, np.ndarray]]]:
    """For each signer, the edge image of every other photo, with the indexes of its correct matches."""
    photos, _ = hands.labelled_photos(data / "hands/massey", database.shapes, data / "hands/massey-joints.csv")
    per_shape = np.arange(database.viewpoints * database.turns)
    orientations = database.orientations(per_shape)
    signers: dict[str, list] = {}
    for photo in photos[::2]:
        estimate = database.estimate(photo.path, hand="right")
        if estimate and photo.joints is not None:
            near = np.degrees((orientations * hands.orientation_of(photo.joints).inv()).magnitude()) < CORRECT_WITHIN
            correct = per_shape[near] + len(per_shape) * [*database.shapes].index(photo.hand_shape)
            signers.setdefault(photo.path.name.split("_")[0], []).append((estimate.edge_image, correct))
    return signers


class Trial:
    """Measures embeddings. A rank is estimated from how many of a random sample of the poses come first."""

    def __init__(self, database: hands.HandDatabase, test: list[tuple[np.ndarray, np.ndarray]]) -> None:
        random = np.random.default_rng(1)
        self.images, self.queries = database.index.images, [query for query, _ in test]
        matches = np.unique(np.concatenate([correct for _, correct in test]))
        self.correct = [RIVALS + np.searchsorted(matches, correct) for _, correct in test]
        self.sample = EdgeImages.of(self.images[i] for i in [*random.permutation(len(database))[:RIVALS], *matches])
        paired = [self.sample[index] for index in range(300)]
        self.true = chamfer_matrix(paired)

    def choose(self, count: int, method: str, **options) -> list:
        return LipschitzEmbedding.choose(
            chamfer_distance, self.images, count, method, table=chamfer_matrix, **options
        ).references

    def embed(self, references: list) -> tuple[np.ndarray, np.ndarray]:
        return chamfer_matrix(self.queries, references), chamfer_matrix(self.sample, references)

    def median_rank(self, queries: np.ndarray, sample: np.ndarray) -> float:
        sample = np.ascontiguousarray(sample)
        distances = (LipschitzEmbedding.distances(query, sample) for query in queries)
        ahead = [
            (row[:RIVALS] < row[correct].min()).sum() for row, correct in zip(distances, self.correct, strict=True)
        ]
        return 1 + np.median(ahead) * len(self.images) / RIVALS

    def distortion(self, sample: np.ndarray) -> float:
        paired = sample[: len(self.true)]
        return average_distortion(self.true, [LipschitzEmbedding.distances(row, paired) for row in paired])


def print_row(title: str, values, form: str = ".0f") -> None:
    print(f"  {title:34}", *(f"{value:8{form}}" for value in values))


def print_tables_1_and_2(trial: Trial, training: list) -> None:
    methods = ("random", "average", "worst-case", "training")
    references = [each for method in methods for each in trial.choose(COUNTS[-1], method, training=training)]
    queries, sample = (
        dict(zip(methods, np.hsplit(each, len(methods)), strict=True)) for each in trial.embed(references)
    )
    ranks = {name: [trial.median_rank(queries[name][:, :k], sample[name][:, :k]) for k in COUNTS] for name in methods}
    print(f"\nTable 1: median rank of the first correct match ({len(trial.queries)} photos; {len(training)} to train)")
    print_row("references", COUNTS)
    for method in methods:
        print_row(method, ranks[method])
    print("\nTable 2: average distortion beside that rank")
    for method in methods[:2]:
        print_row(f"{method}: distortion", [trial.distortion(sample[method][:, :k]) for k in COUNTS], ".2f")
        print_row(f"{method}: rank", ranks[method])


def print_table_3(trial: Trial, database: hands.HandDatabase) -> None:
    counts, methods = (16, 32, 64), ("random", "average")
    pools = np.arange(0, len(database), database.turns // 4).reshape(len(database.shapes), -1)
    references = [
        each for pool in pools for method in methods for each in trial.choose(64, method, pool=pool, pairs=2000)
    ]
    parts = zip(*(np.hsplit(each, len(pools) * len(methods)) for each in trial.embed(references)), strict=True)
    ranks = np.reshape([trial.median_rank(q[:, :k], s[:, :k]) for q, s in parts for k in counts], (len(pools), 2, -1))
    print(f"\nTable 3: {len(pools)} trials, each choosing among {pools.shape[1]} images of one shape")
    print_row("references", counts)
    print_row("times random was better", (ranks[:, 0] < ranks[:, 1]).sum(axis=0))
    print_row("times average was better", (ranks[:, 1] < ranks[:, 0]).sum(axis=0))
    for place, method in enumerate(methods):
        print_row(f"{method}: mean rank", ranks[:, place].mean(axis=0))
        print_row(f"{method}: standard deviation", ranks[:, place].std(axis=0))


def main(data: Path) -> None:
    print_cost(9)
    database = print_cost(86)
    random = np.random.default_rng(0)
    training, test = massey_queries(database, data).values()
    queries = {"clean": [clean_query(random) for _ in range(QUERIES)]}
    queries["cluttered"] = [cluttered(clean_query(random), random) for _ in range(QUERIES)]
    queries["photos"] = [query for query, _ in test]
    table = chamfer_matrix([image for images in queries.values() for image in images], database.index.images)
    exact = dict(zip(queries, np.split(table, [QUERIES, 2 * QUERIES]), strict=True))
    print_searches(database, queries, exact)
    ranks = [1 + (row < row[correct].min()).sum() for row, (_, correct) in zip(exact["photos"], test, strict=True)]
    print(f"\nMedian rank of the first correct match by the exact chamfer distance: {np.median(ranks):.0f}")
    print(
        f"The ranks below are estimated on {RIVALS:,} random poses, so they move in steps of {len(database) // RIVALS}"
    )
    trial = Trial(database, test)
    print_tables_1_and_2(trial, training)
    print_table_3(trial, database)


if __name__ == "__main__":
    print_cost(860) if "--tenfold" in sys.argv else main(Path(sys.argv[1]))
