"""Priors in matching."""

import numpy as np
import pytest
import shapely

import diskel
from diskel import ArticulationPrior, match
from diskel.matching import describe_all
from diskel.samples import figure, random_figure

STANDING = "ABCDEFGHIJKLMNOPQRS"


@pytest.mark.parametrize("measure", ["both", "skeleton", "outline"])
def test_an_unlikely_pose_lowers_the_score_and_lengthens_the_distance(prior_of, people, measure):
    plain, weighted = (
        match(people["A"], people["T"], prior=one, measure=measure) for one in (None, prior_of(STANDING))
    )
    assert weighted.score < 0.9 * plain.score
    assert weighted.distance > plain.distance
    assert match(people["A"], people["A"], prior=prior_of(STANDING), measure=measure).distance == pytest.approx(0)


@pytest.mark.parametrize("theta", [1.0, 3.0])
def test_a_limb_is_weighted_by_the_papers_similarity(prior_of, people, theta):
    """With all else free, the score lost is the same share of (1 - similarity) whatever the Gaussian."""
    prior = prior_of(STANDING, theta=theta)
    prior = prior.declare(dict.fromkeys(prior.sections, "free"))
    a, b = prior.assess(describe_all([people["A"], people["B"]])).coordinates[:, [*prior.sections].index("arm1")]

    def lost(arm):
        scores = [
            match(people["A"], people["B"], prior=one, mirror=False).score for one in (None, prior.declare(arm1=arm))
        ]
        return scores[0] - scores[1]

    wide = diskel.Gaussian((0, 0), [[4, 1], [1, 2]])
    everything = lost(diskel.Gaussian((0, 0), 1e-12 * np.eye(2)))
    assert lost("free") == pytest.approx(0, abs=1e-12)
    assert 0.02 < everything < 0.25
    assert lost(wide) == pytest.approx(everything * (1 - wide.similarity(a, b, theta)))


@pytest.mark.parametrize("kind", ["cat", "person"])
def test_feedback_ignores_order_and_mirroring(drawn, kind):
    first, second, *examples = drawn(kind, 20)[1]
    prior = ArticulationPrior.fit(examples)
    flipped = shapely.transform(second.shape.polygon, lambda points: points * (-1, 1))
    found = match(first, second, prior=prior)
    assert match(second, first, prior=prior).distance == found.distance
    assert match(first, flipped, prior=prior).score == pytest.approx(found.score, abs=0.04)
    assert match(second, flipped, prior=prior).score > 0.95


def test_matrices_and_galleries_agree_with_match(prior_of, people):
    prior, shapes = (
        prior_of(STANDING),
        [people["A"], people["G"], people["T"], figure("cat"), shapely.Point(0, 0).buffer(9)],
    )
    shapes = diskel.skeletonize_all(shapes)
    expected = np.array([[match(first, second, prior=prior).distance for second in shapes] for first in shapes])
    np.testing.assert_allclose(diskel.distance_matrix(shapes, prior=prior), expected, atol=1e-6)
    hits = diskel.Gallery(shapes).search(shapes[0], prior=prior)
    assert [hit.distance for hit in hits] == pytest.approx(sorted(expected[0]), abs=1e-6)


def test_a_bent_tine_costs_more_than_a_moved_arm(drawn):
    """The paper's Figure 1."""
    added = {}
    for kind, pose in (("person", {"shoulder1": 115}), ("fork", {"tine1": 35})):
        prior = ArticulationPrior.fit(drawn(kind, 20)[1])
        with_prior, without = (match(figure(kind), figure(kind, pose), prior=one).distance for one in (prior, None))
        added[kind] = with_prior - without
    assert added["fork"] > 2 * added["person"] > 0


def test_new_members_come_before_a_broken_copy_and_strangers_keep_their_order(drawn):
    prior, query = ArticulationPrior.fit(drawn("cat", 20)[1]), random_figure("cat", 100, size=140)
    broken = query.shape.polygon.union(shapely.Point(query.tips["tail"]).buffer(8))
    shapes = [broken, *drawn("cat", 24)[1][20:]]
    assert diskel.distance_matrix([query], shapes).argmin() == 0
    assert diskel.distance_matrix([query], shapes, prior=prior).argmax() == 0
    fish, *others = drawn("fish", 4)[1]
    assert diskel.distance_matrix([fish], [*others, *shapes], prior=prior).argmin() < len(others)
