"""Limbs as things that turn about their bases."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.priors.plan.contours import POINTS, STEPS, values_at
from diskel.priors.plan.limbs import AFTER, BEFORE, TIP, Limbs

_BEND = 2.0  # points over which a limb's turn sets in
_SHOWING = 0.7  # of its usual length


class Hinges(NamedTuple):
    """The m limbs of a plan. Were their points only averaged, a limb that swings would shrink."""

    places: Floats  # (m, 3) round the plan
    shares: Floats  # (m, POINTS): of the limb's turn, at each point; from 0 at its base to 1
    rest: Array  # (m,): the usual way from its base to its tip

    @staticmethod
    def fit(limbs: Limbs, outlines: Array) -> "Hinges":
        """From the (n, POINTS) superimposed points of the plan in the examples."""
        along, spans = (STEPS - limbs.places[:, [BEFORE]]) % POINTS, limbs.spans[:, None]
        shares = (np.minimum(along, spans - along) / _BEND - 1 / _BEND).clip(0, 1)
        ways = Hinges(limbs.places, shares, np.empty(0))._bases_and_ways(outlines)[1]
        return Hinges(limbs.places, shares, abs(ways).mean(axis=0) * np.exp(1j * np.angle(ways.sum(axis=0))))

    def angles(self, outlines: Array) -> Floats:
        """(n, m) in radians from rest. A limb that hardly shows has no direction, so its angle fades."""
        ratios = self._bases_and_ways(outlines)[1] * self.rest.conj() / (abs(self.rest) ** 2).clip(1e-9)
        return np.angle(ratios) * (abs(ratios) / _SHOWING).clip(max=1) ** 2

    def turned(self, outlines: Array, angles: Floats) -> Array:
        """(n, POINTS) outlines with their limbs turned by (n, m) radians."""
        arms = outlines[:, None] - self._bases_and_ways(outlines)[0][..., None]
        return outlines + (arms * np.expm1(1j * angles[..., None] * self.shares)).sum(axis=1)

    def levers(self, outline: Array) -> Floats:
        """(m,): how far a radian of each limb moves the points of an outline, as the root of the sum of squares."""
        arms = outline - self._bases_and_ways(outline[None])[0].T
        return np.linalg.norm(self.shares * arms, axis=1).clip(1e-9)

    def _bases_and_ways(self, outlines: Array) -> tuple[Array, Array]:
        cuts = values_at(outlines, np.tile(self.places.ravel(), (len(outlines), 1))).reshape(
            len(outlines), len(self.places), 3
        )
        bases = (cuts[..., BEFORE] + cuts[..., AFTER]) / 2
        return bases, cuts[..., TIP] - bases
