"""The v-function at infinite rho, diffused until the shape is one blob, or two for a dumbbell."""

from dataclasses import dataclass

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import kernel
from diskel.skeleton._cholesky import factorize, solve_in_place
from diskel.skeleton._grid import DOWN, LEFT, OUTSIDE, RIGHT, UP, Grid, make_grid
from diskel.skeleton.outline import MARGIN, Outline

# A fixed count keeps the field a continuous function of the shape; stopping when one peak is left would not.
_DIFFUSIONS = 5
_CAP_FROM = 0.5
_LEAST_SOURCE = 1e-200  # keeps the far end of a long hairline above zero
_LEVEL_WITHIN, _LEAST_RIDGE = 1e-3, 20  # a share of the height, and a count of nodes

# A dumbbell has a second peak nearly as high as its first, with a low pass between them.
_LOBE_HEIGHT = 0.65
_NECK_HEIGHT = 0.6


@dataclass(frozen=True)
class Field:
    """A function that is zero on the outline, and rises along every limb toward a centre."""

    grid: Grid
    values: Floats  # (n,)
    peaks: Integers  # the nodes of the one or two centres
    middle: int  # the node from which limbs are measured: the centre, or a dumbbell's neck

    def centers(self) -> Floats:
        """The peaks, in cells, each moved to the top of a parabola through its neighbours."""
        beside = self.grid.neighbours[self.peaks]
        drop = self.values[self.peaks, None] - np.where(beside == OUTSIDE, 0, self.values[beside])
        before, after = drop[:, [LEFT, UP]], drop[:, [RIGHT, DOWN]]
        shift = (before - after) / (2 * np.abs(before + after) + _LEAST_SOURCE)
        return self.grid.points[self.peaks] + shift.clip(-0.5, 0.5)


def diffuse(outline: Outline) -> Field:
    """Solve on the region inside the outline, holes included."""
    width, height = outline.points.max(axis=0).astype(int) + MARGIN + 1
    segments = np.hstack([outline.points, np.roll(outline.points, -1, axis=0)])
    grid = make_grid(segments, height, width, outline.thin_points())
    factor = factorize(grid)

    values = np.ones(len(grid.points))
    solve_in_place(factor, values)
    second, neck = _find_second_lobe(grid.neighbours, values, np.argsort(-values))
    if second == OUTSIDE:
        for _ in range(_DIFFUSIONS):
            solve_in_place(factor, values)
        caps = [_cap(grid.neighbours, values, int(values.argmax()), _CAP_FROM * values.max())]
    else:
        caps = [_cap(grid.neighbours, values, int(peak), values[neck]) for peak in (values.argmax(), second)]

    # With a source under the caps alone, the field is harmonic in the limbs, so it has no peaks there.
    values = _LEAST_SOURCE + np.sum([cap / cap.sum() for cap in caps], axis=0)
    solve_in_place(factor, values)
    peaks = np.array([_summit(grid.points, values * (cap > 0)) for cap in caps])
    return Field(grid, values, peaks, int(peaks[0] if second == OUTSIDE else neck))


def _summit(points: Integers, values: Floats) -> int:
    """The highest node or, on the level ridge of a long bar, the middle one."""
    level = np.flatnonzero(values >= (1 - _LEVEL_WITHIN) * values.max())
    if len(level) < _LEAST_RIDGE:
        return int(values.argmax())
    return int(level[np.hypot(*(points[level] - points[level].mean(axis=0)).T).argmin()])


@kernel
def _find_second_lobe(neighbours: Integers, values: Floats, descending: Integers) -> tuple[int, int]:
    """The peak of a dumbbell's lesser lobe and the pass that leads to it, or OUTSIDE twice.

    Lowers a water level from the top; where two islands meet, the lower one's peak has found its pass.
    """
    island = np.full(len(values), OUTSIDE)
    lobe, neck, least = OUTSIDE, OUTSIDE, _LOBE_HEIGHT * values[descending[0]]
    for node in descending:
        island[node] = peak = node
        for direction in range(4):
            other = neighbours[node, direction]
            if other == OUTSIDE or island[other] == OUTSIDE:
                continue
            while island[other] != other:
                island[other] = island[island[other]]
                other = island[other]
            if other == peak:
                continue
            if values[other] >= values[peak]:
                peak, other = other, peak
            island[other] = peak
            if values[other] > least and values[node] < _NECK_HEIGHT * values[other]:
                lobe, neck, least = other, node, values[other]
    return lobe, neck


@kernel
def _cap(neighbours: Integers, values: Floats, peak: int, level: float) -> Floats:
    """How far the hill around `peak` stands above `level`; zero everywhere else."""
    cap = np.zeros(len(values))
    waiting = np.full(len(values), peak)
    cap[peak], count = values[peak] - level, 1
    while count:
        count -= 1
        node = waiting[count]
        for direction in range(4):
            other = neighbours[node, direction]
            if other != OUTSIDE and values[other] > level and cap[other] == 0:
                cap[other], waiting[count] = values[other] - level, other
                count += 1
    return cap
