"""Real kinds to learn, each with examples, fresh members and strangers."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageSequence

import diskel
from benchmarks.sets import read_mask, read_set

Masks = list[np.ndarray]

fit = partial(diskel.ArticulationPrior.fit, n_jobs=1)


class Kind(NamedTuple):
    name: str
    examples: Masks
    fresh: Masks
    strangers: Masks


def frames(paths: Iterable[Path], step: int) -> Masks:
    pages = (page for path in paths for page in ImageSequence.all_frames(Image.open(path))[::step])
    return [np.asarray(page.convert("L")) > 0 for page in pages]


def masks(data: Path, *patterns: str) -> Masks:
    return [read_mask(path) for pattern in patterns for path in sorted(data.glob(pattern))]


def shapes(given: Masks) -> list[diskel.Shape]:
    return [*map(diskel.read_shape, given)]


@cache
def sequences(data: Path, action: str) -> list[tuple[str, list[diskel.Shape]]]:
    """Each sequence of an action, with its person."""
    return [(path.stem.split("_")[0], shapes(frames([path], 1))) for path in sorted(data.glob(f"actions/{action}/*"))]


def by_others(data: Path, action: str, person: str, step: int = 3) -> diskel.ArticulationPrior:
    return fit([frame for who, own in sequences(data, action) if who != person for frame in own[::step]])


def people(data: Path) -> list[str]:
    return sorted({person for person, _ in sequences(data, "walk")})


def tuning_kinds(data: Path) -> Iterator[Kind]:
    """Those on which the constants were chosen."""
    horses = masks(data, "horses/*.png")
    beasts = masks(data, *(f"mpeg7/{kind}-?.png" for kind in ("camel", "cattle", "deer", "dog", "elephant")))
    yield Kind("horses", horses[::2], horses[1::2], beasts)
    walks, others = sorted(data.glob("actions/walk/*")), sorted(data.glob("actions/[jr][au][cn]*/*"))
    yield Kind("walkers", frames(walks[:4], 3), frames(walks[4:], 3), frames(others, 12))
    hands = _hands(data, "[345]")
    yield Kind("hands", hands[40::2], hands[41::2], hands[:40])
    yield from _classes(data, "tari1000", range(0, 50, 10))


def held_out_kinds(data: Path) -> Iterator[Kind]:
    """Those that no constant was chosen on."""
    runs, others = sorted(data.glob("actions/run/*")), sorted(data.glob("actions/[sw][ia][dl]*/*"))
    yield Kind("runners", frames(runs[:4], 2), frames(runs[4:], 2), frames(others, 16))
    hands = _hands(data, "[789]")
    yield Kind("hands", hands[40::2], hands[41::2], hands[:40])
    yield from _classes(data, "tari1000", range(5, 50, 10))
    yield from _classes(data, "mpeg7", range(5, 70, 16))


def _hands(data: Path, signs: str) -> Masks:
    paths = sorted(data.glob(f"hands/massey/{signs}/*"))
    return [np.asarray(Image.open(path).convert("RGB")).max(axis=2) > 40 for path in paths]


def _classes(data: Path, name: str, chosen: Iterable[int]) -> Iterator[Kind]:
    every, labels = read_set(data / name)
    for label in chosen:
        own = [every[index] for index in np.flatnonzero(labels == label)]
        yield Kind(name, own[::2], own[1::2], [every[index] for index in np.flatnonzero(labels != label)[::25]])
