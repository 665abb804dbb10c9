"""Whatever comes in is refused with one of our errors, or gives a sound shape, skeleton and match.

DISKEL_FUZZ sets the number of cases.
"""

import json
import os

import numpy as np
import pytest
import shapely

from diskel import DiskelError, match, read_shapes, skeletonize

CASES = int(os.environ.get("DISKEL_FUZZ", "100"))
BATCH = 50
MEASURES = ("both", "skeleton", "outline")


def awkward_image(rng):
    side, cell = rng.integers(1, 90, 2), rng.integers(1, 6)
    y, x = np.indices(side)
    radius, angle = np.hypot(x - side[1] / 2, y - side[0] / 2), np.arctan2(y - side[0] / 2, x - side[1] / 2)
    makers = [
        lambda: rng.random(side) < rng.random(),
        lambda: (x // cell + y // cell) % 2 == 0,
        lambda: np.sin(radius / cell + rng.integers(3) * angle) > rng.uniform(-1, 1),
        lambda: np.abs(x * rng.normal() + y * rng.normal()) % 17 < 1,
        lambda: np.abs(radius - side.min() / 3) < cell / 2,
        lambda: (x % (cell + 1) == 0) | (y == 0),
        lambda: rng.integers(-2, rng.integers(1, 300), (*side, rng.integers(1, 6))).astype(rng.choice([*"bBhHfd"])),
        lambda: rng.integers(0, rng.integers(1, 20), side).repeat(cell, 0).repeat(cell, 1),
        lambda: np.cos(radius / cell) * 10.0 ** rng.integers(-300, 300),
    ]
    return makers[rng.integers(len(makers))]()


def awkward_outline(rng):
    count, thin = rng.integers(3, 60), 10.0 ** rng.uniform(-9, 0)
    turns = np.linspace(0, 2 * np.pi, 2 * count, endpoint=False)
    circle, winding = np.c_[np.cos(turns), np.sin(turns)], np.linspace(1, 4 * count, 40 * count)
    walk = rng.normal(size=(count, 2)).cumsum(axis=0)
    makers = [
        lambda: rng.integers(0, 8, (count, 1, 2)),
        lambda: rng.random((count, 2)) * 10.0 ** rng.integers(-200, 30),
        lambda: walk + 10.0 ** rng.integers(0, 17),
        lambda: circle * (1, thin) @ rng.normal(size=(2, 2)),
        lambda: circle * np.tile([1, thin], count)[:, None],
        lambda: shapely.LineString(walk).buffer(thin),
        lambda: shapely.LineString(np.c_[winding * np.cos(winding), winding * np.sin(winding)]).buffer(3 * thin),
        lambda: shapely.MultiPoint(walk).buffer(rng.uniform(0.05, 1)) | shapely.LineString(walk).buffer(thin / 9),
        lambda: shapely.Polygon(circle) - shapely.box(-0.9, 0, 2, thin),
        lambda: shapely.GeometryCollection(list(shapely.polygons(rng.integers(0, 9, (count // 9 + 1, 4, 2))))),
    ]
    return makers[rng.integers(len(makers))]()


def check_skeleton(shape):
    assert shape.polygon.is_valid
    assert 0 < shape.polygon.area < np.inf
    skeleton = skeletonize(shape)
    json.dumps(skeleton.to_dict(), allow_nan=False)
    assert 1 <= len(skeleton.centers) <= 2
    rounding = 1e-12 * np.abs(shape.polygon.bounds).max()
    rounding += 1e-3 * skeleton.outline.cell  # the width of a seam
    filled = shapely.Polygon(shape.polygon.exterior)  # A seam may cross a pinhole.
    assert all(filled.distance(shapely.Point(limb.tip)) <= rounding for limb in skeleton.branches)
    assert all(part.polygon.is_valid for part in skeleton.parts)
    return skeleton


@pytest.mark.parametrize("start", range(0, CASES, BATCH))
@pytest.mark.filterwarnings("ignore::diskel.errors.InputWarning")
def test_awkward_shapes(start):
    wedge, read = skeletonize([(0, 0), (9, 1), (2, 4)]), 0
    for seed in range(start, start + BATCH):
        rng = np.random.default_rng(seed)
        source = (awkward_image if seed % 2 else awkward_outline)(rng)
        try:
            shape = read_shapes(source)[0]
        except DiskelError:
            continue
        print("seed", seed)
        skeleton, read = check_skeleton(shape), read + 1
        other = skeleton if seed % 5 == 0 else wedge
        found = match(skeleton, other, measure=MEASURES[seed % 3])
        assert 0 <= found.score <= 1
        assert 0 <= found.distance < (1e-6 if other is skeleton else np.inf)
    assert read > BATCH / 2
