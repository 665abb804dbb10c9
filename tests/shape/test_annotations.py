import base64
import io

import numpy as np
import pytest
import shapely
from PIL import Image

from diskel import read_files, read_shape, read_shapes
from diskel.errors import InputError, InputWarning, LimitError

RING = shapely.box(0, 0, 10, 10) - shapely.box(2, 2, 4, 4)
TRIANGLE = [[0.5, 0], [8, 0], [8, 6]]


def areas(source):
    return {shape.name: shape.polygon.area for shape in read_shapes(source)}


def test_coco(saved):
    annotations = [
        {
            "id": 7,
            "image_id": 1,
            "category_id": 3,
            "segmentation": [[0, 0, 4, 0, 4, 5, 0, 5], [4, 0, 6, 0, 6, 5, 4, 5]],
        },
        {"id": 8, "image_id": 1, "category_id": 3, "segmentation": [], "bbox": [0, 0, 4, 4]},
        {"id": 9, "image_id": 1, "category_id": 4, "segmentation": {"size": [20, 30], "counts": [40, 60, 500]}},
    ]
    categories = [{"id": 3, "name": "cat"}, {"id": 4, "name": "dog"}]
    path = saved(
        {"images": [{"id": 1, "height": 20, "width": 30}], "annotations": annotations, "categories": categories}
    )
    assert areas(path) == {"cat-7": 30, "dog-9": 59.5}
    cat, dog = read_shapes(path)
    assert cat.mask.shape == (20, 30)
    assert dog.mask[:, 2:5].all()
    with pytest.raises(InputError, match=r"several annotations.*read_shapes"):
        read_shape(path)


@pytest.mark.parametrize("counts", [[43, 35, 4, 33, 8, 35, 2], "[1S14N42J", b"[1S14N42J"])
def test_run_lengths_go_down_the_columns(counts):
    expected = np.zeros((40, 4), bool)
    expected[3:38, 1] = expected[2:35, 2] = expected[3:38, 3] = True
    np.testing.assert_array_equal(read_shape({"size": [40, 4], "counts": counts}).mask, expected)


def test_labelme(saved):
    png = io.BytesIO()
    Image.new("1", (4, 3), 1).save(png, "PNG")
    shapes = [
        {"label": "sail", "points": TRIANGLE, "shape_type": "polygon", "group_id": None},
        {"label": "eye", "points": [[1, 1]], "shape_type": "point"},
        {"label": "box", "points": [[9, 9], [5, 4]], "shape_type": "rectangle", "group_id": 1},
        {"label": "box", "points": [[8, 4], [11, 9]], "shape_type": "rectangle", "group_id": 1},
        {"label": "sun", "points": [[9, 9], [12, 13]], "shape_type": "circle"},
        {
            "label": "spot",
            "points": [[5, 6], [8, 8]],
            "shape_type": "mask",
            "mask": base64.b64encode(png.getvalue()).decode(),
        },
    ]
    path = saved({"shapes": shapes, "imageHeight": 20, "imageWidth": 30})
    assert areas(path) == pytest.approx({"sail-0": 22.5, "box-2": 30, "sun-4": 25 * np.pi, "spot-5": 11.5}, rel=1e-3)
    assert read_shapes(path)[-1].mask[6:9, 5:9].all()


def test_geojson(saved):
    geometries = [RING, shapely.Point(1, 1), shapely.LineString(TRIANGLE), shapely.MultiPolygon([(TRIANGLE, [])]), None]
    features = [
        {"type": "Feature", "properties": {"Name": "lake"}, "geometry": geometry and geometry.__geo_interface__}
        for geometry in geometries
    ]
    found = areas(saved({"type": "FeatureCollection", "features": features}))
    assert found == pytest.approx({"lake-0": 96, "lake-3": 22.5}, rel=0.01)
    assert read_shape(saved(features[0], "one.geojson"), coordinates="pixels").polygon.equals(RING)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", TRIANGLE),
        ("a.json", {"Points": [{"X": x, "Y": y} for x, y in TRIANGLE]}),
        ("a.json", [{"segmentation": [1, 0.5, 8.5, 0.5, 8.5, 6.5]}]),
        ("a.wkt", "SRID=0;polygon ((0.5 0,\r\n 8 0, 8 6, 0.5 0))\r\n"),
        ("a.txt", "POLYGON Z ((0.5 0 1, 8 0 1, 8 6 1, 0.5 0 1))"),
        ("a.txt", "8\t6\n8\t0\n0.5\t0\n"),
        ("a.CSV", "\ufeffSail\r\n\r\nX;Y\r\n0,5;0\r\n8;0\r\n;\r\n8;6\r\n"),
        ("a.csv", "id,y,x\n1,0,0.5\n2,0,8\n3,6,8\n"),
        ("a.csv", "row,col\n0,0.5\n0,8\n6,8\n"),
    ],
)
def test_outline_files(saved, name, content):
    shape = read_shape(saved(content, name))
    assert shape.name == "a"
    assert shape.polygon.equals(shapely.Polygon(TRIANGLE))


def test_several_outlines_in_one_text(saved):
    assert areas(saved(f"{RING.wkt}\n\n{shapely.Polygon(TRIANGLE).wkt}\n", "a.wkt")) == {"a-0": 96, "a-1": 22.5}
    rows = "".join(f"{scale},{x * scale},{y * scale}\n" for scale in (1, 2) for x, y in TRIANGLE)
    assert areas(saved(f"object,x,y\n{rows}", "a.csv")) == {"a-1": 22.5, "a-2": 90}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", {"title": "cats"}, "not COCO, LabelMe"),
        ("a.json", {"annotations": []}, "no outline or mask"),
        ("a.json", {"annotations": [3]}, "malformed"),
        ("a.json", {"shapes": [{"label": "cat"}]}, "annotation 0: it is malformed: 'points' is missing"),
        ("a.json", {"size": [4, 4], "counts": [3, 4]}, "do not add up"),
        ("a.json", {"size": [4, 4], "counts": [-3, 19]}, "malformed"),
        ("a.wkt", "POLYGON ((0 0, 1 1", "not valid WKT"),
        ("a.csv", "x,y\n0,0\n1,oops\n2,2\n", "line 3: column y"),
        ("a.csv", "n/a,0\n9,0\n9,9\n0,9\n", "line 1: column 1: a number is missing"),
        ("a.csv", "name,x,y\nCat,0,0\ncat,9,0\ncat,9,9\ncat,0,9\n", "line 2: .* 'Cat' has under 3 points"),
        ("a.json", {"segmentation": [[None, 0, 9, 0, 9, 9]]}, "null, NaN or infinite"),
        ("a.csv", "x,y\n0,0\n1,1\n", "3 points or more"),
    ],
)
def test_errors_name_the_file_once(saved, name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read_shape(saved(content, name))
    assert str(caught.value).count(name) == 1


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.json", {"size": [10**6, 10**6], "counts": [10**12]}), ("a.wkt", "GEOMETRYCOLLECTION (" * 10_000)],
    ids=["pixels", "nesting"],
)
def test_limits(saved, name, content):
    with pytest.raises(LimitError):
        read_shape(saved(content, name))


def test_a_coco_polygon_covers_the_same_pixels_as_its_runs():
    polygon = read_shape({"segmentation": [[2, 2, 6, 2, 6, 6, 2, 6]]})
    assert polygon.polygon.bounds == read_shape({"size": [8, 8], "counts": [18, *[4] * 7, 18]}).polygon.bounds


@pytest.mark.parametrize(
    "bad",
    [
        None,
        {"segmentation": [[0, 0, 9, 0, 9]]},
        {"segmentation": [[0, 0, 9, float("nan"), 9, 9]]},
        {"segmentation": 3},
        {"segmentation": {"size": ["?", 4], "counts": [4]}},
    ],
)
@pytest.mark.parametrize("place", [0, 1])
def test_a_crowd_is_no_object_and_a_bad_record_costs_only_itself(saved, bad, place):
    good = {"segmentation": [[0, 0, 9, 0, 9, 9]]}
    annotations = [good, good | {"iscrowd": 1}, good | {"iscrowd": 0}]
    annotations.insert(place, bad)
    for document in ({"annotations": annotations, "images": [{"id": 1, "height": "?"}]}, annotations):
        folder = read_files(saved(document))
        assert len(folder.shapes) == 2
        assert [f"scene.json: annotation {place}: " in str(failure) for failure in folder.failures] == [True]
    with pytest.warns(InputWarning, match=f"annotation {place}"):
        assert len(read_shapes(saved(annotations))) == 2


def test_labelme_reserves_labels_and_an_unknown_type_is_reported(saved):
    shapes = [{"label": label, "points": TRIANGLE} for label in ("leaf", "__ignore__", "_background_")]
    folder = read_files(saved({"shapes": [*shapes, {"label": "box", "points": TRIANGLE, "shape_type": "cuboid"}]}))
    assert folder.labels == ["leaf"]
    assert "'cuboid'" in str(*folder.failures)
