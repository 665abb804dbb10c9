"""Coarse maps of how well an edge of each direction is borne out at each place, and sums of templates over them."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.core.compiled import leaf_kernel, leaf_vector_kernel
from diskel.core.forks import cached_property
from diskel.retrieval.finding.edges import HALF_TURN, DirectedEdges

DIRECTIONS = 16
# So many values of a map are summed in a byte. A template's number of points is a multiple of it.
POINTS_AT_ONCE = 8

_ZERO, _ONE, _MOST = 8, 23, 31  # the byte for a score of 0, its rise for a score of 1, and the largest byte
_PLACES_AT_ONCE = 4096
_LEAST_PEAK = 0.08
_ANGLE_SPREAD = 14.0  # degrees
_FAINT = 5.0  # an edge of this contrast, alone in its cell, has half the score
_AROUND = 2  # a cell is compared with those up to this far away
_GAIN = 1.5  # makes up for the part of a lone edge that is counted among its own surroundings


@dataclass(frozen=True, eq=False)
class PointTemplates:
    """Many templates of equally many directed points, on a grid of cells.

    Attributes
    ----------
    cells : (templates, points, 2) integer array
        The ``(x, y)`` of each point from its template's origin.
    directions : (templates, points) integer array
        The nearest of the `DIRECTIONS` to each point's normal.
    """

    cells: Integers
    directions: Integers

    @classmethod
    def of(cls, points: Floats, normals: Floats) -> "PointTemplates":
        """Round (templates, points, 2) places, in cells, and the (templates, points) angles of normals, in radians.

        The number of points must be a multiple of `POINTS_AT_ONCE`. Repeat a point to give it more weight.
        """
        if points.shape[1] % POINTS_AT_ONCE:
            raise ValueError(f"the number of points must be a multiple of {POINTS_AT_ONCE}")
        directions = np.rint(normals * (DIRECTIONS / np.pi)).astype(np.int16) % DIRECTIONS
        return cls(np.rint(points).astype(np.int16), directions)

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, indexes: Integers) -> "PointTemplates":
        """Some of the templates."""
        return PointTemplates(self.cells[indexes], self.directions[indexes])

    @cached_property
    def reach(self) -> int:
        """How many cells the farthest point lies from its origin, along either axis."""
        return int(np.abs(self.cells).max())


@dataclass(frozen=True, eq=False)
class DirectionMaps:
    """For each direction and each cell of a picture, how far the edges near the cell run that way.

    A lone edge scores up to 1 in its own direction and a little under 0 in others. Blank ground and texture score 0
    on average, so clutter does not attract templates, as it does on a distance map. A template's score is the mean
    over its points. Cell ``(i, j)`` is centred on pixel ``(i * cell, j * cell)``.

    Attributes
    ----------
    values : (DIRECTIONS, rows + 2 * margin, columns + margin) uint8 array
    margin : int
        The cells of blank ground round the picture. One strip serves as both the right and the next row's left.
    """

    values: Integers
    margin: int

    @classmethod
    def of(cls, edges: DirectedEdges, cell: float, margin: int) -> "DirectionMaps":
        """Pool edges into cells of a side of `cell` pixels, for templates whose `reach` is at most `margin`."""
        rows, columns = (int((side - 1) / cell) + 2 for side in edges.contrast.shape)
        padded = rows + 2 * _AROUND, columns + 2 * _AROUND
        shares, totals = np.zeros((*padded, DIRECTIONS), np.float32), np.full(padded, _FAINT * cell, np.float32)
        _pool(edges.pixels, edges.contrast, edges.direction, _agreements(), float(cell), shares, totals)
        values = np.full((DIRECTIONS, rows + 2 * margin + 1, columns + margin), _ZERO, np.uint8)
        work = np.empty(padded[1] * DIRECTIONS, np.float32), np.empty(columns * DIRECTIONS, np.uint8)
        _subtract_surroundings(shares.reshape(padded[0], -1), *work, margin, values)
        return cls(values, margin)

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of cells."""
        return self.values.shape[1] - 2 * self.margin - 1, self.values.shape[2] - self.margin

    def peaks(self, templates: PointTemplates) -> tuple[Integers, Integers, Floats]:
        """Try every template with its origin at every cell, and keep the cells whose best tops their neighbours'.

        Returns the (n, 2) ``(x, y)`` of those cells, the (n,) best templates there, and their (n,) scores.
        """
        (rows, columns), stride = self.shape, self.values.shape[2]
        best = np.zeros((rows + 2, stride), np.uint32)
        _best_sums(
            self.values.ravel(), self._offsets(templates), np.empty(_PLACES_AT_ONCE, np.uint16), best[1:-1].ravel()
        )
        best[:, columns:] = 0
        flat, least = best.ravel(), int((_ZERO + _LEAST_PEAK * _ONE) * templates.cells.shape[1]) << 16
        around = np.maximum(np.maximum(flat[: -2 * stride], flat[2 * stride :]), flat[stride:-stride])
        around[1:-1] = np.maximum(np.maximum(around[:-2], around[2:]), around[1:-1])
        places = np.flatnonzero(flat[stride:-stride] >= np.maximum(around, least))
        found = flat[stride + places]
        return np.column_stack(np.divmod(places, stride)[::-1]), found & 0xFFFF, _scores(found >> 16, templates)

    def scores_at(self, templates: PointTemplates, origins: Integers) -> Floats:
        """The (origins, templates) scores with the origin at each of (origins, 2) cells, given as ``(x, y)``."""
        places = np.ravel(np.ravel_multi_index(origins.T[::-1], (self.shape[0], self.values.shape[2])))
        sums = np.empty((len(places), len(templates)), np.uint32)
        _sums_at(self.values.ravel(), self._offsets(templates), places, sums)
        return _scores(sums, templates)

    def _offsets(self, templates: PointTemplates) -> Integers:
        """Where each point reads the flat values, when its template's origin is the first cell."""
        if templates.reach > self.margin:
            raise ValueError("the templates reach past the maps' margin")
        _, height, stride = self.values.shape
        x, y = np.moveaxis(templates.cells.astype(np.int64) + self.margin, 2, 0)
        return ((templates.directions.astype(np.int64) * height + y) * stride + x).view(np.uint64)


def _scores(sums: Integers, templates: PointTemplates) -> Floats:
    return sums.astype(np.float32) / (_ONE * templates.cells.shape[1]) - np.float32(_ZERO / _ONE)


@cache
def _agreements() -> Floats:
    """For each direction of an edge, its worth to each of the maps: 1 at most, and 0 on average."""
    angles = np.arange(HALF_TURN)[:, None] / HALF_TURN - np.arange(DIRECTIONS) / DIRECTIONS
    bell = np.exp(-0.5 * (180 * (angles - angles.round()) / _ANGLE_SPREAD) ** 2)
    return ((bell - bell.mean()) / (1 - bell.mean())).astype(np.float32)


@leaf_vector_kernel
def _pool(
    pixels: Integers,
    contrast: Integers,
    direction: Integers,
    agreements: Floats,
    cell: float,
    shares: Floats,
    totals: Floats,
) -> None:
    """Split each edge among the four cells round it, and find each direction's share of a cell's contrast."""
    width, y = contrast.shape[1], 0
    for index in range(len(pixels)):
        while pixels[index] >= (y + 1) * width:
            y += 1
        x = pixels[index] - y * width
        column, row = int(x / cell), int(y / cell)
        right, down = np.float32(x / cell - column), np.float32(y / cell - row)
        weight, angle = np.float32(contrast[y, x]), direction[y, x]
        for corner in range(4):
            dx, dy = corner & 1, corner >> 1
            part = weight * (right if dx else np.float32(1) - right) * (down if dy else np.float32(1) - down)
            i, j = np.uint64(row + dy + _AROUND), np.uint64(column + dx + _AROUND)
            totals[i, j] += part
            for each in range(shares.shape[2]):
                shares[i, j, each] += part * agreements[angle, each]
    for row in range(totals.shape[0]):
        for column in range(totals.shape[1]):
            total = totals[row, column]
            for each in range(shares.shape[2]):
                shares[row, column, each] /= total


@leaf_vector_kernel
def _subtract_surroundings(shares: Floats, columns: Floats, line: Integers, margin: int, values: Integers) -> None:
    """Take from each share the mean of those around it, so that a grain or a hatching scores nothing."""
    side = 2 * _AROUND + 1
    for row in range(len(shares) - side + 1):
        for place in range(len(columns)):
            total = np.float32(0)
            for step in range(side):
                total += shares[row + step, place]
            columns[place] = total / np.float32(side * side)
        for place in range(len(line)):
            excess = shares[row + _AROUND, place + _AROUND * DIRECTIONS]
            for step in range(side):
                excess -= columns[place + step * DIRECTIONS]
            level = np.int32(excess * np.float32(_GAIN * _ONE) + np.float32(_ZERO + 0.5))
            line[place] = min(max(level, np.int32(0)), np.int32(_MOST))
        for each in range(DIRECTIONS):
            for column in range(len(line) // DIRECTIONS):
                values[each, np.uint64(row + margin), np.uint64(column + margin)] = line[column * DIRECTIONS + each]


@leaf_kernel
def _best_sums(values: Integers, offsets: Integers, sums: Integers, best: Integers) -> None:
    """Keep, at each place, the largest sum times 2 ** 16 plus the number of its template."""
    for start in range(0, len(best), len(sums)):
        count, first = np.uint64(min(len(sums), len(best) - start)), np.uint64(start)
        for template in range(len(offsets)):
            for place in range(count):
                sums[place] = 0
            for point in range(0, offsets.shape[1], POINTS_AT_ONCE):
                a, b = offsets[template, point] + first, offsets[template, point + 1] + first
                c, d = offsets[template, point + 2] + first, offsets[template, point + 3] + first
                e, f = offsets[template, point + 4] + first, offsets[template, point + 5] + first
                g, h = offsets[template, point + 6] + first, offsets[template, point + 7] + first
                for place in range(count):
                    four = values[a + place] + values[b + place] + values[c + place] + values[d + place]
                    more = values[e + place] + values[f + place] + values[g + place] + values[h + place]
                    sums[place] += np.uint8(four + more)
            for place in range(count):
                best[first + place] = max(best[first + place], np.uint32(np.uint32(sums[place]) << 16 | template))


@leaf_kernel
def _sums_at(values: Integers, offsets: Integers, places: Integers, sums: Integers) -> None:
    for place in range(len(places)):
        first = np.uint64(places[place])
        for template in range(len(offsets)):
            total = 0
            for point in range(offsets.shape[1]):
                total += values[offsets[template, point] + first]
            sums[place, template] = total
