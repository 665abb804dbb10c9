"""How the values of a picture lie: in patches, as labels do, or along edges and slopes, as shades do."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array
from diskel.errors import InputError
from diskel.shape.pieces import SPECK_SHARE

_PIXELS_SAMPLED = 1 << 14
_PIXELS_IN_RUNS = 1 << 22
_FEW_VALUES = 8
_SHORT_COUNT = 100  # Shades, too, may take every value up to a higher one.
_BLEND_WIDTH = 3  # pixels
_SMALL_STEP = 7  # between values that may be shades of one colour
_FIRST_LABELS = 32  # Labels that count up in small steps start within this of the ground.


class _Runs(NamedTuple):
    """The stretches of one value along rows and columns, but for those of the ground."""

    values: Array
    lengths: Array
    ground_sides: Array  # 0, 1 or 2
    is_between: Array  # in brightness, of the runs before and after
    steps: Array  # in value from the run before, where that is no ground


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
    if not len(others):
        return True
    if not are_numbers and len(others) < SPECK_SHARE * area:
        return False
    runs = _find_runs(plane, ground, colours)
    minor = runs.values != main
    if not minor.any():
        return True

    rows, columns = np.divmod(others[:: len(others) // _PIXELS_SAMPLED + 1], plane.shape[1])
    values, counts = np.unique(plane[rows, columns], return_counts=True)
    is_many = len(values) > _FEW_VALUES
    has_plateau = area - len(others) > 4 * np.median(counts) * len(others) / len(rows)
    is_blend = runs.is_between & (runs.lengths <= _BLEND_WIDTH)
    if (has_plateau or not is_many) and 4 * runs.lengths[is_blend & minor].sum() > runs.lengths[minor].sum():
        return False

    is_compact = _usual_fill(plane[rows, columns], rows, columns, len(others) / len(rows)) > 0.25
    is_smooth = 2 * len(runs.steps) > np.count_nonzero(minor) / 4 and (runs.steps <= _SMALL_STEP).mean() > 0.8
    tones = _tones(np.append(values, [main, ground]), colours)
    from_ground = np.abs(tones[:-1] - tones[-1]).max(axis=1)
    if is_smooth and from_ground.min() >= _FIRST_LABELS and tones.max() <= 255:
        return False
    is_counted = from_ground.max() <= 2 * len(from_ground)
    is_short_count = is_counted and len(values) <= _SHORT_COUNT
    between = runs.is_between[minor].mean()
    # On a slope only the lowest values meet the ground.
    reach_ground = is_short_count and 2 * len(np.unique(runs.values[runs.ground_sides > 0])) > len(values)
    if is_many and not is_compact and (is_smooth or between > 0.6) and not reach_ground:
        return False
    # A soft edge may have been enlarged into blocks. Its values still lie between the ground and the main one.
    is_edge = has_plateau and from_ground[-1] >= 0.95 * from_ground.max() and between > 0.25
    if is_edge and (is_many or not is_compact) and not is_short_count:
        return False

    flat, joined = _neighbour_shares(plane, rows, columns)
    if flat > 0.5:
        if is_blend[runs.ground_sides > 0].sum() <= 0.2 * np.count_nonzero(runs.ground_sides):
            return True
        if colours is None and ground == 0:
            raise InputError(
                "it has several greys with blended edges, as when a label image is resized. Resize labels by nearest"
                " neighbour, or set threshold to read one shape"
            )
        return False
    stands_alone = (runs.ground_sides[minor] == 2).mean() > 0.5
    return bool((stands_alone and is_counted) or (joined > 0.97 and (stands_alone or is_compact)))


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
