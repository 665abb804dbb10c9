import pickle

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from skimage import data as photos
from skimage.transform import SimilarityTransform, warp

import diskel
from diskel.errors import InputError
from diskel.shape import rasterize

KEY = shapely.Polygon([(0, 0), (100, 0), (100, 30), (80, 30), (80, 18), (40, 22), (34, 60), (0, 50)])
TRIANGLE = shapely.Polygon([(0, 0), (100, 0), (50, 80)])
DISC = shapely.Point(0, 0).buffer(24)


def placing(x, y, scale=1.0, turn=0.0, about=(45, 22)):
    moved = SimilarityTransform(translation=np.negative(about))
    return moved + SimilarityTransform(scale=scale, rotation=np.radians(turn), translation=(x, y))


def painted(ground, polygon, move=None, colour=(40, 160, 90)):
    """The ground with a polygon on it, each pixel coloured by the share of it that is covered."""
    height, width = ground.shape[:2]
    fine = shapely.transform(polygon, lambda xy: 4 * (xy if move is None else move(xy)) + 1.5)
    cover = rasterize(fine, (4 * height, 4 * width)).reshape(height, 4, width, 4, 1).mean(axis=(1, 3))
    return np.rint(ground + cover * (np.array(colour) - ground)).astype(np.uint8)


def plain(width=260, height=220):
    return np.full((height, width, 3), 220, np.uint8)


def miss(instance, move, polygon=KEY):
    corners = shapely.get_coordinates(polygon)
    return np.hypot(*(instance.transform(corners) - move(corners)).T).max()


@pytest.fixture(scope="module")
def key():
    return diskel.Template(KEY)


@settings(max_examples=15)
@given(st.floats(120, 140), st.floats(100, 120), st.floats(0.7, 1.4), st.floats(-180, 180))
def test_a_clean_instance_is_placed_below_a_pixel(key, x, y, scale, turn):
    move = placing(x, y, scale, turn)
    (found,) = diskel.find(key, painted(plain(), KEY, move))
    assert miss(found, move) < 0.3
    assert abs((found.turn - turn + 180) % 360 - 180) < 0.3
    assert found.scale == pytest.approx(scale, rel=0.005)
    assert found.score > 0.85
    assert found.polygon.hausdorff_distance(shapely.transform(KEY, move)) < 0.3
    np.testing.assert_allclose(found.center, move([key.center])[0], atol=0.3)


@pytest.mark.parametrize("name", ["astronaut", "coffee", "brick", "gravel"])
def test_a_partly_hidden_shape_is_found_in_a_photo_that_alone_gives_none(key, name):
    photo = np.asarray(Image.fromarray(getattr(photos, name)()).convert("RGB"))[:360, :400]
    move = placing(210, 170, 1.2, 130)
    scene = painted(painted(photo, KEY, move), shapely.Point(55, 5).buffer(24), move, (200, 40, 200))
    (found,) = diskel.find(key, scene)
    assert miss(found, move) < 1
    assert 0.6 < found.score < 0.9
    assert diskel.find(key, photo) == []


def test_every_one_of_many_instances_is_given_once_best_first(key):
    random, scene = np.random.default_rng(0), plain(700, 560)
    places = np.mgrid[45:700:68, 45:560:68].reshape(2, -1).T
    keys = [shapely.transform(KEY, placing(*place, 0.5, random.uniform(0, 360), key.center)) for place in places]
    found = diskel.find(key, many(scene, keys), (0.4, 0.6))
    assert sorted(tuple(each.center.round()) for each in found) == sorted(map(tuple, places))
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)


def many(scene, polygons):
    for polygon in polygons:
        left, top = np.floor(polygon.bounds[:2]).astype(int).clip(0)
        part = np.s_[top : top + 70, left : left + 70]
        scene[part] = painted(scene[part], polygon, SimilarityTransform(translation=(-left, -top)))
    return scene


def test_overlapping_instances_and_those_of_other_octaves_are_all_found(key):
    moves = placing(130, 130, 2, 10), placing(150, 125, 1, 100), placing(300, 220, 0.45, -60)
    scene = plain(360, 280)
    for move, colour in zip(moves, [(0, 0, 150), (200, 0, 0), (0, 0, 0)], strict=True):
        scene = painted(scene, KEY, move, colour)
    found = sorted(diskel.find(key, scene, (0.3, 3)), key=lambda each: -each.scale)
    assert [miss(*pair) < 1 for pair in zip(found, moves, strict=True)] == [True] * 3


def test_instances_on_the_seams_of_a_long_picture_are_found_once():
    places = np.arange(30, 4000, 37)
    scene = many(plain(4040, 60), [shapely.Point(x, 30).buffer(12) for x in places])
    np.testing.assert_allclose(sorted(each.center[0] for each in diskel.find(DISC, scene, 0.5, 0)), places, atol=0.3)


@pytest.mark.parametrize("turn", [10, 82, 154, 226, 298])
def test_a_star_with_one_arm_a_little_longer_is_found_at_its_own_turn(turn):
    corners = np.array([63, 25, 60, 25, 60, 25, 60, 25, 60, 25]) * np.exp(2j * np.pi * np.arange(10) / 10)
    star = shapely.Polygon(corners.reshape(-1, 1).view(float))
    (found,) = diskel.find(star, painted(plain(), star, placing(130, 110, 1.1, turn, (0, 0))))
    assert found.turn % 360 == pytest.approx(turn, abs=0.3)


def test_a_corner_of_a_larger_triangle_is_no_triangle():
    scene = painted(plain(400, 330), TRIANGLE, placing(40, 40, 3.2, about=(0, 0)))
    assert diskel.find(TRIANGLE, scene) == []
    assert len(diskel.find(TRIANGLE, scene, (0.7, 3.5))) == 1


def test_lines_that_run_on_past_its_corners_are_no_square_unless_it_is_whole():
    square, lines = shapely.box(0, 0, 80, 80), plain(300, 300)
    lines[100:180] = 60
    lines[:, :100] //= 2
    assert diskel.find(square, lines) == []
    lines[:, 180:] //= 2
    np.testing.assert_allclose(diskel.find(square, lines)[0].center, (139.5, 139.5), atol=0.1)


def test_turn_and_scale_stay_within_their_bounds(key):
    scene = painted(plain(), KEY, placing(130, 110, 1, 40))
    assert diskel.find(key, scene, max_turn=20) == diskel.find(key, scene, (1.3, 1.5)) == []
    assert diskel.find(key, scene, max_turn=45)[0].turn == pytest.approx(40, abs=0.3)
    (found,) = diskel.find(key, painted(plain(), KEY, placing(130, 110, 1.005, 0.3)), 1, 0)
    assert (found.scale, found.turn) == pytest.approx((1, 0), abs=1e-9)


def test_each_form_of_a_shape_gives_places_in_its_own_coordinates(tmp_path):
    polygon = shapely.transform(KEY, lambda xy: xy + 10.5)
    move, mask = placing(130, 110, 1.1, 75, (55, 32)), rasterize(polygon, (80, 120))
    scene = painted(plain(), polygon, move)
    Image.fromarray(~mask).save(tmp_path / "key.png")
    np.savetxt(tmp_path / "key.csv", polygon.exterior.coords, delimiter=",")
    cut_out = np.dstack([photos.astronaut()[:80, :120], 255 * mask]).astype(np.uint8)
    shape = diskel.read_shape(mask)
    forms = mask, mask.astype(np.uint8), cut_out, shape, diskel.skeletonize(shape), np.array(polygon.exterior.coords)
    for form in (
        *forms,
        tmp_path / "key.png",
        str(tmp_path / "key.csv"),
        pickle.loads(pickle.dumps(diskel.Template(mask))),
    ):
        (found,) = diskel.find(form, scene)
        assert miss(found, move, polygon) < 0.4
        assert found.polygon.area == pytest.approx(1.1**2 * KEY.area, rel=0.02)


@pytest.mark.parametrize("unit", [1e-3, 1e4])
def test_an_outline_may_be_in_any_unit(unit):
    outline = shapely.transform(KEY, lambda xy: unit * xy - 5e3)
    (found,) = diskel.find(outline, painted(plain(), KEY, placing(130, 110, 1.2)), (0.7 / unit, 1.4 / unit))
    assert found.scale == pytest.approx(1.2 / unit, rel=0.005)


@pytest.mark.parametrize(
    ("name", "box"),
    [("astronaut", (170, 70, 280, 180)), ("chelsea", (130, 80, 210, 150)), ("camera", (260, 280, 310, 340))],
)
def test_a_crop_is_found_in_other_light_and_in_no_other_photo(name, box):
    photo = getattr(photos, name)()
    move = placing(200, 180, 0.85, -110, box[:2])
    scene = 0.7 * warp(photo, move.inverse, output_shape=(360, 400), mode="edge") ** 1.4
    template = diskel.Template(photo, box)
    (found,) = diskel.find(template, scene)
    assert miss(found, move, shapely.box(*box)) < 1
    assert diskel.find(template, photos.coffee()) == diskel.find(template, photos.rocket()) == []


def test_shading_tells_a_crop_from_a_place_with_the_same_edges():
    def tiles(*greys):
        return np.kron(np.reshape(greys, (2, 2)), np.ones((30, 30))).astype(np.uint8)

    crop = tiles(40, 120, 200, 90)[8:-8, 8:-8]
    (found,) = diskel.find(crop, 255 - tiles(40, 120, 200, 90) // 2, 1, 0)
    np.testing.assert_allclose(found.transform.translation, (8, 8), atol=0.1)
    assert diskel.find(crop, tiles(40, 120, 200, 250), 1, 0) == []


def test_a_narrow_crop_is_found():
    (found,) = diskel.find(photos.astronaut()[200:216, 50:400], photos.astronaut())
    np.testing.assert_allclose(found.transform.translation, (50, 200), atol=2)


def test_a_drawn_line_stands_for_the_solid_shape():
    move = placing(130, 110, 1.1, 75)
    (found,) = diskel.find(KEY.difference(KEY.buffer(-1.5)), painted(plain(), KEY, move))
    assert found.score > 0.85


def test_squares_that_share_their_sides_are_all_found():
    centres = {tuple(each.center.round()) for each in diskel.find(shapely.box(0, 0, 25, 25), photos.checkerboard())}
    assert centres >= {(x, y) for x in range(37, 170, 25) for y in range(37, 170, 25)}


def test_a_disc_finds_the_coins():
    found = diskel.find(DISC, photos.coins())
    assert 22 <= len(found) <= 24
    assert shapely.union_all([each.polygon for each in found]).area == pytest.approx(sum(e.polygon.area for e in found))


def test_a_blank_picture_has_no_instance(key):
    assert diskel.find(key, plain()) == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: diskel.find(np.full((40, 40, 3), 90, np.uint8), plain()), "the template has no edges"),
        (lambda: diskel.find(np.zeros((40, 40), bool), plain()), "the template has no edges"),
        (lambda: diskel.find(KEY, plain(50, 30)), "the picture is 50 x 30, smaller than the template"),
        (lambda: diskel.find(KEY, plain(), (1.4, 0.7)), "scales are reversed"),
        (lambda: diskel.find(KEY, plain(), (0, 1)), "scales must be above 0"),
        (lambda: diskel.find(KEY, plain(), (1, np.nan)), "scales must be above 0"),
        (lambda: diskel.find(KEY, plain(), (1, 2, 3)), "scales must be two numbers"),
        (lambda: diskel.find([(0, 0), (1, 0), (0, 1)], plain()), "too small to see; give scales above"),
        (lambda: diskel.find(KEY, plain(), max_turn=-1), "max_turn must be"),
        (lambda: diskel.find(KEY, plain(), min_score=0), "min_score must be"),
        (lambda: diskel.find(KEY, "nowhere.png"), r"nowhere\.png"),
        (lambda: diskel.find("nothing.png", plain()), r"nothing\.png"),
        (lambda: diskel.Template(plain(), (0, 0, 500, 20)), "box must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
