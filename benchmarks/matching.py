"""Accuracy and time from masks in memory to a full distance matrix: ``python -m benchmarks.matching DATA``.

Shapes are scrambled: turned, scaled and mirrored at random. DINOv2 joins in if torch and transformers are installed.
"""

import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import diskel
from benchmarks import peers, sets
from benchmarks.timing import timed
from diskel import samples

SETS = ("kimia99", "tari1000", "mpeg7")
METHODS = {
    "diskel": diskel.distance_matrix,
    "reranked": partial(diskel.distance_matrix, rerank=True),
    "outline": partial(diskel.distance_matrix, measure="outline"),
    "skeleton": partial(diskel.distance_matrix, measure="skeleton"),
    "idsc": peers.run_idsc,
    "fourier": peers.run_fourier,
} | ({"dino": peers.run_dino} if find_spec("torch") and find_spec("transformers") else {})


def individuals(count: int = 60, poses: int = 10) -> tuple[peers.Masks, np.ndarray]:
    """Generated figures whose class is the individual: one build in many poses. Kinds alone are too easy to tell."""
    rng, masks = np.random.default_rng(0), []
    for seed in range(count):
        kind = samples.KINDS[seed % len(samples.KINDS)]
        for _ in range(poses):
            pose = {joint: rng.uniform(*bounds) for joint, bounds in samples.joint_ranges(kind).items()}
            masks.append(sets.scramble(samples.random_figure(kind, seed, pose).shape.mask, rng))
    return masks, np.repeat(np.arange(count), poses)


def compare(title: str, masks: peers.Masks, labels: np.ndarray, methods: list[str]) -> None:
    """Print each method's scores and time, after a warm-up that is not timed."""
    matrices, seconds = {}, {}
    for method in methods:
        METHODS[method](masks[:32])
        matrices[method], seconds[method] = timed(METHODS[method], masks)
        figures = "  ".join(f"{name} {value:6.2f}" for name, value in sets.scores(matrices[method], labels).items())
        print(f"{title:12} {method:9} {figures}  seconds {seconds[method]:6.1f}", flush=True)
    print(f"{title:12} diskel is {seconds['idsc'] / seconds['diskel']:.1f} times as fast as idsc")


def main(data: Path) -> None:
    for name in SETS:
        masks, labels = sets.read_scrambled(data / name)
        compare(name, masks, labels, [*METHODS])
    compare("mpeg7[:400]", masks[:400], labels[:400], ["diskel", "idsc"])
    compare("individuals", *individuals(), ["diskel", "outline", "skeleton", "idsc"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
