"""What the names and first bytes of files say about them."""

import re
from pathlib import Path
from typing import NamedTuple

IMAGE_SUFFIXES = {".png", ".apng", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".jp2", ".pcx"}
IMAGE_SUFFIXES |= {".tga", ".pbm", ".pgm", ".ppm", ".pnm"}
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".flv", ".ogv", ".3gp", ".y4m", ".mxf"}
VIDEO_SUFFIXES |= {".mpg", ".mpeg", ".mts", ".m2ts"}


class _OtherFormat(NamedTuple):
    """A format that diskel knows but does not read."""

    name: str
    advice: str
    suffixes: str
    start: bytes | None = None  # a regular expression


_AS_PNG = "save it as PNG"
_AS_TIFF = "save it as TIFF"
_AS_ARRAY = "load the array, and give that or save it as .npy"
_AS_GEOJSON = "export it as GeoJSON or GeoPackage"
# The first that matches counts.
_OTHER_FORMATS = [
    _OtherFormat("a HEIC photo", "save it as JPEG or PNG", ".heic .heif", rb"....ftyp(he[iv].|m[is]f1)"),
    _OtherFormat("an AVIF picture", _AS_PNG, ".avif", rb"....ftypavi[fs]"),
    _OtherFormat(
        "a camera's raw photo", "save it as JPEG or PNG", ".cr2 .cr3 .nef .arw .dng .raf .orf .rw2", rb"....ftypcrx"
    ),
    _OtherFormat(
        "a video", "give one of its frames", " ".join(VIDEO_SUFFIXES), rb"....ftyp|RIFF....AVI |\x1aE\xdf\xa3"
    ),
    _OtherFormat("a JPEG XL picture", _AS_PNG, ".jxl", rb"\xff\x0a|....JXL "),
    _OtherFormat("an OpenEXR picture", _AS_TIFF, ".exr", rb"v/1\x01"),
    _OtherFormat("an icon", _AS_PNG, ".ico .icns", rb"icns"),
    _OtherFormat("a Photoshop or GIMP document", _AS_PNG, ".psd .xcf", rb"8BPS|gimp xcf"),
    _OtherFormat(
        "a PDF or PostScript drawing", "save it as SVG or PNG", ".pdf .eps .ps .ai", rb"%PDF|%!PS|\xc5\xd0\xd3\xc6"
    ),
    _OtherFormat("a CAD drawing", "save it as SVG", ".dxf .dwg", rb"AC10\d\d"),
    _OtherFormat(
        "an SVG drawing",
        "give a shape by a path that ends in .svg, and a photo as PNG",
        ".svg",
        rb"(<\?xml[^>]*>\s*)?<svg",
    ),
    _OtherFormat("a DICOM image", _AS_ARRAY, ".dcm .dicom", rb".{128}DICM"),
    _OtherFormat(
        "a NIfTI, NRRD or MetaImage volume", _AS_ARRAY, ".nii .nii.gz .nrrd .mha .mhd", rb"NRRD0|.{344}n\+1\0"
    ),
    _OtherFormat("a microscope's own file", _AS_TIFF, ".czi .nd2 .lif .mrc", rb"ZISRAW"),
    _OtherFormat("a FITS image", _AS_ARRAY, ".fits", rb"SIMPLE  ="),
    _OtherFormat("a MATLAB file", _AS_ARRAY, ".mat", rb"MATLAB \d"),
    _OtherFormat("an HDF5 or netCDF file", _AS_ARRAY, ".h5 .hdf5 .nc", rb"\x89HDF"),
    _OtherFormat("a Python pickle", _AS_ARRAY, ".pkl .pickle .pt .pth"),
    _OtherFormat("an R data file", "save its points as CSV", ".rds .rda .rdata"),
    _OtherFormat("a spreadsheet", "save it as CSV", ".xlsx .xlsm .xls .ods .numbers", rb"\xd0\xcf\x11\xe0"),
    _OtherFormat("JSON Lines", "save its records as one JSON list", ".jsonl .ndjson .geojsonl"),
    _OtherFormat("a Parquet or Arrow table", "save it as CSV", ".parquet .feather .arrow", rb"PAR1|ARROW1"),
    _OtherFormat("a file of NTSYS, MorphoJ or SHAPE", "save its points as TPS or CSV", ".nts .morphoj .chc"),
    _OtherFormat("well-known binary (WKB)", "save it as WKT", ".wkb"),
    _OtherFormat("a stand-in that Git LFS left", "fetch the file with git lfs pull", "", rb"version https://git-lfs"),
    _OtherFormat("a KML, GML, FlatGeobuf or TopoJSON map", _AS_GEOJSON, ".kml .kmz .gml .fgb .topojson"),
    _OtherFormat("a 3D model", "give a silhouette of it", ".stl .obj .ply .glb"),
    _OtherFormat("XML, such as CVAT's or PASCAL VOC's", "export it as COCO", ".xml", rb"<\?xml"),
    _OtherFormat("an archive", "unpack it", ".zip .gz .tar .7z .rar", rb"PK\x03\x04|\x1f\x8b"),
]
START_BYTES = 512


def other_format(name: str, start: bytes) -> str | None:
    """What a file is and what to do with it, if its name or first bytes are those of a format that is not read.

    >>> other_format("hand.mp4", b"")
    'this is a video, which is not read here; give one of its frames'
    """
    by_name = (each for each in _OTHER_FORMATS if name.lower().endswith(tuple(each.suffixes.split())))
    by_start = (each for each in _OTHER_FORMATS if each.start and re.match(each.start, start, re.DOTALL))
    found = next(by_name, None) or next(by_start, None)
    return f"this is {found.name}, which is not read here; {found.advice}" if found else None


def natural_order(path: Path) -> tuple[list[str | int], str]:
    """A key that sorts file names as people do, with 2 before 10."""
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name
