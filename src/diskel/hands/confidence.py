"""Whether a fit is a hand: a logistic regression on a few cues, which tools/learn_hand_confidence.py learns."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from diskel.hands.fitting._descent import OUTLINE_COST
from diskel.hands.fitting.fits import Fits, contours_of_fits
from diskel.hands.fitting.observation import Observation
from diskel.hands.model.variation import VariableHands

#: For each of the `Cues`, and then the constant.
WEIGHTS = np.array([0.2, 0.83, -1.06, -0.77, 6.0, -1.4, -1.51])

_UNSURE_ODDS = 2  # A pixel whose log odds of being hand are nearer to 0 than this may or may not be.


class Cues(NamedTuple):
    """What speaks for or against a hand. The first four are the crop network's, and the others the fit's."""

    hand_odds: float
    #: The log chance of the likeliest hand shape. What only resembles a hand seldom resembles one shape.
    shape_certainty: float
    #: The logarithm of the pixels that may or may not be hand, over the outline's length and over the hand's area.
    unsure_width: float
    unsure_share: float
    #: How well the photo's edges bear out the fitted contours.
    edge_support: float
    #: The cost of the fitted outline, for each pixel of its length.
    misfit: float

    @classmethod
    def of(cls, observation: Observation, best: Fits, hands: VariableHands) -> "Cues":
        """For the one best fit to an observation."""
        sighting, length = observation.sighting, observation.outline_length
        unsure = np.count_nonzero(np.abs(sighting.cover) < _UNSURE_ODDS) + 1
        return cls(
            hand_odds=sighting.odds,
            shape_certainty=-math.log(np.exp(sighting.shapes).sum()),
            unsure_width=math.log(unsure / length),
            unsure_share=math.log(unsure / (np.count_nonzero(sighting.cover > 0) + 1)),
            edge_support=observation.chamfer_scores(contours_of_fits(best, hands), best.sides).item(),
            misfit=best.costs[0, OUTLINE_COST] / length,
        )

    @property
    def confidence(self) -> float:
        """The chance that the fit is on a hand."""
        return float(expit(WEIGHTS @ (*self, 1)))
