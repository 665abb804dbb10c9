"""The slow harmonics of outlines' descriptions, which rank many shapes roughly as matching would.

A harmonic's amplitude does not depend on where an outline starts, or on mirroring, so a short summary of the amplitudes
gives a first ranking at the speed of memory. With their phases, harmonics give the distance of an alignment that does
not stretch.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats, Integers, join_rows
from diskel.core.batch import batches
from diskel.io import storage
from diskel.matching import EVEN_VALUES, VALUES, VIEWS, Descriptions
from diskel.matching.describing.projection import MOST_IN_A_BYTE
from diskel.retrieval.galleries._ranking import HARMONICS

BASES_PATH = Path(__file__).with_name("summary_bases.diskel")

_SUMMARIZED = 4  # harmonics
_HALVED_AT = 4  # Stretching lets an alignment forgive quick harmonics, so the square of this one counts half.
_AT_ONCE = 256

_ORDERS = np.arange(HARMONICS)
_WEIGHTS = np.sqrt(np.where(_ORDERS, 2, 1) / (1 + (_ORDERS / _HALVED_AT) ** 2))  # All but the mean have a twin.


class Spectra(NamedTuple):
    """The spectra of n shapes, in bytes."""

    harmonics: Integers  # (n, views, HARMONICS, 2 * VALUES): each value's real and imaginary part
    summaries: Integers  # (n, views, SUMMARY_VALUES): the principal components of the `amplitudes`

    @staticmethod
    def of(shapes: Descriptions) -> "Spectra":
        if shapes.size > _AT_ONCE:
            return join_rows(Spectra.of(shapes.take(batch)) for batch in batches(shapes.size, _AT_ONCE))
        harmonics, bases = _harmonics(shapes), summary_bases()
        summaries = (_amplitudes(harmonics)[:, :, None] @ bases[:, :-1])[:, :, 0] + bases[:, -1]
        return Spectra(_as_bytes(np.ascontiguousarray(harmonics).view(float)), _as_bytes(summaries))

    def take(self, rows: Integers) -> "Spectra":
        return Spectra._make(array[rows] for array in self)


def amplitudes(shapes: Descriptions) -> Integers:
    """(n, views, 4 * VALUES) bytes that do not depend on where an outline starts, or on mirroring."""
    return _amplitudes(_harmonics(shapes))


@cache
def summary_bases() -> Floats:
    """(views, amplitudes + 1, SUMMARY_VALUES), from ``tools/learn_projection.py``. Last rows are offsets."""
    return storage.load(BASES_PATH, "projection").arrays["bases"]


def _harmonics(shapes: Descriptions) -> Array:
    return np.fft.rfft(shapes.values().astype(np.float32), axis=2, norm="forward")[:, :, :HARMONICS] * _WEIGHTS[:, None]


def _amplitudes(harmonics: Array) -> Integers:
    sizes = abs(harmonics[:, :, :_SUMMARIZED])
    sizes[:, :, 0, :EVEN_VALUES] = harmonics[:, :, 0, :EVEN_VALUES].real  # Mirroring leaves these their sign.
    return _as_bytes(sizes.reshape(len(sizes), len(VIEWS), _SUMMARIZED * VALUES))


def _as_bytes(values: Array) -> Integers:
    return np.rint(values).clip(-MOST_IN_A_BYTE, MOST_IN_A_BYTE).astype(np.int8)
