"""From many features to the few numbers that are compared.

A projection keeps the directions in which generated shapes differ most from one another, for how much they differ from
bent and warped copies of themselves. ``tools/learn_projection.py`` makes the projections.
"""

from functools import cache
from pathlib import Path

from diskel.core.arrays import Array, Floats
from diskel.io import storage

PATH = Path(__file__).with_name("projection.diskel")

PROPORTIONS = 12


def project(name: str, features: Floats) -> Floats:
    """(..., features) to the (..., VALUES) of a view's kind of features, or to (..., PROPORTIONS)."""
    matrix = learned_arrays()[name]
    return features @ matrix[:-1] + matrix[-1]


@cache
def learned_arrays() -> dict[str, Array]:
    """The projections, whose last rows are offsets; and the references of `variety`."""
    return storage.load(PATH, "projection").arrays
