"""The search over place, turn and one octave of sizes: fit the proposed poses closely, and judge them.

A pose is a row of two complex numbers ``(a, b)``, which takes a template's point ``z``, in radii, to ``a * z + b``.
"""

import math
from dataclasses import dataclass

import numpy as np

from diskel.core.arrays import Array, Floats
from diskel.retrieval.finding.proposals import propose_poses
from diskel.retrieval.finding.pyramid import Pyramid, poses_from_level, radii_at
from diskel.retrieval.finding.refinement import fit_poses
from diskel.retrieval.finding.template import Template
from diskel.retrieval.finding.verification import Verifier

_TOLERANCE = 1 / 40  # radii that an edge may lie from where the template puts it; a pixel if that is more
_FINE_REACHES = np.array([2.0, 1.4, 1.0, 1.0, 1.0])  # tolerances
_POINTS_PER_TOLERANCE = 6.4  # of the radius
_LEAST_EDGE_SHARE = 0.6  # of the least score, for a crop, whose shading may make up the rest
# For each unit of the least score, a crop also needs so many deviations of shading, and a shape so much support.
_DEVIATIONS_PER_SCORE = 12
_SUPPORT_PER_SCORE = 2 / 3


@dataclass(frozen=True)
class Overlay:
    """A template laid on a picture.

    Attributes
    ----------
    pose : (2,) complex array
    places : (n,) complex array
        Where its points lie.
    shares : (n,) array
        Their mean is the score. For each point, 1 if it is on an edge, and about 0 if only chance brings one near.
    """

    pose: Array
    places: Array
    shares: Floats


def search_octave(
    template: Template, picture: Pyramid, radii: tuple[float, float], max_turn: float, min_score: float
) -> list[Overlay]:
    """The fits whose score is at least `min_score`. Several may be of one instance.

    `radii` bound the template's radius in the picture's pixels, and `max_turn` is in radians.
    """
    poses = propose_poses(template, picture, radii, max_turn, min_score)
    radius = math.sqrt(radii[0] * radii[1])
    level = max(int(math.log2(radius * max(min(_TOLERANCE, template.coarsest / 2), template.detail))), 0)
    edges, pixel = picture.edges(level), 2**level / radius
    tolerance = max(_TOLERANCE, pixel)
    sample = template.sample(pixel, round(_POINTS_PER_TOLERANCE / tolerance), tolerance)
    starts, reaches, radii = poses_from_level(poses, -level), _FINE_REACHES * tolerance, radii_at(level, radii)
    fitted, closeness = fit_poses(edges, sample.points, sample.normals, starts, reaches, radii, max_turn)

    verifier, shading, fits = Verifier(edges, sample, tolerance), template.shading(1 / radius), []
    likely = closeness.mean(axis=1) >= min_score * (_LEAST_EDGE_SHARE if shading else 1)
    fitted, closeness = fitted[likely], closeness[likely]
    for at_level, pose, near in zip(fitted, poses_from_level(fitted, level), closeness, strict=True):
        shares = verifier.beyond_chance(at_level, near)
        if shading:
            correlation, deviations = shading.compare(picture, pose)
            shares, support = (shares + correlation) / 2, deviations / _DEVIATIONS_PER_SCORE
        else:
            shares = verifier.discounted_for_size(shares)
            support = verifier.support(at_level, near) / _SUPPORT_PER_SCORE
        if min(shares.mean(), support) >= min_score:
            fits.append(Overlay(pose, pose[0] * sample.points + pose[1], shares))
    return fits
