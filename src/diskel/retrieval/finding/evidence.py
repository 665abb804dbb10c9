"""Whether a fit is an instance or an accident."""

import math

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.retrieval.finding.edges import DirectedEdges
from diskel.retrieval.finding.fitting import nearest_edges
from diskel.retrieval.finding.template import EdgeSample

# How far an edge may lie from where the template puts it, in radii. A small instance is allowed a pixel.
TOLERANCE = 1 / 40

_ASIDE = np.array([0, -4, -3, -2, 2, 3, 4])  # in tolerances: a fit, and then where its chance is measured
_SMALL_RADIUS = 20  # pixels
_LEAST_GRIP = 0.05
_SLACK = 0.003


def beyond_chance(edges: DirectedEdges, sample: EdgeSample, pose: Array, closeness: Floats, tolerance: float) -> Floats:
    """Each point's closeness, scaled so that 0 is what it would have a little to either side, on edges as strong."""
    places = pose[0] * (sample.points + tolerance * _ASIDE[:, None] * np.exp(1j * sample.normals)) + pose[1]
    points, normals = places.reshape(-1, 1).view(float), np.tile(sample.normals + np.angle(pose[0]), len(_ASIDE))
    found = nearest_edges(edges, points, normals, tolerance * abs(pose[0]))
    _, aside, contrasts = (each.reshape(places.shape) for each in found)
    chance = (aside[1:] * (contrasts[1:] >= contrasts[0] @ closeness / closeness.sum() / 2)).mean()
    return (closeness - chance) / (1 - chance)


def allow_for_size(evidence: Floats, tolerance: float) -> Floats:
    """Make the misses of a small shape count for more, since a short outline is more easily matched by luck."""
    return 1 - (1 - evidence) * math.sqrt(max(tolerance * _SMALL_RADIUS, 1))


def is_gripped(sample: EdgeSample, closeness: Floats) -> bool:
    """Whether the matched edges fix the pose, in its loosest direction, with a fair share of the firmness of all.

    Two sides of a triangle fit any corner of that angle, and the sides of a pencil any two rails. Neither is gripped.
    """
    normals = np.exp(1j * sample.normals)
    levers = normals * sample.points.conj()
    terms = np.array([levers.real, levers.imag, normals.real, normals.imag])
    # What even the whole template leaves loose, such as the turn of a circle, must not count.
    slack = _SLACK * len(normals) * np.eye(4)
    held, whole = (terms * closeness) @ terms.T + slack * closeness.mean(), terms @ terms.T + slack
    return bool(np.linalg.eigvals(np.linalg.solve(whole, held)).real.min() >= _LEAST_GRIP)
