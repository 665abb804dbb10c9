"""Finding shapes and crops in pictures, beside an exhaustive search, OpenCV's Hough transform and OpenFDCM.

python -m benchmarks.finding DATA [shapes | crops | peers | speed ...]

A find is right if the outline lies, on average, within 3% of the shape's length of the true one. The even-numbered
classes and photos guided the constants, and the odd ones are held out.
"""

import sys
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import KDTree
from skimage import data as photos
from skimage.transform import SimilarityTransform

import diskel
from benchmarks import finders, scenes
from benchmarks.scenes import Scene
from benchmarks.sets import read_set
from benchmarks.timing import timed
from diskel.io.video import Video

SETS = ("mpeg7", "leaves")
PEERS = {"exhaustive": finders.by_exhaustion, "OpenCV Hough": finders.by_hough, "OpenFDCM": finders.by_fdcm}

Finder = Callable[[np.ndarray, np.ndarray], SimilarityTransform | None]


def is_right(scene: Scene, found: SimilarityTransform | None) -> bool:
    if found is None:
        return False
    points = scenes.outline(scene.template)
    true, said = scene.truth(points), found(points)
    gap = max(KDTree(a).query(b)[0].mean() for a, b in ((true, said), (said, true)))
    return gap < 0.03 * scenes.LENGTH * scene.truth.scale


def report_found(title: str, finder: Finder, cluttered: Iterable[Scene]) -> None:
    right = [is_right(scene, finder(scene.template, scene.picture)) for scene in cluttered]
    print(f"{title:34} in view {np.mean(right[::2]):.0%}  a quarter hidden {np.mean(right[1::2]):.0%}", flush=True)


def shapes(data: Path) -> None:
    for name in SETS:
        masks, labels = read_set(data / name)
        held_out = [mask for mask, label in zip(masks, labels, strict=True) if label % 2]
        report_found(f"{name}, 60 scenes", finders.by_diskel, scenes.cluttered(masks, 60))
        report_found(f"{name}, held out, 200 scenes", finders.by_diskel, scenes.cluttered(held_out, 200))
        absent = [bool(diskel.find(*scene[:2])) for scene in scenes.cluttered(held_out, 200, present=False)]
        print(f"{name}, held out, 200 scenes without it: a find in {np.mean(absent):.1%}")
        errors = []
        for template, picture, truth in scenes.clean(held_out, 50):
            found, points = diskel.find(template, picture)[0].transform, scenes.outline(template)
            turn = np.angle(np.exp(1j * (found.rotation - truth.rotation)), deg=True)
            errors.append((np.hypot(*(found(points) - truth(points)).T).mean(), abs(turn)))
        print(f"{name}, held out, 50 clean scenes: pixels and degrees off, median", np.median(errors, axis=0).round(3))
        print("  the three worst", *np.sort(errors, axis=0)[-3:].round(3))


def crops(data: Path) -> None:
    """Each crop is also sought in another photo. Bricks are left out, since any crop of them is like many."""
    hands = sorted((data / "hands" / "clothes").glob("*.jpg"))[1::18]
    pictures = [np.asarray(scenes.photo(name)) for name in scenes.PHOTOS[1::2]]
    pictures += [np.asarray(Image.open(path).convert("RGB")) for path in hands]
    pictures += [next(islice(Video(data / "hands" / "video" / name), 201, None)) for name in ("desk.mp4", "wall.mp4")]
    for side in (48, 96, 160):
        retaken, corners, counts = [*scenes.retaken(pictures, side, 60)], np.array([(0, 0), (side, side)]), []
        for (crop, picture, truth), other in zip(retaken, retaken[5:] + retaken[:5], strict=True):
            try:
                found, elsewhere = diskel.find(crop, picture), diskel.find(crop, other.picture)
            except diskel.errors.InputError:  # a crop of blank wall
                found = elsewhere = []
            right = bool(found) and abs(found[0].transform(corners) - truth(corners)).max() < 0.05 * side
            counts.append((right, len(found) > 1, bool(elsewhere)))
        print(side, "pixels: right {:.0%}  more than one {:.0%}  in another photo {:.0%}".format(*np.mean(counts, 0)))
    left, right, disparities = photos.stereo_motorcycle()
    offsets = []
    for y, x in np.mgrid[40:400:80, 80:640:80].reshape(2, -1).T:
        found = diskel.find(left[y : y + 100, x : x + 100], right)
        patch = disparities[y : y + 100, x : x + 100]
        truth = x + 50 - np.median(patch[np.isfinite(patch)]), y + 50
        offsets.append(np.hypot(*(found[0].transform([(50, 50)])[0] - truth)) if found else np.nan)
    near, far = np.mean(np.less(offsets, 25)), np.mean(np.greater_equal(offsets, 25))
    print(f"{len(offsets)} crops of one view of a stereo pair, in the other: right {near:.0%}  wrong {far:.0%}")


def peers(data: Path) -> None:
    cluttered = [*scenes.cluttered(read_set(data / SETS[0])[0], 60)]
    for title, finder in PEERS.items():
        report_found(f"{SETS[0]}, 60 scenes, {title}", finder, cluttered)


def speed(data: Path) -> None:
    cluttered = [*scenes.cluttered(read_set(data / SETS[0])[0], 7)]
    finders.by_diskel(*cluttered[0][:2])
    for title, finder in {"diskel": finders.by_diskel, **PEERS}.items():
        print(f"{title:14} median {1000 * np.median([timed(finder, *scene[:2])[1] for scene in cluttered]):.1f} ms")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (shapes, crops, peers, speed)}
    for chosen in sys.argv[2:] or parts:
        parts[chosen](Path(sys.argv[1]))
