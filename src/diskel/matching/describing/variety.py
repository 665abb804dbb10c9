"""The unit in which each shape's distances are measured.

Intricate shapes differ more even within a class, and a common build is near to everything. So a view's costs are
divided by how much its points differ from one another, and by how far it lies from a fixed set of generated shapes.
"""

from functools import cache

import numpy as np

from diskel.core.arrays import Floats, Integers
from diskel.matching.aligning.batches import align_with_many
from diskel.matching.aligning.layout import POINTS, TYPICAL_DISTANCE
from diskel.matching.describing.projection import learned_arrays

REFERENCES = 32

_LEAST_VARIANCE = 0.15
_INTRICACY_POWER = 0.625
LEAST_INTRICACY = _LEAST_VARIANCE**_INTRICACY_POWER  # that of a disc

_NEAREST_REFERENCES = 4
_RARITY_POWER = 0.7


def intricacies(variances: Floats) -> Floats:
    """From the variance of a view's values: about 0.3 for a disc, and 0.7 for an animal."""
    return (variances / TYPICAL_DISTANCE**2 + _LEAST_VARIANCE) ** _INTRICACY_POWER


def varieties(codes: Integers, intricacy: Floats) -> Floats:
    """(views,): the unit of each view of one shape, from its packed values and their `intricacies`."""
    references = learned_arrays()
    wanted = np.ones((REFERENCES, len(codes)), bool)
    totals = align_with_many(codes, _reference_codes(), np.arange(REFERENCES), wanted).T
    distances = totals / (POINTS * TYPICAL_DISTANCE * np.sqrt(intricacy[:, None] * references["reference_intricacies"]))
    distances.sort()
    return intricacy * (distances[:, :_NEAREST_REFERENCES].sum(axis=1) / _NEAREST_REFERENCES) ** _RARITY_POWER


@cache
def _reference_codes() -> Integers:
    return learned_arrays()["reference_codes"].swapaxes(0, 1).copy()
