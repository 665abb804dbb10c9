"""Limbs as things that turn about their bases."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.priors.plan.boundaries import POINTS, STEPS, values_at
from diskel.priors.plan.limbs import BEFORE, Limbs, base_middles, base_to_tip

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
        ways = base_to_tip(_cuts(outlines, limbs.places))
        return Hinges(limbs.places, shares, abs(ways).mean(axis=0) * np.exp(1j * np.angle(ways.sum(axis=0))))

    def angles(self, outlines: Array) -> Floats:
        """(n, m) in radians from rest. A limb that hardly shows has no direction, so its angle fades."""
        ratios = base_to_tip(_cuts(outlines, self.places)) * self.rest.conj() / (abs(self.rest) ** 2).clip(1e-9)
        return np.angle(ratios) * (abs(ratios) / _SHOWING).clip(max=1) ** 2

    def turned(self, outlines: Array, angles: Floats) -> Array:
        """(n, POINTS) outlines with their limbs turned by (n, m) radians."""
        arms = outlines[:, None] - base_middles(_cuts(outlines, self.places))[..., None]
        return outlines + (arms * np.expm1(1j * angles[..., None] * self.shares)).sum(axis=1)

    def levers(self, outline: Array) -> Floats:
        """(m,): how far a radian of each limb moves the points of an outline, as the root of the sum of squares."""
        arms = outline - base_middles(_cuts(outline[None], self.places)).T
        return np.linalg.norm(self.shares * arms, axis=1).clip(1e-9)


def _cuts(outlines: Array, places: Floats) -> Array:
    """(n, m, 3): the points of (n, POINTS) outlines at (m, 3) places."""
    return values_at(outlines, places.ravel()).reshape(len(outlines), len(places), 3)
