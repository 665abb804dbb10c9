"""Learn src/diskel/matching/projection.diskel from generated shapes alone: python -m tools.learn_projection

Each shape is bent and warped twice. Points that were one before the warps should get the same values, and others not.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist

from diskel import skeletonize
from diskel.core.arrays import Floats
from diskel.core.batch import map_in_parallel
from diskel.io import storage
from diskel.matching import projection
from diskel.matching.features import POINTS, Feature, measure, see_views
from diskel.skeleton.outline import arc_lengths, resample
from tools.creatures import random_places, vary

SHAPES = 1500
EMPHASIS = {
    "straight context": 0.55,
    "inner context": 1.0,
    "turning": 0.5,
    "clearance": 1.0,
    "anchors": 0.25,
    "limb width": 0.5,
    "reach": 0.5,
}
SHRINKAGE = 0.03  # keeps directions that the warps happen never to disturb from taking over

Measured = dict[str, Feature]


def measure_twins(seed: int) -> tuple[Measured, Measured]:
    """The features of two warps of one shape, with corresponding points in the same rows."""
    rng = np.random.default_rng(seed)
    places = random_places(rng)
    warps = [vary(places, rng) for _ in range(2)]
    skeletons = [skeletonize(points) for points in warps]
    outlines = [skeleton.outline for skeleton in skeletons]
    spots = [outline.to_pixels(resample(outline.points, arc_lengths(outline.points), POINTS)) for outline in outlines]
    partners = cdist(warps[1][cdist(spots[0], warps[0]).argmin(axis=1)], spots[1]).argmin(axis=1)
    first, second = (measure(see_views(skeleton)[0]) for skeleton in skeletons)
    return first, {name: Feature(feature.even[partners], feature.odd[partners]) for name, feature in second.items()}


def stack(shapes: tuple[Measured, ...]) -> Measured:
    return {name: Feature(*map(np.vstack, zip(*(shape[name] for shape in shapes), strict=True))) for name in shapes[0]}


def learn(first: Measured, second: Measured) -> dict[str, Floats]:
    """Linear discriminants for each block, scaled so that unrelated points are TYPICAL_DISTANCE apart."""
    scales = {
        name: Feature(
            *(
                np.full((1, part.shape[1]), EMPHASIS[name] / np.sqrt(np.hstack(feature).var(axis=0).sum()))
                for part in feature
            )
        )
        for name, feature in first.items()
    }
    covariances = {}
    for name, block in projection.BLOCKS.items():
        a, b = (block.gather(twin) * block.gather(scales) for twin in (first, second))
        covariances[name] = np.cov(a.T), np.cov((a - b).T) / 2
    ridge = SHRINKAGE * max(np.linalg.eigvalsh(within)[-1] for _, within in covariances.values())

    matrices, values = {}, []
    for name, block in projection.BLOCKS.items():
        total, within = covariances[name]
        directions = eigh(total, within + ridge * np.eye(len(within)))[1][:, ::-1][:, : block.size]
        matrix = block.gather(scales).T * directions
        projected = block.gather(first) @ matrix
        offset = -projected.mean(axis=0) * (block.parity == "even")
        matrices[name] = np.vstack([matrix, offset])
        values.append(projected)
    points = np.hstack(values)
    typical = np.linalg.norm(points - np.random.default_rng(0).permutation(points), axis=1).mean()
    return {name: (matrix * projection.TYPICAL_DISTANCE / typical).astype("f4") for name, matrix in matrices.items()}


if __name__ == "__main__":
    first, second = zip(*map_in_parallel(measure_twins, range(SHAPES), "shapes"), strict=True)
    storage.save(projection.PATH, "projection", {}, learn(stack(first), stack(second)))
