"""``diskel measure``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import diskel
from diskel.cli.inputs import LABELLED_BY_FOLDER, LabelledReader, origins
from diskel.cli.options import ALL_CORES, Workers
from diskel.cli.output import TABLE, Printing, rows_of
from diskel.cli.skeleton import USUAL, Skeletonizing
from diskel.shape import ShapeLike

# What fits across a terminal; --csv and --json have every column.
_BRIEF = "part parent limbs tips holes length width angle skeleton_length area perimeter solidity"


def measure(
    path: Path,
    /,
    *more: Path,
    parts: Annotated[bool, Parameter(negative="")] = False,
    pixel_size: float = 1.0,
    skeletonizing: Skeletonizing = USUAL,
    reader: LabelledReader = LABELLED_BY_FOLDER,
    workers: Workers = ALL_CORES,
    printing: Printing = TABLE,
) -> int:
    """Measure each shape, or each of its parts. With --csv or --json, there are more columns.

    Parameters
    ----------
    path
        A file or a folder.
    more
        More of them.
    parts
        Give a row for the body and for each limb.
    pixel_size
        The side of a pixel in your units.
    """
    batch = reader.batch([path, *more], workers.jobs)
    with workers.started() as n_jobs:
        shapes: Sequence[ShapeLike] = batch.shapes
        if skeletonizing != USUAL:
            shapes = diskel.skeletonize_all(shapes, **vars(skeletonizing), n_jobs=n_jobs)
        table = diskel.measurements(shapes, pixel_size, parts, n_jobs=n_jobs)
    sources, numbers = origins(batch, printing), table.pop("shape")
    if not printing.table:
        sources = [source | {"label": label} for source, label in zip(sources, batch.labels, strict=True)]
    columns = {name: table[name] for name in (_BRIEF.split() if printing.table else table) if name in table}
    printing.show(sources[number] | row for number, row in zip(numbers, rows_of(columns), strict=True))
    return int(bool(batch.failures))
