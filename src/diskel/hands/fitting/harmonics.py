"""A description of directed edges that compares a photo with every turn of every view at once.

Edge points are binned by ring and by their direction against the radius, and each bin keeps its low harmonics around
the ring. Turning the hand then only shifts phases. Each harmonic is reduced to the directions in which views differ
most, measured against how much the model's own variations change one view. No photo has a part in that.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.core.compiled import vector_kernel
from diskel.core.forks import cached_property
from diskel.hands.model._capsules import INNER, NORMAL_X, NORMAL_Y, WEIGHT, X, Y

HARMONICS = 16

_RINGS = 7
_RING_WIDTH = 8.0
_OUTLINE_KINDS, _INNER_KINDS = 5, 3
_CODE_LENGTH = 16
# What photos add to the variance of the model's outline and of its inner edges, in units of the former.
_OUTLINE_NOISE, _INNER_NOISE = 0.5, 3.0

BINS = _RINGS * (_OUTLINE_KINDS + _INNER_KINDS)


@dataclass(frozen=True, eq=False)
class ViewFilter:
    """The codes of all views, and the map from a description to a code.

    Attributes
    ----------
    mean : (harmonics, 1, bins) complex array
    projection : (harmonics, bins, length) complex array
    codes : (harmonics, 2 length, views) array
        Real and imaginary parts in turn.
    """

    mean: Array
    projection: Array
    codes: Floats

    @classmethod
    def learn(cls, views: Array, scatter: Array) -> "ViewFilter":
        """From (harmonics, views, bins) mean descriptions, and the (harmonics, bins, bins) covariance about them."""
        mean = views.mean(axis=1, keepdims=True)
        mean[1:] = 0  # Over all turns, the other harmonics cancel.
        on_outline = np.arange(BINS) < _RINGS * _OUTLINE_KINDS
        unit = scatter.diagonal(axis1=1, axis2=2).real[:, on_outline].mean()
        noise = np.diag(unit * np.where(on_outline, _OUTLINE_NOISE, _INNER_NOISE))
        whitening = np.linalg.inv(np.linalg.cholesky(scatter + noise)).conj().mT.astype(np.complex64)
        whitened = (views - mean) @ whitening
        directions = np.linalg.eigh(whitened.conj().mT @ whitened)[1][..., -min(_CODE_LENGTH, views.shape[1]) :]
        directions[0] /= math.sqrt(2)  # Each of the others also stands for its negative frequency.
        return cls(mean, whitening @ directions, (whitened @ directions).view(np.float32).mT.copy())

    def distances(self, tables: Floats, turns: int) -> Floats:
        """The squared distance from some tables of edge points to each view, as a (turns, tables, views) array."""
        queries = (np.stack([harmonics_of(table) for table in tables], axis=1) - self.mean) @ self.projection
        # Each harmonic's product with the codes is a cosine and a sine of the turn. One more pair holds the norms.
        terms = np.empty((HARMONICS + 1, 2, len(tables), len(self._norms)), np.float32)
        phases = np.concatenate([queries, -1j * queries], axis=1).view(np.float32)
        np.matmul(phases, self.codes, out=terms[:-1].reshape(HARMONICS, 2 * len(tables), -1))
        terms[-1, 0], terms[-1, 1] = self._norms, (np.abs(queries) ** 2).sum(axis=(0, 2))[:, None]
        return (_waves(turns) @ terms.reshape(2 * len(terms), -1)).reshape(turns, len(tables), -1)

    @cached_property
    def _norms(self) -> Floats:
        return np.einsum("hcv,hcv->v", self.codes, self.codes)


def harmonics_of(points: Floats) -> Array:
    """A table of edge points in the canonical frame, as a (harmonics, bins) complex array."""
    sums = np.zeros((_OUTLINE_KINDS + _INNER_KINDS, _RINGS, 2 * HARMONICS), np.float32)
    _sum_harmonics(points, sums)
    return sums.reshape(BINS, -1).view(np.complex64).T


@cache
def _waves(turns: int) -> Floats:
    waves = -2 * np.exp(2j * np.pi * np.outer(np.arange(turns) / turns, np.arange(HARMONICS)))
    return np.column_stack([waves.view(float), np.ones((turns, 2))]).astype(np.float32)


@vector_kernel
def _sum_harmonics(points: Floats, sums: Floats) -> None:
    waves = np.empty(2 * HARMONICS, np.float32)
    for point in range(points.shape[1]):
        radius = math.hypot(points[X, point], points[Y, point]) + 1e-6
        outward = complex(points[X, point] / radius, points[Y, point] / radius)
        wave = complex(points[WEIGHT, point], 0)
        for harmonic in range(HARMONICS):
            waves[2 * harmonic], waves[2 * harmonic + 1] = wave.real, wave.imag
            wave *= outward
        facing = complex(points[NORMAL_X, point], points[NORMAL_Y, point]) * outward.conjugate()
        # An inner edge has a direction but no side, so it takes only the first three.
        strengths = (1.0, (facing * facing).real, (facing * facing).imag, facing.real, facing.imag)
        first, kinds = (_OUTLINE_KINDS, _INNER_KINDS) if points[INNER, point] else (0, _OUTLINE_KINDS)
        place = min(max(radius / _RING_WIDTH - 0.75, 0.0), _RINGS - 1.001)
        for ring in range(int(place), int(place) + 2):
            for kind in range(kinds):
                share = np.float32((1 - abs(place - ring)) * strengths[kind])
                for column in range(len(waves)):
                    sums[first + kind, ring, column] += share * waves[column]
