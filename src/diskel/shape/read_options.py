"""What a user can settle about an input that has more than one reading."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

from diskel.errors import InputError

Ground = Literal["auto", "dark", "light"]
Pieces = Literal["auto", "join", "split"]
Coordinates = Literal["auto", "pixels", "map", "degrees"]

_CHOICES = {"ground": get_args(Ground), "pieces": get_args(Pieces), "coordinates": get_args(Coordinates)}


@dataclass(frozen=True)
class ReadOptions:
    """The options of `read_shape`, checked, and whether the caller has said that there is `only_one` shape."""

    ground: Ground = "auto"
    threshold: float | None = None
    pieces: Pieces = "auto"
    by: str | Sequence[str] | None = None
    coordinates: Coordinates = "auto"
    only_one: bool = False

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {getattr(self, name)!r}")
        if self.threshold is not None and not (isinstance(self.threshold, Real) and math.isfinite(self.threshold)):
            raise InputError(f"threshold must be a number, not {self.threshold!r}")
