import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.transform import Rotation

from diskel.errors import InputError, LimitError
from diskel.hands import ALIASES, ANGLE_LIMITS, HAND_SHAPES, SKIN_TONES, joint_positions, render
from diskel.hands.model import _capsules
from diskel.hands.model.bones import DIGIT_JOINTS, FINGERTIPS, checked_angles

seeds = st.integers(0, 10_000)


def random_pose(seed):
    random = np.random.default_rng(seed)
    return random.uniform(*ANGLE_LIMITS.T), Rotation.from_quat(random.normal(size=4))


def test_the_shapes_are_the_26_signs_within_the_joint_limits():
    assert "".join(HAND_SHAPES) == "0123456789abcdeghiklmrstxy"
    assert len({tuple(checked_angles(angles)) for angles in HAND_SHAPES.values()}) == 26
    assert set(ALIASES) | set(HAND_SHAPES) == set("0123456789abcdefghijklmopqrstuvwxyz")


@pytest.mark.parametrize(("shape", "finger"), [("9", 1), ("8", 2), ("7", 3), ("6", 4)])
def test_the_thumb_touches_the_finger_that_the_digit_calls_for(shape, finger):
    tips = joint_positions(HAND_SHAPES[shape])[FINGERTIPS]
    assert np.linalg.norm(tips[0] - tips[finger]) < 18


@given(seeds)
def test_bones_keep_their_length(seed):
    def lengths(angles):
        return np.linalg.norm(np.diff(joint_positions(angles)[DIGIT_JOINTS], axis=1), axis=2)

    np.testing.assert_allclose(lengths(random_pose(seed)[0]), lengths(np.zeros(20)))


@given(seeds)
def test_a_capsule_is_as_deep_as_the_nearest_of_the_balls_along_it(seed):
    random = np.random.default_rng(seed)
    balls = random.uniform((-15, -15, -30, 6), (15, 15, 30, 14), (2, 4)).astype(np.float32)
    balls[1, 2] = balls[0, 2] + random.choice([-30, -10, 10, 30])
    balls[1, :2] = balls[0, :2] if seed % 4 == 0 else balls[1, :2]  # seen end on
    xs, ys = random.uniform(-25, 25, (2, 200)).astype(np.float32)
    depths = np.empty(200, np.float32)
    _capsules.front_depths(balls, 0, 1, xs, ys, depths)
    x, y, z, radius = np.linspace(*balls, 2000).T[..., None]
    chords = radius**2 - (xs - x) ** 2 - (ys - y) ** 2
    expected = np.where(chords > 0, z - np.sqrt(abs(chords)), _capsules.MISSED).min(axis=0)
    clear_of_the_rim = abs(chords.max(axis=0)) > 1
    np.testing.assert_allclose(depths[clear_of_the_rim], expected[clear_of_the_rim], atol=0.05)


@given(seeds)
def test_edges_follow_the_whole_outline_and_stay_on_the_hand(seed):
    hand = render(*random_pose(seed), size=160)
    outline = hand.silhouette & ~ndimage.binary_erosion(hand.silhouette)
    assert np.quantile(ndimage.distance_transform_edt(~hand.edges)[outline], 0.99) <= 1.5
    assert ndimage.distance_transform_edt(~hand.silhouette)[hand.edges].max() <= 1.5


def test_a_fist_has_contours_inside_it_and_an_open_hand_has_none():
    def inner_edges(shape):
        hand = render(shape)
        return (hand.edges & ndimage.binary_erosion(hand.silhouette, iterations=4)).sum()

    assert inner_edges("5") < 10
    assert inner_edges("s") > 150


def test_a_left_hand_is_the_mirror_image():
    np.testing.assert_array_equal(render("l", hand="left").silhouette, render("l").silhouette[:, ::-1])


def test_shading_paints_only_the_hand_and_leaves_the_ground_given_alone():
    ground = np.full((90, 120, 3), 7, np.uint8)
    hand = render("V", size=(120, 90), forearm=200)
    picture = hand.shaded(SKIN_TONES[0], ground)
    np.testing.assert_array_equal(picture[..., 0] > 7, hand.silhouette)
    assert hand.silhouette[-1].any()
    assert (ground == 7).all()


def test_a_hand_outside_the_picture_leaves_it_blank():
    hand = render("5", size=32, center=(-500, 900))
    assert not hand.shaded().any()
    assert not hand.edges.any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"angles": "n"}, "unknown hand shape 'n'"),
        ({"angles": [0] * 19}, "needs 20 angles"),
        ({"angles": [0] * 19 + [170]}, "little_end = 170"),
        ({"angles": [np.nan] * 20}, "thumb_spread = nan"),
        ({"angles": "5", "scale": 0}, "must be positive"),
        ({"angles": "5", "hand": "both"}, "hand must be"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        render(**arguments)


def test_a_huge_picture_is_refused():
    with pytest.raises(LimitError):
        render("5", size=100_000)
