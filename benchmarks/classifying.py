"""How often `ShapeClassifier()` is right: ``python -m benchmarks.classifying DATA [PART ...]``.

The parts are filed, spoiled, scrambled, one-example, strangers and actions. DINOv2 joins the peers with the part dino,
which needs torch and transformers.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

import diskel
from benchmarks import classifier_peers, damage, sets

FILED = ("leaves", "glyphs", "hearts", "animals", "buildings")
SPOILED = ("tari1000", "mpeg7", "leaves")
SPLITS = 10


def skeletons(masks: list[np.ndarray]) -> np.ndarray:
    return np.array(diskel.skeletonize_all(masks), object)


def folds(folder: Path, labels: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """What comes before "_" in a file's name is its group, such as a font, which is never split."""
    groups = [
        path.stem.split("_")[0] if "_" in path.stem else str(path.relative_to(folder))
        for path in sets.image_paths(folder)
    ]
    return [*StratifiedGroupKFold(5, shuffle=True, random_state=0).split(labels, labels, groups)]


def splits(
    labels: np.ndarray, examples: int, count: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Some examples of each class to teach, and the rest to ask about."""
    for _ in range(count):
        taught = np.concatenate(
            [rng.choice(np.flatnonzero(labels == one), examples, replace=False) for one in np.unique(labels)]
        )
        yield taught, np.setdiff1d(np.arange(len(labels)), taught)


def show(title: str, chances: np.ndarray, truth: np.ndarray) -> None:
    right = chances.argmax(axis=1) == truth
    print(f"{title:32} right {100 * right.mean():5.1f}  claimed {100 * chances.max(axis=1).mean():5.1f}", flush=True)


def report_filed(data: Path, peers: tuple[str, ...] = ("hog", "regions")) -> None:
    """Five-fold cross-validation of each set as it is filed, and with the shapes that are asked about scrambled."""
    for name in FILED:
        (masks, labels), rng = sets.read_set(data / name), np.random.default_rng(0)
        upright, scrambled = skeletons(masks), skeletons([sets.scramble(mask, rng) for mask in masks])
        parts, chances = folds(data / name, labels), np.empty((2, len(labels), labels.max() + 1))
        for taught, asked in parts:
            classifier = diskel.ShapeClassifier().fit(upright[taught], labels[taught])
            chances[:, asked] = [classifier.predict_proba(shapes[asked]) for shapes in (upright, scrambled)]
        show(name, chances[0], labels)
        show(f"{name}, the odd files alone", chances[0, 1::2], labels[1::2])
        show(f"{name}, asked scrambled", chances[1], labels)
        for peer in peers:
            answers = cross_val_predict(*classifier_peers.METHODS[peer](masks), labels, cv=parts)
            print(f"{f'{name}, {peer}':32} right {100 * np.mean(answers == labels):5.1f}", flush=True)


def report_spoiled(data: Path) -> None:
    """Five whole examples of each class, and 300 scrambled queries with a quarter cut off, hidden or joined on."""
    for name in SPOILED:
        (masks, labels), rng = sets.read_set(data / name), np.random.default_rng(0)
        taught, asked = next(splits(labels, 5, 1, rng))
        asked = rng.permutation(asked)[:300]
        classifier = diskel.ShapeClassifier().fit([masks[i] for i in taught], labels[taught])
        whole = [sets.scramble(masks[i], rng) for i in asked]
        pairs = [*zip(whole, (masks[rng.choice(np.flatnonzero(labels != labels[i]))] for i in asked), strict=True)]
        queries = {
            "whole": whole,
            "cut": [damage.cut(mask, rng) for mask in whole],
            "hidden": [damage.hidden(*pair, rng) for pair in pairs],
            "joined": [damage.joined(*pair, rng) for pair in pairs],
            "tiny": [*map(damage.tiny, whole)],
        }
        for kind, shapes in queries.items():
            show(f"{name}, {kind}", classifier.predict_proba(shapes), labels[asked])


def compare_with_nearest(title: str, masks: list[np.ndarray], labels: np.ndarray, examples: int) -> None:
    shapes, errors = skeletons(masks), []
    distances = diskel.distance_matrix(shapes)
    for taught, asked in splits(labels, examples, SPLITS, np.random.default_rng(0)):
        answers = diskel.ShapeClassifier().fit(shapes[taught], labels[taught]).predict(shapes[asked])
        nearest = labels[taught][distances[np.ix_(asked, taught)].argmin(axis=1)]
        errors.append(100 * np.mean([answers, nearest] != labels[asked], axis=1))
    own, plain = np.mean(errors, axis=0)
    print(f"{title:12} {examples:2} a class: errors {own:.2f}%, by the nearest neighbour {plain:.2f}%", flush=True)


def report_scrambled(data: Path) -> None:
    compare_with_nearest("mpeg7", *sets.read_scrambled(data / "mpeg7"), 10)


def report_one_example(data: Path) -> None:
    for name in FILED:
        compare_with_nearest(name, *sets.read_set(data / name), 1)


def report_strangers(data: Path) -> None:
    """Half of the classes are taught, from half of their shapes. The other classes are strangers."""
    for name in ("leaves", "animals", "tari1000"):
        masks, labels = sets.read_set(data / name)
        shapes, known, second = skeletons(masks), labels % 2 == 1, np.arange(len(labels)) % 2 == 1
        classifier = diskel.ShapeClassifier(reject=True, unknown=-1).fit(
            shapes[known & ~second], labels[known & ~second]
        )
        for title, asked in [("members", known & second), ("strangers", ~known & second)]:
            answers = classifier.predictions(shapes[asked])
            refused, claimed = 100 * np.mean([(one.label == -1, one.probability) for one in answers], axis=0)
            print(f"{f'{name}, {title}':32} refused {refused:5.1f}  claimed {claimed:5.1f}", flush=True)


def report_actions(data: Path) -> None:
    """Every fifth frame of each video, leaving out every second person in turn."""
    paths = sorted((data / "actions").glob("*/*.tif"))
    frames = [(frame, path) for path in paths for frame in diskel.read_shapes(path, pieces="join")[::5]]
    shapes, labels = skeletons([frame for frame, _ in frames]), np.array([path.parent.name for _, path in frames])
    people = np.array([path.stem.split("_")[0] for _, path in frames])
    parts = [(np.flatnonzero(people != one), np.flatnonzero(people == one)) for one in np.unique(people)[1::2]]
    for priors in (False, True):
        fitted = ((diskel.ShapeClassifier(priors).fit(shapes[a], labels[a]), asked) for a, asked in parts)
        wrong = np.concatenate([one.predict(shapes[asked]) != labels[asked] for one, asked in fitted])
        print(f"actions, priors={priors}: errors {100 * wrong.mean():.1f}%", flush=True)


PARTS = {
    "filed": report_filed,
    "spoiled": report_spoiled,
    "scrambled": report_scrambled,
    "one-example": report_one_example,
    "strangers": report_strangers,
    "actions": report_actions,
}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        if part == "dino":
            report_filed(Path(sys.argv[1]), ("dino",))
        else:
            PARTS[part](Path(sys.argv[1]))
