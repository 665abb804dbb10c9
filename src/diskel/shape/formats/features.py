"""The features of GeoJSON, shapefiles and GeoPackages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from diskel.errors import InputError, import_extra
from diskel.io.limits import MAX_OBJECTS, check_limit
from diskel.shape.coordinates import guess_coordinates, trace_geometry
from diskel.shape.entries import Entry, as_part_of, failed
from diskel.shape.formats.records import Record, category_in, parsing
from diskel.shape.read_options import Coordinates, ReadOptions

# QuPath writes GeoJSON in the pixels of a slide.
_QUPATH_KEYS = {"objecttype", "object_type", "islocked"}
# GDAL would open a file of any of its formats, and some of those name further files and servers.
_LAYER_STARTS = (b"\0\0\x27\x0a", b"SQLite format 3", b"PK\x03\x04")


def geojson_entries(features: Sequence[Record], crs: Any, options: ReadOptions) -> Iterator[Entry]:
    """An entry for each feature or bare geometry that encloses an area."""
    check_limit(len(features), MAX_OBJECTS, "features")
    geometries: list[shapely.Geometry | InputError | None] = []
    categories = []
    is_slide = False
    for feature in features:
        category = ""
        try:
            with parsing("it"), np.errstate(invalid="ignore"):
                properties = feature.get("properties") or {}
                is_slide = is_slide or not _QUPATH_KEYS.isdisjoint(str(key).casefold() for key in properties)
                category, geometry = category_in(properties), feature.get("geometry", feature)
                is_parsed = geometry is None or isinstance(geometry, shapely.Geometry)
                geometries.append(geometry if is_parsed else shapely.geometry.shape(geometry))
        except InputError as error:
            geometries.append(error)
        categories.append(category)
    if is_slide and options.coordinates == "auto":
        options = replace(options, coordinates="pixels")
    system = str((crs.get("properties") or {}).get("name", crs)) if isinstance(crs, Mapping) else None
    return feature_entries(geometries, categories, options, system, "degrees")


def layer_entries(path: Path, options: ReadOptions) -> Iterator[Entry]:
    """The features in every layer of a shapefile, zipped or not, or of a GeoPackage."""
    pyogrio = import_extra("pyogrio", "geo")
    with path.open("rb") as file:
        if not file.read(16).startswith(_LAYER_STARTS):
            raise InputError("damaged, or not a shapefile or GeoPackage")
    with parsing("the map"):
        layers = [name for name, kind in pyogrio.list_layers(path.resolve()) if kind]
    for layer in layers:
        with parsing("the map"):
            check_limit(pyogrio.read_info(path.resolve(), layer=layer)["features"], MAX_OBJECTS, "features")
            about, _, geometries, columns = pyogrio.raw.read(path.resolve(), layer=layer, force_2d=True)
        rows = zip(*(column.tolist() for column in columns), strict=True) if columns else [()] * len(geometries)
        categories = [category_in(dict(zip(about["fields"], row, strict=True))) for row in rows]
        entries = feature_entries(
            shapely.from_wkb(geometries, on_invalid="fix"), categories, options, about["crs"] or "map"
        )
        yield from (as_part_of(entry, layer, "layer") if len(layers) > 1 else entry for entry in entries)


def feature_entries(
    geometries: Sequence[Any],
    categories: Sequence[str],
    options: ReadOptions,
    system: str | None,
    usual: Coordinates = "pixels",
) -> Iterator[Entry]:
    """An entry for each geometry that encloses an area, or error that stands in for one.

    `system` and `usual` are as in `guess_coordinates`.
    """
    if options.coordinates == "auto":
        sound = [geometry for geometry in geometries if isinstance(geometry, shapely.Geometry)]
        options = replace(options, coordinates=guess_coordinates(sound, system, usual))
    for place, (geometry, category) in enumerate(zip(geometries, categories, strict=True)):
        if isinstance(geometry, InputError):
            yield failed(geometry, "feature", str(place))
        elif geometry is not None and (geometry.is_closed or not isinstance(geometry, shapely.LineString)):
            yield Entry(
                partial(trace_geometry, geometry, options), noun="feature", number=str(place), category=category
            )
