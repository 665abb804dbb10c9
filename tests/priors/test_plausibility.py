"""Faults, and what counts as a new individual."""

import numpy as np
import pytest
import shapely
from shapely import affinity

import diskel
from diskel import ArticulationPrior
from diskel.priors.examples import Examples, boundaries_of
from diskel.priors.individuals import individuals
from diskel.samples import figure, random_figure


@pytest.fixture(scope="module")
def cats(drawn):
    return ArticulationPrior.fit(drawn("cat", 20)[1])


def fault_of(prior, shape):
    [finding] = [finding for finding in prior.explain(shape) if finding.fault is not None]
    return finding


@pytest.mark.parametrize("spoil", [shapely.union, shapely.difference])
@pytest.mark.parametrize("mirror", [False, True])
def test_a_lump_or_a_bite_is_found_where_it_is(cats, spoil, mirror):
    cat = figure("cat", individual=50, mirror=mirror, size=140).shape.polygon
    back = shapely.LineString([cat.centroid, affinity.translate(cat.centroid, 0, -200)]).intersection(cat.exterior)
    blob = back.buffer(0.2 * cat.area**0.5)
    spoiled = spoil(cat, blob)
    assert cats.plausibility(spoiled) < 0.05 < cats.plausibility(cat)
    assert all(finding.fault is None for finding in cats.explain(cat))
    assert shapely.LineString(fault_of(cats, spoiled).fault).distance(blob) < 1


def test_a_hole_is_a_fault_unless_the_examples_have_them(cats, drawn):
    def pierced(one):
        polygon = one.shape.polygon
        return polygon.difference(shapely.maximum_inscribed_circle(polygon).boundary.geoms[0].buffer(9))

    cat = pierced(figure("cat", individual=50, size=140))
    fault = fault_of(cats, cat)
    assert fault.name == "body"
    assert shapely.Polygon(fault.fault).equals(shapely.Polygon(cat.interiors[0]))
    assert ArticulationPrior.fit([*map(pierced, drawn("cat", 20)[0])]).plausibility(cat) > 0.05


def test_limbs_that_swing_against_each_other_may_not_swing_together():
    def person(first, second, individual):
        pose = {"shoulder1": 85 + first, "shoulder2": 85 + second, "elbow1": 0, "elbow2": 0}
        return figure("person", pose, individual=individual, size=140)

    examples = [person(swing, -swing, seed) for seed, swing in enumerate(np.random.default_rng(0).uniform(-35, 35, 30))]
    prior = ArticulationPrior.fit(examples, mirror=False)
    against, together = prior.assess([person(28, -28, 50), person(28, 28, 50)])._judgements.departures
    assert against < 0.02 < 0.1 < together
    assert prior.plausibility(person(28, 28, 50)) < 0.05 < prior.plausibility(person(28, -28, 50))
    assert len(prior.joint.mean) == 3 * len(prior.sections) + 1


def test_copies_do_not_make_new_shapes_implausible(drawn):
    figures, cats = drawn("cat", 40)
    polygons = [one.shape.polygon for one in figures[:10]]
    copies = [affinity.scale(one, -1.3, 1.3) for one in polygons] + [affinity.rotate(one, 70) for one in polygons]
    plain, padded = (ArticulationPrior.fit(given).plausibilities(cats[10:]) for given in (polygons, polygons + copies))
    assert np.median(padded) == pytest.approx(np.median(plain), abs=0.2)
    assert np.mean(padded < 0.05) < 0.15


def test_the_frames_of_one_sequence_are_one_individual(drawn):
    def count(shapes):
        examples = Examples.of(shapes)
        return individuals(boundaries_of(shapes), examples.runs, examples.times).tolist()

    def frame(who, time):
        pose = {"shoulder1": 50 + 6 * time}
        return diskel.read_shape(
            affinity.translate(figure("person", pose, individual=who, size=140).shape.polygon, 60 * who)
        )

    assert count([frame(who, time) for who in range(3) for time in range(6)]) == np.repeat(range(3), 6).tolist()
    assert len({*count([one.shape for one in drawn("cat", 20)[0]])}) == 20


def test_up_settles_doubt_but_rules_nothing_out():
    def bone(length, turn):
        ends = shapely.MultiPoint([(0, -length), (0, length)]).buffer(20)
        return affinity.rotate(ends.union(shapely.box(-8, -length, 8, length)), turn, (0, 0))

    prior = ArticulationPrior.fit([bone(length, length - 55) for length in range(46, 66, 3)])
    prior = prior.name_after(bone(50, 0), {"top": (0, -70)})
    assert prior.upright
    for turn in (-25, 20, 170, 200):
        assert next(one for one in prior.explain(bone(57, turn)) if one.name == "top").tip[1] < 0

    cats = ArticulationPrior.fit([random_figure("cat", seed, size=140) for seed in range(10)])
    cats, turned = cats.name_after(figure("cat"), figure("cat").tips), figure("cat", individual=50, turn=170)
    assert cats.upright
    assert {one.name: one.tip for one in cats.explain(turned)}["tail"] == pytest.approx(turned.tips["tail"], abs=5)


def test_a_kind_without_limbs_has_a_plan():
    eggs = [affinity.scale(shapely.Point(0, 0).buffer(50), 1 + step / 200, 1) for step in range(10)]
    prior = ArticulationPrior.fit(eggs)
    bitten = eggs[3].difference(shapely.Point(0, 50).buffer(15))
    assert (prior.sections, fault_of(prior, bitten).name) == ({}, "body")
    assert prior.mean_shape.polygon.area == pytest.approx(eggs[5].area, rel=0.03)
    assert diskel.match(eggs[0], bitten, prior=prior).distance > diskel.match(eggs[0], bitten).distance


def test_real_horses_are_calibrated_even_with_mirrored_copies(data):
    horses = diskel.read_folder(data / "horses").shapes
    prior = ArticulationPrior.fit([*horses[::2], *(horse.mask[:, ::-1] for horse in horses[::2])])
    assert np.mean(prior.plausibilities(horses[1::2]) < 0.05) <= 0.12
    assert not prior.symmetric
