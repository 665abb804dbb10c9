"""``diskel match``."""

from pathlib import Path

import diskel
from diskel.cli.options import PLAIN, Comparing, GroundOption, Picture
from diskel.cli.output import JsonFlag, check_outputs, point_text, print_error, print_json, print_table
from diskel.core.arrays import Floats
from diskel.skeleton import Branch


def match(
    first: Path,
    second: Path,
    /,
    *,
    output: Picture = None,
    comparing: Comparing = PLAIN,
    ground: GroundOption = "auto",
    as_json: JsonFlag = False,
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
    """
    check_outputs([first, second, comparing.prior], [output])
    shapes = []
    for path in (first, second):
        try:
            shapes.append(diskel.read_shape(path, ground=ground))
        except diskel.DiskelError as error:
            print_error(error)
    if len(shapes) < 2:
        return 1

    found = diskel.match(shapes[0], shapes[1], **comparing.keywords())
    summary = {"distance": found.distance, "score": found.score, "mirrored": found.mirrored}
    if as_json:
        pairs = [{"kind": a.kind, "first": _ends(a), "second": _ends(b)} for a, b in found.pairs]
        print_json({"first": str(first), "second": str(second), **summary, "pairs": pairs})
    else:
        print_table([summary])
        print()
        limbs = (pair for pair in found.pairs if pair[0].kind == "protrusion")
        print_table([{"tip in first": point_text(a.tip), "tip in second": point_text(b.tip)} for a, b in limbs])
    if output:
        from diskel.plot import canvas, matches

        canvas.save_picture(matches.draw_match(found, canvas.detached_axes(matches.MATCH_SIZE)), output)
    return 0


def _ends(branch: Branch) -> dict[str, Floats]:
    return {"tip": branch.tip, "end": branch.end}
