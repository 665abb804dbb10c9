"""Three rough measures of how far a query is from some of many shapes. Each is slower and truer than the last."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Booleans, Floats, Integers, read_only
from diskel.core.lanes import LANES
from diskel.io.disk_arrays import with_rows
from diskel.matching import EVEN_VALUES, POINTS, VALUES, Comparison, Descriptions
from diskel.matching.aligning.batches import align_with_many
from diskel.matching.describing.views import WHOLE
from diskel.matching.weighing import SPECK, handicaps
from diskel.retrieval.galleries._ranking import (
    SECOND_VECTOR,
    VECTOR_BYTES,
    Terms,
    combine_views,
    correlate,
    scan,
)
from diskel.retrieval.galleries.spectra import Spectra

_PARITY = np.where(np.arange(VALUES) < EVEN_VALUES, 1, -1)
# Of the distance between near shapes in each view, the share that their harmonics usually hold.
_SPECTRAL_SHARES = np.array([[0.65], [0.64], [0.75], [0.75], [0.71]], np.float32)


class SearchTables(NamedTuple):
    """What the rough measures read of n shapes."""

    blocks: Integers  # the summaries, as `scan` takes them
    harmonics: Integers
    codes: Integers
    terms: Terms

    @staticmethod
    def of(shapes: Descriptions, spectra: Spectra) -> "SearchTables":
        return SearchTables(_in_blocks(spectra.summaries), spectra.harmonics, shapes.codes, _terms(shapes))


class RoughMeasures:
    """Each gives values that grow with the distance. They know nothing of a prior, or of a limit on the turn."""

    def __init__(self, query: Descriptions, comparison: Comparison) -> None:
        self._codes, self._spectra, self._terms = query.codes[0], Spectra.of(query), _terms(query)
        self._spectral_terms = self._terms._replace(varieties=self._terms.varieties * _SPECTRAL_SHARES**2)
        self._mirror, self._holes = bool(comparison.mirror), bool(comparison.holes)
        own = self._spectra.harmonics[0].astype(float).view(complex)
        other = own.conj() * _PARITY if comparison.mirror else own
        factors = np.stack([own, 1j * own, other, 1j * other], axis=2).view(float).astype(np.int16)
        self._factors = np.stack([factors[..., :VECTOR_BYTES], factors[..., SECOND_VECTOR:]], axis=3)
        self._factors[..., 0, SECOND_VECTOR:] = 0  # What the two vectors share counts once.
        self._energies = np.square(own.view(float)).sum(axis=(1, 2)).astype(np.int32)

    def by_summaries(self, tables: SearchTables, rows: Integers) -> Floats:
        """It takes as long for a few rows as for all."""
        query = _in_blocks(self._spectra.summaries.repeat(LANES, axis=0))
        values = np.empty(len(tables.codes), np.float32)
        scan(tables.blocks, tables.terms, query, self._spectral_terms, self._holes, values)
        return values if len(rows) == len(values) else values[rows]

    def by_harmonics(self, tables: SearchTables, rows: Integers) -> Floats:
        terms, wanted = self._terms_and_views(tables, rows)
        squares = self._energies[:, None].repeat(len(rows), axis=1)
        correlate(read_only(with_rows(tables.harmonics, rows)), rows, wanted, self._factors, squares)
        return self._combined(squares, terms, self._spectral_terms)

    def by_alignment(self, tables: SearchTables, rows: Integers) -> Floats:
        """That of every other point, and with no second look."""
        terms, wanted = self._terms_and_views(tables, rows)
        totals = align_with_many(self._codes, with_rows(tables.codes, rows), rows, wanted, 2, self._mirror)
        return self._combined(np.square(totals.T * (2 / POINTS)).astype(np.int32, "C"), terms, self._terms)

    def _terms_and_views(self, tables: SearchTables, rows: Integers) -> tuple[Terms, Booleans]:
        """The terms of some rows, and which (rows, views) count."""
        terms = Terms._make(array.take(rows, axis=1) for array in tables.terms)
        return terms, (terms.weights + self._terms.weights > 0).T.copy()

    def _combined(self, squares: Integers, terms: Terms, own: Terms) -> Floats:
        values = np.empty(squares.shape[1], np.float32)
        combine_views(squares, terms, 0, own, self._holes, values)
        return values


def _in_blocks(summaries: Integers) -> Integers:
    pairs = summaries.view(np.int16)
    padded = np.concatenate([pairs, np.zeros((-len(pairs) % LANES, *pairs.shape[1:]), np.int16)])
    return padded.reshape(-1, LANES, *pairs.shape[1:]).transpose(0, 2, 3, 1).copy().view(np.int8)


def _terms(shapes: Descriptions) -> Terms:
    weights = handicaps(shapes, np.arange(shapes.size).repeat(2).reshape(-1, 2)) ** -2
    holes = np.sqrt(shapes.voids[:, 1, WHOLE] + SPECK)  # The whole outline leaves out no pockets.
    return Terms._make(array.T.astype(np.float32, "C") for array in (shapes.varieties, weights, holes))
