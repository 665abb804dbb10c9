"""Radial basis functions from eigenimage coefficients to named pose values."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import RBFInterpolator

from diskel.core.arrays import Floats
from diskel.errors import InputError


class PoseMap:
    """The map ``f(x) = sum of c_i G(|x - x_i|)``, plus a constant, through examples ``x_i``.

    Parameters
    ----------
    coefficients : (n, k) array
        The examples. Repeated ones get the mean of their values.
    poses : mapping of name to n numbers
        NaN where an example has no value of that name.
    kernel : str
        Any of `scipy.interpolate.RBFInterpolator`. The default is ``G(r) = r``. Distances are in units of the
        examples' spread.
    smoothing : float
        At 0 the map passes through every example.

    Examples
    --------
    >>> pose_of = PoseMap([[0], [1], [3]], {"yaw": [0, 10, 50]})
    >>> round(float(pose_of([2])["yaw"]), 6)
    30.0
    """

    def __init__(
        self, coefficients: ArrayLike, poses: Mapping[str, ArrayLike], kernel: str = "linear", smoothing: float = 0.0
    ) -> None:
        points = np.array(coefficients, float)
        if points.ndim != 2 or not points.size or not np.isfinite(points).all():
            raise InputError("coefficients must be an (n, k) array of finite numbers")
        self.names = tuple(poses)
        self._dimensions = points.shape[1]
        self._spread = float(np.sqrt(points.var(axis=0).sum())) or 1.0
        columns = {name: checked_values(name, values, len(points)) for name, values in poses.items()}

        # Values that the same examples have share their distances.
        groups = defaultdict(list)
        for name, values in columns.items():
            groups[np.isnan(values).tobytes()].append(name)
        self._maps = [
            (names, _fit(points / self._spread, np.column_stack([columns[name] for name in names]), kernel, smoothing))
            for names in groups.values()
        ]

    def __call__(self, coefficients: ArrayLike) -> dict[str, Floats]:
        """Each pose value, for k coefficients or for each row of them."""
        points = np.asarray(coefficients, float)
        if points.shape[-1:] != (self._dimensions,) or not np.isfinite(points).all():
            raise InputError(f"expected {self._dimensions} finite coefficients, not an array of shape {points.shape}")
        values: dict[str, Floats] = {}
        for names, interpolate in self._maps:
            columns = interpolate(points.reshape(-1, self._dimensions) / self._spread).T
            values.update(zip(names, columns.reshape(len(names), *points.shape[:-1]), strict=True))
        return {name: values[name] for name in self.names}


def checked_values(name: str, values: ArrayLike, count: int) -> Floats:
    """One pose value of `count` examples as an array, or an error that says what is wrong with it."""
    try:
        column = np.array(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"the values of {name} must be numbers") from error
    if column.shape != (count,) or np.isinf(column).any() or np.isnan(column).all():
        raise InputError(f"{name} needs {count} values, one for each example, finite or NaN and not all NaN")
    return column


def _fit(points: Floats, values: Floats, kernel: str, smoothing: float) -> RBFInterpolator:
    given = ~np.isnan(values[:, 0])
    # Examples at one place would make the system singular.
    places, place_of, counts = np.unique(points[given].round(9), axis=0, return_inverse=True, return_counts=True)
    sums = np.zeros((len(places), values.shape[1]))
    np.add.at(sums, place_of.ravel(), values[given])
    try:
        return RBFInterpolator(places, sums / counts[:, None], smoothing=smoothing, kernel=kernel, epsilon=1.0)
    except ValueError as error:  # as is LinAlgError
        raise InputError(f"cannot fit the kernel {kernel!r} to {len(places)} distinct examples: {error}") from error
