"""Taking points from one outline, and the region inside it, to another whose vertices correspond."""

import math

import numpy as np

from diskel.core.arrays import Floats
from diskel.core.compiled import leaf_kernel

_TOUCHING = 1e-9  # the sine of the angle within which a point counts as on an edge


def carry(ring: Floats, onto: Floats, points: Floats) -> Floats:
    """Move points with a ring as it takes another form.

    Each point keeps its mean value coordinates (Hormann and Floater, 2006). So a point on an edge stays on that edge,
    a point in a limb follows that limb's walls, and if the ring moves by an affine map, then so does every point.

    Parameters
    ----------
    ring, onto : (m, 2) arrays
        The same vertices, before and after.
    points : (n, 2) array

    Returns
    -------
    (n, 2) array

    Examples
    --------
    >>> square = np.array([(0, 0), (2, 0), (2, 2), (0, 2)])
    >>> carry(square, square * (3, 1), np.array([(1, 1), (2, 0.5)]))
    array([[3. , 1. ],
           [6. , 0.5]])
    """
    ring, onto, points = (np.array(array, float, order="C").view(complex)[:, 0] for array in (ring, onto, points))
    _move(ring, onto - onto[0], points)
    return (points + onto[0])[:, None].view(float)


@leaf_kernel
def _move(ring: Floats, onto: Floats, points: Floats) -> None:
    for p in range(len(points)):
        total, weights = 0j, 0.0
        for i in range(len(ring)):
            a, b = ring[i - 1] - points[p], ring[i] - points[p]
            to_a, to_b = math.sqrt(a.real**2 + a.imag**2), math.sqrt(b.real**2 + b.imag**2)
            angle = a.conjugate() * b
            if abs(angle.imag) <= _TOUCHING * to_a * to_b and angle.real <= 0:
                total, weights = (onto[i - 1] * to_b + onto[i] * to_a, to_a + to_b) if to_a else (onto[i - 1], 1.0)
                break
            # The tangent of half the angle, in whichever form does not cancel.
            lengths = to_a * to_b
            half = angle.imag / (lengths + angle.real) if angle.real > 0 else (lengths - angle.real) / angle.imag
            total += onto[i - 1] * (half / to_a) + onto[i] * (half / to_b)
            weights += half / to_a + half / to_b
        points[p] = total * (1 / weights)
