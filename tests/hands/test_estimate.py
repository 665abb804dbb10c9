import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial.transform import Rotation

from diskel.errors import InputError, LimitError
from diskel.hands import ANGLE_LIMITS, ANGLE_NAMES, HAND_SHAPES, SKIN_TONES, render

TURNED = Rotation.from_euler("xyz", [8, 15, -30], degrees=True)
HAND = render("7", TURNED, (260, 200), forearm=200)
PHOTO = HAND.shaded(ground=(210, 215, 225))


def assert_is_pose(estimate, shape, hand, pixels=4):
    assert estimate.hand_shape == shape
    assert np.linalg.norm((estimate.joints - hand.joints)[:, :2], axis=1).mean() < pixels


def clutter(shape):
    return ndimage.zoom(
        np.random.default_rng(0).integers(0, 256, (shape[0] // 10, shape[1] // 10, 3), np.uint8), (10, 10, 1), order=0
    )


@pytest.mark.parametrize("shape", HAND_SHAPES)
def test_each_shape_is_found_with_its_orientation_and_joints(database, shape):
    # These two are signed side on, and from the front they look alike.
    turn = Rotation.from_euler("y", -65, degrees=True) if shape in "0c" else TURNED
    hand = render(shape, turn)
    estimate = database.estimate(hand.shaded())
    assert_is_pose(estimate, shape, hand)
    assert estimate.hand == "right"
    assert np.degrees((estimate.orientation * turn.inv()).magnitude()) < 15


def test_depth_is_measured_from_the_wrist(database):
    hand = render("9", TURNED)
    depths = database.estimate(hand.shaded()).joints[:, 2]
    np.testing.assert_allclose(depths, hand.joints[:, 2] - hand.joints[0, 2], atol=20)


@given(st.sampled_from("23456789"), st.integers(0, 359), st.sampled_from(["right", "left"]))
def test_a_hand_with_its_arm_is_found_at_any_turn_and_on_either_side(database, shape, degrees, side):
    turn = Rotation.from_euler("yz", [15, degrees], degrees=True)
    hand = render(shape, turn, hand=side, forearm=200)
    estimate = database.estimate(hand.shaded(), among=range(10), hand=side)
    assert_is_pose(estimate, shape, hand, pixels=6)
    assert np.degrees((estimate.orientation * turn.inv()).magnitude()) < 30


def test_a_mirrored_photo_gives_the_other_hand(database):
    right, left = database.estimate(PHOTO), database.estimate(PHOTO[:, ::-1])
    assert (right.hand, left.hand, left.hand_shape) == ("right", "left", "7")
    np.testing.assert_allclose(left.joints[:, :2] * (-1, 1) + (259, 0), right.joints[:, :2], atol=4)


@pytest.mark.parametrize("skin", SKIN_TONES)
@pytest.mark.parametrize("ground", [(0, 0, 0), (90, 90, 95), (245, 245, 245), (225, 200, 170), (40, 130, 70)])
def test_every_skin_tone_is_found_on_every_ground(database, skin, ground):
    noise = np.random.default_rng(0).normal(0, 2, PHOTO.shape)
    photo = (HAND.shaded(skin, ground) * np.linspace(0.85, 1, 260)[:, None] + noise).clip(0, 255).astype(np.uint8)
    assert_is_pose(database.estimate(photo), "7", HAND, pixels=5)


def test_the_fit_moves_the_angles_toward_the_hands_own(database):
    angles, place = np.array(HAND_SHAPES["l"]), ANGLE_NAMES.index("thumb_spread")
    found = []
    for spread in (38, 62):
        angles[place] = spread
        found.append(database.estimate(render(angles).shaded(), among="l").angles)
    assert found[1][place] - found[0][place] > 12
    assert (np.clip(found, *ANGLE_LIMITS.T) == found).all()


def test_matches_are_ranked_and_keep_to_the_shapes_asked_for(database):
    estimate = database.estimate(PHOTO, among=["o", "V", "s"], k=7)
    distances = [match.distance for match in estimate.matches]
    assert len(distances) == 7
    assert distances == sorted(distances)
    assert estimate.distance == distances[0] == database.estimate(PHOTO, among="02s", k=60).distance
    assert {match.hand_shape for match in estimate.matches} <= {"0", "2", "s"}
    assert database.hand_shapes([estimate.index]) == [estimate.hand_shape]


def test_the_edge_image_finds_the_shape_in_the_chamfer_index(small):
    estimate = small.estimate(render("y", TURNED, hand="left").shaded())
    assert small.hand_shapes([small.index.search(estimate.edge_image)[0].index]) == ["y"]


def test_a_mask_or_a_cut_out_finds_a_hand_in_clutter(database):
    photo = HAND.shaded(ground=clutter(PHOTO.shape))
    assert_is_pose(database.estimate(photo, mask=HAND.silhouette), "7", HAND)
    assert_is_pose(database.estimate(photo, mask=HAND.silhouette.astype(np.uint8)), "7", HAND)
    assert_is_pose(database.estimate(np.dstack([photo, HAND.silhouette * np.uint8(255)])), "7", HAND)


def test_a_box_chooses_between_two_hands(database):
    first, second = (render(shape, size=(480, 220), center=(x, 120)) for shape, x in (("5", 110), ("2", 360)))
    photo = second.shaded(ground=first.shaded())
    assert_is_pose(database.estimate(photo, box=(-20, 0, 240, 220)), "5", first)
    assert_is_pose(database.estimate(photo, box=(270.5, 5, 450, 999)), "2", second)


def test_a_small_hand_in_a_large_photo_is_found(database):
    hand = render("3", size=(1600, 1200), center=(1200, 300), scale=0.9)
    assert_is_pose(database.estimate(hand.shaded()), "3", hand)


def test_every_form_of_a_photo_gives_the_pose(database, tmp_path):
    image, exif = Image.fromarray(PHOTO), Image.Exif()
    exif[0x0112] = 6
    image.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "sideways.jpg", exif=exif, quality=95)
    grey = np.asarray(image.convert("L"))
    Image.fromarray(grey * np.uint16(257)).save(tmp_path / "deep.png")
    forms = [image, image.convert("RGBA"), image.quantize(), PHOTO / 255, PHOTO * 1.0, grey, *tmp_path.iterdir()]
    for form in forms:
        assert_is_pose(database.estimate(form), "7", HAND, pixels=6)


def test_the_photo_is_unchanged_and_threads_and_pickles_agree(database):
    photo = PHOTO.copy()
    with ThreadPoolExecutor(4) as pool:
        estimates = [*pool.map(database.estimate, 8 * [photo])]
    np.testing.assert_array_equal(photo, PHOTO)
    for estimate in estimates:
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(estimate)).joints, estimates[0].joints)


def drawn(kind, box):
    image = Image.new("RGB", (200, 200), (230, 230, 230))
    getattr(ImageDraw.Draw(image), kind)(box, fill=SKIN_TONES[2])
    return image


@pytest.mark.parametrize(
    "photo",
    [
        np.zeros((100, 100, 3), np.uint8),
        np.full((1, 1), 200),
        np.arange(600).reshape(1, 600),
        np.linspace(0, 1, 150) * np.ones((90, 1)),
        np.random.default_rng(0).integers(0, 256, (120, 120, 3), np.uint8),
        clutter((200, 200)),
        drawn("ellipse", (40, 40, 160, 160)),
        drawn("ellipse", (60, 20, 140, 180)),
        drawn("ellipse", (99, 99, 104, 104)),
        drawn("rectangle", (50, 30, 150, 170)),
        drawn("line", (10, 10, 190, 150)),
    ],
)
def test_where_there_is_no_hand_there_is_no_estimate(database, photo):
    assert database.estimate(photo) is None
    assert database.estimate(photo, among="5") is None


def test_an_empty_mask_gives_no_estimate(database):
    assert database.estimate(PHOTO, mask=np.zeros((200, 260), bool)) is None


@given(st.integers(0, 10_000))
def test_any_mask_gives_finite_joints_or_nothing(database, seed):
    random = np.random.default_rng(seed)
    noise = ndimage.gaussian_filter(random.normal(size=random.integers(1, 150, 2)), random.uniform(0, 12, 2))
    estimate = database.estimate(
        np.tanh(noise) / 2 + 0.5, mask=noise >= np.quantile(noise, random.choice([0, 0.3, 0.7, 0.95]))
    )
    assert estimate is None or all(
        np.isfinite([*match.joints.flat, match.distance]).all() for match in estimate.matches
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"among": ["n"]}, "unknown hand shape 'n'"),
        ({"among": "peace"}, "unknown hand shape 'peace'"),
        ({"among": []}, "at least one hand shape"),
        ({"hand": "both"}, "hand must be"),
        ({"search": "quick"}, "search must be"),
        ({"k": 0}, "k must be"),
        ({"mask": np.ones((5, 6), bool)}, "the mask is 6 x 5, but the photo is 260 x 200"),
        ({"box": (1, 2, 3)}, "four numbers"),
        ({"box": (300, 0, 400, 50)}, "holds none"),
        ({"box": (0, 0, np.nan, 50)}, "holds none"),
        ({"photo": "missing.jpg"}, "missing.jpg: No such file"),
        ({"photo": __file__}, "test_estimate.py: damaged, or not"),
        ({"photo": np.zeros((3, 50, 50))}, "channels last"),
        ({"photo": np.zeros((0, 50))}, "no pixels"),
        ({"photo": np.full((9, 9), np.nan)}, "NaN"),
        ({"photo": None}, "give a path"),
    ],
)
def test_bad_arguments_are_named(database, arguments, message):
    with pytest.raises(InputError, match=message):
        database.estimate(**{"photo": PHOTO} | arguments)


def test_a_huge_photo_is_refused(database):
    with pytest.raises(LimitError):
        database.estimate(np.broadcast_to(0.5, (20_000, 20_000)))
