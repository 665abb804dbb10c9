import numpy as np
import pytest

from diskel import ShapeClassifier
from diskel.classifier import cross_validate
from diskel.errors import InputError
from diskel.matching import Comparison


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


def test_groups_stay_together_and_no_pair_is_aligned_twice(skeletons, kinds, monkeypatch):
    aligned, distances = [], Comparison.distances

    def counted(comparison, shapes, pairs):
        aligned.extend(map(frozenset, pairs.tolist()))
        return distances(comparison, shapes, pairs)

    monkeypatch.setattr(Comparison, "distances", counted)
    groups = np.array(["a", "b", "c"] * 6)
    found = cross_validate(skeletons[:18], kinds[:18], groups, n_jobs=1)
    assert len({*zip(groups, found.folds, strict=True)}) == len({*found.folds}) == 3
    assert 0 < len(aligned) == len({*aligned})
    with pytest.raises(InputError, match="two groups"):
        cross_validate(skeletons[:3], kinds[:3], ["a"] * 3)
