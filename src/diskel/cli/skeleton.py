"""``diskel skeleton``."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import diskel
from diskel.cli.inputs import AUTOMATIC, ShapeReader, origins
from diskel.cli.options import ALL_CORES, Picture, Workers
from diskel.cli.output import TABLE, Printing, print_error
from diskel.skeleton import Skeleton

_MOST_DRAWN = 120
_ONE_SHAPE_SIZE = (5.0, 5.0)


def skeleton(
    path: Path,
    /,
    *more: Path,
    prune: float | None = None,
    output: Picture = None,
    sections: Annotated[bool, Parameter(negative="")] = False,
    reader: ShapeReader = AUTOMATIC,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """List the limbs of each shape, with the coordinates of their sections.

    Parameters
    ----------
    path
        A file or a folder.
    more
        More of them.
    prune
        How far a limb must stand out, as a share of the square root of the area.
    output
        A picture to write, of up to 120 skeletons: .png, .svg or .pdf.
    sections
        Draw the sections instead of the branches.
    """
    batch = reader.batch([path, *more], workers.jobs)
    with workers.started() as n_jobs:
        skeletons = diskel.skeletonize_all(batch.shapes, prune=prune, n_jobs=n_jobs)
    found = [*zip(origins(batch, printing), skeletons, strict=True)]
    if printing.json:
        printing.show(origin | one.to_dict() for origin, one in found)
    else:
        printing.show(origin | row for origin, one in found for row in _limb_rows(one))
    if output:
        _draw_skeletons(skeletons, sections, output)
    return int(bool(batch.failures))


def _limb_rows(found: Skeleton) -> list[dict[str, Any]]:
    """A shape without limbs, such as a disc, still gets a row."""
    limbs = [
        (number, limb.tip, limb.end, limb.length, limb.major, part.frame, *part.coordinates)
        for number, (limb, part) in enumerate(zip(found.protrusions, found.sections, strict=True))
    ]
    names = "limb", "tip", "end", "length", "major", "frame", "a", "b"
    return [dict(zip(names, limb, strict=True)) for limb in limbs or [(None,) * len(names)]]


def _draw_skeletons(skeletons: list[Skeleton], sections: bool, path: Path) -> None:
    from diskel.plot import canvas, sheets

    if len(skeletons) > _MOST_DRAWN:
        print_error(f"{path}: shows the first {_MOST_DRAWN} of the {len(skeletons):,} shapes")
    drawn = skeletons[:_MOST_DRAWN]
    ax = canvas.detached_axes(sheets.sheet_size(len(drawn)) if len(drawn) > 1 else _ONE_SHAPE_SIZE)
    canvas.save_picture(sheets.draw_sheet(drawn, ax, show="sections" if sections else "skeleton"), path)
