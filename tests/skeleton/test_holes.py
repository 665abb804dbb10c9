import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from diskel import skeletonize
from diskel.samples import figure
from diskel.shape import rasterize


def disc(radius, x=0, y=0):
    return shapely.Point(x, y).buffer(radius, quad_segs=32)


def total_length(skeleton):
    return sum(limb.length for limb in skeleton.protrusions)


def tips_of(skeleton):
    return [limb.tip for limb in skeleton.protrusions]


@given(st.lists(st.tuples(st.integers(-55, 55), st.integers(-55, 55), st.integers(15, 22)), min_size=1, max_size=4))
def test_no_centre_or_branch_lies_in_a_hole(holes):
    hollow = shapely.union_all([disc(radius, x, y) for x, y, radius in holes])
    skeleton = skeletonize(max(shapely.get_parts(disc(110) - hollow), key=shapely.area))
    points = np.concatenate([skeleton.centers, *(branch.path for branch in skeleton.branches)])
    assert not shapely.contains_xy(hollow.buffer(-skeleton.outline.cell), *points.T).any()
    assert sum(part.polygon.area for part in skeleton.parts) == pytest.approx(skeleton.shape.polygon.area, rel=1e-3)


@pytest.mark.parametrize("inner", [70, 90])
@pytest.mark.parametrize("crack", [0, 0.2])
def test_a_ring_has_branches_all_round_with_or_without_a_crack(inner, crack):
    skeleton = skeletonize(disc(100) - disc(inner) - shapely.box(0, -crack, 200, crack))
    middle = (100 + inner) / 2
    [body] = skeleton.parts
    assert total_length(skeleton) == pytest.approx(2 * math.pi * middle, rel=0.05)
    assert body.length == pytest.approx(2 * math.pi * middle, rel=0.07)
    assert np.hypot(*skeleton.centers.T) == pytest.approx(middle, abs=3)
    assert len(body.polygon.interiors) == (not crack)


def test_holes_can_be_filled():
    skeleton = skeletonize(disc(100) - disc(70), holes=False)
    assert skeleton.branches == ()
    assert skeleton.parts[0].polygon.area == pytest.approx(disc(100).area)
    assert len(skeletonize(skeleton, holes=True).protrusions) == 2


def test_an_arm_that_touches_the_hip_is_still_a_limb():
    apart, touching = (figure("person", {"shoulder1": 45, "elbow1": bend}) for bend in (-50, -78))
    assert (len(apart.shape.polygon.interiors), len(touching.shape.polygon.interiors)) == (0, 1)
    free, resting = (
        min(skeletonize(person).parts[1:], key=lambda part: math.dist(part.base, person.joints["shoulder1"]))
        for person in (apart, touching)
    )
    assert resting.length == pytest.approx(free.length, rel=0.2)
    assert resting.polygon.area == pytest.approx(free.polygon.area, rel=0.15)


def test_pinholes_and_gaps_change_nothing():
    cat = figure("cat").shape
    body = skeletonize(cat).parts[0].polygon.buffer(-8)
    places = shapely.get_coordinates(body.exterior.interpolate(np.linspace(0, 0.9, 7), normalized=True))
    rough = skeletonize(cat.polygon - shapely.union_all([disc(4, *place) for place in places]))
    assert len(rough.shape.polygon.interiors) > 3
    np.testing.assert_allclose(tips_of(rough), tips_of(skeletonize(cat.polygon)), atol=0.1)
    assert sum(part.polygon.area for part in rough.parts) == pytest.approx(rough.shape.polygon.area, rel=1e-4)


@pytest.mark.parametrize("pen", [1, 2, 3])
def test_a_line_drawing_is_its_outline(pen):
    starfish = figure("starfish").shape
    drawn = skeletonize(rasterize(starfish.polygon.exterior.buffer(pen / 2 + 0.2), starfish.grid))
    assert drawn.shape.polygon.interiors
    assert len(drawn.protrusions) == 5
    assert cdist(tips_of(drawn), tips_of(skeletonize(starfish))).min(axis=0).max() < 5
    assert drawn.parts[0].polygon.contains(shapely.Point(drawn.centers[0]))
