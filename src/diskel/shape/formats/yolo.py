"""YOLO segments: on each line a class, and then points as shares of the picture's width and height."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy as np
import shapely

from diskel.core.arrays import Floats
from diskel.errors import InputError
from diskel.io.limits import MAX_OBJECTS, check_limit
from diskel.io.names import IMAGE_SUFFIXES
from diskel.io.numerals import is_number
from diskel.io.pages import upright_grid
from diskel.io.text import read_text
from diskel.shape.entries import Entry
from diskel.shape.formats.point_lists import are_outlines, starts_astray
from diskel.shape.formats.records import CORNER, parsing, traced_record
from diskel.shape.outlines import pieces_from_rings
from diskel.shape.read_options import ReadOptions

_FOLDERS_ABOVE = 3  # from labels/train/a.txt up to data.yaml
_OVERHANG = 0.1  # how far a point may lie outside the picture
_LINES_JUDGED = 20
_SURE_POINTS = 6  # Fewer may make an outline by chance.
_NO_PICTURE = (
    "YOLO's points are shares of a picture that was not found, so it is taken to be square;"
    " put the pictures beside the labels, or in a folder images beside the folder labels"
)


def is_yolo(text: str) -> bool:
    """Whether a text starts as YOLO's labels do. A mask written out as numbers starts with its ground."""
    first = next((cells for cells in map(str.split, text.splitlines()) if len(cells) > 1), [])
    try:
        kind, *numbers = map(float, first[:7])
    except ValueError:
        return False
    are_shares = len(numbers) >= 4 and all(abs(number - 0.5) <= 0.5 + _OVERHANG for number in numbers[:4])
    return kind.is_integer() and are_shares and any(numbers[:4]) and any(number % 1 for number in numbers)


def is_yolo_in_pixels(text: str, options: ReadOptions) -> bool:
    """Whether each line of a text is a whole number and then an outline, as no row of a mask is."""
    lines = [cells for cells in map(str.split, text.splitlines()[:_LINES_JUDGED]) if cells]
    if not lines or not all(cells[0].isdecimal() and len(cells) >= 7 for cells in lines):
        return False
    try:
        rings = [_points(cells[1:]) for cells in lines]
    except ValueError:
        return False
    is_mask = all(((ring <= 1) | (ring == 255)).all() for ring in rings)
    if is_mask or not are_outlines(rings):
        return False
    if max(map(len, rings)) < _SURE_POINTS and options.coordinates != "pixels":
        raise InputError(
            "each line may be a class and an outline, as in YOLO but not from 0 to 1;"
            ' if so, set coordinates to "pixels". If it is a table, add a line that names x and y'
        )
    return True


def yolo_entries(text: str, path: Path, in_pixels: bool) -> Iterator[Entry]:
    """An entry for each line, in the pixels of the picture that the file is about."""
    check_limit(text.count("\n"), MAX_OBJECTS, "annotations")
    grid, names = _grid(path), _class_names(path)
    lines = [cells for cells in map(str.split, text.splitlines()) if len(cells) > 1]
    # A tracker ends each line with the object's number, which its confidence may precede.
    ends = [cells[-1] for cells in lines]
    is_tracked = not in_pixels and all(map(str.isdecimal, ends)) and max(map(int, ends)) > 1
    trace = _trace_pixels if in_pixels else partial(_trace_shares, grid=grid)
    for place, (kind, *cells) in enumerate(lines):
        kind = f"{float(kind):g}" if is_number(kind) and "." in kind else kind
        yield Entry(
            partial(traced_record, trace, cells[:-1] if is_tracked else cells),
            grid,
            noun="annotation",
            number=str(place),
            category=names.get(kind, kind),
            assumption="" if grid or in_pixels else _NO_PICTURE,
        )


def _points(cells: list[str]) -> Floats:
    return np.array(cells[: len(cells) // 2 * 2], float).reshape(-1, 2)  # A prediction may end with its confidence.


def _trace_pixels(cells: list[str]) -> list[shapely.Polygon]:
    return pieces_from_rings([_points(cells) - CORNER])


def _trace_shares(cells: list[str], grid: tuple[int, int] | None) -> list[shapely.Polygon]:
    if len(cells) < 6:
        raise InputError("this is a YOLO box or key point, which has no outline; export segments")
    points = _points(cells)
    if np.abs(points - 0.5).max() > 0.5 + _OVERHANG:
        raise InputError("its numbers are not all from 0 to 1, as with YOLO's key points; export segments")
    if cells[-1] == "1" and len(cells) % 2 == 0 and starts_astray(np.roll(points, 1, axis=0)):
        points = points[:-1]  # the confidence and number of a tracker's first object
    return pieces_from_rings([points * grid[::-1] - CORNER if grid else points])


def _grid(path: Path) -> tuple[int, int] | None:
    parts = [*path.absolute().parent.parts]
    if "labels" in parts:
        parts[len(parts) - 1 - parts[::-1].index("labels")] = "images"
    # Predictions are saved in a folder of labels beside their pictures.
    for folder in (Path(*parts), path.parent, path.absolute().parent.parent):
        for suffix in sorted(IMAGE_SUFFIXES):
            for picture in (folder / f"{path.stem}{suffix}", folder / f"{path.stem}{suffix.upper()}"):
                if picture.is_file():
                    with picture.open("rb") as file:
                        return upright_grid(file)
    return None


def _class_names(path: Path) -> dict[str, str]:
    for folder in islice(path.absolute().parents, _FOLDERS_ABOVE):
        for listing in (folder / name for name in ("data.yaml", "dataset.yaml", "classes.txt", "obj.names")):
            if listing.is_file():
                return _names_in(read_text(listing), listing.name)
    return {}


@lru_cache(4)
def _names_in(text: str, file_name: str) -> dict[str, str]:
    names = text.splitlines()
    if file_name.endswith(".yaml"):
        import yaml

        with parsing(file_name):
            settings = yaml.load(text, yaml.BaseLoader)  # All values stay text, so a class may be called "no".
            names = settings.get("names", ())
        if "kpt_shape" in settings:
            raise InputError(f"these are YOLO's key points, as {file_name} says, and not outlines; export segments")
    return {
        str(number): str(name).strip()
        for number, name in (names.items() if isinstance(names, dict) else enumerate(names))
    }
