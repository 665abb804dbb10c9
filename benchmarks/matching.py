"""Accuracy of the distance, beside its peers: ``python -m benchmarks.matching DATA``.

Shapes are scrambled: turned, scaled and mirrored at random. DINOv2 joins in if torch and transformers are installed.
Constants were chosen on the even-numbered classes, so each figure is also given for the odd ones.
"""

import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image

import diskel
from benchmarks import damage, peers, sets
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

SIGNS, PHOTOS_A_SIGN, BRIGHTNESS = "123456789bcly", 20, 40


def individuals(count: int = 60, poses: int = 10) -> tuple[peers.Masks, np.ndarray]:
    """Generated figures whose class is the individual: one build in many poses. Kinds alone are too easy to tell."""
    rng, masks = np.random.default_rng(0), []
    for seed in range(count):
        kind = samples.KINDS[seed % len(samples.KINDS)]
        for _ in range(poses):
            pose = {joint: rng.uniform(*bounds) for joint, bounds in samples.joint_ranges(kind).items()}
            masks.append(sets.scramble(samples.random_figure(kind, seed, pose).shape.mask, rng))
    return masks, np.repeat(np.arange(count), poses)


def hand_masks(folder: Path) -> tuple[peers.Masks, np.ndarray]:
    """Photos of signs on black, cut where their brightest channel passes a level."""
    paths = [path for sign in SIGNS for path in sorted((folder / sign).iterdir())[:PHOTOS_A_SIGN]]
    masks = [np.asarray(Image.open(path).convert("RGB")).max(axis=2) > BRIGHTNESS for path in paths]
    return masks, np.repeat(np.arange(len(SIGNS)), PHOTOS_A_SIGN)


def compare(title: str, masks: peers.Masks, labels: np.ndarray, methods: list[str], held_out: np.ndarray) -> None:
    for method in methods:
        matrix = METHODS[method](masks)
        whole, half = sets.scores(matrix, labels), sets.scores(matrix, labels, held_out)
        figures = "  ".join(f"{name} {whole[name]:6.2f} (held out {half[name]:6.2f})" for name in whole)
        print(f"{title:12} {method:9} {figures}", flush=True)


def compare_upright(folder: Path) -> None:
    masks, labels = sets.read_set(folder)
    for options in ({}, {"holes": False}, {"max_turn": 30}, {"max_turn": 30, "mirror": False}):
        print(f"{folder.name:12} {options}: {sets.scores(diskel.distance_matrix(masks, **options), labels)}")


def compare_tiny(folder: Path) -> None:
    """How often a shape of 32 pixels is nearest to its class, among five whole examples of each."""
    masks, labels = sets.read_scrambled(folder)
    examples = np.concatenate([np.flatnonzero(labels == label)[:5] for label in np.unique(labels)])
    queries = np.setdiff1d(np.arange(len(labels)), examples)
    matrix = diskel.distance_matrix([damage.tiny(masks[i]) for i in queries], [masks[i] for i in examples])
    right = 100.0 * (labels[examples][matrix.argmin(axis=1)] == labels[queries])
    print(f"{folder.name:12} tiny: nearest {right.mean():.1f} (held out {right[labels[queries] % 2 == 1].mean():.1f})")


def main(data: Path) -> None:
    for name in SETS:
        masks, labels = sets.read_scrambled(data / name)
        compare(name, masks, labels, [*METHODS], labels % 2 == 1)
    masks, labels = individuals()
    compare("individuals", masks, labels, ["diskel", "outline", "skeleton", "idsc"], labels % 2 == 1)
    masks, labels = hand_masks(data / "hands/massey")
    compare("hands", masks, labels, ["diskel", "outline", "skeleton", "idsc"], np.arange(len(labels)) % 2 == 1)
    compare_upright(data / "glyphs")
    compare_tiny(data / "leaves")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
