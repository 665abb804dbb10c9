"""From many features to the few numbers that are compared.

A projection keeps the directions in which generated shapes differ most from one another, for how much they differ from
bent and warped copies of themselves. ``tools/learn_projection.py`` makes the projections.
"""

from functools import cache
from pathlib import Path

import numpy as np

from diskel.core.arrays import Array, Floats, Integers
from diskel.core.compiled import kernel
from diskel.io import storage
from diskel.matching.aligning.layout import CODE_PLACES, POINTS, VALUES

PATH = Path(__file__).with_name("projection.diskel")

PROPORTIONS = 12
MOST_IN_A_BYTE = 127.0


def project_proportions(proportions: Floats) -> Floats:
    """(PROPORTIONS,)."""
    matrix = learned_arrays()["proportions"]
    return proportions @ matrix[:-1] + matrix[-1]


@kernel
def encode(features: Floats, matrix: Floats, codes: Integers) -> float:
    """Project (features, POINTS), and fill in the view's stored bytes. Gives their variance from point to point."""
    values, variance = np.empty(POINTS, np.float32), 0.0
    for column in range(VALUES):
        for point in range(POINTS):
            values[point] = matrix[-1, column]
        for row in range(len(features)):
            weight = matrix[row, column]
            for point in range(POINTS):
                values[point] += weight * features[row, point]
        total = squares = 0.0
        for point in range(POINTS):
            value = min(max(np.float64(np.rint(values[point])), -MOST_IN_A_BYTE), MOST_IN_A_BYTE)
            codes[CODE_PLACES[point * VALUES + column]] = value
            total, squares = total + value, squares + value * value
        variance += (POINTS * squares - total * total) / POINTS**2
    return variance


@cache
def learned_arrays() -> dict[str, Array]:
    """The projections, whose last rows are offsets; and the references of `variety`."""
    return storage.load(PATH, "projection").arrays
