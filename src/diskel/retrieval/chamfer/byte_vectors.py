"""Vectors kept at one byte a value, and the scan that compares a query with all of them."""

from dataclasses import dataclass

import numpy as np

from diskel.core.arrays import Floats, Integers, read_only
from diskel.core.compiled import leaf_kernel

_CODE_PEAK = 127
_QUERY_PEAK = np.iinfo(np.int16).max
_SUM_PEAK = np.iinfo(np.int32).max


@dataclass(frozen=True, eq=False)
class ByteVectors:
    """Row ``i`` stands for the vector ``scales[i] * codes[i]``.

    The scan is quickest when the length of a row is a multiple of 32.

    Attributes
    ----------
    codes : (n, d) int8 array
    scales : (n,) float32 array

    Examples
    --------
    >>> ByteVectors.encode(np.array([[3.0, 4.0], [0.0, 1.0]])).inner_products(np.array([1.0, 2.0])).round()
    array([11.,  2.], dtype=float32)
    """

    codes: Integers
    scales: Floats

    @classmethod
    def encode(cls, vectors: Floats) -> "ByteVectors":
        """Round the rows of an (n, d) array."""
        peaks = np.abs(vectors).max(axis=1, initial=0)
        scales = np.where(peaks > 0, peaks / _CODE_PEAK, 1).astype(np.float32)
        return cls(np.rint(vectors / scales[:, None]).astype(np.int8, order="C"), scales)

    def inner_products(self, query: Floats) -> Floats:
        """The product of each row with a (d,) vector."""
        magnitudes = np.abs(query, dtype=float)
        # The finest step at which each value fits 16 bits and, with room for rounding, each sum fits 32.
        step = max(magnitudes.max(initial=0) / _QUERY_PEAK, 2 * _CODE_PEAK * magnitudes.sum() / _SUM_PEAK) or 1.0
        products = np.empty(len(self.codes), np.float32)
        _scan(read_only(self.codes), np.rint(query / step).astype(np.int16), products)
        products *= self.scales
        products *= np.float32(step)
        return products


@leaf_kernel
def _scan(codes: Integers, query: Integers, products: Floats) -> None:
    for row in range(codes.shape[0]):
        total = np.int32(0)
        for column in range(codes.shape[1]):
            # The casts keep the sum in 32 bits, where it becomes one multiply-and-add of 16 values.
            total = np.int32(total + np.int32(codes[row, column]) * np.int32(query[column]))
        products[row] = total
