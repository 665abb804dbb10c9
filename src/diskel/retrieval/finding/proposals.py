"""The coarse half of the search: sweep the maps of each size with the template at each turn, and fit the peaks."""

import math

import numpy as np

from diskel.core.arrays import Array, Floats, Integers
from diskel.retrieval.finding.edges import DirectedEdges
from diskel.retrieval.finding.maps import POINTS_AT_ONCE, DirectionMaps, PointTemplates
from diskel.retrieval.finding.pyramid import Pyramid, poses_from_level, radii_at
from diskel.retrieval.finding.refinement import fit_poses
from diskel.retrieval.finding.template import EdgeSample, Template

_CELLS = (3, 10)  # the fewest and the most cells to a template's radius
_LEAST_CELL = 2.5  # pixels
_PIXELS_PER_CELL = 1.5  # at least, at the level that the maps are made from
_STEP = 0.8  # cells by which a point at the radius moves from one turn or size to the next
_POINTS_PER_CELL = 6.4  # of the radius
_SYMMETRIES = np.arange(2, 9)
_CELLS_PER_CANDIDATE = 35
_LEAST_CANDIDATES = 200
_COARSE_REACHES = np.array([1.4, 1.0, 0.7, 0.5])  # cells
_TURN_BINS = 12  # poses are alike if they share one of these, and a square of a third of a radius
_LEAST_FINALISTS = 40


def propose_poses(
    template: Template, picture: Pyramid, radii: tuple[float, float], max_turn: float, min_score: float
) -> Array:
    """The poses that are worth a close look, from a coarse level of the picture."""
    radius = math.sqrt(radii[0] * radii[1])
    cells = int(np.clip(radius / _LEAST_CELL, *_CELLS))
    level = max(int(math.log2(radius * min(1 / cells / _PIXELS_PER_CELL, template.coarsest))), 0)
    edges, radii = picture.edges(level), radii_at(level, radii)
    count = POINTS_AT_ONCE * math.ceil(cells * _POINTS_PER_CELL / POINTS_AT_ONCE)
    sample = template.sample(2**level / radius, count, 1 / cells)
    poses, scores = _peak_poses(edges, sample, cells, radii, max_turn)

    candidates = int(math.prod(picture.size) * (cells / radius) ** 2 / _CELLS_PER_CANDIDATE)
    poses = poses[_strongest(poses, scores, max(candidates, _LEAST_CANDIDATES), most_alike=5)]
    poses, closeness = fit_poses(edges, sample.points, sample.normals, poses, _COARSE_REACHES / cells, radii, max_turn)
    scores = closeness.mean(axis=1)
    finalists = _strongest(poses, scores, max(_LEAST_FINALISTS, (scores >= min_score).sum()), most_alike=2)
    return poses_from_level(poses[finalists], level)


def _peak_poses(
    edges: DirectedEdges, sample: EdgeSample, cells: int, radii: tuple[float, float], max_turn: float
) -> tuple[Array, Floats]:
    """The poses at which the score peaks, and those scores. The template is turned, and the picture is scaled."""
    turns = _spaced(-max_turn, max_turn, _STEP / cells)
    points, normals = cells * np.exp(1j * turns)[:, None] * sample.points, turns[:, None] + sample.smooth_normals
    turned = PointTemplates.of(np.stack([points.real, points.imag], axis=2), normals)
    # A star is much alike at each fifth of a turn, so each fifth has its own peaks, and fitting tells them apart.
    parts = np.array_split(np.arange(len(turns)), max(math.ceil(_symmetry(sample) * max_turn / math.pi), 1))
    sectors = [(turns[part], turned.take(part)) for part in parts]
    poses, scores = [], []
    for radius in np.exp(_spaced(math.log(radii[0]), math.log(radii[1]), _STEP / cells)):
        maps = DirectionMaps.of(edges, radius / cells, turned.reach)
        for angles, templates in sectors:
            origins, best, score = maps.peaks(templates)
            poses.append(radius * np.column_stack([np.exp(1j * angles[best]), origins @ [1, 1j] / cells]))
            # Small templates meet more places in a picture, and so more lucky ones.
            scores.append(score * radius**0.25)
    return np.concatenate(poses), np.concatenate(scores)


def _symmetry(sample: EdgeSample) -> int:
    """How many times in a whole turn the points come nearest to repeating."""
    waves = np.exp(1j * _SYMMETRIES[:, None] * np.angle(sample.points))
    return int(_SYMMETRIES[abs(waves @ abs(sample.points) ** 2).argmax()])


def _spaced(low: float, high: float, step: float) -> Floats:
    """The middles of the fewest equal parts of a range that are no longer than `step`."""
    count = max(math.ceil((high - low) / step), 1)
    return low + (np.arange(count) + 0.5) * (high - low) / count


def _strongest(poses: Array, scores: Floats, count: int, most_alike: int) -> Integers:
    """The indexes of the `count` best poses, with at most `most_alike` that are much alike."""
    order = np.argsort(-scores, kind="stable")[: 4 * count]
    if len(order) == 0:
        return order
    spots = np.round(poses[order, 1] / (abs(poses[order, 0]).mean() / 3))
    spots += np.round(np.angle(poses[order, 0]) * _TURN_BINS / math.tau) / (2 * _TURN_BINS)
    by_spot = np.argsort(spots, kind="stable")
    ranks = np.arange(len(order)) - np.searchsorted(spots[by_spot], spots[by_spot])
    return order[np.sort(by_spot[ranks < most_alike])[:count]]
