"""Compiled loops that follow the borders of the pixels above a level.

A walk goes from crack to crack. A crack is an inside pixel (x, y) with the step (dx, dy) to an outside neighbour.
Inside pixels that meet at a corner are connected. So no two borders touch, and each is a simple ring.
"""

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.core.compiled import leaf_kernel

# A border starts at the left side of pixel (x, y). Its area counts pixels, and is negative for a hole.
BORDER = np.dtype([("x", np.int64), ("y", np.int64), ("cracks", np.int64), ("area", np.int64)])
_LEFT = (-1, 0)
# A point stays this far from pixel centres, so that the two sides of a thin line never meet.
_CLEARANCE = 0.05


@leaf_kernel
def _next_crack(pixels: Array, level: int, x: int, y: int, dx: int, dy: int) -> tuple[int, int, int, int]:
    height, width = pixels.shape
    ahead_x, ahead_y = x - dy, y + dx
    if 0 <= ahead_x < width and 0 <= ahead_y < height:
        corner_x, corner_y = ahead_x + dx, ahead_y + dy
        if 0 <= corner_x < width and 0 <= corner_y < height and pixels[corner_y, corner_x] > level:
            return corner_x, corner_y, dy, -dx
        if pixels[ahead_y, ahead_x] > level:
            return ahead_x, ahead_y, dx, dy
    return x, y, -dy, dx


@leaf_kernel
def find_borders(
    pixels: Array, level: int, least_share: float, seen: Array, starts: Array, words: Array, borders: Array
) -> int:
    """Write each `BORDER`, and return their count, which may exceed the room in `borders`.

    Those under `least_share` of the largest so far are left out. The scratch arrays start as zeros: `seen` has the
    shape of the pixels, `starts` has a byte for each column, and `words` is the same memory, eight bytes at a time.
    """
    count = largest = 0
    cut = np.uint8(level)
    for row in range(len(pixels)):
        line = pixels[row]
        # Marking where runs start takes vector instructions, and the marks are then passed over by the word.
        starts[0] = line[0] > cut
        for column in range(len(line) - 1):
            starts[column + 1] = (line[column + 1] > cut) & (line[column] <= cut)
        for word in range(len(words)):
            if not words[word]:
                continue
            for column in range(8 * word, 8 * word + 8):
                if not starts[column] or seen[row, column]:
                    continue
                x, y = column, row
                dx, dy = _LEFT
                cracks = area = 0
                while cracks == 0 or x != column or y != row or dx != -1:
                    if dx == -1:
                        seen[y, x] = True
                    area += dx * x + (dx == 1)
                    cracks += 1
                    x, y, dx, dy = _next_crack(pixels, level, x, y, dx, dy)
                if area > largest:
                    largest = area
                if abs(area) >= least_share * largest:
                    if count < len(borders):
                        border = borders[count]
                        border.x, border.y, border.cracks, border.area = column, row, cracks, area
                    count += 1
    return count


@leaf_kernel
def trace_border(pixels: Array, level: int, graded: bool, x: int, y: int, points: Floats) -> int:
    """Write the corners of the border that starts left of pixel (x, y), and return their count.

    `points` has a row for each crack. A point lies midway across its crack or, if the pixels are `graded`,
    where they pass the level.
    """
    dx, dy = _LEFT
    count = 0
    for _ in range(len(points)):
        reach = 0.5
        if graded and 0 <= y + dy < pixels.shape[0] and 0 <= x + dx < pixels.shape[1]:
            inner, outer = np.float64(pixels[y, x]), np.float64(pixels[y + dy, x + dx])
            reach = (inner - level - 0.5) / (inner - outer)
            reach = _CLEARANCE if reach < _CLEARANCE else 1 - _CLEARANCE if reach > 1 - _CLEARANCE else reach
        px, py = x + reach * dx, y + reach * dy
        if count >= 2:
            ax, ay, bx, by = points[count - 2, 0], points[count - 2, 1], points[count - 1, 0], points[count - 1, 1]
            if (bx - ax) * (py - by) == (by - ay) * (px - bx):
                count -= 1
        points[count, 0], points[count, 1] = px, py
        count += 1
        x, y, dx, dy = _next_crack(pixels, level, x, y, dx, dy)
    return count


@leaf_kernel
def byte_levels(values: Array) -> tuple[int, int, bool]:
    """The least and greatest of some bytes, and whether there are no others."""
    low = high = values[0]
    for place in range(len(values)):
        low = values[place] if values[place] < low else low
        high = values[place] if values[place] > high else high
    has_others = False
    for place in range(len(values)):
        has_others |= (values[place] != low) & (values[place] != high)
    return low, high, not has_others
