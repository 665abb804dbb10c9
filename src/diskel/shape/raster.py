"""From a polygon to pixels."""

import numpy as np
import shapely

from diskel.core.arrays import Booleans


def rasterize(polygon: shapely.Polygon, grid: tuple[int, int], origin: tuple[float, float] = (0, 0)) -> Booleans:
    """Mark the pixels whose centres lie inside a polygon.

    Parameters
    ----------
    polygon : shapely.Polygon
    grid : (int, int)
        Rows and columns of the result.
    origin : (float, float)
        The ``(x, y)`` of the first pixel's centre.

    Returns
    -------
    (rows, columns) array of bool

    Examples
    --------
    >>> rasterize(shapely.box(0.5, -0.5, 2.5, 0.5), (2, 4)).astype(int)
    array([[0, 1, 1, 0],
           [0, 0, 0, 0]])
    """
    height, width = grid
    points, ring = shapely.get_coordinates(shapely.get_rings(polygon), return_index=True)
    points -= origin
    within_ring = ring[:-1] == ring[1:]
    (x0, y0), (x1, y1) = points[:-1][within_ring].T, points[1:][within_ring].T

    first_row, end_row = np.ceil(np.sort([y0, y1], axis=0)).clip(0, height).astype(np.intp)
    counts = end_row - first_row
    edge = np.repeat(np.arange(len(counts)), counts)
    row = np.arange(len(edge)) + (end_row - counts.cumsum())[edge]
    x = x0[edge] + (row - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]

    # Each crossing of a row turns the pixels from there on inside out.
    flips = np.zeros((height, width + 1), np.uint8)
    np.bitwise_xor.at(flips, (row, np.ceil(x).clip(0, width).astype(np.intp)), 1)
    return np.bitwise_xor.accumulate(flips[:, :width], axis=1).view(bool)
