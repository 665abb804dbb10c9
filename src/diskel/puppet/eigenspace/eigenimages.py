"""The few images whose sums come closest to a set of examples."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from diskel.core.arrays import Floats
from diskel.errors import InputError
from diskel.puppet.eigenspace._products import row_products

_NEGLIGIBLE = 1e-6  # of the largest variance


@dataclass(frozen=True, eq=False)
class Eigenimages:
    """A mean image and the principal components about it. Each method takes one image or a stack of them.

    Attributes
    ----------
    mean : array
        Of one image's shape, with or without channels.
    components : (k, ...) array
        Orthonormal images, the most telling first.
    variances : (k,) array
        The variance of the examples along each.

    Examples
    --------
    >>> ramp = np.arange(900.0).reshape(30, 30)
    >>> space = Eigenimages.fit([ramp, 2 * ramp, 4 * ramp])
    >>> len(space.components), bool(space.error(3 * ramp) < 1), bool(space.error(ramp.T) > 1e6)
    (1, True, True)
    """

    mean: Floats
    components: Floats
    variances: Floats

    @classmethod
    def fit(cls, images: ArrayLike, components: int = 5) -> Self:
        """Find at most `components` eigenimages: fewer if the images span fewer dimensions.

        Parameters
        ----------
        images : (n, ...) array
        components : int

        Returns
        -------
        Eigenimages
        """
        try:
            stack = np.asarray(images, np.float32)
        except (TypeError, ValueError) as error:
            raise InputError("the images must be arrays of numbers, all of one size") from error
        if stack.ndim < 2 or len(stack) < 2 or not stack.size or not np.isfinite(stack).all():
            raise InputError("eigenimages need at least 2 images, of finite numbers")
        if components < 1:
            raise InputError(f"components must be at least 1, not {components}")
        mean = stack.mean(axis=0, dtype=float).astype(np.float32)
        rows = (stack - mean).reshape(len(stack), -1)
        # The products of pairs of images have the covariance's eigenvalues, and there are fewer images than pixels.
        largest = (max(len(rows) - components, 0), len(rows) - 1)
        energies, mixes = linalg.eigh(rows @ rows.T, subset_by_index=largest)
        kept = np.flatnonzero(energies > _NEGLIGIBLE * energies[-1])[::-1]
        basis = mixes[:, kept].T @ rows / np.sqrt(energies[kept, None])
        # LAPACK's signs differ between machines.
        basis *= np.sign(np.take_along_axis(basis, np.abs(basis).argmax(axis=1)[:, None], axis=1))
        return cls(mean, basis.reshape(len(kept), *mean.shape), energies[kept] / (len(rows) - 1))

    def project(self, images: ArrayLike) -> Floats:
        """The k coefficients of each image.

        Parameters
        ----------
        images : (...) or (n, ...) array

        Returns
        -------
        (k,) or (n, k) array
        """
        return self._centered(images) @ self._basis.T

    def reconstruct(self, coefficients: ArrayLike) -> Floats:
        """The images that have these coefficients.

        Parameters
        ----------
        coefficients : (k,) or (n, k) array

        Returns
        -------
        (...) or (n, ...) array
        """
        coefficients = np.asarray(coefficients)
        if coefficients.shape[-1:] != self.variances.shape:
            raise InputError(f"expected {len(self.variances)} coefficients, not an array of shape {coefficients.shape}")
        return self.mean + np.tensordot(coefficients, self.components, axes=1)

    def error(self, images: ArrayLike) -> Floats:
        """The sum of squared differences between each image and its reconstruction.

        Parameters
        ----------
        images : (...) or (n, ...) array

        Returns
        -------
        float or (n,) array
        """
        residuals = self._centered(images) - self.project(images) @ self._basis
        return np.vecdot(residuals, residuals)

    def decompose(self, images: ArrayLike) -> tuple[Floats, Floats]:
        """The coefficients and the error at half the cost, by Pythagoras. An error near 0 is less exact.

        Parameters
        ----------
        images : (...) or (n, ...) array

        Returns
        -------
        coefficients : (k,) or (n, k) array
        errors : float or (n,) array
        """
        rows = self._centered(images)
        products = row_products(rows.reshape(-1, self.mean.size), self._basis)
        coefficients = products.reshape(*rows.shape[:-1], len(self.components))
        return coefficients, np.maximum(np.vecdot(rows, rows) - np.vecdot(coefficients, coefficients), 0)

    @property
    def _basis(self) -> Floats:
        return self.components.reshape(len(self.components), self.mean.size)

    def _centered(self, images: ArrayLike) -> Floats:
        images = np.asarray(images)
        if images.shape[-self.mean.ndim :] != self.mean.shape:
            raise InputError(f"expected images of shape {self.mean.shape}, not {images.shape}")
        return (images - self.mean).reshape(*images.shape[: -self.mean.ndim], self.mean.size)
