"""How the values of a picture lie: in patches, as labels do, or along edges and slopes, as shades do."""

from typing import NamedTuple, Self

import numpy as np

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.shape.pieces import SPECK_SHARE

_PIXELS_SAMPLED = 1 << 14
_PIXELS_IN_RUNS = 1 << 22
_FEW_VALUES = 8
_SHORT_COUNT = 100  # Values that run from 1 to at most this are numbers. A longer run may be shades.
_BLEND_WIDTH = 3  # pixels
_SMALL_STEP = 7  # between values that may be shades of one colour
SMALL_ID = 32  # Values within this of the ground are too dark to be meant as greys or colours.


class _Runs(NamedTuple):
    """The stretches of one value along rows and columns, but for those of the ground."""

    values: Array
    lengths: Array
    ground_sides: Array  # 0, 1 or 2
    is_between: Array  # in brightness, of the runs before and after
    steps: Array  # in value from the run before, where that is no ground

    @property
    def is_blend(self) -> Array:
        return self.is_between & (self.lengths <= _BLEND_WIDTH)


def is_noisy(pixels: Array) -> bool:
    """A quick test that most photos pass and no label image does: whether most pixels differ from the next."""
    rows = np.atleast_3d(pixels[:: len(pixels) // 16 + 1])
    return bool(rows.shape[1] > 16 and (rows[:, 1:] != rows[:, :-1]).any(axis=2).mean() > 0.6)


def commonest(values: Array) -> int:
    """The commonest of many whole numbers."""
    found, counts = np.unique(values[:: len(values) // _PIXELS_SAMPLED + 1], return_counts=True)
    return int(found[counts.argmax()])


def is_label_image(plane: Array, ground: int, colours: Array | None, are_numbers: bool) -> bool:
    """Whether the values of a plane name objects.

    They are places among (n, channels) `colours`, if given. With `are_numbers`, even a speck may be an object.
    """
    figure = plane != ground
    area = np.count_nonzero(figure)
    main = commonest(plane[figure]) if area else ground
    # The ground and the commonest value fill areas in any silhouette, so it is the others that tell.
    others = np.flatnonzero(figure & (plane != main))
    if len(others) < SPECK_SHARE * area and not are_numbers:
        return not len(others)
    runs = _find_runs(plane, ground, colours)
    if (runs.values == main).all():
        return True
    layout = _Layout.of(plane, others, runs, main, ground, colours)
    if layout.is_soft_edge() or layout.is_slope():
        return False
    if layout.flat_share <= 0.5:
        return layout.are_lines_or_dots()
    is_blended = runs.is_blend[runs.ground_sides > 0].sum() > 0.2 * np.count_nonzero(runs.ground_sides)
    if is_blended and colours is None and ground == 0:
        raise InputError(
            "it has several greys with blended edges, as when a label image is resized. Resize labels by nearest"
            " neighbour, or set threshold to read one shape"
        )
    return not is_blended


class _Layout(NamedTuple):
    """How the values lie that are neither the ground nor the main one, which is the commonest in the shape."""

    is_many: bool  # There are more than a few.
    is_counted: bool  # They run up from the ground with few gaps, as the numbers of objects do.
    is_short_count: bool  # They are counted, and too few to be shades.
    is_shade_of_main: bool  # They are all far from the ground, in a picture of bytes.
    main_stands_out: bool  # by its area
    main_is_farthest: bool  # from the ground
    is_compact: bool  # Each keeps to one spot.
    is_smooth: bool  # Neighbours differ little.
    most_meet_ground: bool
    blend_share: float  # of their pixels that are in thin runs between a darker and a lighter value
    between_share: float  # of their runs that lie so, however thick
    alone_share: float  # of their runs that have the ground at both ends
    flat_share: float  # of their pixels that equal the next on the right and the next below
    joined_share: float  # of their pixels that equal any neighbour

    @classmethod
    def of(cls, plane: Array, places: Array, runs: _Runs, main: int, ground: int, colours: Array | None) -> Self:
        rows, columns = np.divmod(places[:: len(places) // _PIXELS_SAMPLED + 1], plane.shape[1])
        weight = len(places) / len(rows)
        values, counts = np.unique(plane[rows, columns], return_counts=True)
        tones = _tones(np.append(values, [main, ground]), colours)
        from_ground = np.abs(tones[:-1] - tones[-1]).max(axis=1)
        is_counted = from_ground.max() <= 2 * len(from_ground)
        is_other = runs.values != main
        flat_share, joined_share = _neighbour_shares(plane, rows, columns)
        return cls(
            is_many=len(values) > _FEW_VALUES,
            is_counted=is_counted,
            is_short_count=is_counted and len(values) <= _SHORT_COUNT,
            is_shade_of_main=from_ground.min() >= SMALL_ID and tones.max() <= 255,
            main_stands_out=bool(np.count_nonzero(plane == main) > 4 * weight * np.median(counts)),
            main_is_farthest=from_ground[-1] >= 0.95 * from_ground.max(),
            is_compact=_usual_fill(plane[rows, columns], rows, columns, weight) > 0.25,
            is_smooth=8 * len(runs.steps) > is_other.sum() and (runs.steps <= _SMALL_STEP).mean() > 0.8,
            most_meet_ground=2 * len(np.unique(runs.values[runs.ground_sides > 0])) > len(values),
            blend_share=runs.lengths[runs.is_blend & is_other].sum() / runs.lengths[is_other].sum(),
            between_share=runs.is_between[is_other].mean(),
            alone_share=(runs.ground_sides[is_other] == 2).mean(),
            flat_share=flat_share,
            joined_share=joined_share,
        )

    def is_soft_edge(self) -> bool:
        """Whether they line the edge of the main value: thinly, or in the blocks of an enlarged mask."""
        if self.blend_share > 0.25 and (self.main_stands_out or not self.is_many):
            return True
        leads_to_main = self.main_stands_out and self.main_is_farthest and self.between_share > 0.25
        return leads_to_main and (self.is_many or not self.is_compact) and not self.is_short_count

    def is_slope(self) -> bool:
        """Whether they are the bands of a gradient. Those of a slope from the ground meet it only at the foot."""
        if self.is_smooth and self.is_shade_of_main:
            return True
        are_bands = self.is_many and not self.is_compact and (self.is_smooth or self.between_share > 0.6)
        return are_bands and not (self.is_short_count and self.most_meet_ground)

    def are_lines_or_dots(self) -> bool:
        """Whether they are thin objects, rather than noise."""
        is_alone = self.alone_share > 0.5
        return bool((is_alone and self.is_counted) or (self.joined_share > 0.97 and (is_alone or self.is_compact)))


def _tones(values: Array, colours: Array | None) -> Array:
    return (values[:, None] if colours is None else colours[values]).astype(float)


def _find_runs(plane: Array, ground: int, colours: Array | None) -> _Runs:
    step = plane.size // _PIXELS_IN_RUNS + 1
    line = np.concatenate([plane[::step].ravel(), plane.T[::step].ravel()])
    starts = np.append(0, np.flatnonzero(line[1:] != line[:-1]) + 1)
    values, lengths = line[starts], np.diff(starts, append=len(line))
    tones = _tones(values, colours)
    change = tones - np.roll(tones, 1, axis=0)
    rise = np.sign(change.sum(axis=1))
    is_ground = values == ground
    follows_ground = np.roll(is_ground, 1)
    kept = ~is_ground
    return _Runs(
        values[kept],
        lengths[kept],
        (follows_ground.astype(int) + np.roll(is_ground, -1))[kept],
        (rise == np.roll(rise, -1))[kept],
        np.abs(change[kept & ~follows_ground]).max(axis=1),
    )


def _usual_fill(values: Array, rows: Array, columns: Array, weight: float) -> float:
    """How much of its own box a value fills, for the median pixel. Each given pixel stands for `weight` of them."""
    order = np.argsort(values, kind="stable")
    _, starts, counts = np.unique(values[order], return_index=True, return_counts=True)
    height, width = (
        np.maximum.reduceat(places[order], starts) - np.minimum.reduceat(places[order], starts) + 1
        for places in (rows, columns)
    )
    return float(np.median(np.repeat(counts * weight / (height * width), counts)))


def _neighbour_shares(plane: Array, rows: Array, columns: Array) -> tuple[float, float]:
    """The share of some pixels that equal the next on the right and the next below, and that equal any neighbour."""
    down, across = np.array([(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)]).T[..., None]
    same = plane[(rows + down) % plane.shape[0], (columns + across) % plane.shape[1]] == plane[rows, columns]
    return float(same[:2].all(axis=0).mean()), float(same.any(axis=0).mean())
