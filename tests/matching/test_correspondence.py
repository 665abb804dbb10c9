import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import affinity
from skimage.transform import SimilarityTransform

import diskel
from diskel import samples
from diskel.errors import InputError
from diskel.matching import Comparison, carry, describe_all, soft_minimum

places = st.integers(0, 59)


def moved(polygon, matrix):
    return shapely.transform(polygon, lambda points: points @ matrix[:2, :2].T + matrix[:2, 2])


@given(i=places, angle=st.floats(-3, 3), scale=st.floats(0.1, 10), flip=st.sampled_from([1, -1]))
def test_a_moved_copy_gives_back_its_transform(figures, i, angle, scale, flip):
    polygon = figures[i].shape.polygon
    truth = SimilarityTransform(scale=scale, rotation=angle, translation=(1e3, -70)).params @ np.diag([flip, 1, 1])
    found = diskel.match(polygon, moved(polygon, truth))
    points = np.array([*figures[i].tips.values(), *figures[i].joints.values()])
    expected, size = points @ truth[:2, :2].T + truth[:2, 2], scale * np.sqrt(polygon.area)
    assert isinstance(found.transform, SimilarityTransform)
    assert found.mirrored == (flip < 0)
    assert found.transform.scale == pytest.approx(scale, rel=0.01)
    np.testing.assert_allclose(found.transform(points), expected, atol=0.02 * size)
    np.testing.assert_allclose(found.carry(points), expected, atol=0.03 * size)


def test_carrying_follows_limbs_that_a_similarity_cannot():
    misses = []
    for seed in range(12):
        a, b = (samples.random_figure("horse", seed + offset, scramble=True) for offset in (0, 50))
        found = diskel.match(a, b)
        own, truth = (np.array([*one.tips.values(), *one.joints.values()]) for one in (a, b))
        size = np.sqrt(b.shape.polygon.area)
        misses.append([np.hypot(*(move(own) - truth).T).mean() / size for move in (found.carry, found.transform)])
    carried, laid = np.median(misses, axis=0)
    assert carried < 0.07
    assert carried < 0.5 * laid


@given(i=places, j=places)
def test_the_outline_is_carried_to_the_outline_and_back(skeletons, i, j):
    a, b = (diskel.skeletonize(skeletons[k], holes=False) for k in (i, j))
    there = diskel.match(a, b).carry(a.outline.exact)
    assert shapely.distance(b.shape.polygon.exterior, shapely.points(there)).max() < b.outline.cell
    back = diskel.match(b, a).carry(there)
    assert np.median(np.hypot(*(back - a.outline.exact).T)) < 2 * a.outline.cell


def test_carry_reproduces_an_affine_map_everywhere(skeletons):
    ring, matrix = skeletons[0].outline.exact, np.array([[2, 0.3], [-1, 0.5]])
    points = np.vstack([np.random.default_rng(0).uniform(-50, 300, (200, 2)), ring[:5], (ring[:5] + ring[1:6]) / 2])
    np.testing.assert_allclose(carry(ring, ring @ matrix + 7, points), points @ matrix + 7, atol=1e-6)


@pytest.mark.parametrize("points", [[1, 2, 3], [[1, np.nan]], "tip", [[[1, 2]]]])
def test_what_is_not_points_is_refused(skeletons, points):
    with pytest.raises(InputError, match="points must"):
        diskel.match(skeletons[0], skeletons[1]).carry(points)


def test_the_cost_is_highest_where_the_shapes_differ():
    fish = samples.figure("fish").shape.polygon
    spot = fish.exterior.interpolate(0.3, normalized=True)
    shapes = describe_all([fish.union(spot.buffer(0.2 * np.sqrt(fish.area))), fish])
    found = Comparison().correspond(shapes, np.array([[0, 1], [1, 0]]))
    for outline, costs in zip(shapes.outlines, found.costs, strict=True):
        assert spot.distance(shapely.Point(outline[2 * costs.argmax()])) < 0.35 * np.sqrt(fish.area)


@pytest.mark.parametrize("measure", ["both", "skeleton", "outline"])
def test_turns_are_free_only_up_to_the_limit(measure):
    horse = samples.figure("horse").shape.polygon

    def distance(angle, max_turn):
        return diskel.match(horse, affinity.rotate(horse, angle), max_turn=max_turn, measure=measure).distance

    assert distance(0, 0) == 0
    assert max(distance(25, 30), distance(-25, 30), distance(170, 180)) < 0.1
    assert 0.1 < distance(60, 30) < distance(90, 30)
    assert min(distance(90, 30), distance(-90, 30), distance(180, 30)) > 0.25


def test_an_upright_mirror_image_is_flipped_from_left_to_right():
    horse = samples.figure("horse").shape.polygon
    assert diskel.match(horse, affinity.scale(horse, -1, 1), max_turn=20).distance < 0.1
    assert diskel.match(horse, affinity.scale(horse, 1, -1), max_turn=20).distance > 0.5


def test_the_limit_picks_among_the_turns_of_a_symmetric_shape():
    square = shapely.box(0, 0, 50, 50)
    found = diskel.match(square, affinity.rotate(square, 100), max_turn=30, mirror=False)
    assert found.distance < 0.1
    assert np.degrees(found.transform.rotation) == pytest.approx(10, abs=2)


def test_a_distance_is_the_soft_minimum_of_its_views(skeletons):
    shapes, pairs = describe_all(skeletons[:9]), np.argwhere(np.ones((9, 9)))
    views = Comparison(max_turn=40).view_distances(shapes, pairs)
    for max_turn, distances in [(180, views.any_turn), (40, views.upright)]:
        expected = Comparison(max_turn=max_turn).distances(shapes, pairs)
        np.testing.assert_allclose(soft_minimum(distances, axis=1).min(axis=1), expected)
    assert (views.upright >= views.any_turn).all()
