"""Labelled silhouette folders and retrieval scores, independent of the library under test."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage


def read_mask(path: Path) -> np.ndarray:
    """The shape is whichever level does not dominate the image's frame."""
    with Image.open(path) as image:
        grey = np.asarray(image.convert("L"))
    mask = grey > grey.max() / 2
    return ~mask if np.r_[mask[0], mask[-1], mask[:, 0], mask[:, -1]].mean() > 0.5 else mask


def image_paths(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in Image.registered_extensions())


def read_set(folder: Path) -> tuple[list[np.ndarray], np.ndarray]:
    """Masks and integer classes. The class is the subfolder, or the name before its last dash."""
    paths = image_paths(folder)
    names = [path.parent.name if path.parent != folder else path.stem.rsplit("-", 1)[0] for path in paths]
    return [read_mask(path) for path in paths], np.unique(names, return_inverse=True)[1]


def scramble(mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same shape turned by any angle, enlarged by up to half, and mirrored half the time."""
    image = Image.fromarray(np.pad(mask, 4).astype("u1") * 255)
    scale = rng.uniform(1, 1.5)
    image = image.resize((round(image.width * scale), round(image.height * scale)), Image.BILINEAR)
    turned = np.asarray(image.rotate(rng.uniform(0, 360), Image.BILINEAR, expand=True)) > 127
    turned = np.pad(turned[ndimage.find_objects(turned.astype("u1"))[0]], 4)
    return np.ascontiguousarray(turned[:, ::-1]) if rng.random() < 0.5 else turned


def read_scrambled(folder: Path) -> tuple[list[np.ndarray], np.ndarray]:
    masks, labels = read_set(folder)
    rng = np.random.default_rng(0)
    return [scramble(mask, rng) for mask in masks], labels


def scores(distance: np.ndarray, labels: np.ndarray, queries: np.ndarray | None = None) -> dict[str, float]:
    """Percentages, for classes of equal size c, over all shapes or over those marked as `queries`.

    bullseye: class members among the 2c nearest, the query included (the MPEG-7 convention).
    precision: class members among the c - 1 nearest others. nearest: the nearest other is one.
    Ties are broken at random, so that file order earns nothing.
    """
    if not np.isfinite(distance).all():
        raise ValueError("distances must be finite")
    size = np.bincount(labels).max()
    shuffled = np.random.default_rng(0).permutation(len(labels))
    others = distance[np.ix_(shuffled, shuffled)].astype(float)
    np.fill_diagonal(others, np.inf)
    hits = labels[shuffled][np.argsort(others, axis=1, kind="stable")[:, :-1]] == labels[shuffled, None]
    if queries is not None:
        hits = hits[queries[shuffled]]
    return {
        "bullseye": 100 * (1 + hits[:, : 2 * size - 1].sum(axis=1)).mean() / size,
        "precision": 100 * hits[:, : size - 1].mean(),
        "nearest": 100 * hits[:, 0].mean(),
    }
