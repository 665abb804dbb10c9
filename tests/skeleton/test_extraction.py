import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import networkx
import numpy as np
import pytest
import shapely
import skimage.data
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from shapely import affinity

from diskel import read_folder, read_shape, skeletonize, skeletonize_all
from diskel.errors import InputError
from diskel.samples import KINDS, figure, random_figure


def tips_of(skeleton):
    return np.reshape([limb.tip for limb in skeleton.protrusions], (-1, 2))


def gaps(wanted, skeleton):
    """How far each point is from the nearest tip, as a share of the square root of the area."""
    return cdist([*wanted], tips_of(skeleton)).min(axis=1) / np.sqrt(skeleton.shape.polygon.area)


def check_structure(skeleton):
    outline = shapely.LinearRing(skeleton.outline.ring)
    assert [branch.kind for branch in skeleton.branches] == ["protrusion", "indentation"] * len(skeleton.sections)
    tips = shapely.points([branch.tip for branch in skeleton.branches])
    assert shapely.distance(outline, tips).max() < 1e-9
    along = shapely.line_locate_point(outline, tips)
    assert np.count_nonzero(np.roll(along, -1) < along) == 1
    inside = shapely.Polygon(outline).buffer(0).buffer(1.5 * skeleton.outline.cell)
    for branch in skeleton.branches:
        assert inside.contains(shapely.LineString(branch.path))
        assert branch.length == pytest.approx(shapely.LineString(branch.path).length)
        assert branch.major == (cdist([branch.end], skeleton.centers).min() < 1e-9)
    assert np.isfinite([section.coordinates for section in skeleton.sections]).all()


def star(arms):
    angles = np.arange(2 * arms) * np.pi / arms
    return np.c_[np.cos(angles), np.sin(angles)] * np.tile([100, 35], arms)[:, None]


def test_an_ellipse_has_its_axes():
    skeleton = skeletonize(affinity.scale(shapely.Point(0, 0).buffer(1, quad_segs=64), 100, 50))
    np.testing.assert_allclose(skeleton.centers, [(0, 0)], atol=0.3)
    np.testing.assert_allclose(np.abs([branch.tip for branch in skeleton.branches]), [(100, 0), (0, 50)] * 2, atol=2)
    np.testing.assert_allclose([branch.length for branch in skeleton.branches], [100, 50] * 2, rtol=0.02)
    assert all(branch.major for branch in skeleton.branches)


@pytest.mark.parametrize("arms", [3, 4, 5, 8, 13])
def test_a_star_has_a_branch_at_each_corner(arms):
    skeleton = skeletonize(star(arms))
    check_structure(skeleton)
    assert len(skeleton.protrusions) == arms
    assert cdist(star(arms), [branch.tip for branch in skeleton.branches]).min(axis=1).max() < 3


@pytest.mark.parametrize("kind", KINDS)
def test_the_true_tips_of_generated_figures_are_found(kind):
    found = []
    for seed in range(6):
        sample = random_figure(kind, seed, scramble=True)
        skeleton = skeletonize(sample, holes=False)
        check_structure(skeleton)
        # A cat's ear may reach farther than its nose.
        reaches = [0.4 if (kind, limb) == ("cat", "head") else 0.15 for limb in sample.tips]
        found.extend(gaps(sample.tips.values(), skeleton) < reaches)
    assert np.mean(found) >= 0.9


def test_the_lesser_of_two_legs_ends_near_its_hip():
    person = figure("person")
    skeleton = skeletonize(person)
    assert len(skeleton.protrusions) == 5
    legs = {side: skeleton.protrusions[cdist([person.tips[f"leg{side}"]], tips_of(skeleton)).argmin()] for side in "12"}
    lesser, greater = sorted(legs, key=lambda side: legs[side].bulk)
    assert (legs[lesser].major, legs[greater].major) == (False, True)
    assert np.hypot(*legs[lesser].end - person.joints[f"hip{lesser}"]) < 0.1 * legs[lesser].length


@given(st.floats(0, 360), st.floats(-3, 6), st.booleans())
def test_the_skeleton_moves_with_its_shape(angle, exponent, mirror):
    cat = figure("cat", size=128).shape.polygon
    turn = 10**exponent * np.exp(1j * np.radians(angle))
    matrix = np.array([[turn.real, turn.imag], [-turn.imag, turn.real]]) * (-1 if mirror else 1, 1)
    before, after = skeletonize(cat), skeletonize(shapely.transform(cat, lambda points: points @ matrix + 1000))
    assert len(after.branches) == len(before.branches)
    assert gaps(tips_of(before) @ matrix + 1000, after).max() < 0.02
    assert np.hypot(*(before.centers @ matrix + 1000 - after.centers).T) < after.outline.cell


def test_the_result_is_the_same_on_every_call_and_thread():
    shapes = [figure(kind).shape for kind in ("horse", "hand", "scissors")] * 3
    expected = [skeletonize(shape).to_json() for shape in shapes]
    with ThreadPoolExecutor(4) as pool:
        assert [skeleton.to_json() for skeleton in pool.map(skeletonize, shapes)] == expected
    assert [skeleton.to_json() for skeleton in skeletonize_all(shapes, n_jobs=2)] == expected


def test_a_rough_outline_and_holes_add_no_branches():
    person = figure("person", size=400)
    points = shapely.get_coordinates(person.shape.polygon.exterior.segmentize(2))[:-1:2]
    rough = read_shape(points + np.random.default_rng(0).uniform(-0.8, 0.8, points.shape)).polygon
    skeleton = skeletonize(rough - shapely.Point(skeletonize(person).centers[0]).buffer(6))
    assert len(skeleton.shape.polygon.interiors) == 1
    assert len(skeleton.protrusions) == 5
    assert gaps(person.tips.values(), skeleton).max() < 0.1


def test_a_hairline_limb_keeps_its_branch():
    skeleton = skeletonize(shapely.Point(0, 0).buffer(100) | shapely.LineString([(0, 0), (200, 130)]).buffer(0.1))
    assert gaps([(200, 130)], skeleton) < 0.02
    assert skeleton.protrusions[0].length > 138


def test_a_real_horse_keeps_its_legs_head_and_tail():
    skeleton = skeletonize(~skimage.data.horse())
    check_structure(skeleton)
    assert np.count_nonzero(tips_of(skeleton)[:, 1] > 280) == 4
    assert gaps([(25, 235), (380, 85)], skeleton).max() < 0.15


@pytest.mark.parametrize(("radius", "centers"), [(30, [(0, 0), (120, 0)]), (14, [(0, 0)])])
def test_only_a_true_dumbbell_has_two_centres(radius, centers):
    weights = shapely.Point(0, 0).buffer(30) | shapely.Point(120, 0).buffer(radius)
    skeleton = skeletonize(weights | shapely.box(0, -6, 120, 6))
    check_structure(skeleton)
    np.testing.assert_allclose(sorted(skeleton.centers.tolist()), centers, atol=1.5 if radius == 30 else 5)


def test_a_disc_has_a_centre_and_no_branches():
    y, x = np.indices((90, 90))
    skeleton = skeletonize(np.hypot(x - 44, y - 46) < 40)
    np.testing.assert_allclose(skeleton.centers, [(44, 46)], atol=0.3)
    assert skeleton.branches == skeleton.sections == ()
    assert [*skeleton.to_networkx()] == [("center", 0)]


@pytest.mark.parametrize(("line", "end"), [(np.ones((1, 300), bool), (299, 0)), (np.eye(300, dtype=bool), (299, 299))])
def test_a_line_one_pixel_wide_has_its_two_ends(line, end):
    skeleton = skeletonize(line)
    check_structure(skeleton)
    np.testing.assert_allclose(sorted(tips_of(skeleton).tolist()), [(0, 0), end], atol=1.5)
    np.testing.assert_allclose(skeleton.centers, [np.divide(end, 2)], atol=3)


def test_a_five_by_five_blob_has_its_four_corners():
    skeleton = skeletonize(np.ones((5, 5), bool))
    check_structure(skeleton)
    np.testing.assert_allclose(skeleton.centers, [(2, 2)], atol=0.05)
    np.testing.assert_allclose(np.abs(tips_of(skeleton) - 2), np.full((4, 2), 2.25), atol=0.1)


def test_pruning_drops_the_lesser_limbs():
    hand = skeletonize(figure("hand"))
    counts = [len(skeletonize(hand, prune=prune).protrusions) for prune in (0.01, 0.05, 0.7, 50)]
    assert counts[0] >= counts[1] == len(hand.protrusions) > counts[2] > counts[3] == 0
    assert skeletonize(hand) is hand
    with pytest.raises(InputError, match="prune must be above 0"):
        skeletonize(hand, prune=0)


def test_exports_and_pickles_hold_every_branch():
    skeleton = skeletonize(figure("person"))
    graph, document = skeleton.to_networkx(), json.loads(skeleton.to_json())
    assert networkx.is_forest(graph)
    assert graph.degree["center", 0] == sum(branch.major for branch in skeleton.branches) >= 4
    assert graph.size("length") == pytest.approx(sum(branch.length for branch in skeleton.branches))
    np.testing.assert_array_equal([graph.nodes["tip", i]["pos"] for i in range(0, 10, 2)], tips_of(skeleton))
    np.testing.assert_array_equal([limb["tip"] for limb in document["protrusions"]], tips_of(skeleton))
    assert len(document["indentations"]) == len(document["sections"]) == 5
    assert pickle.loads(pickle.dumps(skeleton)).to_dict() == document


@pytest.mark.parametrize(("name", "fewest"), [("kimia99/dude", 5), ("tari1000/01", 4), ("horses", 3), ("scissors", 4)])
def test_real_shapes(data, name, fewest):
    for skeleton in skeletonize_all(read_folder(data / name).shapes):
        check_structure(skeleton)
        assert len(skeleton.protrusions) >= fewest, skeleton
