"""How matching takes an articulation prior, without knowing what one is made of."""

from typing import Protocol, runtime_checkable

from diskel.core.arrays import Floats
from diskel.matching.describing.description import Descriptions


@runtime_checkable
class Prior(Protocol):
    """Anything that can say how far the poses of two shapes let them count as alike."""

    def poses(self, shapes: Descriptions) -> Floats:
        """(n, k): a row for each shape, which must not depend on the other shapes."""

    def agreement(self, first: Floats, second: Floats) -> Floats:
        """(p,) for (p, k) pairs of rows: the factor on their score. It is above 0, symmetric, and 1 for equal rows."""

    def lengthen(self, first: Floats, second: Floats, distances: Floats) -> Floats:
        """The (p,) distances of such pairs under the prior: no shorter, symmetric, and 0 where they were 0."""
