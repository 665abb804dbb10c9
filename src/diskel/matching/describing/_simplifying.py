"""Simplifying a ring of samples that lie a cell apart. Its columns past x and y are values that are carried along."""

import math

import numpy as np

from diskel.core.arrays import Floats
from diskel.core.compiled import kernel, leaf_kernel, vector_kernel
from diskel.core.rings import arc_lengths, inward, moment_values, resample, smooth, transformed
from diskel.skeleton.outline import UNIT

_LEAST_DEPTH = 3  # the way round a pocket or twig, over the way across its mouth
_LARGEST_TWIG = 0.15  # of the area
_MOST_ELONGATION = 20
_MOST_GROWTH = 1.5  # a hairline has next to no area
_LEAST_BLUR = 0.5  # in samples


@kernel
def drop_narrows(ring: Floats, pockets: bool, widest: float) -> tuple[Floats, Floats]:
    """Cut across each narrow mouth of a long stretch: those of pockets in the shape, or else those of twigs on it.

    Gives what is left of the ring, and (k, 3) for the area and centroid of each stretch that was cut off.
    """
    count, side = len(ring), 1 if pockets else -1
    swept = np.empty(2 * count + 1)  # twice the area, summed along the ring
    swept[0] = 0
    for i in range(2 * count):
        swept[i + 1] = swept[i] + _cross(ring, i - count if i >= count else i, (i + 1) % count)
    dropped = np.empty(2 * count)
    x, y = np.empty(2 * count, np.float32), np.empty(2 * count, np.float32)
    for i in range(2 * count):
        dropped[i], x[i], y[i] = 0, ring[i - count, 0], ring[i - count, 1]
    for i in range(count):
        along_x, along_y = ring[i + 1 - count, 0] - ring[i - 1, 0], ring[i + 1 - count, 1] - ring[i - 1, 1]
        span = _last_mouth(x[i : i + count], y[i : i + count], side * along_x, side * along_y, widest)
        while span > _LEAST_DEPTH:
            j = i + span - count if i + span >= count else i + span
            dx, dy = ring[j, 0] - ring[i, 0], ring[j, 1] - ring[i, 1]
            mouth = math.sqrt(dx * dx + dy * dy)
            if mouth <= widest and span >= _LEAST_DEPTH * mouth + 2:
                enclosed = swept[i + span] - swept[i] + _cross(ring, j, i)
                facing = side * inward(ring, i, dx, dy) < 0 < side * inward(ring, j, dx, dy)
                if facing and side * enclosed < 0 and enclosed < _LARGEST_TWIG * swept[count]:
                    for k in range(i + 1, i + span):
                        dropped[k] = 1
                    break
            span -= max(1, int(mouth - widest))  # samples are a cell apart, so those between are too far
    return _without(ring, dropped)


@vector_kernel
def _last_mouth(x: Floats, y: Floats, along_x: float, along_y: float, widest: float) -> int:
    """A quick first look: the last sample that is near the first, far round the ring, and to one side. Else 0."""
    last, x0, y0 = np.int32(0), x[0], y[0]
    u, v, limit = np.float32(along_x), np.float32(along_y), np.float32(widest * widest)
    for span in range(len(x)):
        dx, dy = x[span] - x0, y[span] - y0
        deep = np.float32(min(np.int32(span), np.int32(len(x) - span)) - np.int32(2)) * np.float32(1 / _LEAST_DEPTH)
        near = (dx * dx + dy * dy <= min(limit, deep * deep)) & (u * dy < v * dx) & (deep > 0)
        last = max(last, np.int32(span) if near else np.int32(0))
    return int(last)


@kernel
def _without(ring: Floats, dropped: Floats) -> tuple[Floats, Floats]:
    """The ring less the samples that are marked on either of two laps, and the regions that those enclosed."""
    count, kept, last = len(ring), 0, 0
    for i in range(count):
        dropped[i] += dropped[count + i]
        if not dropped[i]:
            kept, last = kept + 1, i
    regions, cuts = np.empty((count, 3)), 0
    if kept <= UNIT:
        return ring, regions[:0]
    left, kept, last = np.empty((kept, ring.shape[1])), 0, last - count
    for i in range(count):
        if not dropped[i]:
            for column in range(ring.shape[1]):
                left[kept, column] = ring[i, column]
            area = x = y = 0.0
            for k in range(last, i + 1 if i > last + 1 else last):
                after = k + 1 if k < i else last
                triangle = _cross(ring, k, after) / 2
                area += triangle
                x, y = x + triangle * (ring[k, 0] + ring[after, 0]), y + triangle * (ring[k, 1] + ring[after, 1])
            if abs(area) > 1:
                regions[cuts, 0], regions[cuts, 1], regions[cuts, 2] = abs(area), x / (3 * area), y / (3 * area)
                cuts += 1
            kept, last = kept + 1, i
    return left, regions[:cuts]


@leaf_kernel
def _cross(ring: Floats, i: int, j: int) -> float:
    return ring[i, 0] * ring[j, 1] - ring[i, 1] * ring[j, 0]


@kernel
def unstretch(ring: Floats, power: float) -> Floats:
    """Squeeze an (m, 2) ring along its long axis and widen it across, keeping the area."""
    _, _, _, angle, elongation, _ = moment_values(ring)
    stretch = min(elongation, _MOST_ELONGATION) ** (power / 2)
    cosine, sine = math.cos(angle), math.sin(angle)
    shear = cosine * sine * (1 / stretch - stretch)
    across, down = cosine**2 / stretch + sine**2 * stretch, sine**2 / stretch + cosine**2 * stretch
    return transformed(ring, ((across, shear), (shear, down)), 0.0, 0.0)


@kernel
def even_samples(ring: Floats, blur: float, count: int) -> Floats:
    """`count` evenly spaced samples of a ring that is blurred by `blur` cells."""
    ring = _evened(ring, count)
    step = arc_lengths(ring)[-1] / count
    ring = smooth(ring, max(blur / step, _LEAST_BLUR))
    return _evened(ring, count) if blur > step else ring  # blurring crowds the samples at a tip


@leaf_kernel
def restore_area(ring: Floats) -> None:
    """Scale the x and y of a ring, in place, to enclose the area that every outline has in its frame."""
    area = 0.0
    for i in range(len(ring)):
        area += _cross(ring, i - 1, i) / 2
    scale = UNIT / math.sqrt(max(area, (UNIT / _MOST_GROWTH) ** 2))
    for i in range(len(ring)):
        ring[i, 0], ring[i, 1] = scale * ring[i, 0], scale * ring[i, 1]


@kernel
def _evened(ring: Floats, count: int) -> Floats:
    return resample(ring, arc_lengths(ring), count)
