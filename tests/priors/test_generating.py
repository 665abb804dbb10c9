"""The shape space, samples and posing."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import affinity

from diskel import ArticulationPrior, match
from diskel.errors import InputError
from diskel.samples import figure


@pytest.fixture(scope="module")
def horses(drawn):
    return ArticulationPrior.fit(drawn("horse", 20)[1])


def overlap(first, second):
    return first.intersection(second).area / first.union(second).area


def test_one_way_of_varying_is_one_component():
    widths = np.linspace(20, 40, 9)
    kites = [shapely.Polygon([(0, 0), (30, -width), (120, 0), (30, width)]) for width in widths]
    prior = ArticulationPrior.fit(kites)
    scores = prior.scores([affinity.rotate(affinity.scale(kite, 2, 2), 100) for kite in kites])
    assert prior.variance_shares[0] > 0.9
    assert abs(np.corrcoef(scores[:, 0], widths)[0, 1]) > 0.99
    assert scores[:, 0].std(ddof=1) == pytest.approx(prior.deviations[0], rel=0.1)
    assert match(prior.mean_shape, kites[4]).distance < match(prior.mean_shape, kites[0]).distance


def test_scores_and_shapes_are_each_others_inverse(horses):
    wanted = np.diag(horses.deviations[:3])
    assert horses.scores(horses.from_scores(wanted))[:, :3] == pytest.approx(wanted, abs=0.3 * horses.deviations[0])
    assert horses.from_scores([[0]])[0].polygon.equals_exact(horses.mean_shape.polygon, 1e-6)


@settings(max_examples=25)
@given(st.lists(st.floats(-30, 30), max_size=8))
def test_any_scores_give_a_valid_polygon(horses, steps):
    [shape] = horses.from_scores([steps * horses.deviations[: len(steps)]])
    assert shape.polygon.is_valid
    assert shape.mask.any()


def test_samples_are_new_plausible_and_spread_like_the_examples(horses):
    samples = horses.sample(40, seed=1)
    assert all(shape.polygon.is_valid for shape in samples)
    assert len({shape.polygon.wkb for shape in samples + horses.sample(3)}) == 43
    assert [shape.polygon for shape in horses.sample(3, seed=1)] == [shape.polygon for shape in samples[:3]]
    assert np.mean(horses.plausibilities(samples) > 0.05) >= 0.9
    assert horses.scores(samples)[:, 0].std() == pytest.approx(horses.deviations[0], rel=0.3)


@pytest.mark.parametrize("mirror", [False, True])
def test_posing_an_arm_is_like_drawing_it_so(prior_of, mirror):
    low, high = (figure("person", {"shoulder1": angle, "elbow1": 0}, mirror=mirror) for angle in (70, 105))
    prior = prior_of("ABCDEFGHIJ")
    posed = prior.pose(low, {"arm2": -35} if mirror else {"arm1": 35}).polygon
    drawn = affinity.translate(high.shape.polygon, *np.subtract(low.joints["hip1"], high.joints["hip1"]))
    assert posed.is_valid
    assert not posed.interiors
    assert overlap(posed, drawn) > 0.92 > overlap(low.shape.polygon, drawn)
    assert overlap(prior.pose(low, {"arm1": 0}).polygon, low.shape.polygon) == pytest.approx(1, abs=1e-4)


@settings(max_examples=15)
@given(st.lists(st.floats(-400, 400), min_size=4, max_size=4))
def test_any_pose_is_a_valid_polygon(horses, drawn, angles):
    horse = drawn("horse", 1)[0][0].shape
    posed = horses.pose(horse, dict(zip(horses.sections, angles, strict=False))).polygon
    assert posed.is_valid
    assert 0.6 < posed.area / horse.polygon.area < 1.2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda prior: prior.pose(figure("horse"), {"wing": 10}), "no section 'wing'; the sections are section1"),
        (lambda prior: prior.pose(figure("horse"), {"section1": np.nan}), "finite number of degrees"),
        (lambda prior: prior.from_scores(np.zeros((1, 99))), "first j of"),
        (lambda prior: prior.from_scores([[np.inf]]), "finite"),
        (lambda prior: prior.sample(-1), "count must be"),
        (lambda prior: prior.sample(10**7), "over the limit"),
    ],
)
def test_errors_name_the_cause(horses, call, cause):
    with pytest.raises(InputError, match=cause):
        call(horses)


def test_a_swinging_limb_keeps_its_length_along_a_component(prior_of):
    prior = prior_of("ABCDEFGHIJKLMNOP")
    shapes = prior.from_scores(np.outer([-1.5, 0, 1.5], prior.deviations[:1]))
    made, known = (prior.measurements(group) for group in (shapes, prior.examples))
    assert np.ptp(np.unwrap(made["arm1_angle"], period=360)) > 40
    assert made["arm1_length"] == pytest.approx(np.median(known["arm1_length"]), rel=0.2)
    assert made["arm1_width"] == pytest.approx(np.median(known["arm1_width"]), rel=0.4)
