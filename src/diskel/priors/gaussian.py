"""The distribution by which the paper models a section's poses."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from diskel.core.arrays import Floats
from diskel.core.forks import cached_property
from diskel.errors import InputError

_THINNEST = 1e-6  # the variance that points on a line get across it, as a share of that along the axes


@dataclass(frozen=True, eq=False)
class Gaussian:
    """A normal distribution in any number of dimensions.

    Attributes
    ----------
    mean : (d,) array
    covariance : (d, d) array
        Symmetric and positive definite.

    Examples
    --------
    >>> spread = Gaussian.fit([(-2, 0), (2, 0), (0, -1), (0, 1), (0, 0)])
    >>> round(spread.mahalanobis((2, 1)), 3)
    2.0
    >>> round(spread.similarity((0, 0), (2, 1)), 3)
    0.2
    """

    mean: Floats
    covariance: Floats

    def __post_init__(self) -> None:
        mean, covariance = finite(self.mean, "the mean"), finite(self.covariance, "the covariance")
        if mean.ndim != 1 or not len(mean) or covariance.shape != mean.shape * 2:
            raise InputError(f"a mean of shape (d,) takes a (d, d) covariance, not {mean.shape} and {covariance.shape}")
        if np.abs(covariance - covariance.T).max() > 1e-9 * np.abs(covariance).max():
            raise InputError(f"the covariance is not symmetric: {covariance.tolist()}")
        try:
            np.linalg.cholesky(covariance)
        except np.linalg.LinAlgError:
            raise InputError(f"the covariance is not positive definite: {covariance.tolist()}") from None
        for name, array in (("mean", mean), ("covariance", covariance)):
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    @staticmethod
    def fit(points: ArrayLike, floor: ArrayLike | None = None) -> "Gaussian":
        """The mean and the n - 1 covariance of (n, d) points.

        Parameters
        ----------
        points : (n, d) array
        floor : (d, d) array, optional
            A covariance, such as that of the measuring noise. The result is widened in just those directions in which
            it is narrower than this. By default only points that lie on a line are widened, and equal ones are refused.

        Returns
        -------
        Gaussian
        """
        sample = finite(points, "the points")
        if sample.ndim != 2 or not sample.size:
            raise InputError(f"points must be an (n, d) array that is not empty, not one of shape {sample.shape}")
        mean = sample.mean(axis=0)
        covariance = (sample - mean).T @ (sample - mean) / max(len(sample) - 1, 1)
        if floor is None:
            varies = np.ptp(sample, axis=0) > 0
            if not varies.any():
                raise InputError("there are not two different points, so their spread is unknown; give a floor")
            floor = _THINNEST * np.diag(np.where(varies, covariance.diagonal(), covariance.max()))
        whitening = Gaussian(mean, np.asarray(floor)).whitening
        variances, axes = np.linalg.eigh(whitening @ covariance @ whitening.T)
        lacking = np.linalg.solve(whitening, axes) * np.sqrt((1 - variances).clip(0))
        return Gaussian(mean, covariance + lacking @ lacking.T)

    @cached_property
    def whitening(self) -> Floats:
        """The matrix W for which ``W @ (x - mean)`` has unit covariance."""
        return np.linalg.inv(np.linalg.cholesky(self.covariance))

    def mahalanobis(self, x: ArrayLike, y: ArrayLike | None = None) -> Any:
        """The distance, not squared, from `x` to `y` or by default to the mean.

        Parameters
        ----------
        x, y : (..., d) arrays

        Returns
        -------
        float, or (...) array
        """
        offsets = self._points(x) - (self.mean if y is None else self._points(y))
        distances = np.linalg.norm(offsets @ self.whitening.T, axis=-1)
        return distances if distances.ndim else float(distances)

    def similarity(self, x: ArrayLike, y: ArrayLike, theta: float = 1.0) -> Any:
        """``1 / (1 + d**2 / theta**2)``, where d is the Mahalanobis distance between `x` and `y`.

        Parameters
        ----------
        x, y : (..., d) arrays
        theta : float
            The distance at which the similarity is a half.

        Returns
        -------
        float, or (...) array
        """
        return similarity(self.mahalanobis(x, y), checked_theta(theta))

    def _points(self, points: ArrayLike) -> Floats:
        array = finite(points, "a point")
        if array.shape[-1:] != self.mean.shape:
            raise InputError(f"a point has {len(self.mean)} coordinates here, so shape {array.shape} will not do")
        return array


def similarity(distances: Any, theta: float) -> Any:
    """The paper's similarity of two poses, from the Mahalanobis distance between them."""
    return 1 / (1 + (distances / theta) ** 2)


def checked_theta(theta: float) -> float:
    """The soft threshold, if it is one."""
    if not 0 < theta < math.inf:
        raise InputError(f"theta must be a finite number above 0, not {theta}")
    return float(theta)


def finite(values: ArrayLike, what: str) -> Floats:
    """An array of finite numbers, or an error that says `what` is not."""
    try:
        array = np.array(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be an array of numbers: {error}") from error
    if not np.isfinite(array).all():
        raise InputError(f"{what} must be finite, with no NaN")
    return array
