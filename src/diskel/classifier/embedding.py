"""Shapes as vectors, for any estimator."""

from collections.abc import Iterable
from typing import Any, Self

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from diskel.core.arrays import Floats
from diskel.matching import describe_all
from diskel.matching.views import VIEWS
from diskel.retrieval.galleries.spectra import COMPONENTS, embed
from diskel.shape import ShapeLike


class ShapeEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns each shape into 288 numbers that do not depend on its position, turn, scale or mirroring.

    Their Euclidean distances rank roughly as `match` does. Fitting learns nothing, so vectors from different runs of
    one release can be compared.

    Parameters
    ----------
    n_jobs : int
        The number of workers; -1 for all cores.

    Examples
    --------
    >>> ShapeEmbedding().transform([[(0, 0), (9, 0), (0, 9)]]).shape
    (1, 288)
    """

    _n_features_out = len(VIEWS) * COMPONENTS

    def __init__(self, *, n_jobs: int | None = -1) -> None:
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[ShapeLike], y: object = None) -> Self:
        """Do nothing."""
        return self

    def transform(self, X: Iterable[ShapeLike]) -> Floats:
        """(n, 288) for n shapes."""
        return embed(describe_all(X, self.n_jobs)).reshape(-1, self._n_features_out)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.two_d_array = False, False
        return tags
