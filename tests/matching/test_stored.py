import numpy as np
import pytest
import shapely

import diskel
from diskel.matching import StoredShapes, store, store_all


def test_outlines_come_back_within_the_stated_error(figures):
    stored = store_all(figures[::3])
    for index, figure in enumerate(figures[::3]):
        polygon, again = figure.shape.polygon, stored.shape(index)
        assert again.name == figure.shape.name
        assert len(again.polygon.interiors) == len(polygon.interiors)
        assert again.polygon.exterior.hausdorff_distance(polygon.exterior) < np.sqrt(polygon.area) / 120


@pytest.mark.parametrize("polygon", [shapely.box(0, 0, 1e6, 1), shapely.box(1e12, 1e12, 1e12 + 9, 1e12 + 5)])
def test_hairlines_and_far_shapes_come_back(polygon):
    assert store(polygon).shape(0).polygon.hausdorff_distance(polygon) < 1e-4 * polygon.length


def test_descriptions_of_another_release_are_made_again_from_the_outlines(skeletons):
    stored = store_all(skeletons[:3])
    arrays = stored.to_arrays() | {"description_version": np.array(0), "codes": np.zeros(5)}
    again = StoredShapes.from_arrays(arrays)
    assert again.names == stored.names
    assert (diskel.matching.Comparison().matrix(again.descriptions, stored.descriptions).diagonal() < 0.25).all()


@pytest.mark.parametrize("says_traced", [True, False], ids=["this release", "the first release"])
def test_holes_and_pixel_steps_are_known_when_shapes_are_described_again(says_traced):
    radii = np.hypot(*np.mgrid[-15:16, -15:16])
    stored = store_all([(radii < 13) & (radii > 7), radii < 13, shapely.Point(20, 20).buffer(13)])
    arrays = stored.to_arrays() | {"description_version": np.array(0)}
    if not says_traced:
        del arrays["traced"]
    again = StoredShapes.from_arrays(arrays)
    assert again.traced.tolist() == [True, True, False]
    matrix = diskel.matching.Comparison().matrix(again.descriptions, stored.descriptions)
    assert matrix.diagonal().max() < 0.05
    assert matrix[0, 1] > 0.3
