"""Learning the hand's looks from examples."""

import itertools
from collections.abc import Iterator

import numpy as np
from PIL import Image
from scipy import linalg, ndimage

from diskel.arrays import Array, Floats
from diskel.puppet.clutter import clutter
from diskel.puppet.colors import learn_colors
from diskel.puppet.eigenimages import Eigenimages
from diskel.puppet.examples import PATCH_BOX, PATCH_SIDE, Examples
from diskel.puppet.finder import Finder
from diskel.puppet.frames import Box, as_rgb
from diskel.puppet.windows import CELLS, WINDOW_SHAPE, Region, window_of

_SEED = 0
_COMPONENTS = 24
_HAND_WINDOWS = 800
_AIM_WINDOWS = 2000
_OTHER_WINDOWS = 600
_LOOKALIKE_ROUNDS = 2
_SCENE_ZOOMS = (0.65, 1, 1.4)
_MADE_UP_SCENES = 10
_MADE_UP_ZOOM = 8
_MADE_UP_SIZE = (160, 160)
_MADE_UP_BOX = 32.0
_HAND_COLORED = 0.2  # the share of a made-up scene's shapes

# Standard deviations of what training does to the examples. A miss is x and y in box sides, and the log of the zoom.
_NEAR_MISS = (0.02, 0.02, 0.06)
_WIDE_MISS = (0.06, 0.06, 0.12)
_TURN_RADIANS = 0.22
_TILT_RADIANS = 1.2
_EXPOSURE = 0.2
_TINT = 0.03

_ELSEWHERE = 0.25  # box sides from the hand's centre
_PATTERN_RIDGE = 1e-3
_AIM_RIDGE = 1e-3


def learn_finder(examples: Examples) -> Finder:
    """Learn to tell the hand from everything else. The same examples give the same result."""
    rng = np.random.default_rng(_SEED)
    colors = learn_colors(examples)
    hands = _varied_windows(examples, colors, rng.normal(0, _NEAR_MISS, (_HAND_WINDOWS, 3)), rng)
    eigenimages = Eigenimages.fit(hands, _COMPONENTS)

    pattern, offset = _learn_pattern(hands, [*_scenes(examples, colors, rng)], rng)

    misses = rng.normal(0, _WIDE_MISS, (_AIM_WINDOWS, 3)).astype(np.float32)
    missed = (_varied_windows(examples, colors, misses, rng) - eigenimages.mean).reshape(len(misses), -1)
    aim = _solve_ridge(missed, missed.T @ misses / len(misses), _AIM_RIDGE).T
    return Finder(colors, eigenimages, pattern, offset, np.ascontiguousarray(aim))


def missed_box(miss: Floats) -> Box:
    """The box in a patch from which the hand lies this far right, down and larger."""
    size = PATCH_BOX.size / np.exp(miss[2])
    return Box(PATCH_BOX.x - miss[0] * size, PATCH_BOX.y - miss[1] * size, size)


def relit(patch: Array, rng: np.random.Generator) -> Array:
    """The patch under slightly different light."""
    gains = np.exp(rng.normal(0, _EXPOSURE) + rng.normal(0, _TINT, 3)).astype(np.float32)
    return as_rgb(np.minimum(patch * gains, 255).astype(np.uint8))


def _varied_windows(examples: Examples, colors: Floats, misses: Floats, rng: np.random.Generator) -> Floats:
    """Windows on the examples in turn, warped and relit to stand for poses and light that were not shown."""
    patches = (examples.patches[index % len(examples.patches)] for index in range(len(misses)))
    return np.array(
        [
            window_of(relit(_warped(patch, rng), rng), colors, missed_box(miss))
            for patch, miss in zip(patches, misses, strict=True)
        ]
    )


def _warped(patch: Array, rng: np.random.Generator) -> Array:
    """The patch turned a little, and foreshortened as a flat hand is when it tilts."""
    turn, heading = rng.normal(0, _TURN_RADIANS), rng.uniform(0, np.pi)
    across = np.array([np.cos(heading), np.sin(heading)])
    widening = 1 / np.cos(_TILT_RADIANS * rng.uniform()) - 1
    matrix = (np.eye(2) + widening * np.outer(across, across)) @ linalg.expm([[0, -turn], [turn, 0]])
    matrix /= np.sqrt(1 + widening)  # the area stays, or sizes would be learned too large
    margin = PATCH_SIDE // 2
    padded = Image.fromarray(np.pad(patch, ((margin, margin), (margin, margin), (0, 0)), "edge"))
    shift = PATCH_SIDE / 2 + margin - matrix.sum(axis=1) * PATCH_SIDE / 2
    coefficients = np.column_stack([matrix, shift]).ravel().tolist()
    return np.asarray(padded.transform((PATCH_SIDE, PATCH_SIDE), Image.Transform.AFFINE, coefficients))


def _scenes(examples: Examples, colors: Floats, rng: np.random.Generator) -> Iterator[tuple[Region, Array]]:
    """Regions, each with a mask of its boxes that are not the hand's."""
    pictures = [*zip(examples.scenes, map(Box._make, examples.scene_boxes), strict=True)]
    if not pictures:
        pictures = [(patch, PATCH_BOX) for patch in rng.choice(examples.patches, _MADE_UP_SCENES)]
    middle = PATCH_SIDE // 2
    for zoom in np.geomspace(1, _MADE_UP_ZOOM, _MADE_UP_SCENES):
        palette = rng.choice(clutter((32, 32), rng).reshape(-1, 3), 100)
        count = round(_HAND_COLORED * len(palette))
        palette[:count] = rng.choice(examples.patches[:, middle, middle], count)
        part = (0, 0, _MADE_UP_SIZE[0] / zoom, _MADE_UP_SIZE[1] / zoom)
        made_up = Image.fromarray(clutter(_MADE_UP_SIZE, rng, palette)).resize(_MADE_UP_SIZE, box=part)
        pictures.append((made_up, Box(np.inf, np.inf, _MADE_UP_BOX)))
    for (picture, hand), zoom in itertools.product(pictures, _SCENE_ZOOMS):
        picture = as_rgb(picture)
        height, width, _ = picture.shape
        size = zoom * hand.size
        rows, columns = (int(side * CELLS / size) + 1 for side in (height, width))
        region = Region.around(picture, colors, Box(width / 2, height / 2, size), rows, columns)
        xs, ys = region.centers()
        yield region, np.hypot(xs - hand.x, ys[:, None] - hand.y) > _ELSEWHERE * hand.size


def _learn_pattern(hands: Floats, scenes: list[tuple[Region, Array]], rng: np.random.Generator) -> tuple[Floats, float]:
    """Tell hands from random other boxes, and then from those that still look most like hands, such as the arm."""
    count = _OTHER_WINDOWS // len(scenes)
    others = [region.window(*place) for region, mask in scenes for place in rng.choice(np.argwhere(mask), count)]
    pattern, offset = _discriminant(hands, np.array(others))
    for _ in range(_LOOKALIKE_ROUNDS):
        for region, mask in scenes:
            promise = region.correlate(pattern, mask)
            peaks = np.argwhere((promise == ndimage.maximum_filter(promise, 3)) & mask)
            others += [region.window(*place) for place in peaks[promise[*peaks.T].argsort()[-count:]]]
        pattern, offset = _discriminant(hands, np.array(others))
    return pattern, offset


def _discriminant(hands: Floats, others: Floats) -> tuple[Floats, float]:
    hand, other = hands.mean(axis=0), others.mean(axis=0)
    deviations = np.concatenate([hands - hand, others - other]).reshape(-1, hand.size)
    pattern = _solve_ridge(deviations, (hand - other).ravel(), _PATTERN_RIDGE).reshape(WINDOW_SHAPE)
    pattern /= np.vdot(pattern, hand - other)
    return pattern, float(np.vdot(pattern, other))


def _solve_ridge(deviations: Floats, right_side: Floats, ridge: float) -> Floats:
    covariance = deviations.T @ deviations / len(deviations)
    covariance[np.diag_indices_from(covariance)] += ridge
    return linalg.cho_solve(linalg.cho_factor(covariance, overwrite_a=True), right_side)
