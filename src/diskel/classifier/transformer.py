"""A scikit-learn transformer from shapes to vectors."""

from collections.abc import Iterable
from functools import cache
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from diskel.classifier.features.vectors import Features, extract_all
from diskel.core.arrays import Floats
from diskel.matching import Comparison, store_all
from diskel.shape import ShapeLike

# These make the features count about equally among things in general.
_WEIGHTS = {
    "margin": 1.2,
    "bends": 1.0,
    "layout": 0.9,
    "parts": 1.0,
    "region": 0.25,
    "upright": 0.9,
    "handed": 0.9,
    "size": 2.0,
}
_MOST_UPRIGHT_TURN = 45  # degrees


class ShapeEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns each shape into a vector of the features that `ShapeClassifier` weighs.

    By default it does not depend on the shape's position, turn, scale or mirroring. Fitting learns nothing, so vectors
    from different runs of one release can be compared.

    Parameters
    ----------
    max_turn : float
        With 45 degrees or less, the vector also tells which way is up, so that a 6 is not a 9.
    mirror : bool
        With False and such a `max_turn`, it also tells left from right, so that a b is not a d.
    holes : bool
        Whether holes count.
    size : bool
        Let size in pixels count.
    n_jobs : int
        The number of workers; -1 for all cores.

    Examples
    --------
    >>> bars = [[(0, 0), (length, 0), (length, 9), (0, 9)] for length in (80, 90)]
    >>> short, long, wedge = ShapeEmbedding().transform([*bars, [(0, 0), (9, 0), (0, 9)]])
    >>> bool(np.linalg.norm(short - long) < np.linalg.norm(short - wedge))
    True
    """

    def __init__(
        self,
        *,
        max_turn: float = 180,
        mirror: bool = True,
        holes: bool = True,
        size: bool = False,
        n_jobs: int | None = -1,
    ) -> None:
        self.max_turn = max_turn
        self.mirror = mirror
        self.holes = holes
        self.size = size
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[ShapeLike], y: object = None) -> Self:
        """Do nothing, since there is nothing to learn.

        Returns
        -------
        ShapeEmbedding
            This one.
        """
        return self

    def transform(self, X: Iterable[ShapeLike]) -> Floats:
        """Measure shapes.

        Parameters
        ----------
        X : list of shapes, or stack of masks

        Returns
        -------
        (n, d) array
            d depends on the options alone.
        """
        names, shapes = self._used_features(), store_all(X, self.n_jobs)
        if not shapes.size:
            return np.empty((0, self._n_features_out), np.float32)
        features = extract_all(shapes, self.holes, self.n_jobs)
        return np.hstack([_WEIGHTS[name] * getattr(features, name).astype(np.float32) for name in names])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.two_d_array = False, False
        return tags

    @property
    def _n_features_out(self) -> int:
        return sum(getattr(_any_features(), name).shape[1] for name in self._used_features())

    def _used_features(self) -> list[str]:
        upright = Comparison(max_turn=self.max_turn).max_turn <= _MOST_UPRIGHT_TURN
        optional = {"upright": upright, "handed": upright and not self.mirror, "size": self.size}
        return [name for name in Features._fields if optional.get(name, True)]


@cache
def _any_features() -> Features:
    return extract_all(store_all([[(0, 0), (9, 0), (0, 9)]]), holes=True, n_jobs=1)
