"""The compiled loop that draws a stroke."""

import math

import numpy as np

from diskel.core.arrays import Floats
from diskel.core.compiled import vector_kernel

# Pixels this far outside the outline still carry their distance to it.
RIM = 2.0


@vector_kernel
def add_stroke(distances: Floats, x: Floats, y: Floats, radii: Floats, fillet: float, filled: bool) -> None:
    """Merge a line of varying radius into an image of signed distances, which are negative inside.

    The union is a smooth minimum, which rounds each inner corner over about `fillet` pixels.
    """
    height, width = distances.shape
    own = np.empty((height, width), np.float32)
    own[:] = np.inf
    for i in range(len(x) - 1):
        dx, dy = x[i + 1] - x[i], y[i + 1] - y[i]
        per_square = 1 / (dx * dx + dy * dy + 1e-12)
        reach = max(radii[i], radii[i + 1]) + fillet + RIM
        left, right = max(int(min(x[i], x[i + 1]) - reach), 0), min(int(max(x[i], x[i + 1]) + reach) + 1, width)
        for row in range(max(int(min(y[i], y[i + 1]) - reach), 0), min(int(max(y[i], y[i + 1]) + reach) + 1, height)):
            line = own[row, left:right]
            for step in range(len(line)):
                px, py = left + step - x[i], row - y[i]
                along = min(max((px * dx + py * dy) * per_square, 0.0), 1.0)
                px, py = px - along * dx, py - along * dy
                line[step] = min(
                    line[step], math.sqrt(px * px + py * py) - radii[i] - along * (radii[i + 1] - radii[i])
                )

    for row in range(height):
        if filled:
            _fill_row(own[row], row, x, y, radii[0], fillet + RIM)
        for column in range(width):
            old, new = distances[row, column], own[row, column]
            overlap = max(fillet - abs(old - new), 0.0)
            distances[row, column] = min(old, new) - overlap * overlap / (4 * fillet)


@vector_kernel
def _fill_row(line: Floats, row: int, x: Floats, y: Floats, radius: float, depth: float) -> None:
    """Turn the distances within a closed line negative. Each crossing flips all that lies to its right."""
    flips = np.zeros(len(line) + 1, np.bool_)
    for i in range(len(x) - 1):
        if (y[i] <= row) != (y[i + 1] <= row):
            flips[math.ceil(x[i] + (row - y[i]) * (x[i + 1] - x[i]) / (y[i + 1] - y[i]))] ^= True
    inside = False
    for column in range(len(line)):
        inside ^= flips[column]
        if inside:
            line[column] = -min(line[column], depth) - 2 * radius
