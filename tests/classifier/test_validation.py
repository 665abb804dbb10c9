import numpy as np
import pytest

from diskel import ShapeClassifier
from diskel.classifier import cross_validate, saving, validation
from diskel.errors import InputError


def test_answers_are_those_of_a_classifier_taught_the_other_folds(blobs):
    shapes, labels = np.array(blobs(20, 0)), np.arange(20) % 2
    found = cross_validate(shapes, labels)
    asked = found.folds == 0
    chances = ShapeClassifier().fit(shapes[~asked], labels[~asked]).predict_proba(shapes[asked])
    assert found.answers[asked].tolist() == chances.argmax(axis=1).tolist()
    assert found.probabilities[asked] == pytest.approx(chances.max(axis=1), abs=0.01)


def test_a_wrong_label_is_suspected_but_a_lone_example_is_not(skeletons, kinds):
    labels = [kinds[6], *kinds[1:19]]
    found = cross_validate(skeletons[:19], labels)
    assert found.suspects == [0]
    assert found.accuracy == pytest.approx(100 * 17 / 19)
    assert [column[1] for column in found.by_class().values()] == [kinds[6], 7, pytest.approx(600 / 7), kinds[0]]


def test_groups_stay_together(skeletons, kinds):
    groups = np.array(["a", "b", "c"] * 6)
    found = cross_validate(skeletons[:18], kinds[:18], groups)
    assert len({*zip(groups, found.folds, strict=True)}) == len({*found.folds}) == 3
    with pytest.raises(InputError, match="two groups"):
        cross_validate(skeletons[:3], kinds[:3], ["a"] * 3)


def test_a_fold_learns_nothing_from_the_shapes_that_it_is_tested_on(blobs, skeletons, monkeypatch):
    """Whichever shapes are in the first fold, its model is the same to the bit. Those of the other folds change."""
    models, train = [], validation.train

    def recorded(*arguments):
        model, held_out = train(*arguments)
        models.append(saving.pack(model, None).arrays)
        return model, held_out

    monkeypatch.setattr(validation, "train", recorded)
    shapes, labels = blobs(10, 0) + blobs(10, 1, teeth=50), np.arange(20) // 10
    for row in np.flatnonzero(cross_validate(shapes, labels, n_jobs=1).folds == 0):
        shapes[row] = skeletons[row]
    cross_validate(shapes, labels, n_jobs=1)
    pairs = zip(models[:5], models[5:], strict=True)
    same = [all(np.array_equal(first[name], second[name]) for name in first) for first, second in pairs]
    assert same == [True, False, False, False, False]
