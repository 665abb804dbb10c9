"""Lists of points, in which outlines may follow each other with nothing between."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import shapely

from diskel.core.arrays import Array, Booleans, Floats, step_lengths
from diskel.errors import InputError
from diskel.shape.coordinates import trace_points
from diskel.shape.entries import Entry, numbered
from diskel.shape.outlines import SEVERAL_OUTLINES, is_plainly_valid
from diskel.shape.read_options import ReadOptions

LEAST_POINTS = 3
STEP_SLACK = 1.5  # A gap is just another step if it is within this many times the longest.
_FINE_STEP = 1 / 15  # of an outline
_PIXEL_STEP = 5  # the most that is usual along a contour of pixels, even without the points between corners


def point_entries(points: Array, options: ReadOptions) -> Iterator[Entry]:
    """The outline through some (n, 2) points, or several if each comes round to its start before the next begins."""
    starts = _starts_after_closing(points)
    if not starts and options.pieces != "join" and len(points) >= 2 * LEAST_POINTS and np.isfinite(points).all():
        starts = _starts_of_contours(points.astype(float)) or _starts_after_leaps(points.astype(float))
    entries = [Entry(partial(trace_points, outline, options)) for outline in np.split(points, starts)]
    return numbered(([entry] for entry in entries), "outline") if starts else iter(entries)


def are_outlines(rings: Sequence[Floats], may_cross: bool = False) -> bool:
    """Whether most of some (n, 2) arrays go round areas. Pairs of a picture's values make scribbles, or repeat."""

    def is_outline(ring: Floats) -> bool:
        if not np.isfinite(ring).all() or 2 * len(np.unique(ring, axis=0)) <= len(ring):
            return False
        polygon = shapely.Polygon(ring)
        return bool(polygon.area > 1e-3 * polygon.length**2 and (may_cross or is_plainly_valid(polygon)))

    return 2 * sum(map(is_outline, rings)) > len(rings)


def starts_astray(points: Floats) -> bool:
    """Whether the first point lies far from the others, which go in short steps."""
    steps = step_lengths(points)
    return bool(len(points) > LEAST_POINTS and steps[0] > 5 * steps[1:].max())


def _starts_after_closing(points: Array) -> list[int]:
    """Where the second and later outlines start, if each ends with its own first point."""
    places = np.ascontiguousarray(points, float).view(complex).ravel()
    starts = [0]
    while (start := starts[-1]) < len(places):
        reach = 256  # Looking no further than needed keeps the time linear.
        while not len(returns := np.flatnonzero(places[start + LEAST_POINTS : start + reach] == places[start])):
            if start + reach >= len(places):
                return []
            reach *= 4
        starts.append(start + LEAST_POINTS + returns[0] + 1)
    # One contour may pass its own start, on the way to a piece that hangs by a corner.
    is_one = points.dtype.kind in "iu" and (np.abs(places[starts[1:-1]] - places[:1]) < 2).any()
    return [] if is_one else starts[1:-1]


def _starts_of_contours(points: Floats) -> list[int]:
    """Where the second and later contours of pixels start. Within one, each step is level, upright or diagonal."""

    def is_slanted(steps: Floats) -> Booleans:
        across, down = np.abs(steps).T
        return (across != down) & (across * down > 0)

    starts = np.flatnonzero(is_slanted(np.diff(points, axis=0))) + 1
    if not 0 < len(starts) < len(points) / 20 or (points % 1).any() or np.median(step_lengths(points)) > _PIXEL_STEP:
        return []
    closing_steps = points[np.append(0, starts)] - points[np.append(starts, 0) - 1]
    return [] if is_slanted(closing_steps).any() else starts.tolist()


def _starts_after_leaps(points: Floats) -> list[int]:
    """Where the second and later outlines start, if each ends a step from its start and a leap from the next."""
    steps = step_lengths(np.vstack([points, points[:1]]))
    if steps[-1] <= STEP_SLACK * steps[-2]:
        return []
    starts, longest = [0], 0.0
    for last, step in enumerate(steps.tolist()):
        first, reach = starts[-1], STEP_SLACK * longest
        if step > reach and last - first >= LEAST_POINTS - 1 and math.dist(points[first], points[last]) <= reach:
            starts.append(last + 1)
            longest = 0
        else:
            longest = max(longest, step)
    if len(starts) < 3 or starts[-1] < len(points):
        return []
    within = [steps[first : end - 1] for first, end in pairwise(starts)]
    if all(own.max() < min(2 * own.mean(), _FINE_STEP * own.sum()) for own in within):
        return starts[1:-1]
    # Among coarse or uneven steps, a leap may be just a long side.
    if is_plainly_valid(shapely.Polygon(points)):
        return []
    if steps[np.subtract(starts[1:], 1)].min() <= max(own.max() for own in within):
        raise InputError(f'its points seem to make {SEVERAL_OUTLINES}. If it is one, set pieces to "join"')
    return starts[1:-1]
