"""Branches keep to the middle of their limbs, in the field that the manual describes."""

import math

import numpy as np
import pytest
import shapely
from scipy.spatial.distance import cdist

from diskel import read_folder, read_shape, skeletonize, v_function
from diskel.errors import InputError
from diskel.samples import random_figure
from diskel.shape import rasterize

DISC = shapely.Point(120, 120).buffer(100, quad_segs=64)


def protrusion_lines(skeleton):
    return shapely.MultiLineString([limb.path for limb in skeleton.protrusions])


@pytest.mark.parametrize("rho", [10, 60, math.inf])
def test_the_field_is_the_v_function(rho):
    shape = DISC | shapely.box(120, 100, 300, 140)
    field, w = skeletonize(shape, rho=rho).field, v_function(shape, rho).w
    points = np.array([(120, 120), (60, 150), (200, 120), (270, 125), (5, 5)])
    np.testing.assert_allclose(field(points), w[points[:, 1], points[:, 0]], rtol=0.03)


def test_a_small_rho_brings_branches_onto_the_medial_axis():
    medial = shapely.MultiLineString([[(0, y), (50, 50), (100, 50), (150, y)] for y in (0, 100)])
    box = shapely.box(0, 0, 150, 100)
    sharp, smooth = (protrusion_lines(skeletonize(box, rho=rho)) for rho in (1e-3, None))
    assert max(medial.distance(shapely.points(shapely.get_coordinates(sharp)))) < 0.8 * max(
        medial.distance(shapely.points(shapely.get_coordinates(smooth)))
    )


def test_options_are_checked_and_kept():
    with pytest.raises(InputError, match="rho must be above 0"):
        skeletonize(DISC, rho=0)
    skeleton = skeletonize(DISC, rho=20)
    assert skeletonize(skeleton, rho=20, holes=False) is skeleton
    assert skeletonize(skeleton, prune=0.2).options == (20, 0.2, True)


@pytest.mark.parametrize("lobes", [2, 3, 4, 6])
def test_branches_keep_to_the_axis_however_many_lobes_there_are(lobes):
    bar = shapely.LineString([(0, 0), (70 * (lobes - 1), 0)])
    teeth = [shapely.LineString([(70 * k, 0), (70 * k, 90)]) for k in range(lobes)]
    skeleton = skeletonize(shapely.union_all([bar.buffer(8), *shapely.buffer(teeth, 18)]))
    points = shapely.points(np.concatenate([limb.path[:-1] for limb in skeleton.protrusions]))
    assert np.quantile(shapely.union_all([bar, *shapely.buffer(teeth, 1)]).distance(points), 0.7) < 3
    inner = shapely.points(np.concatenate([limb.path[6:] for limb in skeleton.protrusions]))
    assert skeleton.shape.polygon.exterior.distance(inner).min() > 5
    assert cdist([(70 * k, 108) for k in range(lobes)], [limb.tip for limb in skeleton.protrusions]).min(1).max() < 9


@pytest.mark.parametrize("radius", [0.5, 1.5, 3])
def test_a_filament_keeps_its_length(radius):
    along = np.linspace(0, 1, 600)
    line = shapely.LineString(np.c_[20 + 800 * along, 100 + 80 * np.sin(6 * np.pi * along)])
    for source in (line.buffer(radius), rasterize(line.buffer(radius + 0.5), (200, 840))):
        skeleton = skeletonize(source)
        assert protrusion_lines(skeleton).length == pytest.approx(line.length, rel=0.03)
        assert sum(part.length for part in skeleton.parts) == pytest.approx(line.length, rel=0.03)


def test_a_pinched_ribbon_is_no_dumbbell():
    ribbon = shapely.box(0, 0, 400, 16) - shapely.box(190, 0, 210, 10)
    assert protrusion_lines(skeletonize(ribbon)).length == pytest.approx(400, rel=0.03)


def test_a_stalk_in_a_notch_is_found():
    blade = (DISC | shapely.Point(220, 120).buffer(100)) - shapely.box(150, 190, 190, 230)
    skeleton = skeletonize(blade | shapely.box(168, 180, 172, 207))
    assert cdist([(170, 207)], [limb.tip for limb in skeleton.protrusions]).min() < 4


@pytest.mark.parametrize("seed", range(6))
def test_a_palm_has_its_centre_in_its_crown(seed):
    palm = random_figure("palm", seed)
    [center] = skeletonize(palm).centers
    assert math.dist(center, palm.joints["frond1"]) < 0.1 * math.sqrt(palm.shape.polygon.area)


def test_real_branches_keep_off_the_walls(data):
    for shape in read_folder(data / "buildings/E").shapes:
        skeleton = skeletonize(shape)
        inner = shapely.points(np.concatenate([limb.path[8:] for limb in skeleton.protrusions]))
        assert shape.polygon.boundary.distance(inner).min() > 1.5 * skeleton.outline.cell, shape


def test_a_real_head_ends_at_its_muzzle(data):
    for number, muzzle in [(3, (0.02, 0.25)), (51, (0.03, 0.37)), (81, (0.0, 0.28))]:
        shape = read_shape(data / f"horses/horse{number:03}.png")
        left, top, right, bottom = shape.polygon.bounds
        places = [(part.tip - (left, top)) / (right - left, bottom - top) for part in skeletonize(shape).parts]
        assert cdist([muzzle], places).min() < 0.07, number
