"""How much a box looks like the hand, and which boxes of a region do so most."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats
from diskel.puppet.appearance.windows import Region, window_of
from diskel.puppet.eigenspace._products import row_products
from diskel.puppet.eigenspace.eigenimages import Eigenimages
from diskel.puppet.eigenspace.radial_basis import RadialBasis
from diskel.puppet.frames import Box

_SHORTLIST = 24  # boxes of a region that are scored in full
# A box is recognised if its cosine with the nearest example, plus this share of its score, reaches the second.
_SCORE_WEIGHT, _RECOGNIZED = 1 / 3, 1.05
_LARGEST_STEP = 0.2  # of each part of an offset
_PULL = 0.15  # toward the usual size: an unfamiliar pose is often like a part of the hand, enlarged


class Candidate(NamedTuple):
    """A box that may hold the hand. `offset` leads to the hand: x and y in box sides, and the log of the zoom."""

    score: float
    box: Box
    window: Floats
    coefficients: Floats
    offset: Floats


@dataclass(frozen=True, eq=False)
class Appearance:
    """What is known of the hand's looks.

    Attributes
    ----------
    colors : array
        The chance that each bin of colour is hand.
    pattern : array
        Fisher's discriminant between windows on the hand and elsewhere. It picks the boxes worth reconstructing.
    eigenimages : Eigenimages
        Of windows on the hand.
    basis : RadialBasis
        Gaussians among their coefficients.
    likeness : (m,) array
        Weights of the Gaussians that give 1 on the hand, and 0 elsewhere.
    offsets : (m, 3) array
        Weights that give the offset of the hand.
    examples : (n, window size) array
        The windows of some examples, as they were given.
    """

    colors: Floats
    pattern: Floats
    eigenimages: Eigenimages
    basis: RadialBasis = field(metadata={"key": "bumps"})  # its name in saved files
    likeness: Floats
    offsets: Floats
    examples: Floats

    def candidate(self, frame: Array, box: Box) -> Candidate:
        """One box, scored."""
        return self._best_of(window_of(frame, self.colors, box)[None], lambda _: box)

    def best(self, region: Region, wanted: Booleans) -> Candidate:
        """The best of the wanted boxes, of which there must be one. Only the most promising are reconstructed."""
        products = region.correlate(self.pattern, wanted).ravel()
        count = min(_SHORTLIST, int(wanted.sum()))
        places = np.column_stack(np.divmod(np.argpartition(products, -count)[-count:], region.shape[1]))
        return self._best_of(region.windows(places), lambda index: region.box(*places[index].tolist()))

    def refined(self, frame: Array, candidate: Candidate, usual_size: float, steps: int) -> Candidate:
        """The candidate moved and zoomed to where its window says that the hand is."""
        for _ in range(steps):
            right, down, zoom = candidate.offset.clip(-_LARGEST_STEP, _LARGEST_STEP).tolist()
            x, y, size = candidate.box
            zoomed = size * math.exp(zoom) * (usual_size / size) ** _PULL
            candidate = self.candidate(frame, Box(x + right * size, y + down * size, zoomed))
        return candidate

    def recognizes(self, candidate: Candidate) -> bool:
        """Whether a box is the taught hand beyond doubt: it scores well, and is much like some one example.

        The score alone stretches to poses that were never shown, and so also to an elbow or another's palm.
        """
        nearest = row_products(candidate.window.reshape(1, -1), self.examples).max()
        return bool(nearest + _SCORE_WEIGHT * candidate.score >= _RECOGNIZED)

    def _best_of(self, windows: Floats, box_of: Callable[[int], Box]) -> Candidate:
        """A score is the likeness within the eigenimages' span, less the reconstruction error outside it."""
        coefficients, errors = self.eigenimages.decompose(windows)
        heights = self.basis.heights(coefficients)
        scores = heights @ self.likeness - errors
        best = int(scores.argmax())
        return Candidate(
            float(scores[best]), box_of(best), windows[best], coefficients[best], heights[best] @ self.offsets
        )
