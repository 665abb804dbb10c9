"""Judging poses, updating, naming and saving."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import diskel
from diskel import ArticulationPrior
from diskel.errors import InputError
from diskel.matching import store_all
from diskel.priors import examples
from diskel.priors.judging.calibration import p_values
from diskel.priors.landmarks import voting
from diskel.priors.plan.atlas import Atlas
from diskel.samples import figure, random_figure


def distance(prior, shape, name):
    return next(finding.distance for finding in prior.explain(shape) if finding.name == name)


def assert_same(first, second):
    assert [*first.sections] == [*second.sections]
    for own, other in zip(first.sections.values(), second.sections.values(), strict=True):
        assert (own.frame_name, own.kind) == (other.frame_name, other.kind)
        np.testing.assert_allclose(own.mean, other.mean, atol=1e-9)
        np.testing.assert_allclose(own.covariance, other.covariance, atol=1e-9)


def test_a_bent_tine_is_implausible_and_an_arm_moved_as_far_is_not(drawn):
    forks, people = (ArticulationPrior.fit(drawn(kind, 20)[1]) for kind in ("fork", "person"))
    bent = [random_figure("fork", seed, {"tine1": 30}, scramble=True) for seed in range(100, 106)]
    moved = [random_figure("person", seed, {"shoulder1": 112}, scramble=True) for seed in range(100, 106)]
    assert forks.plausibilities(bent).max() < min(0.01, people.plausibilities(moved).min())
    assert np.median(people.plausibilities(moved)) > 0.2
    worst = min(forks.explain(bent[0]), key=lambda finding: finding.chance)
    assert worst.tip == pytest.approx(bent[0].tips["tine1"], abs=4)


def test_fresh_examples_have_evenly_spread_plausibilities(drawn):
    values = []
    for kind in ("cat", "fish", "hand", "person"):
        skeletons = drawn(kind, 40)[1]
        for start in (0, 20):
            prior = ArticulationPrior.fit(skeletons[start : start + 20])
            values += [*prior.plausibilities(skeletons[:start] + skeletons[start + 20 :])]
    assert 0.015 < np.mean(np.less(values, 0.05)) < 0.1
    assert np.median(values) == pytest.approx(0.5, abs=0.1)


def test_plausibility_is_the_conformal_rank_and_keeps_falling_past_the_oddest():
    values = p_values(np.array([0, 1, 5, 9, 20, 1e6]), held_out=np.arange(1.0, 10))
    assert values[:4] == pytest.approx([1, 0.9, 0.5, 0.1])
    assert 0.1 > values[4] > values[5] > 0


def test_distances_are_those_of_the_sample_covariance(prior_of, people):
    letters = "ABCDEFGHIJKLMNOP"
    prior = prior_of(letters)
    findings = [next(one for one in prior.explain(people[letter]) if one.name == "arm1") for letter in letters]
    points = np.array([finding.coordinates for finding in findings])
    np.testing.assert_allclose(prior.sections["arm1"].covariance, np.cov(points.T))
    assert [finding.distance for finding in findings] == pytest.approx(diskel.Gaussian.fit(points).mahalanobis(points))


def test_shape_f_makes_a_lowered_arm_possible(prior_of, people):
    arms_up = prior_of("ACELMNOP")
    with_f = arms_up.update([people["F"]])
    assert distance(arms_up, people["J"], "arm1") > 5 > distance(arms_up, people["G"], "arm1") / 2
    assert distance(with_f, people["J"], "arm1") < distance(arms_up, people["J"], "arm1") / 2
    assert distance(with_f, people["G"], "arm1") < distance(arms_up, people["G"], "arm1")
    assert arms_up.plausibility(people["J"]) < min(0.01, with_f.plausibility(people["J"]) / 100)
    assert_same(with_f, prior_of("ACEFLMNOP"))


def test_mirroring_is_forgiven_only_if_asked(prior_of):
    other_arm_up = figure("person", {"shoulder1": 118, "shoulder2": 50}, mirror=True)
    assert prior_of("ACELMNOP").plausibility(other_arm_up) < 0.05
    assert prior_of("ACELMNOP", mirror=True).plausibility(other_arm_up) > 0.2


@pytest.mark.parametrize("kind", ["cat", "person"])
@pytest.mark.parametrize("most_kept", [1000, 10])
def test_update_agrees_with_fit_even_past_what_is_kept(drawn, monkeypatch, kind, most_kept):
    monkeypatch.setattr(examples, "MOST_KEPT", most_kept)
    shapes = drawn(kind, 30)[1]
    updated = ArticulationPrior.fit(shapes[:12]).update(shapes[12:20]).update([]).update(shapes[20:25])
    whole = ArticulationPrior.fit(shapes[:25])
    assert (updated.count, len(updated.examples)) == (25, min(25, most_kept))
    assert_same(updated, whole)
    assert updated.plausibilities(shapes[25:]) == pytest.approx(whole.plausibilities(shapes[25:]))


def test_names_follow_their_limbs_through_an_update(drawn):
    figures, cats = drawn("cat", 20)
    prior = ArticulationPrior.fit(cats[:1]).name_after(cats[0], figures[0].tips)
    before, after = ({one.name: one.tip for one in own.explain(cats[0])} for own in (prior, prior.update(cats[1:])))
    assert all(before[name] == pytest.approx(after[name], abs=3) for name in figures[0].tips)


def test_renaming_gives_a_new_prior(prior_of):
    prior = prior_of("ABCDE")
    swapped = prior.rename({"arm1": "arm2"}, arm2="arm1")
    np.testing.assert_array_equal(swapped.sections["arm2"].mean, prior.sections["arm1"].mean)
    for names, cause in (({"tail": "x"}, "no section 'tail'"), ({"head": "arm1"}, "two"), ({"head": " "}, "blank")):
        with pytest.raises(InputError, match=cause):
            prior.rename(names)
    with pytest.raises(InputError, match="ends near tail"):
        prior.name_after(figure("person"), {"tail": (-500, 0)})


def test_likelihoods_tell_classes_apart_from_shapes_already_described(drawn):
    kinds = ("cat", "fish", "hand", "person")
    shapes = store_all([skeleton for kind in kinds for skeleton in drawn(kind, 8)[1]])
    priors = [ArticulationPrior.fit(shapes.take(8 * index + np.arange(4))) for index in range(len(kinds))]
    likelihoods = [prior.assess(shapes.descriptions).log_likelihoods for prior in priors]
    assert np.argmax(likelihoods, axis=0).tolist() == np.repeat(range(len(kinds)), 8).tolist()
    assert priors[0].assess(drawn("cat", 8)[1]).log_likelihoods[4:] == pytest.approx(likelihoods[0][4:8], abs=1)


def test_survives_saving_pickling_and_threads(prior_of, people, tmp_path):
    prior = prior_of("ABCDEFGH", theta=2).declare(head="rigid", arm2=diskel.Gaussian((1, -2), np.eye(2)))
    prior.save(tmp_path / "prior.diskel")
    for copy in (pickle.loads(pickle.dumps(prior)), ArticulationPrior.load(tmp_path / "prior.diskel")):
        with ThreadPoolExecutor(4) as pool:
            assert [*pool.map(copy.plausibility, people.values())] == pytest.approx(
                prior.plausibilities(people.values())
            )
        assert_same(copy, prior)
        assert (copy.theta, copy.mirror, copy.count) == (2, False, 8)


def test_real_people_waving_one_arm_are_told_from_others(data):
    def frames(action, names, step):
        paths = [data / "actions" / action / f"{name}_{action}.tif" for name in names]
        return diskel.read_shapes(paths)[::step]

    prior = ArticulationPrior.fit(frames("wave1", ["daria", "denis", "eli", "ido"], 3))
    own, *others = (prior.plausibilities(frames(action, ["ira", "lena"], 4)) for action in ("wave1", "wave2", "jack"))
    others = np.concatenate(others)
    assert roc_auc_score([1] * len(own) + [0] * len(others), [*own, *others]) >= 0.95


@pytest.fixture
def placed(monkeypatch):
    """How many shapes each call has placed."""
    counts, place = [], Atlas.place

    def counting(atlas, traits, *arguments, **options):
        counts.append(len(traits))
        return place(atlas, traits, *arguments, **options)

    monkeypatch.setattr(Atlas, "place", counting)
    return counts


def test_an_opened_prior_places_and_describes_only_the_shape_that_it_is_given(drawn, tmp_path, placed, monkeypatch):
    figures, cats = drawn("cat", 9)
    prior = ArticulationPrior.fit(cats[:8], [one.tips for one in figures[:8]]).declare(section1="rigid")
    prior.save(tmp_path / "cats.diskel")
    expected, described, describe = (prior.plausibility(cats[8]), prior.landmarks(cats[8])), [], voting.describe_all
    monkeypatch.setattr(voting, "describe_all", lambda shapes, jobs: described.extend(shapes) or describe(shapes, jobs))
    placed.clear()
    opened = ArticulationPrior.load(tmp_path / "cats.diskel").rename(section2="paw")
    assert (opened.plausibility(cats[8]), opened.landmarks(cats[8])) == expected
    assert (placed, len(described)) == ([1, 1], 1)


def test_an_assessment_places_each_shape_once_and_as_if_it_were_alone(drawn, placed):
    cats = drawn("cat", 9)[1]
    prior = ArticulationPrior.fit(cats[:6])
    alone = [prior.plausibility(cat) for cat in cats]
    placed.clear()
    judged = prior.assess(cats * 4, n_jobs=2)
    assert judged.plausibilities == pytest.approx(alone * 4, abs=1e-5)
    assert len(judged.explanations) == len(judged.parts) == len(judged.limbs) == sum(placed) == 36
