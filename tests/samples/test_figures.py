import math
import pickle

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import diskel
from diskel.errors import InputError
from diskel.samples import KINDS, figure, joint_ranges, random_figure


def heading(start, end):
    return math.degrees(math.atan2(start[1] - end[1], end[0] - start[0])) % 360


@pytest.mark.parametrize("kind", KINDS)
@given(seed=st.integers(0, 2**32))
def test_joints_lie_inside_and_tips_on_the_outline(kind, seed):
    drawn = random_figure(kind, seed, scramble=True)
    polygon = drawn.shape.polygon
    assert polygon.is_valid
    assert drawn.joints.keys() == drawn.pose.keys() == joint_ranges(kind).keys()
    assert polygon.contains(shapely.multipoints([*drawn.joints.values()]))
    assert drawn.tips.keys() == figure(kind).tips.keys()
    assert polygon.exterior.distance(shapely.points([*drawn.tips.values()])).max() < 1e-9


@pytest.mark.parametrize(("shoulder", "elbow"), [(30, 0), (90, 0), (90, 60), (130, -40)])
def test_the_arm_takes_the_angles_asked_for(shoulder, elbow):
    drawn = figure("person", {"shoulder1": shoulder, "elbow1": elbow})
    assert heading(drawn.joints["shoulder1"], drawn.joints["elbow1"]) == pytest.approx(270 - shoulder)
    assert heading(drawn.joints["elbow1"], drawn.tips["arm1"]) == pytest.approx(270 - shoulder - elbow, abs=1)


def test_a_bent_tine_moves_alone():
    straight, bent = (random_figure("fork", 5, {"tine4": angle}) for angle in (0, 40))
    assert heading(bent.joints["tine4"], bent.tips["tine4"]) == pytest.approx(50, abs=1)
    assert bent.tips["tine1"] == pytest.approx(straight.tips["tine1"])


def test_a_buried_limb_has_no_tip():
    assert "arm1" not in figure("person", {"shoulder1": 35, "elbow1": -125}).tips


def test_turning_mirroring_and_size_move_the_figure_rigidly():
    plain, moved = figure("person"), figure("person", size=512, turn=30, mirror=True)
    assert moved.shape.polygon.area == pytest.approx(4 * plain.shape.polygon.area, rel=0.005)
    assert heading(moved.joints["hip2"], moved.joints["hip1"]) == pytest.approx(30)


def test_scissors_have_two_holes():
    assert len(figure("scissors").shape.polygon.interiors) == 2


def test_a_seed_fixes_the_figure():
    assert random_figure("cat", 1) == random_figure("cat", np.random.default_rng(1)) != random_figure("cat", 2)


def test_a_figure_passes_as_a_shape_and_pickles():
    drawn = figure("fish")
    assert diskel.read_shape(drawn) is drawn.shape
    assert pickle.loads(pickle.dumps(drawn)) == drawn


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "unicorn"}, "the kinds are bird"),
        ({"kind": "fork", "pose": {"knee": 3}}, "its joints are tine1"),
        ({"kind": "fork", "pose": {"tine1": math.nan}}, "finite"),
        ({"kind": "fork", "size": 5}, "size must be"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        figure(**arguments)
