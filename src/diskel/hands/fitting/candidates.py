"""Choosing the views from which to fit a query."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats
from diskel.hands.fitting._descent import view_cost
from diskel.hands.fitting.building import learn_views
from diskel.hands.fitting.edges import HandEdges
from diskel.hands.fitting.fits import WEIGHTS, Fits
from diskel.hands.fitting.harmonics import ViewFilter
from diskel.hands.model import views
from diskel.hands.model.variation import VariableHands
from diskel.retrieval.search.refining import smallest

# Both are on the scale of the logarithm of a view's squared distance.
_VIEW_COST_SHARE = 0.0033
_CROWDING = 0.035


@dataclass(frozen=True, eq=False)
class PoseTable:
    """Each style of some hands from each viewpoint.

    Attributes
    ----------
    hands : VariableHands
    viewpoints, turns : (n, 3, 3) arrays
    view_filter : ViewFilter
    placements : (views, 3) array
        The shift and the scale that put each view in the frame.
    """

    hands: VariableHands
    viewpoints: Floats
    turns: Floats
    view_filter: ViewFilter
    placements: Floats

    @classmethod
    def build(cls, angles: Floats, viewpoints: int, turns: int, n_jobs: int | None) -> "PoseTable":
        """For a (shapes, 20) array of angles."""
        hands, rotations = VariableHands.of(angles), views.viewpoints(viewpoints)
        return cls(hands, rotations, views.turns(turns), *learn_views(hands, rotations, n_jobs))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "PoseTable":
        """The inverse of `to_arrays`."""
        hands = VariableHands(*(arrays[name] for name in VariableHands.__dataclass_fields__))
        view_filter = ViewFilter(*(arrays[f"view_{name}"] for name in ViewFilter.__dataclass_fields__))
        return cls(hands, arrays["viewpoints"], arrays["turns"], view_filter, arrays["placements"])

    def to_arrays(self) -> dict[str, Array]:
        """What to store."""
        of_filter = {f"view_{name}": getattr(self.view_filter, name) for name in ViewFilter.__dataclass_fields__}
        own = {"viewpoints": self.viewpoints, "turns": self.turns, "placements": self.placements}
        return vars(self.hands) | of_filter | own

    def starts(self, query: HandEdges, allowed: Booleans, count: int) -> Fits:
        """The likeliest views of the allowed (sides, shapes), each at its best turn."""
        distances = self.view_filter.distances(query.both_sides, len(self.turns))
        allowed = allowed[:, self.hands.shapes]
        costs = np.log(distances.min(axis=0).clip(1e-6)).reshape(*allowed.shape, -1)[allowed] + self._view_costs
        # Each further view of one style counts for less, since the fit can turn a hand but not reshape it.
        crowded = np.sort(costs, axis=1) + _CROWDING * np.arange(len(self.viewpoints))
        row, place = np.divmod(smallest(crowded.ravel(), count), len(self.viewpoints))
        sides, styles = (each[row] for each in np.nonzero(allowed))
        viewpoint = costs[row].argsort(axis=1)[np.arange(len(row)), place]
        view = styles * len(self.viewpoints) + viewpoint
        turn = distances[:, sides, view].argmin(axis=0)
        rotations = (self.turns[turn] @ self.viewpoints[viewpoint]).reshape(-1, 9)
        shifts = (self.turns[turn, :2, :2] @ self.placements[view, :2, None])[..., 0]
        amounts = np.zeros((len(view), self.hands.ball_modes.shape[-1]))
        states = np.column_stack([rotations, self.placements[view, 2], shifts, amounts])
        shapes = self.hands.shapes[styles]
        poses = (shapes * len(self.viewpoints) + viewpoint) * len(self.turns) + turn
        return Fits(poses, shapes, styles, sides, states.astype(np.float32), np.zeros((len(poses), 3)))

    @cached_property
    def _view_costs(self) -> Floats:
        costs = [view_cost(x, y, z, WEIGHTS) for x, y, z in self.viewpoints[:, 2].tolist()]
        return _VIEW_COST_SHARE * np.array(costs, np.float32)
