"""Finding which section is which."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import diskel
from diskel import ArticulationPrior
from diskel.errors import InputError
from diskel.samples import figure


def name_at(findings, point):
    limbs = [finding for finding in findings if finding.branch]
    return min(limbs, key=lambda finding: np.hypot(*(finding.branch.path - point).T).min()).name


def without_limb(one, limb, reach=0.9):
    polygon = one.shape.polygon
    rest = polygon.difference(shapely.Point(one.tips[limb]).buffer(reach * polygon.area**0.5))
    return max(shapely.get_parts(rest), key=lambda part: part.area)


def with_spike(one):
    (x, y), unit = one.joints["hip1"], one.shape.polygon.area**0.5
    return one.shape.polygon.union(shapely.LineString([(x, y), (x - unit, y - 0.2 * unit)]).buffer(0.07 * unit))


@pytest.mark.parametrize("kind", ["cat", "fish", "hand"])
@pytest.mark.parametrize("count", [2, 12])
def test_limbs_get_their_own_names_whatever_the_turn_and_mirroring(drawn, kind, count):
    figures, skeletons = drawn(kind, 24)
    prior = ArticulationPrior.fit(skeletons[:count]).name_after(skeletons[0], figures[0].tips)
    pairs = [(one, prior.explain(skeleton)) for one, skeleton in zip(figures[12:], skeletons[12:], strict=True)]
    assert np.mean([name_at(found, tip) == limb for one, found in pairs for limb, tip in one.tips.items()]) >= 0.98
    assert not prior.symmetric


def test_a_symmetric_body_is_read_as_given_and_judged_alike_both_ways(drawn):
    prior = ArticulationPrior.fit(drawn("person", 30)[1]).name_after(upright := figure("person"), upright.tips)
    pose = {"shoulder1": 120, "shoulder2": 45}
    waving, other_way = figure("person", pose, turn=70), figure("person", pose, mirror=True)
    assert prior.symmetric
    assert name_at(prior.explain(waving), waving.tips["arm1"]) == "arm1"
    assert name_at(prior.explain(other_way), other_way.tips["arm1"]) == "arm2"
    flipped = shapely.transform(waving.shape.polygon, lambda points: points * (-1, 1))
    assert prior.plausibility(flipped) == pytest.approx(prior.plausibility(waving), abs=0.05)


@settings(max_examples=5)
@given(st.permutations(range(8)))
def test_the_order_of_the_examples_changes_nothing(drawn, order):
    cats = drawn("cat", 9)[1]
    first, second = ArticulationPrior.fit(cats[:8]), ArticulationPrior.fit([cats[index] for index in order])
    assert first.explain(cats[8]) == second.explain(cats[8])


def test_other_examples_of_a_class_give_the_same_default_names(drawn):
    hands = drawn("hand", 24)[1]
    first, second = (ArticulationPrior.fit(part).explain(hands[0]) for part in (hands[:12], hands[12:]))
    assert [(one.name, one.branch) for one in first] == [(one.name, one.branch) for one in second]


def test_missing_and_extra_limbs_are_reported(prior_of):
    prior, person = prior_of("ABCDEFGHIJ"), figure("person")
    for shape, odd in ((without_limb(person, "arm2"), ("arm2", "missing")), (with_spike(person), ("extra1", "extra"))):
        findings = [finding for finding in prior.explain(shape) if finding.status != "present"]
        assert [(finding.name, finding.status, finding.unlikely) for finding in findings] == [(*odd, True)]
        assert prior.plausibility(shape) < 0.05


def test_examples_may_lack_limbs_or_have_more(people):
    figures = [figure("person", individual=seed) for seed in range(5)]
    flawed = [*(without_limb(one, "arm2") for one in figures[:4]), with_spike(figures[4])]
    prior = ArticulationPrior.fit([*people.values()][:8] + flawed, mirror=False).name_after(figures[0], figures[0].tips)
    assert sorted(prior.sections) == ["arm1", "arm2", "head", "leg1", "leg2"]
    assert prior.presence["arm2"] == pytest.approx(9 / 13, abs=0.06)
    assert prior.plausibility(without_limb(figure("person"), "arm2")) > 0.05


def test_bad_masks_are_set_aside(people, prior_of):
    bad = [diskel.read_shape(shapely.box(0, 0, 90, 30), name="bar"), figure("cat")]
    clean = prior_of("ABCDEFGHIJKLMNOPQRS")
    prior = clean.update(bad)
    assert sorted(prior.set_aside) == ["bar", "cat"]
    np.testing.assert_allclose(prior.sections["leg1"].mean, clean.sections["leg1"].mean, atol=0.15)
    assert prior.plausibility(people["T"]) < 0.05


def test_one_example_or_many_of_the_same_give_a_sound_prior(people):
    for examples in ([people["A"]], [people["A"]] * 5):
        prior = ArticulationPrior.fit(examples)
        assert prior.plausibility(people["A"]) > 0.99
        assert 0 < prior.plausibility(figure("cat")) < 0.05
        assert (prior.count, prior.moving) == (len(examples), [])


def test_unrelated_examples_and_discs_give_finite_answers(drawn):
    disc = shapely.Point(0, 0).buffer(50)
    examples = [disc, *(drawn(kind, 1)[1][0] for kind in ("cat", "fish", "hand", "person", "fork"))]
    prior = ArticulationPrior.fit(examples)
    assert all(0 < value <= 1 for value in prior.plausibilities(examples))
    assert all(0 <= finding.chance <= 1 for finding in prior.explain(disc))
    assert prior.plausibilities([]).shape == (0,)


@pytest.mark.parametrize(
    ("examples", "cause"),
    [
        ([], "at least one example"),
        (["nowhere.png"], "shape 0: nowhere.png"),
        ("nowhere", "nowhere"),
    ],
)
def test_errors_name_the_cause(examples, cause):
    with pytest.raises(InputError, match=cause):
        ArticulationPrior.fit(examples)


def test_parts_and_measurements_follow_the_names(prior_of):
    prior, angles = prior_of("ABCDEFGHIJ"), (60, 90, 120)
    people = [figure("person", {"shoulder1": angle, "elbow1": 0}, turn=30, name=f"at {angle}") for angle in angles]
    parts, table = prior.parts(people[0]), prior.measurements(people, pixel_size=0.5)
    assert all(parts[name].tip == pytest.approx(tip, abs=6) for name, tip in people[0].tips.items())
    pieces = [parts["head"].parent, *parts.values()]
    assert sum(part.polygon.area for part in pieces) == pytest.approx(people[0].shape.polygon.area, rel=0.01)
    assert table["name"].tolist() == ["at 60", "at 90", "at 120"]
    assert table["arm1_length"][0] == parts["arm1"].length / 2
    assert np.diff(np.unwrap(table["arm1_angle"], period=360)) == pytest.approx([30, 30], abs=5)
    assert np.ptp(table["leg1_length"]) < 0.05 * table["leg1_length"].mean()
    with pytest.raises(InputError, match="pixel_size"):
        prior.measurements(people, pixel_size=0)


def test_a_name_stays_on_a_limb_that_lies_against_the_body(prior_of):
    lowered = figure("person", {"shoulder1": 4, "elbow1": 0})
    parts = prior_of("ABCDEFGHIJ").parts(lowered)
    arm = shapely.LineString([lowered.joints["shoulder1"], lowered.tips["arm1"]])
    assert arm.intersection(parts["arm1"].polygon).length > 0.1 * arm.length
    assert all(parts[name].tip == pytest.approx(lowered.tips[name], abs=8) for name in ("head", "arm2", "leg1", "leg2"))


def test_poses_are_affine_coordinates_that_a_shear_leaves_alone(prior_of, people):
    prior, polygon = prior_of("ABCDEFGHIJ"), people["G"].shape.polygon
    plain, sheared = prior.assess([polygon, shapely.affinity.skew(polygon, 12)]).coordinates
    assert {section.frame for section in prior.sections.values()} == {"affine"}
    assert np.median(np.linalg.norm(plain - sheared, axis=1) / np.linalg.norm(plain, axis=1)) < 0.05


def test_limbs_number_the_protrusions(prior_of, people):
    prior = prior_of("ABCDE")
    numbers = prior.assess([people["G"]]).limbs[0]
    assert [people["G"].protrusions[k] for k in numbers] == [finding.branch for finding in prior.explain(people["G"])]


def test_real_walkers_keep_their_heads(data):
    *known, new = (diskel.read_shapes(data / f"actions/walk/{name}_walk.tif")[::4] for name in ("daria", "eli", "ira"))
    prior = ArticulationPrior.fit([*known[0], *known[1]])
    tops = [{name: part.tip[1] for name, part in prior.parts(frame).items()} for frame in (*known[0][:1], *new)]
    assert len({min(heights, key=heights.get) for heights in tops}) == 1
