"""The slow waves along outlines' descriptions, which rank many shapes roughly as matching would.

A wave's strength does not depend on where an outline starts, or on mirroring, so strengths give a first ranking at
the speed of memory. With their phases, the waves give the distance of an alignment that does not stretch.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats, Integers, read_only
from diskel.io.disk_arrays import with_rows
from diskel.matching import EVEN_VALUES, VALUES, VIEWS, Comparison, Descriptions
from diskel.matching.describing.views import WHOLE
from diskel.matching.weighing import handicaps
from diskel.retrieval.galleries._waves import SCANNED_WAVES, WAVES, Terms, correlate, scan

_HALVED_AT = 4  # Stretching lets an alignment forgive quick waves, so the square of this one counts half.
_AT_ONCE = 256

_ORDERS = np.arange(WAVES)
_WEIGHTS = np.sqrt(np.where(_ORDERS, 2, 1) / (1 + (_ORDERS / _HALVED_AT) ** 2))  # All but the mean have a twin.
_PARITY = np.where(np.arange(VALUES) < EVEN_VALUES, 1, -1)


class Waves(NamedTuple):
    """The waves of n shapes, in bytes."""

    codes: Integers  # (n, views, WAVES, 2 * VALUES): each value's real and imaginary part
    strengths: Integers  # (n, views, SCANNED_WAVES * VALUES)
    varieties: Floats  # this and the rest as in `Terms`
    trusts: Floats
    holes: Floats

    @staticmethod
    def of(shapes: Descriptions) -> "Waves":
        batches = np.array_split(np.arange(shapes.size), 1 + shapes.size // _AT_ONCE)
        return Waves.join([_measure(shapes.take(batch)) for batch in batches])

    @staticmethod
    def completed(codes: Integers, strengths: Integers, shapes: Descriptions) -> "Waves":
        """From the two arrays that are worth saving."""
        trusts = handicaps(shapes, np.arange(shapes.size).repeat(2).reshape(-1, 2)) ** -2
        holes = shapes.voids[:, 1, WHOLE].copy()  # The whole outline leaves out no pockets.
        return Waves(codes, strengths, shapes.varieties, trusts.astype(np.float32), holes)

    @staticmethod
    def join(parts: Sequence["Waves"]) -> "Waves":
        return Waves._make(map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Integers) -> "Waves":
        return Waves._make(array[rows] for array in self)

    def scan(self, query: "Waves", comparison: Comparison) -> Floats:
        """For every shape, a value that grows with the distance of its strengths from those of one query."""
        nearness = np.empty(len(self.strengths), np.float32)
        own = query.strengths[0].astype(np.int16)
        scan(read_only(self.strengths), self._terms, own, query._terms, float(comparison.holes), nearness)
        return -nearness

    def correlate(self, query: "Waves", rows: Integers, comparison: Comparison) -> Floats:
        """For some shapes, a value that grows with the distance of their waves from those of one query."""
        waves = query.codes[0].astype(float).view(complex)
        other = waves.conj() * _PARITY if comparison.mirror else waves
        factors = np.stack([waves, 1j * waves, other, 1j * other], axis=2).view(float).astype(np.int16)
        codes, energies = read_only(with_rows(self.codes, rows)), (abs(waves) ** 2).sum(axis=(1, 2), dtype=np.float32)
        nearness = np.empty(len(rows), np.float32)
        correlate(codes, self._terms, rows, factors, energies, query._terms, float(comparison.holes), nearness)
        return -nearness

    @property
    def _terms(self) -> Terms:
        return Terms(self.varieties, self.trusts, self.holes)


def _measure(shapes: Descriptions) -> Waves:
    waves = np.fft.rfft(shapes.values().astype(np.float32), axis=2, norm="forward")[:, :, :WAVES] * _WEIGHTS[:, None]
    strengths = abs(waves[:, :, :SCANNED_WAVES])
    strengths[:, :, 0, :EVEN_VALUES] = waves[:, :, 0, :EVEN_VALUES].real  # Mirroring leaves these their sign.
    strengths = strengths.reshape(shapes.size, len(VIEWS), SCANNED_WAVES * VALUES)
    return Waves.completed(_as_bytes(np.ascontiguousarray(waves).view(float)), _as_bytes(strengths), shapes)


def _as_bytes(values: Array) -> Integers:
    return np.rint(values).clip(-127, 127).astype(np.int8)
