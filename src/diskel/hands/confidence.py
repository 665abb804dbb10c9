"""Whether a fit is a hand: a logistic regression on a few signs, which tools/learn_hand_confidence.py learns."""

import numpy as np
from scipy.special import expit

from diskel.core.arrays import Floats
from diskel.hands.fitting.evidence import Evidence
from diskel.hands.fitting.fits import Fits, contours_of_fits
from diskel.hands.model.variation import VariableHands

#: For each of `signs_of`, and then the constant.
WEIGHTS = np.array([0.29, 7.41, -1.74, -1.33, -1.83])


def signs_of(evidence: Evidence, best: Fits, hands: VariableHands) -> Floats:
    """How hand-like the inspector found it, how well the photo's edges bear the fit out, and two kinds of doubt.

    Those are how far the outline is from the fitted one, and how wide a band of the crop may or may not be hand.
    """
    sighting, length = evidence.sighting, evidence.outline_length
    (support,) = evidence.chamfer_scores(contours_of_fits(best, hands), best.sides)
    vagueness = np.log((np.count_nonzero(np.abs(sighting.cover) < 2) + 1) / length)
    return np.array([sighting.odds, support, best.costs[0, 0] / length, vagueness])


def confidence_from(signs: Floats) -> float:
    """The chance that the fit is on a hand."""
    return float(expit(np.append(signs, 1) @ WEIGHTS))
