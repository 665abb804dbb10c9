"""Generated shapes of every build, and ways to vary one. Outlines are complex points that enclose an area of 1."""

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d

from diskel import samples
from diskel.core.arrays import Array, Floats
from diskel.core.rings import arc_lengths, resample

VERTICES = 400
FIGURE_SHARE = 0.3
BENDS = 8
POSE_WARP = 0.15  # of the warp between individuals
WARP_REACHES = (1.0, 0.6, 0.4, 0.3, 0.2, 0.2, 0.1, 0.1)  # as shares of the root of the area


def random_places(rng: np.random.Generator) -> Array:
    """The outline of a sample figure or of a creature."""
    is_figure = rng.random() < FIGURE_SHARE
    polygon = samples.random_figure(rng.choice(samples.KINDS), rng).shape.polygon if is_figure else random_creature(rng)
    return as_places(polygon)


def vary(places: Array, rng: np.random.Generator) -> Floats:
    """Another individual of the same kind, as (VERTICES, 2) points that correspond to the places."""
    return 100 * warp(bend(places, rng), rng)


def pose(places: Array, rng: np.random.Generator) -> Floats:
    """The same individual in another pose."""
    bent = bend(places, rng)
    return 100 * (as_points(bent) + POSE_WARP * (warp(bent, rng) - as_points(bent)))


def as_places(polygon: shapely.Polygon) -> Array:
    ring = shapely.get_coordinates(shapely.orient_polygons(polygon).exterior)[:-1]
    places = resample(ring, arc_lengths(ring), VERTICES) @ (1, 1j) / np.sqrt(polygon.area)
    return places - places.mean()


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
