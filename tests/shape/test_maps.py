"""GeoJSON, shapefiles and GeoPackages."""

import sys
import zipfile

import numpy as np
import pyogrio.raw
import pytest
import shapely
from shapely import affinity

from diskel import read_files, read_folder, read_shape, read_shapes
from diskel.errors import InputError, MissingExtraError

LETTER = shapely.Polygon([(0, 0), (30, 0), (30, 10), (10, 10), (10, 50), (0, 50)])  # an L in metres, with north up
DEGREE = 111_195


def in_degrees(latitude):
    return affinity.affine_transform(
        LETTER, [1 / DEGREE / np.cos(np.radians(latitude)), 0, 0, 1 / DEGREE, 10, latitude]
    )


def assert_is_letter(shape, unit=1):
    left, _, _, bottom = shape.polygon.bounds
    upright = affinity.affine_transform(shape.polygon, [unit, 0, 0, -unit, -left * unit, bottom * unit])
    assert upright.hausdorff_distance(LETTER) < 0.01


def feature(geometry, **properties):
    return {"type": "Feature", "properties": properties, "geometry": geometry.__geo_interface__}


@pytest.mark.parametrize("latitude", [0, 60, -45])
def test_north_is_up_and_a_degree_is_one_of_latitude(saved, latitude):
    footprint = in_degrees(latitude)
    rows = "".join(f"{y},{x}\n" for x, y in footprint.exterior.coords)
    sources = [saved(feature(footprint)), f"SRID=4326;{footprint}", saved(f"lat,lon\n{rows}", "a.csv")]
    for source in [*sources, saved(f'WKT,id\n"{footprint}",1\n', "b.csv")]:
        assert_is_letter(read_shape(source), DEGREE)
    assert_is_letter(read_shape(footprint, coordinates="degrees"), DEGREE)


def test_a_projected_map_is_only_turned_north_up():
    assert_is_letter(read_shape(feature(affinity.translate(LETTER, 500_000, 6_000_000))))
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32633"}}
    assert_is_letter(read_shape({"type": "FeatureCollection", "crs": crs, "features": [feature(LETTER)]}))


def test_geojson_in_pixels_stays_as_it_is():
    assert read_shape(feature(LETTER, objectType="annotation")).polygon.equals(LETTER)
    assert read_shape(feature(affinity.translate(LETTER, 900, 700))).polygon.bounds == (900, 700, 930, 750)


def test_a_feature_is_one_shape():
    islands = [shapely.box(3 * place, 0, 3 * place + 1, 1) for place in range(12)]
    for geometry in (shapely.MultiPolygon(islands), shapely.GeometryCollection([*islands, shapely.Point(0, 0)])):
        assert len(read_shapes(feature(geometry))) == 1
        assert len(read_shapes(feature(geometry), pieces="split")) == 12


def test_the_antimeridian_is_not_bridged_round_the_globe():
    halves = feature(shapely.MultiPolygon([shapely.box(179, 0, 180, 1), shapely.box(-180, 0, -179, 1)]))
    with pytest.raises(InputError, match="antimeridian"):
        read_shape(halves)
    assert read_shape(halves, pieces="join").polygon.bounds == pytest.approx((179, -1, 181, 0))


def test_one_bad_feature_costs_only_itself(saved):
    bad = [7, {"geometry": {"type": "Polygon", "coordinates": [[[0, 0], [1]]]}}]
    folder = read_files(saved({"features": [feature(LETTER), *bad, feature(LETTER)]}))
    assert (len(folder.shapes), len(folder.failures)) == (2, 2)


def write_layer(path, geometry, crs, **options):
    names = [np.array(["hall", "barn"], object)]
    pyogrio.raw.write(
        path, shapely.to_wkb([geometry] * 2), names, ["name"], crs=crs, geometry_type="Polygon", **options
    )


@pytest.mark.parametrize("suffix", [".shp", ".gpkg"])
@pytest.mark.parametrize(
    ("geometry", "crs", "unit"), [(in_degrees(60), "EPSG:4326", DEGREE), (LETTER, "EPSG:32633", 1)]
)
def test_layers(tmp_path, suffix, geometry, crs, unit):
    write_layer(tmp_path / f"plans{suffix}", geometry, crs)
    folder = read_folder(tmp_path)
    assert (folder.labels, folder.failures) == (["hall", "barn"], [])
    assert_is_letter(folder.shapes[1], unit)


def test_every_layer_and_a_zipped_shapefile(tmp_path):
    for layer in "ab":
        write_layer(tmp_path / "plans.gpkg", LETTER, "EPSG:32633", layer=layer)
    assert [shape.name for shape in read_shapes(tmp_path / "plans.gpkg")] == [
        "hall-a-0",
        "barn-a-1",
        "hall-b-0",
        "barn-b-1",
    ]
    write_layer(tmp_path / "town.shp", LETTER, "EPSG:32633")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for part in tmp_path.glob("town.*"):
            archive.write(part, part.name)
    assert len(read_shapes(tmp_path / "all.zip")) == 2


def test_a_missing_extra_is_named_and_ends_no_batch(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyogrio", None)
    with pytest.raises(MissingExtraError, match=r"a\.shp.*diskel\[geo\]"):
        read_shape(saved("?", "a.shp"))
    assert len(read_files([saved("?", "a.shp"), saved(LETTER.wkt, "b.wkt")]).shapes) == 1


def test_a_border_saved_as_lines():
    border = shapely.MultiLineString([in_degrees(60).exterior.coords])
    assert_is_letter(read_shape(feature(border)), DEGREE)
