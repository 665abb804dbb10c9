"""The similarity transform that lays one shape on another."""

import math

import numpy as np
from skimage.transform import SimilarityTransform

from diskel.core.arrays import Floats


class Similarity(SimilarityTransform):
    """scikit-image's transform, whose `scale` is also defined when it mirrors."""

    @property
    def scale(self) -> float:
        """The factor on lengths."""
        return math.hypot(*self.params[:2, 0])


def fit_similarity(points: Floats, targets: Floats, mirrored: bool, turn: float) -> Similarity:
    """Flip (n, 2) points left to right if `mirrored`, turn them by degrees, and scale and move them onto targets.

    The scale is the ratio of the two spreads, so that fitting the other way round gives the inverse.
    """
    cosine, sine = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    scale = math.sqrt(targets.var(axis=0).sum() / points.var(axis=0).sum())
    matrix = np.eye(3)
    matrix[:2, :2] = scale * np.array([[cosine, -sine], [sine, cosine]]) * (-1 if mirrored else 1, 1)
    matrix[:2, 2] = targets.mean(axis=0) - matrix[:2, :2] @ points.mean(axis=0)
    return Similarity(matrix=matrix)
