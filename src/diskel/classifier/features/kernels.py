"""Gaussian kernels: how alike shapes are in their scaled features, from 0 to 1."""

import numpy as np

from diskel.classifier.features.vectors import Features
from diskel.core.arrays import Floats

_WIDTH = 2  # a kernel falls to 1/e at this many times the examples' mean squared distance


def squared_distances(rows: Floats, columns: Floats) -> Floats:
    """(m, n) between (m, d) and (n, d) vectors."""
    squares = rows @ columns.T
    squares *= -2
    squares += np.vecdot(rows, rows)[:, None]
    squares += np.vecdot(columns, columns)
    return squares.clip(0, np.inf, out=squares)


def gaussian_kernel(rows: Floats, columns: Floats) -> Floats:
    """(m, n), for one feature."""
    exponents = squared_distances(rows, columns)
    exponents *= -1 / _WIDTH
    return np.exp(exponents, out=exponents)


def combined_kernels(rows: Features, columns: Features, weights: Floats) -> Floats:
    """(w, m, n) for (w, features) weights: the weighted sum of the features' kernels, and 1 to give an intercept."""
    totals = np.ones((len(weights), len(rows.size), len(columns.size)), np.float32)
    for own, other, shares in zip(rows, columns, weights.T.astype(np.float32), strict=True):
        if shares.any():
            kernel = gaussian_kernel(own, other)
            for total, share in zip(totals, shares, strict=True):
                total += share * kernel
    return totals
