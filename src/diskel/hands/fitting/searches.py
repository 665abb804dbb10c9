"""Two kinds of search for the poses from which to fit a hand. Each builds and stores only what it uses.

Both take `penalties`, a (2, shapes) array that is added to the cost of each side and shape: infinite if not allowed.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from diskel.core.arrays import Array, Floats, Integers
from diskel.core.batch import map_in_parallel
from diskel.hands.fitting._descent import view_costs
from diskel.hands.fitting.fits import Fits, contours_of_fits
from diskel.hands.fitting.harmonics import ViewFilter, harmonics_of
from diskel.hands.fitting.observation import Observation
from diskel.hands.fitting.poses import PoseTable
from diskel.hands.model._capsules import CAPSULE, INNER, WEIGHT, X, Y, visible_contours
from diskel.hands.model.canonical import MIDDLE, SIDE, SPACING, make_canonical, turned_balls
from diskel.hands.model.surface import CAPSULES
from diskel.retrieval.chamfer.edge_images import EdgeImages
from diskel.retrieval.chamfer.index import ChamferIndex, Method
from diskel.retrieval.search import filter_and_refine

SearchName = Literal["harmonic", "cosine", "two-step", "exhaustive"]

_VARIANTS = 12
_WOBBLE = np.radians([6.5, 6.5, 2.5])  # about as far as a hand is from the nearest view
_STRONGEST_CREASE = 1.2
_PIXEL_SPACING = 0.7
# These are on the scale of the logarithm of a view's squared distance.
_COST_SHARE = 0.004
_REPEAT_COST = 0.035
_CHAMFER_SHARE = 1.0
_MEASURED_PER_START = 2
_HITS_PER_START = 4


@dataclass(frozen=True, eq=False)
class HarmonicSearch:
    """Every view at every turn is scored at once by harmonics, and the best are measured by directed chamfer."""

    poses: PoseTable
    view_filter: ViewFilter

    @classmethod
    def build(cls, poses: PoseTable, n_jobs: int | None) -> "HarmonicSearch":
        """Describe each view, and how other hands in that view differ from it."""
        styles = range(len(poses.hands.shapes))
        means, scatters = zip(
            *map_in_parallel(partial(_describe_style, poses), styles, "Varying hands", n_jobs), strict=True
        )
        return cls(poses, ViewFilter.learn(np.concatenate(means, axis=1), np.mean(scatters, axis=0)))

    @classmethod
    def from_arrays(cls, poses: PoseTable, arrays: Mapping[str, Array]) -> "HarmonicSearch":
        """The inverse of `to_arrays`."""
        return cls(poses, ViewFilter(*(arrays[f"view_{name}"] for name in ViewFilter.__dataclass_fields__)))

    def to_arrays(self) -> dict[str, Array]:
        """What to store beside the poses."""
        return {f"view_{name}": getattr(self.view_filter, name) for name in ViewFilter.__dataclass_fields__}

    def starts(self, observation: Observation, penalties: Floats, count: int) -> Fits:
        """The likeliest views, each at its best turn."""
        poses, hands, viewpoints = self.poses, self.poses.hands, len(self.poses.viewpoints)
        allowed_sides = np.flatnonzero(np.isfinite(penalties).any(axis=1))
        distances = self.view_filter.distances(observation.both_sides[allowed_sides], len(poses.turns))
        penalties = penalties[allowed_sides][:, hands.shapes, None] + view_costs(poses.viewpoints)
        costs = np.log(distances.min(axis=0).clip(1e-6)).reshape(penalties.shape) + _COST_SHARE * penalties
        # Each further view of one style counts for less, since the fit can turn a hand but not reshape it.
        best = np.argsort(costs, axis=2)[..., :count]
        rough = (np.take_along_axis(costs, best, axis=2) + _REPEAT_COST * np.arange(best.shape[2])).ravel()

        def placed(chosen: Integers) -> Fits:
            sides, styles, _ = np.unravel_index(chosen, best.shape)
            view = styles * viewpoints + best.ravel()[chosen]
            return poses.placed(allowed_sides[sides], view, distances[:, sides, view].argmin(axis=0))

        def measured(chosen: Integers) -> Floats:
            fits = placed(chosen)
            return rough[chosen] - _CHAMFER_SHARE * observation.chamfer_scores(
                contours_of_fits(fits, hands), fits.sides
            )

        chosen, _ = filter_and_refine(
            len(rough),
            count,
            rough=lambda: rough,
            exact=measured,
            candidates=_MEASURED_PER_START * count,
            eligible=np.isfinite(rough),
        )
        return placed(chosen)


@dataclass(frozen=True, eq=False)
class ChamferSearch:
    """The search of Athitsos and Sclaroff, by plain chamfer distance to the edge image of every pose."""

    poses: PoseTable
    index: ChamferIndex

    @classmethod
    def build(cls, poses: PoseTable, method: Method, n_jobs: int | None) -> "ChamferSearch":
        """Render each shape from each viewpoint at each turn."""
        shapes = range(poses.hands.shapes.max() + 1)
        images = map_in_parallel(partial(_edge_images, poses), shapes, "Rendering hands", n_jobs)
        return cls(poses, ChamferIndex(EdgeImages.joined([*images]), method=method, n_jobs=n_jobs))

    @classmethod
    def from_arrays(cls, poses: PoseTable, arrays: Mapping[str, Array]) -> "ChamferSearch":
        """The inverse of `to_arrays`."""
        index = ChamferIndex.from_arrays(arrays)
        if len(index) != (poses.hands.shapes.max() + 1) * len(poses.viewpoints) * len(poses.turns):
            raise ValueError("its poses and its images differ in number")
        return cls(poses, index)

    def to_arrays(self) -> dict[str, Array]:
        """What to store beside the poses."""
        return self.index.to_arrays()

    def starts(self, observation: Observation, penalties: Floats, count: int) -> Fits:
        """The views of the nearest poses, each at its nearest turn."""
        hits = []
        for side, allowed in enumerate(np.isfinite(penalties)):
            if allowed.any():
                eligible = allowed.repeat(len(self.index) // len(allowed))
                nearest = self.index.search(
                    observation.edge_image(side == 1), _HITS_PER_START * count, eligible=eligible
                )
                hits += [(hit.distance, side, hit.index) for hit in nearest]
        sides, indexes = np.array([hit[1:] for hit in sorted(hits)]).T
        view, turn = np.divmod(indexes, len(self.poses.turns))
        first = np.sort(np.unique(2 * view + sides, return_index=True)[1])[:count]
        return self.poses.placed(sides[first], view[first], turn[first])


Search = HarmonicSearch | ChamferSearch


def _scales(poses: PoseTable, style: int) -> Floats:
    return poses.placements[:, 2].reshape(-1, len(poses.viewpoints))[style]


def _edge_images(poses: PoseTable, shape: int) -> EdgeImages:
    images = []
    views = turned_balls(poses.hands.balls[shape], poses.viewpoints)
    for balls, scale in zip(views, _scales(poses, shape), strict=True):
        points = visible_contours(balls, _PIXEL_SPACING / scale)
        make_canonical(points)
        images.append(EdgeImages.from_point_sets((poses.turns[:, :2, :2] @ points[[X, Y]]).mT + MIDDLE, (SIDE, SIDE)))
    return EdgeImages.joined(images)


def _describe_style(poses: PoseTable, style: int) -> tuple[Array, Array]:
    """The mean description of each view, and the covariance of descriptions about those means."""
    random, balls, modes = np.random.default_rng(0), poses.hands.balls[style], poses.hands.ball_modes[style]
    variants = [
        _describe_variants(balls, modes, viewpoint, scale, random)
        for viewpoint, scale in zip(poses.viewpoints, _scales(poses, style), strict=True)
    ]
    described: Array = np.moveaxis(np.array(variants), 2, 0)
    means = described.mean(axis=2)
    misses = (described - means[:, :, None]).reshape(len(described), -1, described.shape[-1])
    return means, misses.conj().mT @ misses / misses.shape[1]


def _describe_variants(
    balls: Floats, modes: Floats, viewpoint: Floats, scale: float, random: np.random.Generator
) -> list[Array]:
    """Descriptions of one view as other hands might show it, with creases that the light shows well or badly."""
    # Each variant comes with its opposite, which steadies their mean.
    amounts = random.normal(size=(_VARIANTS // 2, modes.shape[-1] + 3))
    amounts = np.concatenate([amounts, -amounts])
    rotations = Rotation.from_rotvec(amounts[:, :3] * _WOBBLE).as_matrix() @ viewpoint
    varied = balls + np.tensordot(amounts[:, 3:].astype(np.float32), modes, (1, 2))
    creases, descriptions = random.uniform(0, _STRONGEST_CREASE, (_VARIANTS, len(CAPSULES))), []
    for variant, clearness in zip(turned_balls(varied, rotations), creases, strict=True):
        points = visible_contours(variant, SPACING / scale)
        *_, zoom = make_canonical(points)
        points[WEIGHT] = np.where(points[INNER], clearness[points[CAPSULE].astype(int)], 1) * (zoom / scale)
        descriptions.append(harmonics_of(points))
    return descriptions
