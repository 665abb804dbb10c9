"""Compiled loops that follow the borders of the pixels above a level.

A walk goes from crack to crack. A crack is an inside pixel (x, y) with the step (dx, dy) to an outside neighbour.
Inside pixels that meet at a corner are connected. So no two rings touch, and each is simple.
"""

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.core.compiled import kernel

# A point stays this far from pixel centres, so that the two sides of a thin line never meet.
_CLEARANCE = 0.05


@kernel
def _inside(pixels: Array, level: int, x: int, y: int) -> bool:
    return 0 <= y < pixels.shape[0] and 0 <= x < pixels.shape[1] and pixels[y, x] > level


@kernel
def _next_crack(pixels: Array, level: int, x: int, y: int, dx: int, dy: int) -> tuple[int, int, int, int]:
    if _inside(pixels, level, x - dy + dx, y + dx + dy):
        return x - dy + dx, y + dx + dy, dy, -dx
    if _inside(pixels, level, x - dy, y + dx):
        return x - dy, y + dx, dx, dy
    return x, y, -dy, dx


@kernel
def find_rings(pixels: Array, level: int, seen: Array, least_share: float, rings: Array) -> int:
    """List each ring as (x, y, cracks, area), with its start pixel, and a negative area for a hole.

    Rings under `least_share` of the largest so far are left out. Returns the count, which may exceed the rows of
    `rings`. `seen` starts as zeros.
    """
    count = 0
    largest = 0
    for row in range(pixels.shape[0]):
        line = pixels[row]
        was_inside = False
        for column in range(len(line)):
            is_inside = line[column] > level
            if is_inside and not was_inside and not seen[row, column]:
                x, y, dx, dy = column, row, -1, 0
                cracks = area = 0
                while cracks == 0 or x != column or y != row or dx != -1:
                    if dx == -1:
                        seen[y, x] = True
                    area += dx * x + (dx == 1)
                    cracks += 1
                    x, y, dx, dy = _next_crack(pixels, level, x, y, dx, dy)
                largest = max(largest, area)
                if abs(area) >= least_share * largest:
                    if count < len(rings):
                        rings[count, 0], rings[count, 1], rings[count, 2], rings[count, 3] = column, row, cracks, area
                    count += 1
            was_inside = is_inside
    return count


@kernel
def trace_ring(pixels: Array, level: int, graded: bool, x: int, y: int, points: Floats) -> int:
    """Write the corners of the ring that starts left of pixel (x, y), and return their count.

    `points` has a row for each crack. A point lies midway across its crack or, if the pixels are `graded`,
    where they pass the level.
    """
    dx, dy = -1, 0
    count = 0
    for _ in range(len(points)):
        reach = 0.5
        if graded and 0 <= y + dy < pixels.shape[0] and 0 <= x + dx < pixels.shape[1]:
            inner, outer = np.float64(pixels[y, x]), np.float64(pixels[y + dy, x + dx])
            reach = min(max((inner - level - 0.5) / (inner - outer), _CLEARANCE), 1 - _CLEARANCE)
        px, py = x + reach * dx, y + reach * dy
        if count >= 2:
            ax, ay, bx, by = points[count - 2, 0], points[count - 2, 1], points[count - 1, 0], points[count - 1, 1]
            if (bx - ax) * (py - by) == (by - ay) * (px - bx):
                count -= 1
        points[count, 0], points[count, 1] = px, py
        count += 1
        x, y, dx, dy = _next_crack(pixels, level, x, y, dx, dy)
    return count


@kernel
def survey(pixels: Array) -> tuple[int, int, bool]:
    """The least and greatest byte, and whether there are no others."""
    low, high = np.uint8(255), np.uint8(0)
    values = pixels.ravel()
    for place in range(len(values)):
        low, high = min(low, values[place]), max(high, values[place])
    has_others = False
    for place in range(len(values)):
        has_others |= (values[place] != low) & (values[place] != high)
    return int(low), int(high), not has_others
