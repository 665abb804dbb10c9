"""The options of the commands that compare shapes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cyclopts import Parameter

import diskel
from diskel.matching import Comparison, Measure


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Comparing:
    """How shapes are compared.

    Parameters
    ----------
    prior
        A file from diskel prior fit, which makes unlikely changes of pose count for more.
    measure
        What the distance weighs.
    mirror
        Whether a shape counts as the same as its mirror image.
    max_turn
        How many degrees either way a shape may be turned at no cost. With 30, a 6 is not a 9.
    holes
        Whether holes count. Without them, a ring is a disc.
    """

    prior: Path | None = None
    measure: Measure = "both"
    mirror: bool = True
    max_turn: float = 180
    holes: bool = True

    def keywords(self) -> dict[str, Any]:
        """The options as `match` takes them, with the prior read from its file."""
        prior = None if self.prior is None else diskel.ArticulationPrior.load(self.prior)
        return vars(Comparison(self.measure, self.mirror, prior, self.max_turn, self.holes))


PLAIN = Comparing()
