"""Poses, written as they come, so that a run that is cut off leaves a file that opens."""

import csv
import itertools
from codecs import StreamWriter
from collections.abc import Callable
from typing import TextIO

from diskel.core.printable import spreadsheet_text
from diskel.io.outputs import FileKind
from diskel.puppet.teaching.frame_labels import PLACE_COLUMNS, SCORE_COLUMN
from diskel.puppet.tracker import Hand

# A user's labels have the same columns, but hardly a row for frame 0 and then 1, each with these decimals.
POSES = FileKind("table of tracked poses", r"\Aframe,x,y,size.*\n(?:[01](?:,,,|(?:,-?\d+\.\d\d){3}).*\n){1,2}(?:2,|\Z)")


def pose_writer(file: TextIO | StreamWriter, names: tuple[str, ...]) -> Callable[[Hand | None], None]:
    """Write a CSV header, and give a function that writes the next frame's row.

    Parameters
    ----------
    file : text file
    names : tuple of str
        The pose values, as in `Puppet.names`.

    Returns
    -------
    callable
        Takes a `Hand`, or None for a row of empty cells.

    Examples
    --------
    >>> import sys
    >>> write = pose_writer(sys.stdout, ("yaw",))
    frame,x,y,size,yaw,score
    >>> write(Hand(40, 30, 20, {"yaw": 5}, 0.9))
    0,40.00,30.00,20.00,5,0.900
    """
    writer, numbers = csv.writer(file, lineterminator="\n"), itertools.count()
    header = [*PLACE_COLUMNS, *names, SCORE_COLUMN]
    writer.writerow(map(spreadsheet_text, header))

    def write(hand: Hand | None) -> None:
        cells = [""] * (len(header) - 1)
        if hand:
            pose = (f"{hand.pose[name]:.6g}" for name in names)
            cells = [*(f"{value:.2f}" for value in hand.box), *pose, f"{hand.score:.3f}"]
        writer.writerow([next(numbers), *cells])
        file.flush()

    return write
