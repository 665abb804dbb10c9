"""Guesses at where a shape lies under a query, each from two fragments of outline that look alike."""

from functools import cache
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats, Integers
from diskel.matching.fragments._placing import Superpositions
from diskel.matching.fragments.contours import Contours

_POINTS = 8
_SIZE_WEIGHT = 0.25  # of the logarithm of a fragment's size, against its form
_COMPARED_AT_ONCE = 256


class Cuts(NamedTuple):
    """An outline gives a fragment of each length about each of some evenly spaced places."""

    places: int
    lengths: tuple[float, ...]  # as shares of the outline


TARGET_CUTS = Cuts(12, (0.12, 0.25))
QUERY_CUTS = Cuts(40, tuple(np.geomspace(0.08, 0.45, 8)))  # Damage changes the perimeter, so it offers many lengths.


class Fragments(NamedTuple):
    """f stretches of each of n outlines. A stretch's points are ``centre + axis * form``, as complex numbers."""

    forms: Floats  # (n, f, 2 * _POINTS + 1): the points without their place, turn and scale, and then the size
    centres: Array  # (n, f)
    axes: Array  # (n, f)

    @staticmethod
    def cut(contours: Contours, cuts: Cuts) -> "Fragments":
        """The fragments of each outline."""
        outlines = contours.points()
        points = (outlines @ _sampling(outlines.shape[1], cuts)).reshape(len(outlines), -1, _POINTS)
        centres = points.mean(axis=2)
        points -= centres[..., None]
        sizes = np.linalg.norm(points, axis=2) + np.float32(1e-6)
        axes = sizes * np.exp(1j * np.angle(points @ np.linspace(-1, 1, _POINTS, dtype=np.float32)))
        forms = (points / axes[..., None]).view(np.float32)
        return Fragments(np.dstack([forms, _SIZE_WEIGHT * np.log(sizes)]), centres, axes)


def seed_placements(query: Fragments, targets: Fragments, rows: Integers, max_turn: float) -> Superpositions:
    """Lay each fragment of some rows of the targets on the most similar of one query's. `max_turn` is in radians."""
    targets = Fragments._make(array[rows] for array in targets)
    own, forms, axes = query.forms[0], targets.forms.reshape(-1, targets.forms.shape[2]), targets.axes.ravel()
    own = np.vstack([own.T, -(own**2).sum(axis=1) / 2])  # so that the greatest product is the least distance
    forms = np.pad(forms, ((0, 0), (0, 1)), constant_values=1)
    most_similar = np.empty(len(forms), int)
    for start in range(0, len(forms), _COMPARED_AT_ONCE):
        block = slice(start, start + _COMPARED_AT_ONCE)
        likeness = forms[block] @ own
        if max_turn < np.pi:
            cosines = np.outer(np.sign(axes[block]).conj(), np.sign(query.axes[0])).real
            likeness += np.minimum(cosines - np.cos(max_turn), 0)
        most_similar[block] = likeness.argmax(axis=1)
    factors = query.axes[0, most_similar] / axes
    shifts = query.centres[0, most_similar] - factors * targets.centres.ravel()
    owners, anchors = rows.repeat(targets.axes.shape[1]), np.zeros((2, most_similar.size), np.int64)
    return Superpositions(
        owners, factors.astype(complex), shifts.astype(complex), np.zeros(most_similar.size), *anchors
    )


@cache
def _sampling(samples: int, cuts: Cuts) -> Array:
    """(samples, fragments * _POINTS): the weights that interpolate the fragments' points from an outline's."""
    middles = np.arange(cuts.places)[:, None, None] / cuts.places
    shares = middles + np.outer(cuts.lengths, np.linspace(-0.5, 0.5, _POINTS))
    apart = np.abs((shares.ravel() - np.arange(samples)[:, None] / samples + 0.5) % 1 - 0.5)
    return np.maximum(1 - apart * samples, 0).astype(np.complex64)
