"""Hands in ordinary photos and video: how often one is found, how often one is claimed wrongly, and how soon.

A hand is right if its joints lie, on average, within a quarter of its length of the model-labelled ones, and wrong if
it is claimed anywhere else. "pasted" is massey's hands, 100 to 240 pixels long, at any turn on scikit-image's photos.
The defaults were settled on every other person, photo or second; the rest are "unseen".
``python -m benchmarks.rooms DATA time`` gives only the times.
"""

import csv
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage.transform import warp

from benchmarks.scenes import HEIGHT, PHOTOS, WIDTH, photo, placing
from diskel import hands
from diskel.io.pictures import read_rgb
from diskel.io.video import Video

KNUCKLE = hands.JOINT_NAMES.index("middle1")
#: A tracked hand is held if its middle knuckle is within this share of the labelled box's side.
HELD_WITHIN = 0.15


class Case(NamedTuple):
    pixels: np.ndarray
    joints: np.ndarray | None
    is_unseen: bool

    def is_hand(self, found: hands.Estimate) -> bool:
        if self.joints is None:
            return False
        return np.linalg.norm(found.joints[:, :2] - self.joints, axis=1).mean() < np.ptp(self.joints, axis=0).max() / 4


def labelled(folder: Path) -> list[tuple[Path, np.ndarray]]:
    with folder.with_name(f"{folder.name}-joints.csv").open(newline="") as file:
        return [(folder / name, np.array(row, float).reshape(21, 3)[:, :2]) for name, *row in [*csv.reader(file)][1:]]


def backdrop(rng: np.random.Generator, names: tuple[str, ...]) -> np.ndarray:
    return np.asarray(photo(rng.choice(names)).rotate(90 * rng.integers(4), expand=True).resize((WIDTH, HEIGHT)))


def clothes(data: Path) -> Iterator[Case]:
    photos = labelled(data / "hands/clothes")
    people = sorted({path.stem.split("_")[3] for path, _ in photos})
    for path, joints in photos:
        yield Case(read_rgb(path), joints, people.index(path.stem.split("_")[3]) % 2 == 1)


def pasted(data: Path) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    for number, (path, joints) in enumerate(labelled(data / "hands/massey")[::5]):
        pixels = read_rgb(path)
        mask = ndimage.binary_erosion(ndimage.binary_fill_holes(pixels.max(axis=2) > 40), iterations=3)
        length = rng.uniform(100, 240)
        centre = rng.uniform(length / 2, np.array([WIDTH, HEIGHT]) - length / 2)
        move = placing(mask, centre, length / max(mask.shape), rng.uniform(0, 2 * np.pi))
        layer = np.dstack([pixels * mask[..., None], mask]).astype(float)
        layer = ndimage.gaussian_filter(layer, 0.4 / move.scale, axes=(0, 1))
        layer = warp(layer, move.inverse, output_shape=(HEIGHT, WIDTH))
        picture = backdrop(rng, PHOTOS) * (1 - layer[..., 3:]) + layer[..., :3]
        yield Case(picture.clip(0, 255).astype("u1"), move(joints), number % 2 == 1)


def handless(data: Path) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    pictures = [*map(read_rgb, sorted((data / "hands/none").iterdir()))]
    pictures += [backdrop(rng, ("coffee", "chelsea", "rocket", "brick", "gravel")) for _ in range(20)]
    return (Case(pixels, None, number % 2 == 1) for number, pixels in enumerate(pictures))


def in_grey(cases: Iterable[Case]) -> Iterator[Case]:
    return (case._replace(pixels=(case.pixels @ (0.3, 0.59, 0.11)).astype("u1")) for case in cases)


def print_finds(database: hands.HandDatabase, name: str, cases: Iterable[Case]) -> list[tuple[float, bool]]:
    """Give the confidence of each claim, and whether it was right."""
    outcomes, claims = [], []
    for case in cases:
        found = database.estimate(case.pixels)
        is_right = found is not None and case.is_hand(found)
        outcomes.append((is_right, found is not None and not is_right, case.is_unseen))
        claims += [] if found is None else [(found.confidence, is_right)]
    right, wrong, unseen = np.transpose(outcomes)
    print(
        f"{name:16}{len(right):4} photos: right {right.mean():.0%}, wrong {wrong.mean():.0%};",
        f"unseen: right {right[unseen].mean():.0%}, wrong {wrong[unseen].mean():.0%}",
    )
    return claims


def print_calibration(claims: list[tuple[float, bool]]) -> None:
    confidences, rights = np.transpose(claims)
    for low, high in pairwise((0.5, 0.8, 0.95, 1.01)):
        if (band := (confidences >= low) & (confidences < high)).any():
            print(f"{band.sum():4} claims, on average {confidences[band].mean():.1%}: {rights[band].mean():.1%} right")


def print_tracking(database: hands.HandDatabase, video: Path) -> None:
    with video.with_name(f"{video.stem}-poses.csv").open(newline="") as file:
        labels = {int(row["frame"]): [float(row[name]) for name in ("x", "y", "size")] for row in csv.DictReader(file)}
    frames, (*places, sizes) = np.array([*labels]), np.transpose([*labels.values()])
    for way, estimates in {
        "track": [*database.track(video)],
        "photo by photo": [*map(database.estimate, Video(video))],
    }.items():
        joints = np.array([np.full((21, 2), np.nan) if each is None else each.joints[:, :2] for each in estimates])
        errors = np.hypot(*(joints[frames, KNUCKLE].T - places)) / sizes
        held = errors < HELD_WITHIN
        jerks = np.linalg.norm(np.diff(joints, 2, axis=0), axis=2).mean(axis=1)
        print(
            f"{video.name}, {way}: held in {held.mean():.0%} of {len(held)} labelled frames,",
            f"{held[frames // 30 % 2 == 1].mean():.0%} of the unseen,",
            f"{np.mean(errors < 2 * HELD_WITHIN):.0%} within twice that;",
            f"median jitter {np.nanmedian(jerks):.1f} pixels;",
            f"{sum(a.hand != b.hand for a, b in pairwise(filter(None, estimates)))} changes of side",
        )


def median_milliseconds(work: Iterator[object]) -> float:
    return 1e3 * float(np.median(np.diff([time.perf_counter() for _ in work])))


def print_times(database: hands.HandDatabase, data: Path) -> None:
    for name, cases in {"clothes": clothes(data), "pasted": pasted(data), "none": handless(data)}.items():
        pictures = [case.pixels for case in islice(cases, 60)]
        print(f"{name}: {median_milliseconds(map(database.estimate, pictures)):.1f} ms a photo")
    for name in ("desk", "wall"):
        frames = [*islice(Video(data / f"hands/video/{name}.mp4"), 200)]
        print(f"{name}.mp4: {median_milliseconds(database.track(frames)):.1f} ms a tracked frame")


def main(data: Path, only_times: bool) -> None:
    database = hands.HandDatabase.default()
    if not only_times:
        sets = {"clothes": clothes(data), "pasted": pasted(data), "none": handless(data)}
        print_calibration([claim for name, cases in sets.items() for claim in print_finds(database, name, cases)])
        print_finds(database, "clothes, in grey", in_grey(clothes(data)))
        for name in ("desk", "wall"):
            print_tracking(database, data / f"hands/video/{name}.mp4")
    print_times(database, data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] == ["time"])
