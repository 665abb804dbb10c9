import json
import math
import pickle

import networkx
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import affinity

from diskel import read_folder, skeletonize
from diskel.samples import KINDS, figure, random_figure

HUB = shapely.Point(0, 0).buffer(50, quad_segs=32)


def turn_between(first, second):
    return abs((first - second + 180) % 360 - 180)


def check_tiling(skeleton):
    body, *limbs = parts = skeleton.parts
    polygons, area = [part.polygon for part in parts], skeleton.region.area
    assert all(polygon.is_valid and polygon.area > 0 for polygon in polygons)
    assert sum(shapely.area(polygons)) == pytest.approx(area, rel=3e-3)
    assert (shapely.union_all(polygons) ^ skeleton.region).area < 3e-3 * area
    assert (body.parent, body.branch, body.cut) == (None, None, None)
    for number, limb in enumerate(limbs, 1):
        assert limb.parent in parts[:number]
        assert limb in limb.parent.children
        assert limb.branch in skeleton.protrusions
        np.testing.assert_allclose(limb.base, limb.cut.mean(axis=0))
        assert limb.polygon.distance(limb.parent.polygon) < skeleton.outline.cell


@given(st.sampled_from(KINDS), st.integers(0, 1000))
def test_parts_tile_their_shape(kind, seed):
    check_tiling(skeletonize(random_figure(kind, seed, scramble=True)))


@pytest.mark.parametrize("name", ["horses", "scissors", "kimia99", "buildings/E"])
def test_parts_tile_real_shapes(data, name):
    for shape in read_folder(data / name).shapes[::2]:
        check_tiling(skeletonize(shape))


@given(st.integers(60, 120), st.integers(6, 24), st.integers(-179, 180))
def test_a_handle_has_its_own_length_width_and_angle(length, width, angle):
    root = math.sqrt(50**2 - (width / 2) ** 2)
    pan = affinity.rotate(HUB | shapely.box(0, -width / 2, root + length, width / 2), angle, origin=(0, 0))
    body, handle = skeletonize(pan).parts
    assert handle.length == pytest.approx(length, rel=0.04)
    assert handle.width == pytest.approx(width, rel=0.06)
    assert turn_between(handle.angle, angle) < 2
    assert body.polygon.area == pytest.approx(HUB.area, rel=0.02)


def test_a_bent_limb_is_one_part_measured_along_its_bend():
    arm = shapely.LineString([(0, 0), (120, 0), (120, 60)]).buffer(7, cap_style="flat")
    _, limb = skeletonize(HUB | arm).parts
    assert limb.length == pytest.approx(130, rel=0.05)


@pytest.mark.parametrize("arms", [3, 4, 5, 8])
def test_each_arm_of_a_star_grows_from_the_body(arms):
    star = shapely.union_all(
        [affinity.rotate(shapely.box(0, -12, 120, 12), 360 * k / arms, (0, 0)) for k in range(arms)]
    )
    body, *limbs = skeletonize(star | shapely.Point(0, 0).buffer(12)).parts
    assert body.children == limbs
    assert len(limbs) == arms


def test_a_forked_limb_is_a_stem_with_children():
    twigs = shapely.MultiLineString([[(0, 0), (110, 0), (160, 35)], [(110, 0), (150, -35)]]).buffer(6)
    body, stem, *forks = skeletonize(HUB | twigs).parts
    assert (stem.parent, stem.children, len(forks)) == (body, forks, 2)
    assert [*stem.tip] == [*max(forks, key=lambda fork: fork.length).base]
    assert stem.length == pytest.approx(65, abs=8)


@pytest.mark.parametrize(("length", "width"), [(100, 20), (100, 60)])
def test_a_convex_shape_is_all_body(length, width):
    [body] = skeletonize(affinity.rotate(shapely.box(0, 0, length, width), 30)).parts
    assert (body.length, body.width, body.angle % 180) == pytest.approx((length, width, 30), rel=0.01)


@pytest.mark.parametrize("shoulder", [50, 90, 130])
def test_an_arm_follows_its_pose(shoulder):
    person = figure("person", {"shoulder2": shoulder, "elbow2": 0})
    arm = min(skeletonize(person).parts, key=lambda part: math.dist(part.tip, person.tips["arm2"]))
    assert turn_between(arm.angle, 90 - shoulder) < 3
    assert arm.length == pytest.approx(math.dist(person.joints["shoulder2"], person.tips["arm2"]), rel=0.12)


def test_given_cuts_give_the_same_parts_in_the_order_given():
    skeleton = skeletonize(figure("person"))
    limbs = [skeleton.parts[number] for number in (3, 1, 4)]
    _, *again = skeleton.parts_at([(limb.cut[0], limb.tip, limb.cut[1]) for limb in limbs])
    for limb, other in zip(limbs, again, strict=True):
        assert (other.length, other.polygon.area) == pytest.approx((limb.length, limb.polygon.area))
        assert other.branch is limb.branch


def test_the_label_image_is_the_mask_cut_into_parts():
    skeleton = skeletonize(figure("hand"))
    labels = skeleton.label_image()
    np.testing.assert_array_equal(labels > 0, skeleton.shape.mask)
    np.testing.assert_allclose(np.bincount(labels.ravel())[1:], [p.polygon.area for p in skeleton.parts], rtol=0.03)
    moved = skeletonize(affinity.translate(skeleton.shape.polygon, -100, -100))
    assert moved.label_image().max() == len(moved.parts)


def test_exports_and_pickles_hold_every_part():
    skeleton = skeletonize(figure("fish"))
    tree, records = skeleton.to_networkx(parts=True), json.loads(skeleton.to_json())["parts"]
    assert networkx.is_arborescence(tree)
    assert {*tree.edges} == {(record["parent"], number) for number, record in enumerate(records) if number}
    for number, part in enumerate(pickle.loads(pickle.dumps(skeleton)).parts):
        shell, *holes = records[number]["polygon"]
        assert shapely.Polygon(shell, holes) == part.polygon
        assert tree.nodes[number]["length"] == records[number]["length"] == part.length


def test_each_tooth_of_a_fine_comb_is_a_limb():
    teeth = [shapely.box(12 * k, 0, 12 * k + 6, 80) for k in range(30)]
    parts = skeletonize(shapely.union_all([shapely.box(0, 60, 354, 100), *teeth])).parts
    found = [part for part in parts if part.tip[1] < 3]
    assert sorted(part.tip[0] // 12 for part in found) == [*range(30)]
    assert np.median([part.length for part in found]) == pytest.approx(60, rel=0.03)
