"""The parameters of a classifier, checked."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from diskel.errors import InputError
from diskel.matching import Comparison, Measure
from diskel.retrieval.class_labels import Label

_DEFAULT_REJECTED_SHARE = 0.05


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """As for `ShapeClassifier`. The last three may change after fitting."""

    priors: bool = False
    mirror: bool = True
    max_turn: float = 180
    holes: bool = True
    measure: Measure = "both"
    size: bool = False
    reject: bool | float = False
    unknown: Label = "none of these"
    n_jobs: int | None = -1

    def __post_init__(self) -> None:
        self.comparison()
        self.rejected_share()

    def comparison(self) -> Comparison:
        """How shapes are aligned."""
        return Comparison(self.measure, self.mirror, max_turn=self.max_turn, holes=self.holes)

    def rejected_share(self) -> float:
        """Of the shapes that do belong to a class."""
        if isinstance(self.reject, bool | np.bool_):
            return _DEFAULT_REJECTED_SHARE * self.reject
        if not (isinstance(self.reject, Real) and 0 <= self.reject < 1):
            raise InputError(f"reject must be True, False, or a share from 0 up to 1, not {self.reject!r}")
        return self.reject
