import csv
import io
import math

import numpy as np
import pandas as pd
import pytest
import shapely
import tifffile
from PIL import Image
from shapely import affinity
from skimage.measure import regionprops

import diskel
from diskel.cli import main
from diskel.errors import InputError
from diskel.samples import figure


def first_row(table):
    return pd.DataFrame(table).iloc[0]


@pytest.mark.parametrize("kind", ["cat", "scissors"])
def test_region_measures_are_those_of_scikit_image(kind):
    mask = figure(kind, turn=20).shape.mask
    row, [region] = first_row(diskel.measurements([mask])), regionprops(mask.astype(int))
    for name in ("area", "axis_major_length", "axis_minor_length", "eccentricity", "feret_diameter_max", "solidity"):
        assert row[name] == pytest.approx(getattr(region, name), rel=0.015), name
    assert (row.centroid_y, row.centroid_x) == pytest.approx(region.centroid, abs=0.1)
    assert row.axis_angle % 180 == pytest.approx((90 - math.degrees(region.orientation)) % 180, abs=0.3)
    assert row.holes == 1 - region.euler_number


def test_pixel_steps_do_not_lengthen_the_perimeter():
    row = first_row(diskel.measurements(np.hypot(*np.indices((130, 130)) - 64.3) < 60))
    assert row.perimeter == pytest.approx(120 * math.pi, rel=0.015)
    assert row.circularity == pytest.approx(1, abs=0.03)


def test_a_box_in_the_users_units():
    row = first_row(diskel.measurements([affinity.rotate(shapely.box(0, 0, 80, 20), 25)], pixel_size=0.5))
    assert (row.area, row.perimeter, row.feret_diameter_min) == pytest.approx((400, 100, 10))
    assert (row.axis_angle, row.solidity, row.centroid_x, row.limbs, row.tips) == pytest.approx((25, 1, 20, 0, 2))


def test_rows_of_parts_follow_the_parts():
    skeletons = diskel.skeletonize_all([figure("fish"), figure("person")])
    table = pd.DataFrame(diskel.measurements(skeletons, 2, parts=True))
    for row in table.itertuples():
        parts = skeletons[row.shape].parts
        part = parts[row.part]
        assert part.parent is (None if row.parent < 0 else parts[row.parent])
        assert (row.length, row.width, row.angle, row.tip_y) == (
            2 * part.length,
            2 * part.width,
            part.angle,
            2 * part.tip[1],
        )
    assert table.groupby("shape").area.sum().tolist() == pytest.approx(diskel.measurements(skeletons, 2)["area"])


def test_no_shapes_give_empty_columns():
    assert pd.DataFrame(diskel.measurements([])).shape == (0, 19)


@pytest.mark.parametrize("size", [0, -1, math.nan, "2", None])
def test_a_pixel_size_is_a_length(size):
    with pytest.raises(InputError, match="pixel_size must be a number above 0"):
        diskel.measurements([], size)


def test_the_commands_give_the_same_table_and_labels(tmp_path, capsys):
    masks = [figure(kind).shape.mask for kind in ("hand", "scissors")]
    paths = [str(tmp_path / f"{number}.png") for number in range(2)]
    for mask, path in zip(masks, paths, strict=True):
        Image.fromarray(mask).save(path)
    assert main(["measure", *paths, "--parts", "--pixel-size", "0.5", "--no-holes", "--csv"]) == 0
    rows = [*csv.DictReader(io.StringIO(capsys.readouterr().out))]
    expected = diskel.measurements(diskel.skeletonize_all(masks, holes=False), 0.5, parts=True)
    assert [float(row["length"]) for row in rows] == expected["length"].tolist()

    labels = [diskel.skeletonize(mask).label_image() for mask in masks]
    for _ in range(2):
        assert main(["skeleton", *paths, "--part-image", str(tmp_path / "parts.tif")]) == 0
        assert main(["skeleton", paths[0], "--part-image", str(tmp_path / "parts.png")]) == 0
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "parts.tif", key=1), labels[1])
    with Image.open(tmp_path / "parts.png") as image:
        np.testing.assert_array_equal(image, labels[0])
    assert main(["skeleton", *paths, "--part-image", str(tmp_path / "parts.png")]) == 1
    assert "a page for each of the 2 shapes" in capsys.readouterr().err
