"""What the distance must tell apart, and what it must not."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from shapely import affinity

import diskel
from diskel import samples
from diskel.errors import InputError
from diskel.matching import COARSE, Comparison, describe_all, soft_minimum

DISC = shapely.Point(0, 0).buffer(100, quad_segs=32)
RING = DISC - shapely.Point(0, 0).buffer(70, quad_segs=32)


def distance(*shapes, **options):
    return diskel.match(*shapes, **options).distance


def pixel_disc(radius, shift=0.0):
    y, x = np.mgrid[: 2 * radius + 12, : 2 * radius + 12] - radius - 6 - shift
    return x * x + y * y <= radius * radius


def shrunk(mask, side=32):
    image = Image.fromarray(mask.astype("u1") * 255)
    return np.pad(np.asarray(image.resize([n * side // max(image.size) for n in image.size], Image.BOX)) > 100, 2)


def precision(matrix, labels):
    """The share of each shape's nearest others, as many as it has classmates, that are of its class."""
    labels = np.array(labels)
    nearest = matrix.argsort(axis=1)[:, 1 : (labels == labels[0]).sum()]
    return (labels[nearest] == labels[:, None]).mean()


@given(radius=st.integers(12, 60), shift=st.floats(0, 1))
def test_pixel_steps_are_not_shape(radius, shift):
    octagon = shapely.Point(0, 0).buffer(100, quad_segs=2)
    to_disc, to_octagon = diskel.distance_matrix([pixel_disc(radius, shift)], [pixel_disc(100), octagon])[0]
    assert to_disc < 0.3 < to_octagon


def test_the_coarse_view_serves_only_shapes_of_few_pixels(figures):
    masks = [figure.shape.mask for figure in figures[::6]]
    shapes = describe_all([*masks, *map(shrunk, masks)])
    own = np.column_stack([np.arange(10), np.arange(10, 20)])
    views = Comparison().view_distances(shapes, own).any_turn[..., 0]
    assert np.median(soft_minimum(views, axis=1) / soft_minimum(np.delete(views, COARSE, axis=1), axis=1)) < 0.9
    assert np.isinf(Comparison().view_distances(shapes, np.array([[0, 1]])).any_turn[:, COARSE]).all()
    assert (Comparison().matrix(shapes)[10:, :10].argmin(axis=1) == np.arange(10)).all()


@pytest.mark.parametrize("measure", ["both", "skeleton", "outline"])
def test_a_ring_is_a_disc_only_with_its_hole_filled(measure):
    assert distance(RING, DISC, measure=measure) > (0.15 if measure == "skeleton" else 0.3)
    assert distance(RING, DISC, measure=measure, holes=False) < 1e-6


def test_holes_count_by_size_number_and_place():
    def plate(*holes):
        return shapely.difference(DISC, shapely.union_all([shapely.Point(x, y).buffer(r) for x, y, r in holes]))

    plates = [plate((0, 0, 50)), plate((0, 0, 35)), plate((40, 0, 50)), plate((-45, 0, 35), (45, 0, 35))]
    matrix = diskel.distance_matrix([affinity.rotate(one, 70) for one in plates], plates)
    assert matrix.diagonal().max() < 0.5 * matrix[~np.eye(4, dtype=bool)].min()


def test_a_pinhole_or_a_hairline_crack_changes_little():
    cracked = RING - shapely.box(0, -0.5, 200, 0.5)
    assert distance(cracked, RING) < 0.3 < distance(cracked, DISC)
    assert distance(DISC - shapely.Point(20, 0).buffer(3), DISC) == 0


def test_the_holes_option_leaves_solid_shapes_alone():
    horse, cat = samples.figure("horse"), samples.figure("cat")
    assert distance(horse, cat, holes=False) == distance(horse, cat)


def test_galleries_and_matrices_take_the_options(tmp_path):
    hook = shapely.LineString([(0, 0), (0, 90), (40, 90), (40, 60)]).buffer(8)
    shapes = [RING, DISC, hook, affinity.rotate(hook, 180)]
    diskel.Gallery(shapes).save(tmp_path / "g")
    gallery = diskel.Gallery.load(tmp_path / "g")
    for options in ({}, {"holes": False}, {"max_turn": 30}):
        expected = [[distance(a, b, **options) for b in shapes] for a in shapes]
        assert diskel.distance_matrix(shapes, **options).tolist() == expected
        for row, shape in zip(expected, shapes, strict=True):
            assert [hit.distance for hit in gallery.search(shape, **options)] == sorted(row)
    assert expected[2][3] > 0.5


@pytest.mark.parametrize("max_turn", [-1, 181, np.nan, "30", None])
def test_a_limit_that_is_no_turn_is_refused(max_turn):
    with pytest.raises(InputError, match="max_turn must be from 0 to 180"):
        diskel.match(DISC, RING, max_turn=max_turn)


def test_the_skeleton_tells_individuals_apart_in_any_pose():
    rng, ranges = np.random.default_rng(0), samples.joint_ranges("palm")
    individuals = np.repeat(np.arange(6), 5)
    palms = diskel.skeletonize_all(
        samples.random_figure("palm", seed, {joint: rng.uniform(*ends) for joint, ends in ranges.items()})
        for seed in individuals.tolist()
    )
    both, outline = (precision(diskel.distance_matrix(palms, measure=m), individuals) for m in ("both", "outline"))
    assert both > outline + 0.2


def test_the_rough_distance_of_far_pairs_is_near_the_full_one(skeletons):
    shapes, pairs = describe_all(skeletons[::3]), np.argwhere(np.ones((20, 20)))
    full = Comparison(mirror=False).correspond(shapes, pairs).distances
    ratios = Comparison(holes=False).view_distances(shapes, pairs).any_turn[full > 1, 0, 0] / full[full > 1]
    assert len(ratios) > 100
    assert 0 < np.std(ratios) < 0.03 * np.mean(ratios)


def test_real_digits_keep_their_way_up(data):
    sixes, nines = (sorted((data / "glyphs" / digit).iterdir()) for digit in "69")
    digits, labels = diskel.skeletonize_all(sixes + nines), [6] * len(sixes) + [9] * len(nines)
    assert precision(diskel.distance_matrix(digits), labels) < 0.6
    assert precision(diskel.distance_matrix(digits, max_turn=30), labels) > 0.95
