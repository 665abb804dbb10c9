"""How alike shapes are in each trait, on the scale of one set of examples."""

from typing import NamedTuple

import numpy as np

from diskel.classifier.evidence.traits import Traits
from diskel.core.arrays import Floats

_WIDTH = 2  # a similarity falls to 1/e at this many times the examples' mean squared distance
_SIZE_SHARPNESS = 8  # size is one number, along which several classes may lie
_LEAST_SPREAD = 1e-3  # of a trait: below this, examples differ only by rounding


class Scales(NamedTuple):
    """What makes each trait vary as much as any other among the examples."""

    means: Floats  # all the traits, side by side
    factors: Floats

    @staticmethod
    def fit(traits: Traits) -> "Scales":
        """From some examples' traits, in single precision."""
        variances = [trait.var(axis=0) for trait in traits]
        # A region's measures are of different kinds, so each is also scaled by itself.
        own = [np.ones_like(variance) for variance in variances]
        region = Traits._fields.index("region")
        own[region] = 1 / (variances[region] + 0.1 * variances[region].mean() + _LEAST_SPREAD)
        factors = [one / (2 * one @ variance + _LEAST_SPREAD) for one, variance in zip(own, variances, strict=True)]
        factors[-1] *= _SIZE_SHARPNESS
        return Scales(np.hstack(traits).mean(axis=0), np.sqrt(np.concatenate(factors)))

    def apply(self, traits: Traits) -> Traits:
        """Traits whose mean squared distance among the examples is 1."""
        ends = np.cumsum([trait.shape[1] for trait in traits])[:-1]
        return Traits._make(np.split((np.hstack(traits) - self.means) * self.factors, ends, axis=1))


def squared_distances(rows: Floats, columns: Floats) -> Floats:
    """(m, n) between (m, d) and (n, d) vectors."""
    squares = (-2 * rows) @ columns.T
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    squares += np.einsum("ij,ij->i", columns, columns)
    return np.maximum(squares, 0, out=squares)


def similarities(rows: Floats, columns: Floats) -> Floats:
    """(m, n): the Gaussian kernel of one scaled trait."""
    return np.exp(squared_distances(rows, columns) / -_WIDTH)


def weighted_similarities(rows: Traits, columns: Traits, weights: Floats) -> Floats:
    """(w, m, n) for (w, traits) weights: the sum of the traits' similarities, and 1, which gives an intercept."""
    totals = np.ones((len(weights), len(rows.size), len(columns.size)), np.float32)
    for own, other, shares in zip(rows, columns, weights.T.astype(np.float32), strict=True):
        if shares.any():
            totals += shares[:, None, None] * similarities(own, other)
    return totals
