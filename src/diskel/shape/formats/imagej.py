"""ImageJ's regions of interest (ROIs), read by roifile."""

import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from diskel.core.arrays import Floats, step_lengths
from diskel.io.limits import MAX_DRAWING_BYTES, MAX_OBJECTS, check_limit
from diskel.shape.entries import Entry, NoShapeError
from diskel.shape.formats.records import CORNER, parsing, traced_record
from diskel.shape.outlines import pieces_by_winding, pieces_from_rings

_OVAL_POINTS = 128
_SPLINE_STEPS = 8


def roi_entries(path: Path) -> Iterator[Entry]:
    """The area in a ``.roi`` file, or each of those in the zip file that the ROI Manager saves."""
    if path.suffix.lower() == ".roi":
        check_limit(path.stat().st_size, MAX_DRAWING_BYTES, "bytes of one ROI")
        yield Entry(partial(traced_record, _trace, path.read_bytes()))
        return
    with parsing("the ROI set"), zipfile.ZipFile(path) as archive:
        members = [each for each in archive.infolist() if Path(each.filename.lower()).match("[!.]*.roi")]
        check_limit(len(members), MAX_OBJECTS, "ROIs")
        for member in members:
            check_limit(member.file_size, MAX_DRAWING_BYTES, "bytes of one ROI")
            yield Entry(
                partial(traced_record, _trace, archive.read(member)), noun="ROI", number=Path(member.filename).stem
            )


def _trace(content: bytes) -> list[shapely.Polygon]:
    from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE, ImagejRoi

    roi = ImagejRoi.frombytes(content)
    if roi.composite:
        return pieces_by_winding(ring.astype(float) - CORNER for ring in roi.coordinates(multi=True))
    if roi.roitype in (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED):
        ring = np.asarray(roi.coordinates(), float)
        return pieces_from_rings([(_spline(ring) if roi.options & ROI_OPTIONS.SPLINE_FIT else ring) - CORNER])
    if roi.roitype in (ROI_TYPE.RECT, ROI_TYPE.OVAL) and roi.subtype not in (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.IMAGE):
        return pieces_from_rings([_rounded_box(roi, roi.roitype == ROI_TYPE.OVAL) - CORNER])
    raise NoShapeError("there is no shape: the ROI is a line, points or text")


def _rounded_box(roi: Any, is_oval: bool) -> Floats:
    """An oval is a box whose corners are as round as they can be."""
    box = (
        (roi.xd, roi.yd, roi.widthd, roi.heightd)
        if roi.subpixelrect
        else (roi.left, roi.top, roi.right - roi.left, roi.bottom - roi.top)
    )
    corner, size = np.reshape(box, (2, 2))
    radii = (size if is_oval else np.minimum(size, roi.rounded_rect_arc_size)) / 2
    count = _OVAL_POINTS if radii.any() else 4
    angles = (np.arange(count) + 0.5) * 2 * np.pi / count
    spokes = np.column_stack([np.cos(angles), np.sin(angles)])
    return corner + size / 2 + np.sign(spokes) * (size / 2 - radii) + spokes * radii


def _spline(nodes: Floats) -> Floats:
    """A fitted spline is saved as its nodes. ImageJ spaces them by the roots of their distances."""
    from scipy.interpolate import CubicSpline

    closed = np.vstack([nodes, nodes[:1]])
    places = np.append(0, np.maximum(step_lengths(closed) ** 0.5, 0.001).cumsum())
    return CubicSpline(places, closed, bc_type="periodic")(
        np.linspace(0, places[-1], _SPLINE_STEPS * len(nodes), False)
    )
