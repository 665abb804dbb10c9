"""The classifier's processor time and memory: ``python -m benchmarks.classifier_speed DATA [EXAMPLES ...]``.

Without numbers, it times the real sets. Each number is a size of generated set to time, in up to 4,000 classes.
"""

import resource
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import diskel
from benchmarks import sets
from benchmarks.classifying import FILED, folds

MOST_CLASSES = 4000
ASKED = 300


def report(title: str, taught: Sequence, labels: np.ndarray, asked: Sequence, truth: np.ndarray) -> None:
    start = time.process_time()
    classifier = diskel.ShapeClassifier(n_jobs=1).fit(taught, labels)
    fitted = time.process_time()
    right = 100 * classifier.score(asked, truth)
    fitting, naming = 1e3 * (fitted - start) / len(taught), 1e3 * (time.process_time() - fitted) / len(asked)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{title:10} ms a shape: fit {fitting:.1f}, predict {naming:.1f};  peak {peak:.2f} GB;  right {right:.1f}",
        flush=True,
    )


def blobs(labels: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Outlines whose waves are those of their class, each changed a little."""
    orders, turns = np.arange(2, 10), np.linspace(0, 2 * np.pi, 100, endpoint=False)
    waves = np.random.default_rng(0).normal(size=(MOST_CLASSES, len(orders), 2))[labels]
    waves = (waves + 0.2 * rng.normal(size=waves.shape)) @ (1, 1j) * 0.35 / orders
    points = 100 * np.exp((waves @ np.exp(1j * np.outer(orders, turns))).real + 1j * turns)
    return [*np.stack([points.real, points.imag], axis=-1)]


def main(data: Path, counts: list[int]) -> None:
    first = blobs(np.arange(4), np.random.default_rng(0))
    diskel.ShapeClassifier().fit(first, [0, 0, 1, 1]).predict(first)
    diskel.match(*first[:2], partial=True)
    for name in () if counts else FILED:
        masks, labels = sets.read_set(data / name)
        taught, asked = folds(data / name, labels)[0]
        report(name, [masks[i] for i in taught], labels[taught], [masks[i] for i in asked], labels[asked])
    for count in counts:
        rng, labels = np.random.default_rng(1), np.arange(count) % min(MOST_CLASSES, count // 3)
        truth = rng.choice(labels, ASKED)
        report(f"{count:,}", blobs(labels, rng), labels, blobs(truth, rng), truth)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]), [*map(int, sys.argv[2:])])
