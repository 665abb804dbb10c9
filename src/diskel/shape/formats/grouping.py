"""Which rows of a table of points make each outline."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
import shapely

from diskel.core.arrays import Booleans, Floats, Integers, step_lengths
from diskel.errors import InputError
from diskel.io.table import Table
from diskel.shape.formats.point_lists import LEAST_POINTS, STEP_SLACK
from diskel.shape.outlines import is_plainly_valid

_POINT_COLUMN = re.compile(r"(point|pt|vertex|node|landmark|lm|order|seq(uence)?)(?![a-z])|(point|vertex)(id|index|no)")
# The first of these that tells outlines apart is trusted. Any other column has to agree with the points.
_OUTLINE_COLUMNS = ("id", "shape", "object", "contour", "outline", "specimen", "frame", "index", "name", "label")
_OUTLINES_JUDGED = 20
_SELDOM_SIMPLE = 5  # So many points in no order seldom make a ring that does not cross itself.


def outline_rows(table: Table, points: Floats, others: Sequence[int], by: Sequence[str] | None) -> dict[str, Integers]:
    """The rows of each outline, by its name. `others` are the places of the columns that are not coordinates.

    An outline ends where a column changes its value or starts its count again, or at a blank line.
    """
    if by is not None:
        return _by_value(table, [_cells(table, name) for name in by if name])
    columns = {table.names[place] or f"column {place + 1}": _cells(table, place) for place in others}
    restarts = {name: starts for name, cells in columns.items() if (starts := _restarts(cells)) is not None}
    changes = {name: _changes(cells) for name, cells in columns.items() if not _POINT_COLUMN.match(name)}
    in_runs = {name: starts for name, starts in changes.items() if _cuts_outlines(starts)}
    trusted = next((name for name in _OUTLINE_COLUMNS if name in in_runs), None)
    if trusted is None and (mixed := _mixed_column(columns, restarts)):
        return _by_value(table, [columns[mixed]])

    starts = in_runs[trusted] if trusted else np.arange(len(table)) == 0
    for name in restarts:
        if not trusted or _POINT_COLUMN.match(name):
            starts = starts | restarts[name]
    after_blank = _without_strays(np.diff(table.lines, prepend=-1) > 1, points)
    for name, cuts in (in_runs | ({"": after_blank} if _cuts_outlines(after_blank) else {})).items():
        if (cuts & ~starts).any() and _are_ends(points, starts, starts | cuts, table, name):
            starts = starts | cuts
    outlines = np.split(np.arange(len(table)), np.flatnonzero(starts)[1:])
    if trusted in (None, "id", "index"):  # These may as well number the points.
        _check_not_mixed(table, points, outlines, {name: columns[name] for name in changes if name not in in_runs})
    naming = [columns[name] for name, cuts in in_runs.items() if not (cuts & ~starts).any()]
    naming = [columns[trusted]] if trusted and (in_runs[trusted] == starts).all() else naming
    names = ["-".join(cells[rows[0]] for cells in naming) for rows in outlines]
    if len({*names}) < len(names):
        names = [f"{name}-{place}".lstrip("-") for place, name in enumerate(names)]
    return _checked(table, dict(zip(names, outlines, strict=True)))


def _cells(table: Table, column: str | int) -> list[str]:
    """People leave a cell empty where it would repeat the one above."""
    cells: list[str] = []
    for cell in table.text(column):
        cells.append(unicodedata.normalize("NFC", cell) if cell or not cells else cells[-1])
    return cells


def _changes(cells: list[str]) -> Booleans:
    return np.array([True, *map(str.__ne__, cells, cells[1:])])


def _cuts_outlines(starts: Booleans) -> bool:
    """Whether there are several runs, and most rows are in those that are long enough for an outline."""
    lengths = np.diff(np.flatnonzero(starts), append=len(starts))
    return bool(len(lengths) > 1 and 2 * lengths[lengths >= LEAST_POINTS].sum() >= len(starts))


def _restarts(cells: list[str]) -> Booleans | None:
    """Where a column that numbers the points starts again, if it is one."""
    if not all(map(str.isdecimal, cells)):
        return None
    numbers = np.array(cells, float)
    starts = numbers == numbers[0]
    return starts if (np.diff(numbers) == 1)[~starts[1:]].all() and _cuts_outlines(starts) else None


def _mixed_column(columns: dict[str, list[str]], restarts: dict[str, Booleans]) -> str | None:
    """The column that names the outlines, if their rows are mixed, as in a table sorted by the number of the point."""
    # If the points' numbers come in runs, any other column may be the one.
    numbering = [name for name in columns if _POINT_COLUMN.match(name) and _cuts_outlines(_changes(columns[name]))]
    candidates = [name for name in _OUTLINE_COLUMNS if name in columns]
    for name in candidates + [name for name in columns if numbering and name not in numbering]:
        counts = Counter(columns[name])
        numbers_points = name in ("id", "index") and name in restarts and len(counts) >= restarts[name].sum()
        if len(counts) > 1 and min(counts.values()) >= LEAST_POINTS and not numbers_points:
            return name
    return None


def _check_not_mixed(table: Table, points: Floats, outlines: Sequence[Integers], columns: dict[str, list[str]]) -> None:
    """Refuse outlines of rows that follow each other, if the rows that share a column's value make better ones."""

    def soundness(groups: Iterable[Integers]) -> float:
        """The mean count of points, where a ring that crosses itself counts none."""
        rings = [points[rows] for rows in islice(groups, _OUTLINES_JUDGED)]
        return float(
            np.mean([len(ring) * (len(ring) > 2 and is_plainly_valid(shapely.Polygon(ring))) for ring in rings])
        )

    for name, cells in columns.items():
        counts = Counter(cells).values()
        if len(counts) > 1 and min(counts) >= LEAST_POINTS:
            by_value = soundness(_by_value(table, [cells]).values())
            if by_value >= _SELDOM_SIMPLE and by_value > soundness(outlines):
                raise InputError(
                    f"its rows may be sorted by point, with the outlines mixed; set by to the column that names"
                    f' them, which seems to be "{name}"'
                )


def _without_strays(starts: Booleans, points: Floats) -> Booleans:
    """A blank line parts nothing if the points step across it as they do elsewhere, and have not come round yet."""
    steps = np.append(0, step_lengths(points))
    reach = STEP_SLACK * steps[~starts].max(initial=0)
    kept, first = starts.copy(), 0
    for row in np.flatnonzero(starts)[1:]:
        is_open = row - first < LEAST_POINTS or math.dist(points[first], points[row - 1]) > reach
        kept[row] = steps[row] > reach or not is_open
        first = row if kept[row] else first
    return kept


def _are_ends(points: Floats, starts: Booleans, finer: Booleans, table: Table, column: str) -> bool:
    """Whether some further cuts part outlines, rather than stretches of one."""
    steps = np.append(0, step_lengths(points))

    def gaps(firsts: Booleans) -> Floats:
        return np.hypot(*(points[firsts] - points[np.roll(firsts, -1)]).T)

    if gaps(finer).sum() < gaps(starts).sum() + steps[finer & ~starts].sum() - 1e-9 * steps.sum():
        return True  # The outlines are shorter apart than together.
    groups = np.split(points, np.flatnonzero(starts)[1:])
    is_cut = np.logical_or.reduceat(finer & ~starts, np.flatnonzero(starts))
    if all(shapely.Polygon(group).is_valid for group, cut in zip(groups, is_cut, strict=True) if cut):
        return False
    if (gaps(finer) <= STEP_SLACK * np.maximum.reduceat(steps * ~finer, np.flatnonzero(finer))).all():
        return True
    cause, cure = (f"its column {column}", f'"{column}" if so, or to') if column else ("a blank line", "")
    raise table.error(
        int(np.argmax(finer & ~starts)),
        f'{cause} may start another outline here; set by to {cure} "" if not'.replace("  ", " "),
    )


def _by_value(table: Table, columns: list[list[str]]) -> dict[str, Integers]:
    rows = defaultdict(list)
    for row in range(len(table)):
        rows["-".join(cells[row] for cells in columns)].append(row)
    return _checked(table, {name: np.array(its_rows) for name, its_rows in rows.items()})


def _checked(table: Table, outlines: dict[str, Integers]) -> dict[str, Integers]:
    """A few rows on their own are more likely a slip of the pen than an outline."""
    for name, rows in outlines.items():
        if len(rows) < LEAST_POINTS and len(outlines) > 1:
            raise table.error(rows[0], f"the outline {name!r} has under {LEAST_POINTS} points")
    return outlines
