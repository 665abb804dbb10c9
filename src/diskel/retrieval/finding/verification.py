"""Whether a fit is an instance or an accident."""

import math
from dataclasses import dataclass

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.retrieval.finding.edges import DirectedEdges
from diskel.retrieval.finding.refinement import nearest_edges
from diskel.retrieval.finding.template import EdgeSample

_CHANCE_OFFSETS = np.array([-4, -3, -2, 2, 3, 4])  # tolerances from a fit at which chance is measured
_SMALL_RADIUS = 20  # pixels, under which a miss counts for more
_AHEAD = 0.3  # radii along an edge at which it is looked for again
_USUAL_OVERSHOOT = 0.12  # what clutter gives a true instance
_OVERSHOOT_WEIGHT = 4
_SLACK = 0.003


@dataclass(frozen=True, eq=False)
class Verifier:
    """What a picture's edges say about poses of a template, each of whose points may be `tolerance` radii astray.

    Each method takes a pose, and the closeness of the sample's points at that pose.
    """

    edges: DirectedEdges
    sample: EdgeSample
    tolerance: float

    def beyond_chance(self, pose: Array, closeness: Floats) -> Floats:
        """The closeness, scaled so that 0 is what points would have a little to either side, on edges as strong."""
        _, contrasts = self._edges_near(pose, np.zeros(1))
        aside, others = self._edges_near(pose, self.tolerance * _CHANCE_OFFSETS)
        chance = (aside * (others >= np.average(contrasts[0], weights=closeness) / 2)).mean()
        return (closeness - chance) / (1 - chance)

    def discounted_for_size(self, shares: Floats) -> Floats:
        """Make the misses of a small shape count for more, since a short outline is more easily matched by luck."""
        return 1 - (1 - shares) * math.sqrt(max(self.tolerance * _SMALL_RADIUS, 1))

    def support(self, pose: Array, closeness: Floats) -> float:
        """How firmly the matched edges fix the pose, at most 1. A partial match loses more if its edges overshoot."""
        firmness = self._firmness(closeness)
        overshoot = max(self._overshoot(pose, closeness) - _USUAL_OVERSHOOT, 0)
        return firmness - _OVERSHOOT_WEIGHT * (1 - firmness) * overshoot

    def _firmness(self, closeness: Floats) -> float:
        """How firmly the matched edges fix the pose, as a share of how firmly all would.

        It is the geometric mean over the four ways in which a pose can change, so it is near 0 if any one is free:
        two sides of a triangle fit a corner at any size, and those of a pencil fit two rails at any place.
        """
        normals = np.exp(1j * self.sample.normals)
        levers = normals * self.sample.points.conj()
        terms = np.array([levers.real, levers.imag, normals.real, normals.imag])
        # What even the whole template leaves free, such as the turn of a circle, must not count.
        slack = _SLACK * len(normals) * np.eye(4)
        held, whole = (terms * closeness) @ terms.T + slack * closeness.mean(), terms @ terms.T + slack
        return float(np.linalg.det(held) / np.linalg.det(whole)) ** (1 / 4)

    def _overshoot(self, pose: Array, closeness: Floats) -> float:
        """The share of matched edges that run straight on where the template turns away, as a hidden one's do not."""
        points, offsets = self.sample.points, np.array([1j, -1j]) * _AHEAD
        ahead = points + offsets[:, None] * np.exp(1j * self.sample.normals)
        weights = closeness * (abs(ahead[..., None] - points).min(axis=2) > _AHEAD / 2)
        # Two points more keep a smooth outline, which hardly ever turns away, from being judged by one.
        return float((weights * self._edges_near(pose, offsets, leeway=1.5)[0]).sum() / (weights.sum() + 2))

    def _edges_near(self, pose: Array, offsets: Array, leeway: float = 1) -> tuple[Floats, Floats]:
        """The (offsets, points) closeness and contrast of edges, with points moved by multiples of their normals."""
        places = pose[0] * (self.sample.points + offsets[:, None] * np.exp(1j * self.sample.normals)) + pose[1]
        points, normals = places.reshape(-1, 1).view(float), np.tile(self.sample.normals, len(offsets))
        found = nearest_edges(self.edges, points, normals + np.angle(pose[0]), leeway * self.tolerance * abs(pose[0]))
        return found[1].reshape(places.shape), found[2].reshape(places.shape)
