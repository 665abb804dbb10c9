"""The search over place, turn and one octave of sizes: sweep coarse maps, fit the peaks, and judge the best fits.

A pose is a row of two complex numbers ``(a, b)``, which takes a template's point ``z``, in radii, to ``a * z + b``.
"""

import math
from dataclasses import dataclass

import numpy as np

from diskel.core.arrays import Array, Floats, Integers
from diskel.retrieval.finding.edges import DirectedEdges
from diskel.retrieval.finding.fitting import fit_poses, nearest_edges
from diskel.retrieval.finding.maps import POINTS_AT_ONCE, DirectionMaps, PointTemplates
from diskel.retrieval.finding.pyramid import Pyramid, from_level
from diskel.retrieval.finding.template import EdgeSample, Template

_CELLS = (3, 10)  # the fewest and the most cells to a template's radius
_LEAST_CELL = 2.5  # pixels
_PIXELS_PER_CELL = 1.5  # at least, at the level that the maps are made from
_STEP = 0.8  # cells by which a point at the radius moves from one turn or size to the next
_POINTS_PER_CELL = 6.4
_FINE_RADIUS = 32  # at least, in pixels of the level at which fits end
_FINE_POINTS = 256
_COARSE_REACHES = np.array([1.4, 1.0, 0.7, 0.5])  # cells
_FINE_REACHES = np.array([2.0, 1.4, 1.0, 1.0, 1.0])  # tolerances
_TOLERANCE = 1 / 30  # radii
_LEAST_TOLERANCE = 1.0  # pixels
_CANDIDATES_PER_SQUARE_RADIUS = 2.5
_LEAST_CANDIDATES = 200
_FINALISTS = 30
_ASIDE = np.array([-4, -3, -2, 2, 3, 4])  # tolerances from a fit at which chance is measured
_LEAST_GRIP = 0.05


@dataclass(frozen=True)
class Fit:
    """A template laid on a picture.

    Attributes
    ----------
    pose : (2,) complex array
    places : (n,) complex array
        Where its points lie.
    evidence : (n,) array
        For each point, 1 if it is on an edge, and on average 0 if it is near edges only by chance.
    """

    pose: Array
    places: Array
    evidence: Floats


def search_octave(
    template: Template, picture: Pyramid, radii: tuple[float, float], max_turn: float, min_score: float
) -> list[Fit]:
    """The fits whose mean evidence is at least `min_score`. Several may be of one instance.

    `radii` bound the template's radius in the picture's pixels, and `max_turn` is in radians.
    """
    radius = math.sqrt(radii[0] * radii[1])
    cells = int(np.clip(radius / _LEAST_CELL, *_CELLS))
    coarse = max(int(math.log2(radius / cells / _PIXELS_PER_CELL)), 0)
    fine = max(int(math.log2(radius / _FINE_RADIUS)), int(math.log2(radius * template.detail)), 0)
    coarse_radii, fine_radii = ((radii[0] / 2**level, radii[1] / 2**level) for level in (coarse, fine))

    edges = picture.edges(coarse)
    count = POINTS_AT_ONCE * math.ceil(cells * _POINTS_PER_CELL / POINTS_AT_ONCE)
    sample = template.sample(2**coarse / radius, count, 1 / cells)
    poses, scores = _sweep(edges, sample, cells, coarse_radii, max_turn)
    budget = max(_CANDIDATES_PER_SQUARE_RADIUS * edges.contrast.size * (2**coarse / radius) ** 2, _LEAST_CANDIDATES)
    poses = poses[_strongest(poses, scores, int(budget), crowd=10)]

    poses, closeness = fit_poses(edges, *sample[:2], poses, _COARSE_REACHES / cells, coarse_radii, max_turn)
    scores = closeness.mean(axis=1)
    poses = poses[_strongest(poses, scores, max(_FINALISTS, (scores >= min_score).sum()), crowd=4)]

    edges, tolerance = picture.edges(fine), max(_TOLERANCE, _LEAST_TOLERANCE * 2**fine / radius)
    sample = template.sample(2**fine / radius, _FINE_POINTS, tolerance)
    poses = _enlarged(poses, coarse - fine)
    poses, closeness = fit_poses(edges, *sample[:2], poses, _FINE_REACHES * tolerance, fine_radii, max_turn)
    fits = []
    for index in np.flatnonzero(closeness.mean(axis=1) >= min_score):
        chance = _chance(edges, sample, poses[index], tolerance)
        evidence = (closeness[index] - chance) / (1 - chance)
        if evidence.mean() >= min_score and _grip(sample, closeness[index]) >= _LEAST_GRIP:
            (pose,) = _enlarged(poses[[index]], fine)
            fits.append(Fit(pose, pose[0] * sample.points + pose[1], evidence))
    return fits


def _sweep(
    edges: DirectedEdges, sample: EdgeSample, cells: int, radii: tuple[float, float], max_turn: float
) -> tuple[Array, Floats]:
    """The poses at which the score peaks, and those scores. The template is turned, and the picture is scaled."""
    turns = _spaced(-max_turn, max_turn, _STEP / cells)
    points, normals = cells * np.exp(1j * turns)[:, None] * sample.points, turns[:, None] + sample.smooth_normals
    turned = PointTemplates.of(np.stack([points.real, points.imag], axis=2), normals)
    # Each half of the turns has its own peaks, since many things are much alike when upside down.
    halves = np.array_split(np.arange(len(turns)), 2 if max_turn > math.pi / 2 else 1)
    poses, scores = [], []
    for radius in np.exp(_spaced(*np.log(radii), _STEP / cells)):
        maps = DirectionMaps.of(edges, radius / cells, turned.reach)
        for half in halves:
            origins, best, score = maps.peaks(turned.take(half))
            poses.append(radius * np.column_stack([np.exp(1j * turns[half[best]]), origins @ [1, 1j] / cells]))
            # Small templates meet more places in a picture, and so more lucky ones.
            scores.append(score * radius**0.25)
    return np.concatenate(poses), np.concatenate(scores)


def _spaced(low: float, high: float, step: float) -> Floats:
    """The middles of the fewest equal parts of a range that are no longer than `step`."""
    count = max(math.ceil((high - low) / step), 1)
    return low + (np.arange(count) + 0.5) * (high - low) / count


def _strongest(poses: Array, scores: Floats, count: int, crowd: int) -> Integers:
    """The indexes of the `count` best poses, with at most `crowd` near one place, so that no instance takes them all."""
    order = np.argsort(-scores, kind="stable")[: 4 * count]
    if len(order) == 0:
        return order
    spots = np.round(poses[order, 1] / (abs(poses[order, 0]).mean() / 3))
    by_spot = np.argsort(spots, kind="stable")
    ranks = np.arange(len(order)) - np.searchsorted(spots[by_spot], spots[by_spot])
    return order[np.sort(by_spot[ranks < crowd])[:count]]


def _enlarged(poses: Array, levels: int) -> Array:
    return np.column_stack([poses[:, 0] * 2.0**levels, from_level(poses[:, 1], levels)])


def _chance(edges: DirectedEdges, sample: EdgeSample, pose: Array, tolerance: float) -> float:
    """The mean closeness that a fit's points would have a little to either side of where they are."""
    places = (pose[0] * (sample.points + tolerance * _ASIDE[:, None] * np.exp(1j * sample.normals)) + pose[1]).ravel()
    normals = np.tile(sample.normals + np.angle(pose[0]), len(_ASIDE))
    points = np.column_stack([places.real, places.imag])
    return float(nearest_edges(edges, points, normals, tolerance * abs(pose[0]))[1].mean())


def _grip(sample: EdgeSample, closeness: Floats) -> float:
    """How firmly the matched edges fix the pose in its loosest direction, as a share of how firmly all would.

    Two sides of a triangle fit any corner of that angle, and the sides of a pencil any two rails. Neither has grip.
    """
    normals = np.exp(1j * sample.normals)
    levers = normals * sample.points.conj()
    terms = np.array([levers.real, levers.imag, normals.real, normals.imag])
    # What even the whole template leaves loose, such as the turn of a circle, must not count.
    slack = 0.003 * len(normals) * np.eye(4)
    held, whole = (terms * closeness) @ terms.T + slack * closeness.mean(), terms @ terms.T + slack
    return float(np.linalg.eigvals(np.linalg.solve(whole, held)).real.min())
