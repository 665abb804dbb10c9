"""Features on the scale of one set of examples, and reduced to that set's principal components."""

from typing import NamedTuple

import numpy as np

from diskel.classifier.features.vectors import Features
from diskel.core.arrays import Floats

# The two short vectors to which a shape is reduced: one ignores how it is turned or mirrored, and one tells that.
INVARIANT, ORIENTED = range(2)

_REDUCED_FEATURES = {INVARIANT: ("bends", "layout"), ORIENTED: ("upright", "handed")}
_COMPONENTS = 96
_SIZE_SHARPNESS = 8  # size is one number, along which several classes may lie
_LEAST_VARIANCE = 1e-3  # of a feature: below this, examples differ only by rounding


class Scaler(NamedTuple):
    """Makes each feature vary as much as any other among the examples."""

    means: Floats  # of all the features, side by side
    factors: Floats

    @staticmethod
    def fit(features: Features) -> "Scaler":
        """From some examples' features, in single precision."""
        variances = Features._make(feature.var(axis=0) for feature in features)
        # A region's measures are of different kinds, so each is also scaled by itself.
        weights = Features._make(map(np.ones_like, variances))._replace(
            region=1 / (variances.region + 0.1 * variances.region.mean() + _LEAST_VARIANCE)
        )
        squares = Features._make(
            weight / (2 * weight @ variance + _LEAST_VARIANCE)
            for weight, variance in zip(weights, variances, strict=True)
        )
        squares = squares._replace(size=_SIZE_SHARPNESS * squares.size)
        return Scaler(np.hstack(features).mean(axis=0), np.sqrt(np.concatenate(squares)))

    def apply(self, features: Features) -> Features:
        """Features whose mean squared distance among the examples is 1."""
        ends = np.cumsum([feature.shape[1] for feature in features])[:-1]
        return Features._make(np.split((np.hstack(features) - self.means) * self.factors, ends, axis=1))


class Reducer(NamedTuple):
    """From scaled features to the `INVARIANT` and `ORIENTED` vectors, by which likely examples are quickly picked."""

    axes: Floats  # (2, values of all the features, components)

    @staticmethod
    def fit(scaled: Features, size: bool) -> "Reducer":
        """The principal axes of some examples. With `size`, that is part of both vectors."""
        values, widths = np.hstack(scaled), [feature.shape[1] for feature in scaled]
        axes = np.zeros((2, values.shape[1], min(len(values), _COMPONENTS)), np.float32)
        for vector, names in _REDUCED_FEATURES.items():
            used = np.isin(Features._fields, [*names, "size"] if size else names).repeat(widths)
            axes[vector, used] = _principal_axes(values[:, used], axes.shape[2])
        return Reducer(axes)

    def apply(self, scaled: Features) -> Floats:
        """(n, 2, components)."""
        return (np.hstack(scaled) @ self.axes).swapaxes(0, 1)


def _principal_axes(values: Floats, count: int) -> Floats:
    """Near enough, by two rounds of subspace iteration."""
    axes = np.random.default_rng(0).standard_normal((values.shape[1], count), np.float32)
    for _ in range(2):
        axes = np.linalg.qr(values.T @ (values @ axes))[0]
    return axes
