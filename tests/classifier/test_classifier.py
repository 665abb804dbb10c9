import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import diskel
from diskel import ShapeClassifier, ShapeEmbedding, samples
from diskel.errors import InputError


@pytest.fixture(scope="module", params=[False, True], ids=["plain", "priors"])
def fitted(request, skeletons, kinds):
    return ShapeClassifier(priors=request.param).fit(skeletons, kinds)


@pytest.fixture(scope="module")
def fresh():
    return diskel.skeletonize_all(samples.random_figure(kind, 7, scramble=True) for kind in samples.KINDS)


def test_fresh_figures_get_their_kind(fitted, fresh):
    chances = fitted.predict_proba(fresh)
    assert fitted.predict(fresh).tolist() == fitted.classes_[chances.argmax(axis=1)].tolist() == [*samples.KINDS]
    assert chances.sum(axis=1) == pytest.approx(1)
    assert chances.max(axis=1).min() > 0.8
    assert fitted.predict([]).shape == (0,)


def test_a_prediction_shows_its_neighbour_and_the_matched_limbs(fitted, kinds):
    why = fitted.explain(samples.random_figure("hand", 7))
    assert why.label == why.neighbor.label == kinds[why.neighbor.index] == "hand"
    assert sum(limb.kind == "protrusion" for limb, _ in why.match.pairs) >= 5


def test_it_survives_a_file_and_a_pickle(fitted, fresh, tmp_path):
    fitted.save(tmp_path / "c")
    for again in (ShapeClassifier.load(tmp_path / "c"), pickle.loads(pickle.dumps(fitted))):
        assert again.get_params() == fitted.get_params()
        assert again.priors_.keys() == fitted.priors_.keys()
        assert again.predict_proba(fresh) == pytest.approx(fitted.predict_proba(fresh))


@pytest.mark.parametrize("step", [1, 6], ids=["six examples", "one example"])
def test_it_can_answer_none_of_these(skeletons, kinds, fresh, step):
    classifier = ShapeClassifier(reject=True).fit(skeletons[:30:step], kinds[:30:step])
    answers = classifier.predict(fresh).tolist()
    assert sum(answer == kind for answer, kind in zip(answers[:5], samples.KINDS, strict=False)) >= 4
    assert answers[5:].count("none of these") >= 4
    assert "none of these" not in classifier.set_params(reject=False).predict(fresh)


@pytest.mark.parametrize("unknown", [-1, "none of these", None])
def test_numbers_stay_numbers_beside_the_unknown(skeletons, fresh, unknown):
    classifier = ShapeClassifier(reject=True, unknown=unknown).fit(skeletons[:12], [3] * 6 + [4] * 6)
    assert classifier.predict([skeletons[0], fresh[-1]]).tolist() == [3, unknown]


@pytest.mark.parametrize("priors", [False, True])
def test_one_example_or_identical_ones_are_enough(skeletons, priors):
    for examples in (skeletons[:1], skeletons[:1] * 3):
        classifier = ShapeClassifier(priors).fit(examples, ["only"] * len(examples))
        assert classifier.predict_proba([skeletons[0], skeletons[20]]).tolist() == [[1], [1]]


def test_it_works_in_a_grid_search(skeletons, kinds):
    search = GridSearchCV(make_pipeline(ShapeClassifier()), {"shapeclassifier__mirror": [False, True]}, cv=2)
    assert search.fit(skeletons[:24], kinds[:24]).best_score_ == 1
    assert clone(ShapeClassifier(measure="outline")).measure == "outline"


def test_the_embedding_feeds_other_estimators(skeletons, kinds):
    assert cross_val_score(make_pipeline(ShapeEmbedding(), SVC()), skeletons, kinds, cv=2).min() > 0.9
    assert len(ShapeEmbedding().get_feature_names_out()) == ShapeEmbedding().fit_transform(skeletons[:1]).shape[1]


def test_the_embedding_ignores_turning_and_mirroring():
    masks = [samples.figure(kind).shape.mask for kind in ("horse", "cat")]
    horse, cat, turned = ShapeEmbedding().transform([*masks, masks[0].T])
    assert np.linalg.norm(horse - turned) < 0.1 * np.linalg.norm(horse - cat)


@pytest.mark.parametrize(
    ("count", "labels", "options", "cause"),
    [
        (0, [], {}, "at least one example"),
        (2, ["a"], {}, "2 shapes but 1 labels"),
        (2, None, {}, "needs a label"),
        (2, ["a", 1], {}, "all text or all numbers"),
        (2, [0, 1], {"reject": 5}, "reject must be"),
        (2, [0, 1], {"measure": "area"}, "measure must be"),
    ],
)
def test_errors_name_the_cause(skeletons, count, labels, options, cause):
    with pytest.raises(InputError, match=cause):
        ShapeClassifier(**options).fit(skeletons[:count], labels)


def test_it_must_be_fitted_first(skeletons):
    with pytest.raises(NotFittedError):
        ShapeClassifier().predict(skeletons[:1])


def test_a_classifier_of_the_first_format_opens():
    classifier = ShapeClassifier.load(Path(__file__).parents[1] / "fixtures" / "classifier.diskel")
    assert (classifier.priors, classifier.reject, classifier.classes_.tolist()) == (True, 0.1, ["fork", "hand"])
    assert classifier.predict([samples.figure("hand"), samples.figure("fish")]).tolist() == ["hand", "none of these"]


def test_parameters_set_after_fitting_do_not_change_the_saved_model(skeletons, kinds, fresh, tmp_path):
    classifier = ShapeClassifier().fit(skeletons[:12], kinds[:12]).set_params(max_turn=10, reject=True)
    classifier.save(tmp_path / "c")
    again = ShapeClassifier.load(tmp_path / "c")
    assert (again.max_turn, again.reject) == (180, True)
    assert again.predict_proba(fresh) == pytest.approx(classifier.predict_proba(fresh))


def test_a_classifier_with_a_model_and_priors_opens():
    classifier = ShapeClassifier.load(Path(__file__).parents[1] / "fixtures" / "classifier-with-traits.diskel")
    assert (classifier.max_turn, classifier.size, [*classifier.priors_]) == (90, True, ["fork", "hand"])
    fresh = [samples.random_figure(kind, 7) for kind in ("hand", "fork", "fish")]
    assert classifier.predict(fresh).tolist() == ["hand", "fork", "none of these"]
