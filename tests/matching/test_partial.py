import numpy as np
import pytest
import shapely
from shapely import affinity

import diskel
from diskel import samples
from diskel.errors import InputError
from diskel.matching import store
from diskel.matching.fragments import _gapped
from diskel.matching.fragments.contours import TARGET_SAMPLES, Contours
from diskel.matching.fragments.targets import Targets

WEDGE = [(0, 0), (90, 10), (20, 40)]


def spoil(polygon, how):
    """The spoiled polygon, and the region that did it."""
    left, top, right, bottom = polygon.bounds
    if how == "cut":
        region = shapely.box(left - 1, top - 1, left + 0.45 * (right - left), bottom + 1)
    else:
        region = shapely.Point((left + right) / 2, top + 0.25 * (bottom - top)).buffer(0.3 * polygon.area**0.5)
    spoiled = polygon | region if how == "joined" else polygon - region
    return max(shapely.get_parts(spoiled), key=shapely.area), region


@pytest.fixture(scope="module")
def horse():
    return samples.figure("horse").shape.polygon


@pytest.mark.parametrize("how", ["cut", "hidden", "joined"])
def test_what_is_set_aside_is_the_damage(horse, how):
    spoiled, _ = spoil(horse, how)
    found, near = diskel.match(spoiled, horse, partial=True), 0.03 * horse.area**0.5
    aside, matched = (
        shapely.distance(horse.exterior, shapely.points(np.vstack(stretches)))
        for stretches in (found.set_aside, found.matched)
    )
    assert np.sum(aside > near) > 4 * np.sum(matched > near)
    assert np.sum(matched < near) > 4 * np.sum(aside < near)
    assert np.median([np.hypot(*(own.tip - other.tip)) for own, other in found.pairs]) < 2 * near


@pytest.mark.parametrize("flip", [1, -1])
def test_the_transform_and_carried_points_ignore_the_damage(horse, flip):
    moved = affinity.rotate(affinity.scale(horse, 2 * flip, 2, origin=(0, 0)), 70, origin=(0, 0))
    found = diskel.match(spoil(horse, "cut")[0], moved, partial=True)
    points = max(found.matched, key=len)[10:-10:10]
    truth = (points * (2 * flip, 2) @ (1, 1j) * np.exp(1j * np.radians(70)))[:, None].view(float)
    assert found.mirrored == (flip < 0)
    for there in (found.transform(points), found.carry(points)):
        assert np.median(np.hypot(*(there - truth).T)) < 0.04 * moved.area**0.5


def test_a_whole_match_sets_nothing_aside(horse):
    for found in (diskel.match(horse, horse), diskel.match(horse, horse, partial=True)):
        assert (len(found.matched), found.set_aside) == (1, ())
        assert found.distance < 0.3


def test_turning_and_mirroring_can_be_forbidden(horse):
    cut = spoil(horse, "cut")[0]
    for other, option in [
        (affinity.rotate(horse, 120), {"max_turn": 20}),
        (affinity.scale(horse, -1), {"mirror": False}),
    ]:
        free, bound = (diskel.match(cut, other, partial=True, **options) for options in ({}, option))
        assert bound.distance > free.distance + 0.2
    assert diskel.match(cut, affinity.rotate(horse, 10), partial=True, max_turn=20).distance < free.distance + 0.05


def test_a_search_finds_spoiled_shapes_that_a_whole_one_misses(skeletons, kinds):
    gallery = diskel.Gallery(skeletons, kinds)
    queries = [
        (kind, diskel.skeletonize(spoil(samples.random_figure(kind, 7).shape.polygon, how)[0]))
        for kind in samples.KINDS
        for how in ("cut", "joined")
    ]
    whole, partial = (
        np.mean([gallery.search(query, 1, partial=partial)[0].label == kind for kind, query in queries])
        for partial in (False, True)
    )
    assert partial >= 0.85 > whole
    [hit] = gallery.search(queries[0][1], 1, partial=True)
    assert hit.distance == pytest.approx(diskel.match(queries[0][1], skeletons[hit.index], partial=True).distance, 1e-4)
    assert diskel.Gallery().search(WEDGE, partial=True) == []


def test_the_traced_pairs_win_the_best_total(horse):
    query = Contours.of(store(spoil(horse, "hidden")[0]))
    targets, tables = (
        Targets(Contours.of(store(samples.figure("cat"))).as_targets(), True, 180),
        _gapped.make_tables(),
    )
    [count] = targets._distances(query, targets.nearest(query).placements, tables)[1]
    pairs = _gapped.trace_pairs(tables, count)
    steps = np.diff([(-1, -1), *pairs, (count, TARGET_SAMPLES)], axis=0)
    gap = _gapped._GAP * count
    costs = [
        0 if step == [1, 1] else min(gap, _gapped._UNEVEN_STEP) if step in ([1, 0], [1, 2]) else gap
        for step in steps.tolist()
    ]
    assert (steps >= (1, 0)).all()
    assert tables.gains[tuple(pairs.T)].sum() - sum(costs) == pytest.approx(_gapped._best_total(count, tables), abs=gap)


@pytest.mark.parametrize("other", [shapely.Point(0, 0).buffer(9), shapely.box(0, 0, 5000, 0.01), WEDGE])
def test_unrelated_and_degenerate_shapes_have_finite_matches(horse, other):
    for pair in [(horse, other), (other, horse), (other, other)]:
        found = diskel.match(*pair, partial=True)
        assert 0 <= found.distance < 2
        assert np.isfinite(found.transform.params).all()


def test_options_of_whole_shapes_are_refused():
    with pytest.raises(InputError, match="stretches of outline"):
        diskel.match(WEDGE, WEDGE, partial=True, measure="skeleton")
    with pytest.raises(InputError, match="rerank"):
        diskel.Gallery([WEDGE]).search(WEDGE, partial=True, rerank=True)
