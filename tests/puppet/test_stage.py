import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diskel.puppet import Hand, Lamp, Stage
from diskel.puppet.display.lamp import FOOT, LOWER_ARM, UPPER_ARM


def heads(xs):
    stage = Stage()
    return np.array([stage.move(Hand(x, 0.5, 0.3, {}, 1), 1, 1).joints[-1, 0] for x in xs])


@given(st.floats(0.2, 0.7), st.floats(-np.pi, np.pi))
def test_the_head_reaches_its_goal_and_the_arms_keep_their_length(reach, heading):
    goal = np.add(FOOT, [reach * np.cos(heading), reach * np.sin(heading)])
    joints = Lamp.reaching(*goal).joints
    assert joints[-1] == pytest.approx(goal)
    assert np.hypot(*np.diff(joints, axis=0).T) == pytest.approx([LOWER_ARM, UPPER_ARM])


def test_the_lamp_points_toward_what_it_cannot_reach():
    assert Lamp.reaching(FOOT[0], -50).joints[-1] == pytest.approx([FOOT[0], FOOT[1] - LOWER_ARM - UPPER_ARM], abs=0.01)


@given(st.floats(0, 1), st.floats(0, 1))
def test_the_lamp_stays_in_the_picture_and_above_the_desk(x, y):
    joints = Stage().move(Hand(x, y, 0.3, {}, 1), 1, 1).joints
    assert ((joints >= 0) & (joints <= (1, FOOT[1]))).all()


@pytest.mark.parametrize(("yaw", "pitch", "way"), [(45, 0, (1, 0)), (-45, 0, (-1, 0)), (0, 45, (0, -1))])
def test_the_head_turns_with_yaw_and_pitch(yaw, pitch, way):
    ys, xs = np.nonzero(Lamp.reaching(0.5, 0.4, yaw, pitch).draw(100)[..., 0] > 230)
    offset = np.array([xs.mean() - 49.5, ys.mean() - 39.5])
    assert offset / np.hypot(*offset) == pytest.approx(way, abs=0.1)


def test_jitter_is_damped_and_motion_lags_under_a_frame():
    (low,), (high,) = heads([0]), heads([1])
    jitter = np.random.default_rng(0).normal(0.5, 0.002, 200)
    assert heads(jitter).std() < 0.5 * (high - low) * jitter.std()
    sweep = np.linspace(0.2, 0.8, 30)
    assert heads([sweep[-2]]) < heads(sweep)[-1] < heads([sweep[-1]])


def test_the_lamp_waits_in_the_dark_and_glides_to_a_hand_that_returns():
    stage, left, right = Stage(), Hand(0.1, 0.5, 0.3, {"yaw": 20}, 1), Hand(0.9, 0.5, 0.3, {}, 1)
    lamps = [stage.move(hand, 1, 1) for hand in [left] + [None] * 15 + [right] * 30]
    assert (lamps[0].light, lamps[15].light, lamps[-1].light) == (1, 0, 1)
    assert (lamps[15].shoulder, lamps[15].yaw) == pytest.approx((lamps[0].shoulder, 20))
    xs = np.array([lamp.joints[-1, 0] for lamp in lamps])
    assert np.diff(xs).max() < 0.3 * np.ptp(xs)


def test_pictures_keep_the_size_of_the_first():
    stage = Stage(height=60)
    assert {stage.draw(np.zeros(shape), None).shape for shape in [(30, 40), (90, 20)]} == {(60, 140, 3)}
