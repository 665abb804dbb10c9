"""Priors in matching."""

import numpy as np
import pytest
import shapely

import diskel
from diskel import ArticulationPrior, match
from diskel.samples import figure

STANDING = "ABCDEFGHIJKLMNOPQRS"


@pytest.mark.parametrize("measure", ["both", "skeleton", "outline"])
def test_an_unlikely_pose_lowers_the_score_and_lengthens_the_distance(prior_of, people, measure):
    plain, weighted = (
        match(people["A"], people["T"], prior=one, measure=measure) for one in (None, prior_of(STANDING))
    )
    assert weighted.score < 0.8 * plain.score
    assert weighted.distance > plain.distance
    assert match(people["A"], people["A"], prior=prior_of(STANDING), measure=measure).distance == pytest.approx(0)


@pytest.mark.parametrize("theta", [1.0, 3.0])
def test_a_pair_of_protrusions_is_weighted_by_the_papers_similarity(prior_of, people, theta):
    """With all else free, the score lost is the same share of (1 - similarity) whatever the Gaussian."""
    prior = prior_of(STANDING, theta=theta)
    prior = prior.declare(dict.fromkeys(prior.sections, "free"))
    a, b = (next(one for one in prior.explain(people[c]) if one.name == "arm1").coordinates for c in "AB")

    def lost(arm):
        scores = [
            match(people["A"], people["B"], prior=one, mirror=False).score for one in (None, prior.declare(arm1=arm))
        ]
        return scores[0] - scores[1]

    wide = diskel.Gaussian((0, 0), [[4, 1], [1, 2]])
    everything = lost(diskel.Gaussian((0, 0), 1e-12 * np.eye(2)))
    assert lost("free") == pytest.approx(0, abs=1e-12)
    assert 0.05 < everything < 0.25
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
