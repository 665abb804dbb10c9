"""What the names and first bytes of files say about them."""

import re
from pathlib import Path

IMAGE_SUFFIXES = {".png", ".apng", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".jp2", ".pcx"}
IMAGE_SUFFIXES |= {".tga", ".pbm", ".pgm", ".ppm", ".pnm"}
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".flv", ".ogv", ".3gp", ".y4m", ".mxf"}
VIDEO_SUFFIXES |= {".mpg", ".mpeg", ".mts", ".m2ts"}

_AS_PNG = "save it as PNG"
_AS_TIFF = "save it as TIFF"
_AS_ARRAY = "load the array, and give that or save it as .npy"
_AS_GEOJSON = "export it as GeoJSON or GeoPackage"
# What a file is, what to do with it, its suffixes, and how it starts. The first match counts.
_OTHER_FORMATS = [
    ("a HEIC photo", "save it as JPEG or PNG", ".heic .heif", rb"....ftyp(he[iv].|m[is]f1)"),
    ("an AVIF picture", _AS_PNG, ".avif", rb"....ftypavi[fs]"),
    ("a camera's raw photo", "save it as JPEG or PNG", ".cr2 .cr3 .nef .arw .dng .raf .orf .rw2", rb"....ftypcrx"),
    ("a video", "give one of its frames", " ".join(VIDEO_SUFFIXES), rb"....ftyp|RIFF....AVI |\x1aE\xdf\xa3"),
    ("a JPEG XL picture", _AS_PNG, ".jxl", rb"\xff\x0a|....JXL "),
    ("an OpenEXR picture", _AS_TIFF, ".exr", rb"v/1\x01"),
    ("an icon", _AS_PNG, ".ico .icns", rb"icns"),
    ("a Photoshop or GIMP document", _AS_PNG, ".psd .xcf", rb"8BPS|gimp xcf"),
    ("a PDF or PostScript drawing", "save it as SVG or PNG", ".pdf .eps .ps .ai", rb"%PDF|%!PS|\xc5\xd0\xd3\xc6"),
    ("a CAD drawing", "save it as SVG", ".dxf .dwg", rb"AC10\d\d"),
    (
        "an SVG drawing",
        "give a shape by a path that ends in .svg, and a photo as PNG",
        ".svg",
        rb"(<\?xml[^>]*>\s*)?<svg",
    ),
    ("a DICOM image", _AS_ARRAY, ".dcm .dicom", rb".{128}DICM"),
    ("a NIfTI, NRRD or MetaImage volume", _AS_ARRAY, ".nii .nii.gz .nrrd .mha .mhd", rb"NRRD0|.{344}n\+1\0"),
    ("a microscope's own file", _AS_TIFF, ".czi .nd2 .lif .mrc", rb"ZISRAW"),
    ("a FITS image", _AS_ARRAY, ".fits", rb"SIMPLE  ="),
    ("a MATLAB file", _AS_ARRAY, ".mat", rb"MATLAB \d"),
    ("an HDF5 or netCDF file", _AS_ARRAY, ".h5 .hdf5 .nc", rb"\x89HDF"),
    ("a Python pickle", _AS_ARRAY, ".pkl .pickle .pt .pth", None),
    ("an R data file", "save its points as CSV", ".rds .rda .rdata", None),
    ("a spreadsheet", "save it as CSV", ".xlsx .xlsm .xls .ods .numbers", rb"\xd0\xcf\x11\xe0"),
    ("JSON Lines", "save its records as one JSON list", ".jsonl .ndjson .geojsonl", None),
    ("a Parquet or Arrow table", "save it as CSV", ".parquet .feather .arrow", rb"PAR1|ARROW1"),
    ("a file of NTSYS, MorphoJ or SHAPE", "save its points as TPS or CSV", ".nts .morphoj .chc", None),
    ("well-known binary (WKB)", "save it as WKT", ".wkb", None),
    ("a stand-in that Git LFS left", "fetch the file with git lfs pull", "", rb"version https://git-lfs"),
    ("a KML, GML, FlatGeobuf or TopoJSON map", _AS_GEOJSON, ".kml .kmz .gml .fgb .topojson", None),
    ("a 3D model", "give a silhouette of it", ".stl .obj .ply .glb", None),
    ("XML, such as CVAT's or PASCAL VOC's", "export it as COCO", ".xml", rb"<\?xml"),
    ("an archive", "unpack it", ".zip .gz .tar .7z .rar", rb"PK\x03\x04|\x1f\x8b"),
]
START_BYTES = 512


def other_format(name: str, start: bytes) -> str | None:
    """What a file is and what to do with it, if its name or first bytes are those of a format that is not read.

    >>> other_format("hand.mp4", b"")
    'this is a video, which is not read here; give one of its frames'
    """
    named = (row for row in _OTHER_FORMATS if name.lower().endswith(tuple(row[2].split())))
    signed = (row for row in _OTHER_FORMATS if row[3] and re.match(row[3], start, re.DOTALL))
    row = next(named, None) or next(signed, None)
    return f"this is {row[0]}, which is not read here; {row[1]}" if row else None


def natural_order(path: Path) -> tuple[list[str | int], str]:
    """A key that sorts file names as people do, with 2 before 10."""
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name
