"""``diskel match``."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import diskel
from diskel.cli.comparing import PLAIN, Comparing
from diskel.cli.head_start import expect_matching
from diskel.cli.inputs import AUTOMATIC, ShapeReader
from diskel.cli.options import Picture
from diskel.cli.output import TABLE, Printing, print_error
from diskel.core.arrays import Floats
from diskel.skeleton import Branch


def match(
    first: Path,
    second: Path,
    /,
    *,
    output: Picture = None,
    comparing: Comparing = PLAIN,
    partial: Annotated[bool, Parameter(negative="")] = False,
    reader: ShapeReader = AUTOMATIC,
    printing: Printing = TABLE,
) -> int:
    """Give the distance between two shapes, and which limb of one is which of the other.

    Parameters
    ----------
    first
        A file that holds one shape.
    second
        Another.
    output
        A picture to write, with partners in one colour: .png, .svg or .pdf.
    partial
        Allow for a first shape that is cut, partly hidden, or joined to something else.
    """
    if not partial:
        expect_matching()
    shapes = []
    for path in (first, second):
        try:
            shapes.append(reader.one(path))
        except diskel.DiskelError as error:
            print_error(error)
    if len(shapes) < 2:
        return 1

    found = diskel.match(shapes[0], shapes[1], partial=partial, **comparing.keywords())
    summary = {"distance": found.distance, "score": found.score, "mirrored": found.mirrored}
    tips = [{"tip in first": a.tip, "tip in second": b.tip} for a, b in found.pairs if a.kind == "protrusion"]
    if printing.table:
        printing.show([summary])
        print()
        printing.show(tips)
    else:
        about = {"first": str(first), "second": str(second), **summary}
        pairs = [{"kind": a.kind, "first": _ends(a), "second": _ends(b)} for a, b in found.pairs]
        printing.show(
            [about | pair for pair in tips] or [about],
            json=about | {"pairs": pairs, "transform": found.transform.params},
        )
    if output:
        from diskel.plot import canvas, matches

        canvas.save_picture(matches.draw_match(found, canvas.detached_axes(matches.MATCH_SIZE)), output)
    return 0


def _ends(branch: Branch) -> dict[str, Floats]:
    return {"tip": branch.tip, "end": branch.end}
