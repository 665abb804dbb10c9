import pickle

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import affinity

import diskel
from diskel import samples
from diskel.errors import InputError

MEASURES = ["both", "skeleton", "outline"]
places = st.integers(0, 59)


@pytest.mark.parametrize("measure", MEASURES)
@given(i=places, j=places, mirror=st.booleans())
def test_distances_are_symmetric_and_zero_only_to_oneself(skeletons, measure, i, j, mirror):
    there = diskel.match(skeletons[i], skeletons[j], measure=measure, mirror=mirror)
    back = diskel.match(skeletons[j], skeletons[i], measure=measure, mirror=mirror)
    itself = diskel.match(skeletons[i], skeletons[i], measure=measure, mirror=mirror)
    assert (there.distance, there.score) == (back.distance, back.score)
    assert {*there.pairs} == {(a, b) for b, a in back.pairs}
    assert 0 <= there.score <= 1
    assert (there.distance > 0) == (i != j)
    assert (itself.distance, itself.score) == (0, 1)


@given(i=places, angle=st.floats(0, 360), scale=st.floats(0.01, 100), flip=st.sampled_from([1, -1]))
def test_position_turn_scale_and_mirroring_do_not_count(figures, i, angle, scale, flip):
    polygon = figures[i].shape.polygon
    moved = affinity.translate(affinity.rotate(affinity.scale(polygon, flip * scale, scale), angle), 1e4, -500)
    found = diskel.match(polygon, moved)
    assert found.distance < 0.1
    assert found.score > 0.97


def test_mirroring_counts_on_request():
    hand = samples.figure("hand").shape.polygon
    other_hand = affinity.scale(hand, -1, 1)
    assert diskel.match(hand, other_hand).mirrored
    strict = diskel.match(hand, other_hand, mirror=False)
    assert not strict.mirrored
    assert strict.distance > 0.4


@pytest.mark.parametrize("measure", MEASURES)
@given(i=places, j=places)
def test_pairs_keep_their_kind_and_their_order(skeletons, measure, i, j):
    found = diskel.match(skeletons[i], skeletons[j], measure=measure)
    assert all(a.kind == b.kind for a, b in found.pairs)
    order = np.array([found.second.branches.index(b) for _, b in found.pairs])[:: -1 if found.mirrored else 1]
    assert (np.roll(order, -order.argmin()) == np.sort(order)).all()
    assert len({*order}) == len(order)


@pytest.mark.parametrize("kind", ["hand", "horse", "cat"])
def test_pairs_join_the_same_limbs_of_two_individuals(kind):
    def limb_at(figure, branch):
        return min(figure.tips, key=lambda name: np.linalg.norm(figure.tips[name] - branch.tip))

    same = []
    for seed in range(10):
        a, b = (samples.random_figure(kind, seed + offset, scramble=True) for offset in (0, 50))
        same += [limb_at(a, x) == limb_at(b, y) for x, y in diskel.match(a, b).pairs if x.kind == "protrusion"]
    assert len(same) >= 45
    assert np.mean(same) >= 0.9


def test_the_skeleton_measure_is_one_less_the_score(skeletons):
    found = diskel.match(skeletons[0], skeletons[7], measure="skeleton")
    assert found.distance == pytest.approx(1 - found.score)


@pytest.mark.parametrize("measure", MEASURES)
def test_a_disc_has_no_branches_yet_compares(skeletons, measure):
    disc = shapely.Point(0, 0).buffer(50)
    found = diskel.match(disc, skeletons[0], measure=measure)
    assert found.pairs == ()
    assert found.score < 0.1
    assert diskel.match(disc, disc.buffer(9), measure=measure).distance < 0.1 < found.distance


def test_a_match_pickles(skeletons):
    found = diskel.match(skeletons[0], skeletons[1])
    copy = pickle.loads(pickle.dumps(found))
    assert (copy.distance, len(copy.pairs)) == (found.distance, len(found.pairs))
    assert copy.pairs[0][0] in copy.first.branches


@pytest.mark.parametrize("option", [{"measure": "area"}, {"prior": "arms.diskel"}])
def test_a_wrong_option_is_named(skeletons, option):
    with pytest.raises(InputError, match=next(iter(option))):
        diskel.match(skeletons[0], skeletons[1], **option)
