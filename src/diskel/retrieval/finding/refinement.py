"""Directed chamfer distances from points to a picture's edges, and the poses that make them least.

Points, normals and poses are complex numbers. A pose ``(a, b)`` takes the point ``z`` to ``a * z + b``.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Array, Floats, Integers
from diskel.core.compiled import leaf_kernel
from diskel.retrieval.finding.edges import HALF_TURN, SUBPIXELS, DirectedEdges

# An edge that is turned this far from a point's own direction is no match for it.
_WIDEST_ANGLE = math.radians(30)
_DAMPING = 0.02
# The rows of a table of matches between points and edges.
_GAP, _CLOSENESS, _CONTRAST = range(3)


def nearest_edges(edges: DirectedEdges, points: Floats, normals: Floats, reach: float) -> tuple[Floats, Floats, Floats]:
    """Look along each point's normal for the nearest edge that runs the same way.

    Parameters
    ----------
    edges : DirectedEdges
    points : (n, 2) array of ``(x, y)``
    normals : (n,) array of angles in radians
    reach : float
        How many pixels to look, either way.

    Returns
    -------
    gaps : (n,) array
        How far along the normal the edge lies.
    closeness : (n,) array
        1 for an edge on the point and parallel to it, falling to 0 at `reach` or at 30 degrees.
    contrasts : (n,) array
    """
    matches = np.empty((3, len(points)))
    places, units = points[:, 0] + 1j * points[:, 1].astype(float), np.exp(1j * normals.astype(float))
    _match_points(
        edges.contrast,
        edges.direction,
        edges.shift,
        places,
        units,
        _in_direction_steps(normals),
        1 + 0j,
        0j,
        float(reach),
        matches,
    )
    return matches[_GAP], matches[_CLOSENESS], matches[_CONTRAST]


def fit_poses(
    edges: DirectedEdges,
    points: Array,
    normals: Floats,
    poses: Array,
    reaches: ArrayLike,
    scales: tuple[float, float] = (0, math.inf),
    max_turn: float = math.pi,
) -> tuple[Array, Floats]:
    """Move, turn and scale a template from each of several starts until it lies on the edges.

    Parameters
    ----------
    edges : DirectedEdges
    points : (n,) complex array
        Centred near 0.
    normals : (n,) array of angles in radians
    poses : (m, 2) complex array
    reaches : array
        How far to look in each round, in the units of `points`. The last round only measures.
    scales, max_turn
        The bounds of the size of ``a``, and of its angle in radians.

    Returns
    -------
    poses : (m, 2) complex array
    closeness : (m, n) array
        Of each point, as `nearest_edges` gives it.
    """
    poses, closeness = poses.copy(), np.empty((len(poses), len(points)), np.float32)
    picture, template = (
        (edges.contrast, edges.direction, edges.shift),
        (points, np.exp(1j * normals), _in_direction_steps(normals)),
    )
    bounds, work = np.array([*scales, max_turn], float), (np.empty((3, len(points))), np.empty((5, 5)))
    _fit(*picture, *template, np.array(reaches, float), bounds, *work, poses, closeness)
    return poses, closeness


def _in_direction_steps(angles: Floats) -> Floats:
    return angles.astype(float) * (HALF_TURN / np.pi)


@leaf_kernel
def _match_points(
    contrast: Integers,
    direction: Integers,
    shift: Integers,
    points: Array,
    normals: Array,
    angles: Floats,
    a: complex,
    b: complex,
    reach: float,
    matches: Floats,
) -> None:
    """Edges are unbroken, so the row or the column that is nearer to the normal crosses each that matters."""
    height, width = contrast.shape
    spin, turn = a / abs(a), math.atan2(a.imag, a.real) * (HALF_TURN / math.pi)
    for point in range(len(points)):
        place, normal = a * points[point] + b, spin * normals[point]
        angle = math.floor(angles[point] + turn + 0.5)
        x0, y0 = math.floor(place.real + 0.5), math.floor(place.imag + 0.5)
        across = int(abs(normal.real) > abs(normal.imag))
        steps = int(reach / max(abs(normal.real), abs(normal.imag)) + 0.5)
        best_gap, best, best_contrast = 0.0, 0.0, 0.0
        for step in range(-steps, steps + 1):
            x, y = np.uint64(x0 + step * across), np.uint64(y0 + step * (1 - across))
            if x >= np.uint64(width) or y >= np.uint64(height):
                continue
            twist = np.int8(direction[y, x] - angle) * (math.pi / HALF_TURN / _WIDEST_ANGLE)
            if (contrast[y, x] > 0) & (abs(twist) < 1):
                gap = (x + shift[0, y, x] / SUBPIXELS - place.real) * normal.real
                gap += (y + shift[1, y, x] / SUBPIXELS - place.imag) * normal.imag
                closeness = max(1 - (gap / reach) ** 2, 0) ** 2 * (1 - twist**2)
                if closeness > best:
                    best_gap, best, best_contrast = gap, closeness, contrast[y, x]
        matches[_GAP, point], matches[_CLOSENESS, point], matches[_CONTRAST, point] = best_gap, best, best_contrast


@leaf_kernel
def _fit(
    contrast: Integers,
    direction: Integers,
    shift: Integers,
    points: Array,
    normals: Array,
    angles: Floats,
    reaches: Floats,
    bounds: Floats,
    matches: Floats,
    system: Floats,
    poses: Array,
    closeness: Floats,
) -> None:
    for pose in range(len(poses)):
        a, b = poses[pose, 0], poses[pose, 1]
        for stage in range(len(reaches)):
            _match_points(contrast, direction, shift, points, normals, angles, a, b, reaches[stage] * abs(a), matches)
            if stage < len(reaches) - 1:
                growth, move = _least_squares(points, normals, matches, system)
                a, b = a + growth * a / abs(a), b + move * a / abs(a)
                scale = min(max(abs(a), bounds[0]), bounds[1])
                turn = min(max(math.atan2(a.imag, a.real), -bounds[2]), bounds[2])
                a = complex(scale * math.cos(turn), scale * math.sin(turn))
        for point in range(len(points)):
            closeness[pose, point] = matches[_CLOSENESS, point]
        poses[pose, 0], poses[pose, 1] = a, b


@leaf_kernel
def _least_squares(points: Array, normals: Array, matches: Floats, system: Floats) -> tuple[complex, complex]:
    """The change of pose, in the template's own axes, that best closes the gaps, each weighted by its closeness."""
    terms, spread = system[4], 0.0
    for row in range(4):
        for column in range(5):
            system[row, column] = 0
    for point in range(len(points)):
        lever = normals[point] * points[point].conjugate()
        spread += lever.real**2 + lever.imag**2
        terms[0], terms[1], terms[2], terms[3] = lever.real, lever.imag, normals[point].real, normals[point].imag
        terms[4] = matches[_GAP, point]
        for row in range(4):
            for column in range(5):
                system[row, column] += matches[_CLOSENESS, point] * terms[row] * terms[column]
    # Damping holds still whatever the edges leave open, such as the turn of a circle.
    for row in range(4):
        system[row, row] += _DAMPING / 4 * (spread if row < 2 else len(points))
    for pivot in range(4):
        for row in range(4):
            ratio = (row != pivot) * system[row, pivot] / system[pivot, pivot]
            for column in range(5):
                system[row, column] -= ratio * system[pivot, column]
    growth = complex(system[0, 4] / system[0, 0], system[1, 4] / system[1, 1])
    return growth, complex(system[2, 4] / system[2, 2], system[3, 4] / system[3, 3])
