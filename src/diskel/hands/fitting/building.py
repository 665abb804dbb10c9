"""Rendering the database: every shape from every viewpoint at every turn."""

from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Array, Floats
from diskel.core.batch import map_in_parallel
from diskel.hands.fitting.harmonics import ViewFilter, describe
from diskel.hands.model._capsules import CAPSULE, INNER, WEIGHT, X, Y, visible_contours
from diskel.hands.model.flesh import CAPSULES, CLEARANCES
from diskel.hands.model.variation import VariableHands
from diskel.hands.model.views import MIDDLE, SIDE, SPACING, bring_to_frame
from diskel.retrieval.chamfer.edge_images import EdgeImages
from diskel.retrieval.chamfer.index import ChamferIndex

_VARIANTS = 12
_WOBBLE = np.radians([6.5, 6.5, 2.5])  # about as far as a hand is from the nearest view
_ROUGH_SPACING_MM = 2.0
_PIXEL_SPACING = 0.7
_STRONGEST_CREASE = 1.2


def render_poses(hands: VariableHands, viewpoints: Floats, turns: Floats, n_jobs: int | None) -> ChamferIndex:
    """The edge image of every pose, given rotation matrices for the viewpoints and the turns."""
    render = partial(_edge_images, viewpoints, turns[:, :2, :2])
    shapes = map_in_parallel(render, hands.balls[: hands.shapes.max() + 1], "Rendering hands", n_jobs)
    return ChamferIndex(EdgeImages.joined([*shapes]), n_jobs=n_jobs)


def learn_views(hands: VariableHands, viewpoints: Floats, n_jobs: int | None) -> tuple[ViewFilter, Floats]:
    """The filter of every style from every viewpoint, and where each of those views is in the frame: x, y and scale."""
    flesh = zip(hands.balls, hands.ball_modes, strict=True)
    styles = map_in_parallel(partial(_describe_style, viewpoints), flesh, "Varying hands", n_jobs)
    placements, means, scatters = zip(*styles, strict=True)
    return ViewFilter.learn(np.concatenate(means, axis=1), np.mean(scatters, axis=0)), np.concatenate(placements)


def _edge_images(viewpoints: Floats, turns: Floats, balls: Floats) -> EdgeImages:
    views = []
    for viewpoint in viewpoints:
        *_, scale = _placement(balls, viewpoint)
        points = _contours(balls, viewpoint, _PIXEL_SPACING / scale)
        bring_to_frame(points)
        views.append(EdgeImages.from_point_sets((turns @ points[[X, Y]]).mT + MIDDLE, (SIDE, SIDE)))
    return EdgeImages.joined(views)


def _describe_style(viewpoints: Floats, hand: tuple[Floats, Floats]) -> tuple[Floats, Array, Array]:
    """The placement and the mean description of each view, and the covariance of descriptions about those means."""
    balls, modes = hand
    random = np.random.default_rng(0)
    placements = np.array([_placement(balls, viewpoint) for viewpoint in viewpoints])
    variants = [
        _describe_variants(balls, modes, viewpoint, scale, random)
        for viewpoint, scale in zip(viewpoints, placements[:, 2], strict=True)
    ]
    described: Array = np.moveaxis(np.array(variants), 2, 0)
    means = described.mean(axis=2)
    misses = (described - means[:, :, None]).reshape(len(described), -1, described.shape[-1])
    return placements, means, misses.conj().mT @ misses / misses.shape[1]


def _describe_variants(
    balls: Floats, modes: Floats, viewpoint: Floats, scale: float, random: np.random.Generator
) -> list[Array]:
    """Descriptions of one view as other hands might show it, with creases that the light shows well or badly."""
    # Each variant comes with its opposite, which steadies their mean.
    amounts = random.normal(size=(_VARIANTS // 2, modes.shape[-1] + 3))
    amounts = np.concatenate([amounts, -amounts])
    rotations = Rotation.from_rotvec(amounts[:, :3] * _WOBBLE).as_matrix() @ viewpoint
    descriptions = []
    for amount, rotation in zip(amounts[:, 3:].astype(np.float32), rotations, strict=True):
        points = _contours(balls + modes @ amount, rotation, SPACING / scale)
        *_, zoom = bring_to_frame(points)
        creases = random.uniform(0, _STRONGEST_CREASE, len(CAPSULES))[points[CAPSULE].astype(int)]
        points[WEIGHT] = np.where(points[INNER], creases, 1) * zoom / scale
        descriptions.append(describe(points))
    return descriptions


def _contours(balls: Floats, rotation: Floats, spacing: float) -> Floats:
    turned = balls.copy()
    turned[:, :3] = balls[:, :3] @ rotation.T
    return visible_contours(turned, CAPSULES, CLEARANCES, spacing)


def _placement(balls: Floats, rotation: Floats) -> tuple[float, float, float]:
    x, y, scale = bring_to_frame(_contours(balls, rotation, _ROUGH_SPACING_MM))
    return -x * scale, -y * scale, scale
