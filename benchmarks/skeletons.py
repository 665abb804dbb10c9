"""How stable, complete and fast the skeleton is: ``python -m benchmarks.skeletons DATA``."""

import csv
import math
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import shapely
from PIL import Image
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from skimage import graph, morphology, transform

import diskel
from benchmarks.sets import read_mask

# A tip is found if another lies within this share of the square root of the area, partners being one to one.
TOLERANCE = 0.15
FINGERS = ("thumb", "index", "middle", "ring", "little")

Tips = Callable[[np.ndarray], np.ndarray]


def read_masks(folder: Path, step: int = 1) -> list[np.ndarray]:
    return [read_mask(path) for path in sorted(folder.rglob("*.png"))[::step]]


def diskel_tips(shape: object) -> np.ndarray:
    return np.reshape([limb.tip for limb in diskel.skeletonize(shape).protrusions], (-1, 2))


def line_ends(pixels: np.ndarray) -> np.ndarray:
    neighbours = ndimage.convolve(pixels.astype(int), np.ones((3, 3), int), mode="constant")
    return np.argwhere(pixels & (neighbours == 2))[:, ::-1]


METHODS: dict[str, Tips] = {
    "diskel": diskel_tips,
    "thinning": lambda mask: line_ends(morphology.skeletonize(ndimage.binary_fill_holes(mask))),
}


def count_found(wanted: np.ndarray, tips: np.ndarray, area: float, slack: np.ndarray | float = 0) -> int:
    far = (cdist(tips, wanted) - slack) > TOLERANCE * np.sqrt(area)
    return int((~far[linear_sum_assignment(far)]).sum())


def disturb(mask: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, transform.SimilarityTransform]:
    """The mask turned, enlarged up to twice and roughened, with the move that it underwent."""
    move = transform.SimilarityTransform(scale=rng.uniform(1, 2), rotation=rng.uniform(0, 2 * np.pi))
    points = move(np.argwhere(mask)[:, ::-1])
    move += transform.SimilarityTransform(translation=8 - points.min(axis=0))
    size = tuple(np.ptp(points, axis=0)[::-1].astype(int) + 17)
    grey = ndimage.gaussian_filter(transform.warp(mask.astype(float), move.inverse, output_shape=size), 0.7)
    return grey + rng.uniform(-0.3, 0.3, size) > 0.5, move


def stability(tips: Tips, masks: Sequence[np.ndarray]) -> tuple[float, float]:
    """The F1 score of finding tips again after `disturb`, and the mean number of tips."""
    rng = np.random.default_rng(0)
    found = before_count = after_count = 0
    for mask in masks:
        rough, move = disturb(mask, rng)
        before, after = tips(mask), tips(rough)
        before_count, after_count = before_count + len(before), after_count + len(after)
        found += count_found(before, move.inverse(after), mask.sum())
    return 200 * found / (before_count + after_count), before_count / len(masks)


def hands_with_five_fingertips(hands: Path) -> dict[str, bool]:
    """For each photo of a spread hand, whether the five model-labelled fingertips are among the tips."""
    with (hands / "massey-joints.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith("5/")]
    results = {}
    for row in rows:
        shape = diskel.read_shape(hands / "massey" / row["file"])
        knuckles, wanted = (
            np.array([[row[f"{finger}{joint}_x"], row[f"{finger}{joint}_y"]] for finger in FINGERS], float)
            for joint in (1, 4)
        )
        if math.dist(wanted[0], knuckles[4]) < math.dist(knuckles[1], knuckles[4]):
            print(f"{shape.name} is filed as a 5, but is left out: its thumb is folded over the palm")
        else:
            results[shape.name] = count_found(wanted, diskel_tips(shape), shape.polygon.area) == 5
    return results


def five_extremities(mask: np.ndarray) -> np.ndarray:
    """Without diskel: grow a tree along the thinned mask, each time to its farthest pixel. Gives the (x, y) ends."""
    costs = np.where(morphology.skeletonize(mask), 1.0, np.inf)
    tree = [np.unravel_index((ndimage.distance_transform_edt(mask) / costs).argmax(), mask.shape)]
    ends = []
    for _ in range(5):
        ways = graph.MCP_Geometric(costs)
        distances, _ = ways.find_costs(tree)
        ends.append(np.unravel_index(np.nan_to_num(distances, posinf=0).argmax(), mask.shape))
        tree += ways.traceback(ends[-1])
    return np.array(ends)[:, ::-1]


def people_with_five_tips(data: Path) -> dict[str, bool]:
    """For each person whose limbs enclose no hole, whether the head, hands and feet are among the tips."""
    results = {}
    for path in sorted([*(data / "kimia99/dude").iterdir(), *(data / "tari1000/01").iterdir()]):
        mask = np.pad(read_mask(path), 1)
        if not diskel.read_shape(mask).polygon.interiors:
            wanted = five_extremities(ndimage.binary_fill_holes(mask))
            # Thinning stops short of the outline, by the limb's radius.
            radii = ndimage.distance_transform_edt(mask)[wanted[:, 1], wanted[:, 0]]
            results[path.stem] = count_found(wanted, diskel_tips(mask), mask.sum(), radii) == 5
    return results


def count_sound(folder: diskel.Folder) -> int:
    """How many shapes give a skeleton with two limbs or more, finite sections, and its tips on the shape."""
    return sum(
        len(skeleton.sections) >= 2
        and np.isfinite([section.coordinates for section in skeleton.sections]).all()
        and shapely.distance(skeleton.region, shapely.points(diskel_tips(skeleton))).max() < 1e-3
        for skeleton in map(diskel.skeletonize, folder.shapes)
    )


def with_parts(shape: object) -> list[shapely.Polygon]:
    return [part.polygon for part in diskel.skeletonize(shape).parts]


def median_milliseconds(function: Callable[..., object], inputs: Sequence[object]) -> float:
    function(inputs[0])
    times = []
    for item in inputs:
        start = time.process_time()
        function(item)
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


def print_times(data: Path) -> None:
    paths, masks = sorted((data / "mpeg7").rglob("*.png"))[::7], read_masks(data / "mpeg7", step=7)
    print(f"Median CPU ms for {len(masks)} MPEG-7 shapes")
    print(f"  mask to skeleton and parts     {median_milliseconds(with_parts, masks):7.1f}")
    print(f"  skimage skeletonize            {median_milliseconds(morphology.skeletonize, masks):7.1f}")
    print(f"  skimage medial_axis            {median_milliseconds(morphology.medial_axis, masks):7.1f}")
    print(f"  reading the file               {median_milliseconds(diskel.read_shape, paths):7.1f}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.png")
        with Image.open(data / "mpeg7/horse-1.png") as image:
            large = image.convert("L").resize((4000, 4000), Image.Resampling.BILINEAR)
        large.point(lambda grey: 255 * (grey > 127)).save(path)
        print("Median CPU ms for a 4000 x 4000 PNG")
        print(f"  file to skeleton and parts     {median_milliseconds(with_parts, [path] * 7):7.1f}")
        print(f"  file to a mask with Pillow     {median_milliseconds(read_mask, [path] * 7):7.1f}")


def main(data: Path) -> None:
    for name in ("kimia99", "tari1000"):
        masks = read_masks(data / name)
        for method, tips in METHODS.items():
            print("{:9} {:9} F1 {:.2f}  tips {:.2f}".format(name, method, *stability(tips, masks)))
    for title, results in [
        ("hands with five fingertips", hands_with_five_fingertips(data / "hands")),
        ("people with head, hands and feet", people_with_five_tips(data)),
    ]:
        missed = [name for name, found in results.items() if not found]
        print(f"{title}: {len(results) - len(missed)} of {len(results)}", *missed, sep="; not ")
    for name in ("actions", "horses"):
        folder = diskel.read_folder(data / name)
        print(f"{name}: {count_sound(folder)} sound skeletons of {len(folder.shapes)}, {len(folder.failures)} failures")
    print_times(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
