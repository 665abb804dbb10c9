"""``diskel skeleton``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

import diskel
from diskel.cli.guard import Writes
from diskel.cli.inputs import AUTOMATIC, ShapeReader, origins
from diskel.cli.options import ALL_CORES, Picture, Workers
from diskel.cli.output import TABLE, Printing, print_error
from diskel.errors import InputError
from diskel.io.label_images import LABEL_IMAGE, check_label_path, save_label_images
from diskel.skeleton import Skeleton
from diskel.skeleton.exports import parent_numbers

_MOST_DRAWN = 120
_ONE_SHAPE_SIZE = (5.0, 5.0)


@Parameter(name="*", group="Finding skeletons")
@dataclass(frozen=True, kw_only=True)
class Skeletonizing:
    """The options of `skeletonize`.

    Parameters
    ----------
    rho
        How far the smoothing reaches, in pixels; by default, without end.
    prune
        How far a limb must stand out, as a share of the square root of the area; by default 0.05.
    holes
        Whether holes count.
    """

    rho: float | None = None
    prune: float | None = None
    holes: bool = True


USUAL = Skeletonizing()


def skeleton(
    path: Path,
    /,
    *more: Path,
    output: Picture = None,
    parts: Annotated[bool, Parameter(negative="")] = False,
    sections: Annotated[bool, Parameter(negative="")] = False,
    part_image: Annotated[Path | None, Writes(LABEL_IMAGE)] = None,
    skeletonizing: Skeletonizing = USUAL,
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
    output
        A picture to write, of up to 120 skeletons: .png, .svg or .pdf.
    parts
        List and draw the parts instead of the branches.
    sections
        Draw the sections instead of the branches.
    part_image
        A label image to write, with 1 on the body and 2 and up on the limbs: .png, or .tif with a page for each shape.
    """
    if parts and sections:
        raise InputError("give either --parts or --sections, not both")
    batch = reader.batch([path, *more], workers.jobs)
    if part_image:
        check_label_path(part_image, len(batch.shapes))
    with workers.started() as n_jobs:
        skeletons = diskel.skeletonize_all(batch.shapes, **vars(skeletonizing), n_jobs=n_jobs)
    found = [*zip(origins(batch, printing), skeletons, strict=True)]
    if printing.json:
        printing.show(origin | one.to_dict() for origin, one in found)
    else:
        rows = _part_rows if parts else _limb_rows
        printing.show(origin | row for origin, one in found for row in rows(one))
    if part_image:
        save_label_images((one.label_image() for one in skeletons), part_image)
    if output:
        _draw(skeletons, "parts" if parts else "sections" if sections else "skeleton", output)
    return int(bool(batch.failures))


def _limb_rows(found: Skeleton) -> list[dict[str, Any]]:
    """A shape without limbs, such as a disc, still gets a row."""
    limbs = [
        (number, limb.tip, limb.end, limb.length, limb.major, section.frame, *section.coordinates)
        for number, (limb, section) in enumerate(zip(found.protrusions, found.sections, strict=True))
    ]
    names = "limb", "tip", "end", "length", "major", "frame", "a", "b"
    return [dict(zip(names, limb, strict=True)) for limb in limbs or [(None,) * len(names)]]


def _part_rows(found: Skeleton) -> list[dict[str, Any]]:
    measures = "base", "tip", "length", "width", "angle"
    return [
        {"part": number, "parent": parent} | {name: getattr(part, name) for name in measures}
        for number, (part, parent) in enumerate(zip(found.parts, parent_numbers(found.parts), strict=True))
    ]


def _draw(skeletons: list[Skeleton], show: Literal["skeleton", "parts", "sections"], path: Path) -> None:
    from diskel.plot import canvas, sheets

    if len(skeletons) > _MOST_DRAWN:
        print_error(f"{path}: shows the first {_MOST_DRAWN} of the {len(skeletons):,} shapes")
    drawn = skeletons[:_MOST_DRAWN]
    ax = canvas.detached_axes(sheets.sheet_size(len(drawn)) if len(drawn) > 1 else _ONE_SHAPE_SIZE)
    canvas.save_picture(sheets.draw_sheet(drawn, ax, show=show), path)
