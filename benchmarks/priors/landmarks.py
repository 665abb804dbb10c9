"""How well joints that are marked on some people are found on others."""

import csv
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.ensemble import ExtraTreesRegressor

from benchmarks.priors.kinds import Masks, fit
from benchmarks.sets import read_mask

NAMES = [f"{joint}{side}" for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle") for side in "12"]


def read_people(data: Path) -> tuple[Masks, np.ndarray]:
    with (data / "people-joints.csv").open(newline="") as file:
        points = {(row["file"], row["name"]): (float(row["x"]), float(row["y"])) for row in csv.DictReader(file)}
    paths = sorted((data / "people").glob("*.png"))
    return [*map(read_mask, paths)], np.array([[points[path.name, name] for name in NAMES] for path in paths])


def by_prior(examples: Masks, joints: np.ndarray, queries: Masks) -> np.ndarray:
    prior = fit(examples, [dict(zip(NAMES, points, strict=True)) for points in joints])
    return np.array([[*prior.landmarks(query).values()] for query in queries])


def by_forest(examples: Masks, joints: np.ndarray, queries: Masks) -> np.ndarray:
    """A regression from the pixels of each mask and of its mirror image."""

    def pixels(masks: Masks) -> np.ndarray:
        return np.array(
            [np.ravel(Image.fromarray(mask.astype("u1") * 255).resize((24, 24), Image.BOX)) for mask in masks]
        )

    def sizes(masks: Masks) -> np.ndarray:
        return np.array([mask.shape[::-1] for mask in masks])[:, None]

    shares = joints / sizes(examples)
    mirrored = (shares * [-1, 1] + [1, 0]).reshape(-1, 6, 2, 2)[:, :, ::-1]
    forest = ExtraTreesRegressor(max_features=0.3, random_state=0)
    forest.fit(
        pixels(examples + [mask[:, ::-1] for mask in examples]), np.r_[shares.reshape(-1, 24), mirrored.reshape(-1, 24)]
    )
    return forest.predict(pixels(queries)).reshape(-1, 12, 2) * sizes(queries)


def are_right(found: np.ndarray, true: np.ndarray, masks: Masks) -> np.ndarray:
    """Within a tenth of the shape's length. Arms, or legs, may be swapped, since front and back look alike."""
    found, true = found.reshape(-1, 2, 3, 2, 2), true.reshape(-1, 2, 3, 2, 2)
    plain, swapped = (np.linalg.norm(sides - true, axis=-1) for sides in (found, found[:, :, :, ::-1]))
    errors = np.where((plain.sum(axis=(2, 3)) <= swapped.sum(axis=(2, 3)))[..., None, None], plain, swapped)
    return errors.reshape(-1, 12) < [[0.1 * np.ptp(np.argwhere(mask), axis=0).max()] for mask in masks]


def report(data: Path) -> None:
    print("Joints found on the last 104 people, from five sets of 10 of the first 100, and from all those")
    masks, joints = read_people(data)
    for method in (by_prior, by_forest):
        chosen = [*(slice(start, start + 10) for start in range(0, 50, 10)), slice(100)]
        *few, many = (
            are_right(method(masks[some], joints[some], masks[100:]), joints[100:], masks[100:]) for some in chosen
        )
        by_joint = ", ".join(
            f"{name[:-1]} {share:.0%}"
            for name, share in zip(NAMES[::2], many.reshape(-1, 6, 2).mean(axis=(0, 2)), strict=True)
        )
        print(f"  {method.__name__}: {np.mean(few):.1%} and {many.mean():.1%} ({by_joint})")
