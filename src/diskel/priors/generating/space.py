"""The shape space of a kind: its mean, its principal components, and new members."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import ArrayLike

from diskel.core.arrays import Array, Floats, as_points
from diskel.errors import InputError
from diskel.priors.gaussian import finite
from diskel.priors.generating.hinges import Hinges
from diskel.priors.plan.atlas import Atlas
from diskel.priors.plan.boundaries import POINTS, POSITION, values_at
from diskel.priors.plan.limbs import Limbs
from diskel.priors.plan.rows import in_batches
from diskel.shape import Shape

_MOST_COMPONENTS = 30
_LEAST_DEVIATION = 1e-3  # radii: components that move points less than this are rounding
_LARGEST_SCORE = 100.0
_PARTNERS = 6  # a sample blends an example with two of its nearest few
_MOST_BLEND = 0.5
_MARGIN = 0.2  # radii round a generated shape
_WELD = 0.012  # radii: the half width that is left where the sides of a limb cross


@dataclass(frozen=True, eq=False)
class ShapeSpace:
    """Principal components of a kind, after Procrustes superimposition.

    A shape's vector holds the plan's points with all limbs turned to rest, and then those turns.
    """

    target: Array  # (POINTS,): what shapes are superimposed on
    hinges: Hinges
    mean: Floats  # (2 POINTS + m,)
    components: Floats  # (k, 2 POINTS + m), of length 1
    deviations: Floats  # (k,): of the examples' scores
    variance_shares: Floats  # (k,)
    radius: float  # of a typical example, in pixels

    @staticmethod
    def fit(outlines: Array, limbs: Limbs, radius: float) -> "ShapeSpace":
        """From the (n, POINTS) points of the plan in the examples."""
        size = np.linalg.norm(outlines - outlines.mean(axis=1, keepdims=True), axis=1).mean()
        target = outlines.mean(axis=0) - outlines.mean()
        for _ in range(3):
            target = _superimposed(outlines, target).mean(axis=0)
            target *= size / np.linalg.norm(target)
        hinges = Hinges.fit(limbs, _superimposed(outlines, target))
        vectors = _vectors(outlines, target, hinges)
        _, values, axes = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
        deviations = values[:_MOST_COMPONENTS] / np.sqrt(max(len(outlines) - 1, 1))
        kept = slice(np.count_nonzero(deviations > _LEAST_DEVIATION))
        axes = axes[kept] * np.sign(np.take_along_axis(axes, abs(axes).argmax(axis=1)[:, None], axis=1))[kept]
        shares = values[kept] ** 2 / (values @ values)
        return ShapeSpace(target, hinges, vectors.mean(axis=0), axes, deviations[kept], shares, radius)

    def scores(self, outlines: Array) -> Floats:
        """(n, k): where shapes with these (n, POINTS) points of the plan lie along each component."""
        return (_vectors(outlines, self.target, self.hinges) - self.mean) @ self.components.T

    def checked(self, scores: ArrayLike) -> Floats:
        """(n, j) scores on the first j components, if that is what they are."""
        array = finite(scores, "scores")
        if array.ndim != 2 or array.shape[1] > len(self.components):
            raise InputError(
                f"scores must be an (n, j) array, a row for each shape on the first j of {len(self.components)}"
                f" components, not one of shape {array.shape}"
            )
        if abs(array).max(initial=0) > _LARGEST_SCORE:
            raise InputError(f"a score is in radii, and at most {_LARGEST_SCORE:g}; see the prior's deviations")
        return array

    def shape_at(self, scores: Floats, name: str = "") -> Shape:
        """The shape with these scores on the first few components."""
        x, y, swings = np.split(
            (self.mean + scores @ self.components[: len(scores)]) * POINTS**0.5, [POINTS, 2 * POINTS]
        )
        angles = swings / self.hinges.levers(self.target)
        return self.shape_of(self.hinges.turned((x + 1j * y)[None], angles[None])[0], name)

    def shape_of(self, outline: Array, name: str) -> Shape:
        """A valid shape of typical size near the origin, from an outline in radii that may cross itself."""
        points = as_points(outline).astype(float)
        polygon = shapely.Polygon((points - points.min(axis=0) + _MARGIN) * self.radius)
        if not polygon.is_valid:  # Keeping the largest piece alone would lose a hoof wherever a thin leg is twisted.
            pieces = shapely.make_valid(polygon, method="structure")
            welded = shapely.union(pieces, polygon.exterior).buffer(_WELD * self.radius, quad_segs=2)
            polygon = shapely.Polygon(max(shapely.get_parts(welded), key=shapely.area).exterior)
        return Shape(polygon, name)


def blends(atlas: Atlas, count: int, rng: np.random.Generator) -> Iterator[Array]:
    """New (POINTS,) outlines, each between one boundary of an atlas and two of its neighbours.

    Limbs swing on arcs and come and go, so a draw from one Gaussian of all the points is seldom one of the kind.
    """
    order = rng.permutation(atlas.size)[:count]

    def partners_of(rows: slice) -> Array:
        found = atlas.neighbors(atlas.traits[order[rows]], order[rows, None] == np.arange(atlas.size))
        return values_at(found.traits[:, :_PARTNERS, POSITION], found.places[:, :_PARTNERS])

    partners = in_batches(partners_of, len(order), 1)
    for row in np.arange(count) % atlas.size:
        chosen = rng.permutation(min(_PARTNERS, atlas.size - 1))[:2]
        shares = _MOST_BLEND * rng.dirichlet(np.full(len(chosen) + 1, 2.0))[1:]
        yield (1 - shares.sum()) * atlas.traits[order[row], POSITION] + shares @ partners[row, chosen]


def _vectors(outlines: Array, target: Array, hinges: Hinges) -> Floats:
    """Scaled so that a step of 1 moves the points by a root mean square of one radius."""
    superimposed = _superimposed(outlines, target)
    angles = hinges.angles(superimposed)
    resting = hinges.turned(superimposed, -angles)
    return np.hstack([resting.real, resting.imag, angles * hinges.levers(target)]) / POINTS**0.5


def _superimposed(outlines: Array, target: Array) -> Array:
    """Each outline centred, scaled to the target's size, and turned to lie nearest to it."""
    centred = outlines - outlines.mean(axis=1, keepdims=True)
    turns = np.exp(1j * np.angle(centred.conj() @ target))
    return centred * (turns * np.linalg.norm(target) / np.linalg.norm(centred, axis=1))[:, None]
