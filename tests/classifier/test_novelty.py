"""Spoiled masks, strangers, and examples that would mislead."""

import numpy as np
import pytest
import shapely
from shapely import affinity

import diskel
from diskel import ShapeClassifier, samples
from diskel.classifier.predicting import predictor


def halved(figure):
    polygon = figure.shape.polygon
    left, top, right, bottom = polygon.bounds
    return max(
        shapely.get_parts(polygon & shapely.box(0.55 * left + 0.45 * right, top, right, bottom)), key=shapely.area
    )


@pytest.fixture(scope="module")
def classifier(skeletons, kinds):
    return ShapeClassifier().fit(skeletons, kinds)


def test_cut_shapes_find_their_class_by_what_is_left(classifier, monkeypatch):
    figures = [samples.random_figure(kind, seed, scramble=True) for kind in samples.KINDS for seed in (7, 8)]
    cut, truth = diskel.skeletonize_all(map(halved, figures)), [figure.kind for figure in figures]
    right = classifier.score(cut, truth)
    monkeypatch.setattr(predictor, "spoiled_probabilities", lambda novelty, _: 0 * novelty)
    assert right >= max(0.85, classifier.score(cut, truth) + 0.1)


def test_an_explanation_sets_the_cut_aside_and_has_one_distance(classifier):
    horse = samples.random_figure("horse", 7)
    whole, cut = classifier.explain(horse), classifier.explain(halved(horse))
    assert (whole.label, whole.partial, whole.match.set_aside) == ("horse", False, ())
    assert (cut.label, cut.partial) == ("horse", True)
    assert np.median(max(cut.match.set_aside, key=len)[:, 0]) == pytest.approx(halved(horse).bounds[0], abs=2)
    for why in (whole, cut):
        assert why.match.distance == why.neighbor.distance


def test_strangers_get_no_sure_answer(classifier, blobs):
    assert classifier.predict_proba(blobs(8, 0)).max(axis=1).mean() < 0.7


def test_one_bad_mask_does_not_let_strangers_in(skeletons, kinds):
    rows = [row for row in range(30) if row % 6 < 4]
    examples = [[(0, 0), (90, 10), (20, 40)], *(skeletons[row] for row in rows[1:])]
    classifier = ShapeClassifier(reject=True).fit(examples, [kinds[row] for row in rows])
    assert np.mean(classifier.predict(skeletons[30::3]) == "none of these") >= 0.8


@pytest.mark.parametrize("flip", [1, -1], ids=["repeats", "mirror images"])
def test_copies_do_not_shut_members_out(blobs, flip):
    examples = blobs(15, 0) + blobs(15, 1, hole=True)
    copies = [affinity.scale(one, flip) for one in examples]
    classifier = ShapeClassifier(reject=0.1).fit(examples + copies, np.arange(60) // 15 % 2)
    assert np.mean(classifier.predict(blobs(15, 2) + blobs(15, 3, hole=True)) == "none of these") <= 0.25
