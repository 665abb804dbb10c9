"""Shapes that were added to a gallery together, less those that have been removed since."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from diskel.core.arrays import Integers, join_rows
from diskel.core.forks import cached_property
from diskel.matching import StoredShapes
from diskel.retrieval.class_labels import Label
from diskel.retrieval.galleries.ranking import SearchTables
from diskel.retrieval.galleries.spectra import Spectra

# Once no more than this share of its rows is in use, a segment is copied without the others.
_SPARSE_SHARE = 0.75


@dataclass(frozen=True, eq=False)
class Segment:
    """Removing a shape only strikes its row from `rows`, so that it need not copy all the others."""

    shapes: StoredShapes
    spectra: Spectra
    labels: tuple[Label, ...]
    rows: Integers  # those in use, in increasing order

    @classmethod
    def of(cls, shapes: StoredShapes, labels: Sequence[Label], spectra: Spectra | None = None) -> "Segment":
        """With all its rows in use."""
        return cls(shapes, spectra or Spectra.of(shapes.descriptions), tuple(labels), np.arange(shapes.size))

    @classmethod
    def join(cls, segments: Sequence["Segment"]) -> "Segment":
        """The rows in use of one or more segments, and nothing of the others."""
        segments = [segment._compacted() for segment in segments]
        if len(segments) == 1:
            return segments[0]
        return cls.of(
            StoredShapes.join([segment.shapes for segment in segments]),
            [label for segment in segments for label in segment.labels],
            join_rows([segment.spectra for segment in segments]),
        )

    def __len__(self) -> int:
        return len(self.rows)

    def __reduce__(self) -> tuple[Any, ...]:
        whole = self._compacted()
        return Segment, (whole.shapes, whole.spectra, whole.labels, whole.rows)

    @cached_property
    def tables(self) -> SearchTables:
        """Made by the first search that is not exhaustive."""
        return SearchTables.of(self.shapes.descriptions, self.spectra)

    def without(self, rows: Integers) -> "Segment":
        """With some rows no longer in use."""
        if not len(rows):
            return self
        left = replace(self, rows=np.delete(self.rows, np.searchsorted(self.rows, rows)))
        if "tables" in vars(self):  # They hold all rows, in use or not.
            vars(left)["tables"] = self.tables
        return left._compacted() if len(left) <= _SPARSE_SHARE * self.shapes.size else left

    def _compacted(self) -> "Segment":
        if len(self) == self.shapes.size:
            return self
        labels = [self.labels[row] for row in self.rows]
        return Segment.of(self.shapes.take(self.rows), labels, self.spectra.take(self.rows))
