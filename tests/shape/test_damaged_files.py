"""A damaged file gives a valid shape or one of our errors. DISKEL_FUZZ sets the number of cases."""

import json
import os
import warnings

import numpy as np
import pytest
import shapely
from PIL import Image
from roifile import ImagejRoi

from diskel import DiskelError, read_shapes

CASES = int(os.environ.get("DISKEL_FUZZ", "150"))


def is_read(source):
    try:
        shapes = read_shapes(source)
    except DiskelError as error:
        assert "cannot be read (" not in str(error)  # the last resort, for what no reader foresaw  # noqa: PT017
        return False
    for shape in shapes:
        assert shape.polygon.is_valid
        assert 0 < shape.polygon.area < np.inf
    return True


@pytest.mark.parametrize(
    "suffix",
    [".png", ".gif", ".tif", ".jpg", ".bmp", ".npy", ".json", ".csv", ".wkt", ".svg", ".tps", ".txt", ".roi", ".npz"],
)
def test_damaged_files(tmp_path, suffix):
    path = tmp_path / f"damaged{suffix}"
    mask = np.pad(np.tri(12, dtype=bool), 4)
    coco = [{"segmentation": [[0, 0, 9, 0, 9, 9]]}, {"segmentation": {"size": [40, 4], "counts": "[1S14N42J"}}]
    texts = {".json": json.dumps(coco), ".csv": "x;y\n0;0\n9,5;0\n9;9\n0;8\n", ".wkt": shapely.box(0, 0, 19, 19).wkt}
    texts[".svg"] = '<svg><g transform="scale(2)"><path d="M0 0H9Q9 9 0 9Z"/><circle r="4"/></g></svg>'
    texts |= {".tps": "LM=0\nCURVES=1\nPOINTS=3\n0 0\n9 0\n9 9\nID=0\n", ".txt": "0,0,9,0,9,9\n0,0,9,0,9,9,0,9\n"}
    if suffix in texts:
        path.write_text(texts[suffix])
    elif suffix in (".npy", ".npz"):
        (np.save if suffix == ".npy" else np.savez)(path, mask)
    elif suffix == ".roi":
        ImagejRoi.frompoints([(0, 0), (9, 0), (9, 9)]).tofile(path)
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
