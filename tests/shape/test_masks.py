import pickle

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage
from skimage import measure

from diskel import Shape, read_shape
from diskel.errors import InputError, LimitError
from diskel.samples import figure
from diskel.shape import rasterize

masks = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=14), fill=st.nothing()).filter(np.any)


def block(*boxes, size=120):
    mask = np.zeros((size, size), bool)
    for left, top, right, bottom in boxes:
        mask[top:bottom, left:right] ^= True
    return mask


def test_an_empty_mask_is_refused():
    with pytest.raises(InputError, match="the mask is empty"):
        read_shape(np.zeros((9, 9), bool))


def test_a_full_mask_is_closed_along_the_frame():
    shape = read_shape(np.ones((4, 7), bool))
    assert shape.polygon.bounds == (-0.5, -0.5, 6.5, 3.5)
    assert shape.mask.all()


@given(masks)
def test_any_mask_gives_one_valid_polygon_and_is_left_alone(mask):
    before = mask.copy()
    polygon = read_shape(mask, pieces="join").polygon
    assert polygon.is_valid
    assert polygon.exterior.is_ccw
    assert not any(hole.is_ccw for hole in polygon.interiors)
    assert mask.flags.writeable
    np.testing.assert_array_equal(mask, before)


@given(masks)
def test_one_piece_is_the_marching_squares_outline(mask):
    pieces, _ = ndimage.label(mask, np.ones((3, 3)))
    piece = pieces == 1
    rings = measure.find_contours(np.pad(piece, 1), 0.5, fully_connected="high")
    expected = shapely.build_area(shapely.MultiLineString([ring[:, ::-1] - 1 for ring in rings]))
    shape = read_shape(piece)
    assert shape.polygon.equals(expected)
    np.testing.assert_array_equal(shape.mask, piece)


@pytest.mark.parametrize("line", [np.eye(300, dtype=bool), np.ones((1, 300), bool), np.ones((1, 1), bool)])
def test_hairlines_survive(line):
    np.testing.assert_array_equal(read_shape(line).mask, line)


def test_holes_stay_but_specks_and_pinholes_go():
    clean = block((10, 10, 90, 90), (40, 40, 50, 50))
    dirty = clean ^ block((20, 20, 22, 22), (92, 50, 94, 52), (110, 110, 116, 116))
    np.testing.assert_array_equal(read_shape(dirty).mask, clean)


def test_a_loose_head_gets_back_its_whole_neck():
    whole = figure("person", size=80).shape.mask
    cut = whole.copy()
    cut[int(figure("person", size=80).joints["neck"][1]) - 2] = False
    assert ndimage.label(cut)[1] == 2
    np.testing.assert_array_equal(read_shape(cut).mask, whole)


def test_large_pieces_are_bridged_however_far():
    polygon = read_shape(block((0, 0, 30, 30), (100, 100, 115, 115))).polygon
    assert polygon.bounds == (-0.5, -0.5, 114.5, 114.5)
    assert polygon.area == pytest.approx(30**2 + 15**2 + 0.03 * 30 * 100, rel=0.01)


def test_an_island_keeps_its_own_hole():
    rings = block((0, 0, 100, 100), (10, 10, 90, 90), (30, 30, 70, 70), (40, 40, 60, 60))
    shape = read_shape(rings)
    assert len(shape.polygon.interiors) == 2
    assert shape.mask[rings].all()


def test_turning_mirroring_and_scale_change_no_rule():
    mask = block((10, 10, 70, 70), (72, 20, 82, 30), (100, 100, 106, 106), (20, 20, 22, 22), (40, 40, 48, 48))
    area = read_shape(mask).polygon.area
    assert read_shape(np.rot90(mask)).polygon.area == pytest.approx(area, rel=1e-4)
    assert read_shape(mask[::-1]).polygon.area == pytest.approx(area, rel=1e-4)
    assert read_shape(mask.repeat(5, 0).repeat(5, 1)).polygon.area == pytest.approx(25 * area, rel=0.002)


def test_a_fine_checkerboard_is_one_square():
    assert read_shape(np.indices((500, 500)).sum(axis=0) % 2 == 0).mask[1:-1, 1:-1].all()


def test_a_tiny_shape_stands_out_from_a_crowd_of_specks():
    clean = block((300, 200, 306, 206), size=500)
    specks = (np.random.default_rng(0).random(clean.shape) < 0.01) & ~ndimage.binary_dilation(clean, iterations=3)
    np.testing.assert_array_equal(read_shape(clean | specks).mask, clean)


def test_a_field_of_dots_is_past_the_limit():
    dots = np.zeros((300, 300), bool)
    dots[::3, ::3] = True
    with pytest.raises(LimitError, match="10,000 loose pieces"):
        read_shape(dots, pieces="join")


@given(st.integers(0, 2**32))
def test_rasterize_agrees_with_shapely(seed):
    polygon = read_shape(shapely.Polygon(np.random.default_rng(seed).uniform(-5, 25, (7, 2)))).polygon
    y, x = np.indices((20, 18))
    np.testing.assert_array_equal(rasterize(polygon, (20, 18), (1, -2)), shapely.contains_xy(polygon, x + 1, y - 2))


def test_the_mask_of_an_outline_covers_it_all():
    shape = Shape(shapely.box(-3.5, 1.5, 2.5, 4.5))
    assert shape.origin == (-4, 0)
    assert shape.mask.sum() == 18
    with pytest.raises(LimitError, match="scale it down"):
        _ = Shape(shapely.box(0, 0, 1e6, 1e6)).mask


def test_a_shape_is_a_value():
    shape = read_shape(block((1, 1, 9, 9)), name="square")
    assert read_shape(shape) is shape
    assert pickle.loads(pickle.dumps(shape)) == shape
    with pytest.raises(AttributeError):
        shape.name = "round"
    with pytest.raises(InputError, match="call read_shape"):
        Shape(shapely.Point(0, 0))
