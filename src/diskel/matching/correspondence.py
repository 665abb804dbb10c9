"""Where each point of one outline lies on another."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats


class Correspondences(NamedTuple):
    """How the whole outlines of p pairs of shapes align, as `Comparison.correspond` finds it.

    Each shape has `POINTS` points, evenly spaced round its outer outline: ``Descriptions.outlines[:, ::2]``.

    Attributes
    ----------
    distances : (p,) array
        The distance between the whole outlines, without the other views that `match` also weighs.
    mirrored : (p,) array of bool
    turns : (p,) array
        Degrees clockwise on the screen that lay the first on the second, after a flip from left to right if mirrored.
    places : (p, POINTS) array
        How far round the second outline each point of the first lies, from 0 to 1.
    points : (p, POINTS, 2) array
        The same places, in the second shape's pixels.
    costs : (p, POINTS) array
        The misfit at each point of the first, on the scale of the distance. Stretching counts too.
    """

    distances: Floats
    mirrored: Booleans
    turns: Floats
    places: Floats
    points: Floats
    costs: Floats

    def places_at(self, pair: int, shares: Floats) -> Floats:
        """How far round the second outline of one pair lie the points at any shares of the way round the first."""
        way = -1 if self.mirrored[pair] else 1
        places = way * self.places[pair]
        unwound = places[0] + np.append(0, np.cumsum((np.roll(places, -1) - places + 0.25) % 1 - 0.25))
        return way * np.interp(shares % 1, np.linspace(0, 1, len(unwound)), unwound) % 1


def points_at(outlines: Floats, places: Floats) -> Floats:
    """(p, n, 2): the points at (p, n) shares of the way round (p, m, 2) evenly sampled outlines."""
    count, rows = outlines.shape[1], np.arange(len(outlines))[:, None]
    before, part = np.divmod(places * count, 1)
    start, end = (outlines[rows, (before.astype(int) + step) % count] for step in (0, 1))
    return start + part[..., None] * (end - start)


def best_turns(points: Floats, targets: Floats, mirrored: Booleans) -> Floats:
    """(p,): the degrees that lay (p, n, 2) points closest to their targets, after flipping those that are mirrored."""
    a, b = _centred(points), _centred(targets)
    return np.angle((np.where(mirrored[:, None], -a, a.conj()) * b).sum(axis=1), deg=True)


def _centred(points: Floats) -> Array:
    return (points - points.mean(axis=1, keepdims=True)) @ (1, 1j)
