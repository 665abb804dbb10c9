"""Rendering the database: every shape from every viewpoint at every turn."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from diskel.arrays import Array, Floats
from diskel.batch import map_in_parallel
from diskel.hands._capsules import CAPSULE, INNER, WEIGHT, X, Y, visible_contours
from diskel.hands.flesh import CAPSULES, CLEARANCES
from diskel.hands.harmonics import ViewFilter, describe
from diskel.hands.variation import VariableHands
from diskel.hands.views import MIDDLE, SIDE, SPACING, bring_to_frame
from diskel.retrieval.chamfer_index import ChamferIndex
from diskel.retrieval.edge_images import EdgeImages

_VARIANTS = 12
_WOBBLE = np.radians([6.5, 6.5, 2.5])  # about as far as a hand is from the nearest view
_ROUGH_SPACING_MM = 2.0
_PIXEL_SPACING = 0.7
_STRONGEST_CREASE = 1.2


@dataclass(frozen=True)
class _RenderedShape:
    edges: EdgeImages
    placements: Floats
    descriptions: Array
    scatter: Array


def render_all(
    hands: VariableHands, viewpoints: Rotation, turns: Rotation, n_jobs: int | None
) -> tuple[ChamferIndex, ViewFilter, Floats]:
    """The edge images of all poses, the filter of all views, and each view's place in the frame as x, y and scale."""
    render = partial(_render_shape, viewpoints.as_matrix(), turns.as_matrix()[:, :2, :2])
    shapes = list(map_in_parallel(render, zip(hands.balls, hands.ball_modes, strict=True), "Rendering hands", n_jobs))
    view_filter = ViewFilter.learn(
        np.concatenate([shape.descriptions for shape in shapes], axis=1),
        np.mean([shape.scatter for shape in shapes], axis=0),
    )
    index = ChamferIndex(EdgeImages.joined([shape.edges for shape in shapes]), n_jobs=n_jobs)
    return index, view_filter, np.concatenate([shape.placements for shape in shapes])


def _render_shape(viewpoints: Floats, turns: Floats, hand: tuple[Floats, Floats]) -> _RenderedShape:
    balls, modes = hand
    random = np.random.default_rng(0)
    edges, placements, variants = [], [], []
    for viewpoint in viewpoints:
        *_, scale = bring_to_frame(_contours(balls, viewpoint, _ROUGH_SPACING_MM))
        points = _contours(balls, viewpoint, _PIXEL_SPACING / scale)
        x, y, scale = bring_to_frame(points)
        edges.append(EdgeImages.from_point_sets((turns @ points[[X, Y]]).mT + MIDDLE, (SIDE, SIDE)))
        placements.append((-x * scale, -y * scale, scale))
        variants.append(_describe_variants(balls, modes, viewpoint, scale, random))
    described = np.moveaxis(np.array(variants), 2, 0)
    means = described.mean(axis=2)
    misses = (described - means[:, :, None]).reshape(len(described), -1, described.shape[-1])
    scatter = misses.conj().mT @ misses / misses.shape[1]
    return _RenderedShape(EdgeImages.joined(edges), np.array(placements), means, scatter)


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
