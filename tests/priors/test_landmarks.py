import numpy as np
import pytest

from diskel import ArticulationPrior
from diskel.errors import InputError
from diskel.samples import figure, postures, random_figure


def errors(prior, shapes, truth):
    """In roots of the area."""
    return [
        np.hypot(*np.subtract(point, truth(one)[name])) / one.shape.polygon.area**0.5
        for one in shapes
        for name, point in prior.landmarks(one).items()
    ]


def test_joints_marked_on_three_are_found_at_any_turn_and_mirrored(drawn, tmp_path):
    cats = drawn("cat", 16)[0]
    prior = ArticulationPrior.fit(cats[:10], [one.joints for one in cats[:3]] + [None] * 7)
    assert np.mean(errors(prior, cats[10:], lambda one: one.joints)) < 0.06
    assert max(errors(prior, cats[:1], lambda one: one.joints)) < 0.02
    prior.update(cats[10:12]).save(tmp_path / "cats.diskel")
    assert np.mean(errors(ArticulationPrior.load(tmp_path / "cats.diskel"), cats[12:], lambda one: one.joints)) < 0.06


def test_the_sides_of_a_symmetric_kind_change_names_in_the_mirror():
    examples = [postures()[letter] for letter in "ACEGLM"]
    prior = ArticulationPrior.fit(examples, [one.tips for one in examples])
    other_arm_up = figure("person", {"shoulder1": 50, "shoulder2": 120})
    assert prior.symmetric
    assert max(errors(prior, [other_arm_up], lambda one: one.tips)) < 0.15


def test_five_people_in_any_poses_are_symmetric_but_not_five_who_all_raise_one_arm():
    people = [random_figure("person", seed, size=140) for seed in range(13)]
    prior = ArticulationPrior.fit(people[:5], [one.joints for one in people[:2]] + [None] * 3)
    assert max(errors(prior, people[5:], lambda one: one.joints)) < 0.4
    waving = [figure("person", {"shoulder1": 140 + 4 * k, "shoulder2": 30}, individual=k, size=140) for k in range(5)]
    assert not ArticulationPrior.fit(waving).symmetric


SQUARE = [(0, 0), (40, 0), (40, 40), (0, 40)]


@pytest.mark.parametrize(
    ("landmarks", "cause"),
    [
        ([{"a": (1, 1)}], "landmarks for 1 examples, not 2"),
        ({"a": (1, 1)}, "must be a list"),
        ([{"a": (1, 1)}, {"a": (200, 1)}], r"example 1: the landmark 'a' at \(200, 1\) is 160 pixels outside"),
        ([{"a": (1, 1), "b": (2, 2)}, {"a": (1, 1)}], "example 1: the landmark 'b' is missing"),
        ([{"a": (1, 1)}, {"a": (1, 1), "b": (2, 2)}], "'b' is on no earlier example"),
        ([{"a": (1, np.nan)}, None], r"must be an \(x, y\)"),
        ([{"a": 3}, None], r"must be an \(x, y\)"),
        ([[(1, 1)], None], "not a list"),
    ],
)
def test_bad_landmarks_are_refused(landmarks, cause):
    with pytest.raises(InputError, match=cause):
        ArticulationPrior.fit([SQUARE, SQUARE], landmarks)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("person-A.png,head,140,9\nperson-A.png,head,140,9", "line 3: head is marked twice"),
        ("other.png,head,140,9", "no row's file is one of the examples, such as 'person-A'"),
        ("C:\\masks\\person-A.png,head,1400,9", "person-A: the landmark 'head' .* outside"),
    ],
)
def test_faults_in_a_table_name_it(tmp_path, rows, cause):
    (path := tmp_path / "marks.csv").write_text(f"file,name,x,y\n{rows}\n")
    with pytest.raises(InputError, match=f"marks.csv.*{cause}"):
        ArticulationPrior.fit([postures()["A"]], path)


def test_a_prior_without_landmarks_says_so(prior_of):
    with pytest.raises(InputError, match="has no landmarks"):
        prior_of("ABC").landmarks(SQUARE)
