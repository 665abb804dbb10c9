"""Small matrix products on one thread. BLAS would wake its others on every frame, at several times the cost."""

import numpy as np

from diskel.core.arrays import Floats
from diskel.core.compiled import leaf_vector_kernel


def row_products(first: Floats, second: Floats) -> Floats:
    """``first @ second.T`` in single precision."""
    products = np.empty((len(first), len(second)), np.float32)
    _multiply(np.ascontiguousarray(first, np.float32), np.ascontiguousarray(second, np.float32), products)
    return products


@leaf_vector_kernel
def _multiply(first: Floats, second: Floats, out: Floats) -> None:
    """Four rows of `second` at a time share each load from `first`. Past the end, the last row repeats."""
    last = len(second) - 1
    for a in range(0, len(second), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        for row in range(len(first)):
            sum_a = sum_b = sum_c = sum_d = np.float32(0)
            for index in range(first.shape[1]):
                value = first[row, index]
                sum_a += value * second[a, index]
                sum_b += value * second[b, index]
                sum_c += value * second[c, index]
                sum_d += value * second[d, index]
            out[row, a], out[row, b], out[row, c], out[row, d] = sum_a, sum_b, sum_c, sum_d
