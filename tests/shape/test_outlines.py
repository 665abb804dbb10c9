import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from diskel import read_shape, read_shapes
from diskel.errors import InputError, LimitError

SQUARE = np.array([(0, 0), (10, 0), (10, 10), (0, 10)])
BOX = shapely.box(0, 0, 10, 10)


@pytest.mark.parametrize(
    "source",
    [
        SQUARE,
        SQUARE[::-1].astype("f4"),
        SQUARE.tolist(),
        SQUARE[[0, 1, 1, 2, 3, 0]],
        SQUARE[:, None].astype("i4"),
        (SQUARE[:, None],),
        SQUARE[None],
        BOX.exterior,
        shapely.force_3d(BOX),
        shapely.MultiPolygon([BOX, shapely.box(50, 50, 50.1, 50.1)]),
        BOX.wkt,
        np.c_[SQUARE, [7] * 4],
        [{"x": x, "y": y} for x, y in SQUARE.tolist()],
    ],
)
def test_forms_of_an_outline(source):
    polygon = read_shape(source).polygon
    assert polygon.equals(BOX)
    assert polygon.exterior.is_ccw
    assert not polygon.has_z


def test_both_loops_of_a_figure_of_eight_stay():
    assert read_shape(SQUARE[[0, 2, 1, 3]] * 1.0).polygon.area == pytest.approx(50, rel=0.001)


def test_a_pixel_contour_keeps_a_hairline_tail():
    contour = np.array([(0, 0), (10, 0), (10, 5), (30, 5), (10, 5), (10, 10), (0, 10)])
    assert read_shape(contour[:, None]).mask[5, 1:31].all()


def test_a_stack_of_outlines_in_bytes():
    assert [shape.polygon.area for shape in read_shapes(np.array([SQUARE, 2 * SQUARE, 3 * SQUARE], "u1"))] == [
        100,
        400,
        900,
    ]


def test_a_list_of_contours_is_several_shapes():
    contours = (SQUARE[:, None], SQUARE[:1, None], 2 * SQUARE[:3, None])
    assert [shape.polygon.area for shape in read_shapes(contours)] == [100, 200]
    with pytest.raises(InputError, match="call read_shapes"):
        read_shape(contours)


def test_contours_of_pixels_that_were_joined_end_to_end():
    stairs = [(step + down, step) for step in range(12) for down in (0, 1)]
    contour = np.array([*stairs, (40, 11), (40, 30), (0, 30)])
    both = np.vstack([contour, 2 * contour + (9, 4)])[:, None]
    area = shapely.Polygon(contour).area
    assert [shape.polygon.area for shape in read_shapes(both)] == [area, 4 * area]


@given(st.integers(0, 2**32), st.integers(3, 30), st.sampled_from([1e-9, 1, 1e12]))
def test_scribbles_are_repaired_alike_at_any_scale(seed, count, scale):
    points = np.random.default_rng(seed).random((count, 2))
    polygon = read_shape(shapely.Polygon(points * scale)).polygon
    assert polygon.is_valid
    assert polygon.area / scale**2 == pytest.approx(read_shape(shapely.Polygon(points)).polygon.area, rel=1e-3)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([(0, 0), (0.1, 0.1), (0.3, 0.3)], "encloses no area"),
        ([(0, 0), (1, np.nan), (2, 0)], "NaN"),
        (np.random.default_rng(0).random((2, 30)), r"shape \(n, 2\)"),
        (shapely.Point(1, 2), "encloses no area"),
        (shapely.Polygon(), "encloses no area"),
        ([], "neither an image nor"),
        ([[1, 2], [3]], "cannot be read as an array"),
        (None, "give a path"),
    ],
)
def test_bad_outlines(source, message):
    with pytest.raises(InputError, match=message):
        read_shape(source)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (np.zeros((1_000_001, 2)), "outline points"),
        (SQUARE * 1e200, "coordinates"),
        (SQUARE * 1e-100, "scale it up"),
        (np.random.default_rng(0).random((5000, 2)), "are its points in order"),
        (np.random.default_rng(0).random((50_000, 2)), "limit"),
    ],
)
def test_limits(points, message):
    with pytest.raises(LimitError, match=message):
        read_shape(points)
