"""Learn src/diskel/matching/projection.diskel from generated shapes alone: python tools/learn_projection.py

Each shape is bent and warped twice. Points that were one before the warps should get the same values, and others not.
After running this, raise DESCRIPTION_VERSION.
"""

import numpy as np
import shapely
from scipy.linalg import eigh
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from diskel import samples, skeletonize, storage
from diskel.arrays import Array, Floats
from diskel.batch import map_in_parallel
from diskel.matching import projection
from diskel.matching.features import POINTS, Feature, measure_views
from diskel.skeleton.outline import arc_lengths, resample

SHAPES = 1500
VERTICES = 400
FIGURE_SHARE = 0.3
BENDS = 8
WARP_REACHES = (1.0, 0.6, 0.4, 0.3, 0.2, 0.2, 0.1, 0.1)  # as shares of the root of the area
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


def as_points(places: Array) -> Floats:
    return np.column_stack([places.real, places.imag])


def random_creature(rng: np.random.Generator) -> shapely.Polygon:
    """An angular or rounded body with up to seven tapering, crooked limbs."""
    count = rng.integers(3, 9)
    corners = np.exp(2j * np.pi * (np.arange(count) + rng.uniform(-0.4, 0.4, count)) / count)
    corners *= rng.uniform(0.6, 1, count)
    body = shapely.Polygon(as_points(corners) * (np.exp(rng.uniform(0, 1.2)), 1)).buffer(rng.choice([0.05, 0.3, 0.8]))
    body = body.convex_hull if body.geom_type != "Polygon" else body
    for _ in range(rng.integers(0, 8)):
        root = complex(*body.exterior.interpolate(rng.random(), normalized=True).coords[0])
        headings = np.angle(root) + rng.normal(0, 0.5) + np.cumsum(rng.normal(0, 0.35, 4))
        joints = root + np.append(0, np.cumsum(np.exp(1j * headings))) * np.exp(rng.uniform(-1, 1.2)) / 4
        radii = np.exp(rng.uniform(-2.5, -0.5)) * np.linspace(1, rng.uniform(0.2, 1.3), len(joints))
        discs = shapely.buffer(shapely.points(as_points(joints)), radii)
        body = shapely.union_all([body, *shapely.convex_hull(shapely.union(discs[:-1], discs[1:]))])
    return shapely.Polygon(body.exterior)


def bend(places: Array, rng: np.random.Generator) -> Array:
    """Swing and stretch some limbs. A limb is a long way round between two points that are close."""
    steps = np.arange(VERTICES)
    for start in rng.integers(VERTICES, size=BENDS):
        ahead = (steps - start) % VERTICES
        around = np.minimum(ahead, VERTICES - ahead)
        end = np.argmax(around / (abs(places - places[start]) + 0.1) * (around > 12))
        limb = ((start if ahead[end] == around[end] else end) + np.arange(around[end])) % VERTICES
        if not shapely.is_ccw(shapely.linearrings(as_points(places[limb]))):
            continue  # a pocket
        joint, girth = (places[start] + places[end]) / 2, abs(places[start] - places[end]) / abs(np.diff(places)).mean()
        easing = np.minimum(1, np.minimum(steps[: len(limb)], steps[: len(limb)][::-1]) / max(3, 1.5 * girth))
        bent = places.copy()
        bent[limb] = joint + (places[limb] - joint) * np.exp(easing * complex(rng.normal(0, 0.12), rng.normal(0, 0.6)))
        if shapely.Polygon(as_points(bent)).is_valid:
            places = bent
    return places


def warp(places: Array, rng: np.random.Generator) -> Floats:
    """Shear, then push and twist at several scales, then roughen."""
    places = places + rng.normal(0, 0.15) * np.exp(2j * np.pi * rng.random()) * places.conj()
    for reach in WARP_REACHES:
        middle, push, twist = rng.choice(places), complex(*rng.normal(0, 0.3 * reach, 2)), 1j * rng.normal(0, 0.3)
        for _ in range(4):  # small steps do not fold the plane
            places = places + (push + twist * (places - middle)) / 4 * np.exp(
                -(abs(places - middle) ** 2) / reach**2 / 2
            )
    roughness = gaussian_filter1d(rng.normal(size=(VERTICES, 2)), 2, axis=0, mode="wrap")
    return as_points(places) + roughness * rng.uniform(0, 0.02)


def measure_twins(seed: int) -> tuple[Measured, Measured]:
    """The features of two warps of one shape, with corresponding points in the same rows."""
    rng = np.random.default_rng(seed)
    is_figure = rng.random() < FIGURE_SHARE
    polygon = samples.random_figure(rng.choice(samples.KINDS), rng).shape.polygon if is_figure else random_creature(rng)
    ring = shapely.get_coordinates(shapely.orient_polygons(polygon).exterior)[:-1]
    places = resample(ring, arc_lengths(ring), VERTICES) @ (1, 1j) / np.sqrt(polygon.area)
    warps = [100 * warp(bend(places - places.mean(), rng), rng) for _ in range(2)]
    skeletons = [skeletonize(points) for points in warps]
    outlines = [skeleton.outline for skeleton in skeletons]
    spots = [outline.to_pixels(resample(outline.points, arc_lengths(outline.points), POINTS)) for outline in outlines]
    partners = cdist(warps[1][cdist(spots[0], warps[0]).argmin(axis=1)], spots[1]).argmin(axis=1)
    first, second = (measure_views(skeleton)[0] for skeleton in skeletons)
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
