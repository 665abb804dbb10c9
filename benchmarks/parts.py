"""How well parts agree with people, with themselves and with known limbs: ``python -m benchmarks.parts DATA``."""

import math
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import shapely
from PIL import Image
from scipy import ndimage
from shapely.ops import substring
from skimage import transform

import diskel
from benchmarks.skeletons import disturb
from diskel.samples import random_figure

Masks = list[np.ndarray]

# The joints from the root of each limb of a generated figure toward its tip.
CHAINS = {
    "person": {"head": ["neck"]}
    | {f"arm{side}": [f"shoulder{side}", f"elbow{side}"] for side in "12"}
    | {f"leg{side}": [f"hip{side}", f"knee{side}"] for side in "12"},
    "hand": {"thumb": ["thumb", "thumb_end"]} | {name: [name] for name in ("index", "middle", "ring", "little")},
    "fork": {f"tine{number}": [f"tine{number}"] for number in range(1, 5)},
    "starfish": {f"arm{number}": [f"arm{number}", f"arm{number}_curl"] for number in range(1, 6)},
    "cat": {"tail": ["tail", "tail_middle", "tail_end"]}
    | {f"foreleg{side}": [f"shoulder{side}", f"knee{side}"] for side in "12"}
    | {f"hindleg{side}": [f"hip{side}", f"hock{side}"] for side in "12"},
}
APART = (0.35, 0.5)  # a walker's legs are apart, and wide apart, if the feet span this share of the height


def regions(mask: np.ndarray) -> Masks:
    labels, count = ndimage.label(mask)
    return [labels == label for label in range(1, count + 1)]


def diskel_limbs(mask: np.ndarray) -> Masks:
    """The parts that grow from the body, each with its descendants."""
    skeleton = diskel.skeletonize(mask)
    roots = np.cumsum([0, *(part.parent is skeleton.parts[0] for part in skeleton.parts)])[skeleton.label_image()]
    return [mask & (roots == root) for root in range(1, len(skeleton.parts[0].children) + 1)]


def opening_limbs(mask: np.ndarray) -> Masks:
    """What a disc of two thirds of the shape's greatest width cannot reach from the thickest place."""
    depth = ndimage.distance_transform_edt(mask)
    cores, _ = ndimage.label(depth > 0.65 * depth.max())
    return regions(mask & (ndimage.distance_transform_edt(cores != cores.flat[depth.argmax()]) > 0.75 * depth.max()))


def tally(found: Masks, true: Masks, area: int) -> list[int]:
    """Twice the number right, and the numbers found and true together. Limbs under 1% count for neither."""
    found, true = ([limb for limb in limbs if limb.sum() >= 0.01 * area] for limbs in (found, true))
    return [2 * sum(any((a & b).sum() > (a | b).sum() / 2 for b in found) for a in true), len(found) + len(true)]


def agreement(limbs_of: Callable[[np.ndarray], Masks], paths: list[Path]) -> np.ndarray:
    """(shapes, 2, 2): each shape's tally against people's limbs, and against those of a disturbed copy."""
    rng, tallies = np.random.default_rng(0), []
    for path in paths:
        with Image.open(path) as image:
            marked = np.asarray(image)
        mask = marked > 0
        rough, move = disturb(mask, rng)
        found = limbs_of(mask)
        again = [transform.warp(limb, move, output_shape=mask.shape) for limb in limbs_of(rough)]
        tallies.append([tally(found, regions(marked == 2), mask.sum()), tally(again, found, mask.sum())])
    return np.array(tallies)


def limb_errors(kind: str, seed: int) -> Iterator[tuple[float, float, float, float]]:
    """Errors in degrees and percent of each limb: against its bones from the cut on, and from their root joint on."""
    figure = random_figure(kind, seed, scramble=True)
    limbs = diskel.skeletonize(figure).parts[1:]
    for name, joints in CHAINS[kind].items():
        if name in figure.tips:
            part = min(limbs, key=lambda limb: math.dist(limb.tip, figure.tips[name]))
            bones = shapely.LineString([*(figure.joints[joint] for joint in joints), figure.tips[name]])
            shown = substring(bones, min(bones.project(shapely.Point(part.base)), 0.9 * bones.length), bones.length)
            yield (*_errors(part, shown), *_errors(part, bones))


def _errors(part: diskel.Part, truth: shapely.LineString) -> tuple[float, float]:
    x, y = np.subtract(truth.coords[-1], truth.coords[0])
    return abs((part.angle - math.degrees(math.atan2(y, x)) + 180) % 360 - 180), 100 * abs(
        part.length / truth.length - 1
    )


def leg_lengths(frames: list[diskel.Shape], apart: float) -> Iterator[list[float]]:
    """The lengths of the two limbs whose tips are lowest, left one first, in each frame with the legs apart."""
    for frame in frames:
        left, top, right, bottom = frame.polygon.bounds
        feet = shapely.clip_by_rect(frame.polygon, left, bottom - 0.15 * (bottom - top), right, bottom).bounds
        if feet[2] - feet[0] > apart * (bottom - top):
            legs = sorted(diskel.skeletonize(frame).parts, key=lambda part: (part.parent is None, -part.tip[1]))[:2]
            yield [leg.length for leg in sorted(legs, key=lambda leg: leg.tip[0])]


def main(data: Path) -> None:
    paths = sorted((data / "parts").glob("*.png"))
    held_out = np.unique([path.stem.rsplit("-", 1)[0] for path in paths], return_inverse=True)[1] % 2 == 1
    for method, limbs_of in [("diskel", diskel_limbs), ("opening", opening_limbs)]:
        tallies = agreement(limbs_of, paths)
        for title, chosen in [("all", slice(None)), ("tuning half", ~held_out), ("other half", held_out)]:
            scores = 100 * np.divide(*tallies[chosen].sum(axis=0).T)
            print("{:8} {:12} agreement {:.1f}  steadiness {:.1f}".format(method, title, *scores))

    errors = np.median([row for kind in CHAINS for seed in range(20) for row in limb_errors(kind, seed)], axis=0)
    print("Generated limbs, median error from the cut: {:.1f} degrees, {:.1f}%;".format(*errors[:2]), end=" ")
    print("from the root joint: {:.1f} degrees, {:.1f}%".format(*errors[2:]))
    walks = [diskel.read_shapes(path) for path in sorted((data / "actions/walk").iterdir())]
    for apart in APART:
        legs = [np.array([*leg_lengths(frames, apart)]) for frames in walks]
        spreads = 100 * np.array([lengths.std(axis=0) / lengths.mean(axis=0) for lengths in legs if len(lengths) > 1])
        print(f"Feet over {apart} heights apart, {sum(map(len, legs))} of {sum(map(len, walks))} frames:", end=" ")
        print(f"a leg's length varies by {spreads.mean():.1f}%, and at most {spreads.max():.1f}%")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
