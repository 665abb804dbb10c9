"""Whatever comes in, the result is a valid shape or one of our errors. DISKEL_FUZZ sets the number of cases."""

import json
import os
import warnings

import numpy as np
import pytest
import shapely
from PIL import Image

from diskel import DiskelError, read_shapes

CASES = int(os.environ.get("DISKEL_FUZZ", "150"))


def awkward(rng):
    side, count = rng.integers(1, 90, 2), rng.integers(3, 60)
    y, x = np.indices(side)
    radius, angle = np.hypot(x - side[1] / 2, y - side[0] / 2), np.arctan2(y - side[0] / 2, x - side[1] / 2)
    cell = rng.integers(1, 6)
    makers = [
        lambda: rng.random(side) < rng.random(),
        lambda: (x // cell + y // cell) % 2 == 0,
        lambda: np.sin(radius / cell + rng.integers(3) * angle) > rng.uniform(-1, 1),
        lambda: np.abs(x * rng.normal() + y * rng.normal()) % 17 < 1,
        lambda: rng.integers(-2, rng.integers(1, 300), (*side, rng.integers(1, 6))).astype(rng.choice([*"bBhHfd"])),
        lambda: (
            rng.integers(0, rng.integers(1, 300), side).repeat(cell, 0).repeat(cell, 1).astype(rng.choice([*"bBqf"]))
        ),
        lambda: np.cos(radius / cell) * 10.0 ** rng.integers(-300, 300),
        lambda: rng.integers(0, 8, (count, 1, 2)),
        lambda: rng.random((count, 2)) * 10.0 ** rng.integers(-200, 30),
        lambda: rng.normal(size=(count, 2)).cumsum(axis=0) + 10.0 ** rng.integers(0, 17),
        lambda: shapely.GeometryCollection(list(shapely.polygons(rng.integers(0, 9, (cell, 4, 2))))),
    ]
    return makers[rng.integers(len(makers))]()


def is_read(source):
    try:
        shapes = read_shapes(source)
    except DiskelError:
        return False
    for shape in shapes:
        assert shape.polygon.is_valid
        assert 0 < shape.polygon.area < np.inf
    return True


def test_awkward_shapes():
    assert sum(is_read(awkward(np.random.default_rng(seed))) for seed in range(CASES)) > CASES / 2


@pytest.mark.parametrize("suffix", [".png", ".gif", ".tif", ".jpg", ".bmp", ".npy", ".json", ".csv", ".wkt"])
def test_damaged_files(tmp_path, suffix):
    path = tmp_path / f"damaged{suffix}"
    mask = np.pad(np.tri(12, dtype=bool), 4)
    coco = [{"segmentation": [[0, 0, 9, 0, 9, 9]]}, {"segmentation": {"size": [40, 4], "counts": "[1S14N42J"}}]
    texts = {".json": json.dumps(coco), ".csv": "x;y\n0;0\n9,5;0\n9;9\n0;8\n", ".wkt": shapely.box(0, 0, 19, 19).wkt}
    if suffix in texts:
        path.write_text(texts[suffix])
    elif suffix == ".npy":
        np.save(path, mask)
    else:
        pages = {"save_all": True, "append_images": [Image.fromarray(mask.T)]} if suffix in (".gif", ".tif") else {}
        Image.fromarray(mask).save(path, **pages)
    assert is_read(path)

    whole = np.frombuffer(path.read_bytes(), np.uint8)
    rng = np.random.default_rng(0)
    for _ in range(CASES // 5):
        content = whole[: rng.integers(1, len(whole)) if rng.random() < 0.2 else None].copy()
        content[rng.integers(len(content), size=2)] = rng.choice(whole), rng.integers(128)
        path.write_bytes(content.tobytes())
        with warnings.catch_warnings(action="ignore"):
            is_read(path)
