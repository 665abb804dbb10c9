"""The body plan: an atlas with its limbs, and where they lie on any shape."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, as_points
from diskel.core.forks import cached_property
from diskel.priors.plan.atlas import Atlas, Placements, plan_points, steadiest
from diskel.priors.plan.boundaries import POINTS, POSITION, STEPS, Boundaries, follow, invert, sample_rings, values_at
from diskel.priors.plan.limbs import (
    END,
    MIRRORED_ORDER,
    TIP,
    Limbs,
    base_middles,
    base_to_tip,
    with_end_points,
)
from diskel.priors.plan.rows import in_batches, take

_FRAME_REACH = 0.4  # radii: the outline this near a limb's base carries its frame
_LIMB_WEIGHT = 0.01  # in a frame, against the body's: limbs move, but some kinds have little else
_TIP_PLAY = np.linspace(-3, 3, 25)  # points either side of the carried tip, among which the true one is looked for
_TIP_SOFTNESS = 0.01  # radii
_LEAN_ROUNDS = 5
_STILL = 0.08  # radii: a point this near its place has not moved
_LEAST_DETOUR = 0.15  # of the usual: a limb that stands out less is missing


class Bodies(NamedTuple):
    """n boundaries with the plan on them."""

    traits: Array  # (n, 3, POINTS), as they lie in the plan
    places: Floats  # (n, POINTS): where each point lies round the plan, rising
    mirrored: Booleans
    turns: Array
    centres: Array  # (n,) in pixels
    radii: Floats

    @staticmethod
    def of(boundaries: Boundaries, placed: Placements | Atlas) -> "Bodies":
        """From boundaries as they were given, and as they lie in the plan."""
        return Bodies(placed.traits, placed.places, placed.mirrored, placed.turns, boundaries.centres, boundaries.radii)

    def to_pixels(self, points: Array) -> Array:
        """(n, ...) points of the plan's frame, in each shape's own pixels."""
        mirrored, turns, centres, radii = self._per_shape(points)
        return centres + radii * np.where(mirrored, -(points / turns).conj(), points / turns)

    def from_pixels(self, points: Array) -> Array:
        """The reverse of `to_pixels`."""
        mirrored, turns, centres, radii = self._per_shape(points)
        return turns * np.where(mirrored, -(points - centres).conj(), points - centres) / radii

    def to_pixels_clockwise(self, corners: Array) -> Array:
        """As `to_pixels` for (n, m, 3 or 4) corners of limbs, whose sides change places in a mirrored shape."""
        swapped = corners[..., MIRRORED_ORDER[: corners.shape[2]]]
        return self.to_pixels(np.where(self.mirrored[:, None, None], swapped, corners))

    def places_near(self, points: Array) -> Floats:
        """(n, k): how far round the plan lies the outline nearest to each of (n, k) points of the plan's frame."""
        fine = np.arange(0, POINTS, 0.25)[None].repeat(len(points), axis=0)
        distances = abs(points[..., None] - values_at(self.traits[:, POSITION], fine)[:, None])
        return follow(self.places, distances.argmin(axis=2) / 4)

    def limbs_at(self, row: int, corners: Array) -> Limbs:
        """The stretches of the plan that (k, 4) corners of sections mark on one shape, in its pixels."""
        body = take(self, [row])
        lying = body.from_pixels(corners[None])[0][:, MIRRORED_ORDER if self.mirrored[row] else slice(None)]
        return Limbs.of(body.places_near(lying[:, :END].reshape(1, -1)).reshape(-1, 3), lying)

    def _per_shape(self, points: Array) -> list[Array]:
        arrays = (self.mirrored, self.turns, self.centres, self.radii)
        return [array.reshape((-1,) + (1,) * (points.ndim - 1)) for array in arrays]


class Anatomy(NamedTuple):
    """The m limbs of n bodies, in the plan's frame."""

    cuts: Array  # (n, m, 3): BEFORE, TIP and AFTER, on the outline
    corners: Array  # (n, m, 4): those of each section. All but the tip go with the body round the limb's base
    present: Booleans  # (n, m): whether the limb stands out
    leans: Array  # (n,): the turn of each body from the mean shape


@dataclass(frozen=True, eq=False)
class BodyPlan:
    """What the members of a kind have in common."""

    atlas: Atlas
    limbs: Limbs
    may_mirror: bool  # whether a shape is mirrored if it fits better so
    upright: bool  # whether the examples agree on which way is up
    symmetric: bool

    @cached_property
    def outlines(self) -> Array:
        """(n, POINTS): each point of the plan in each boundary of the atlas."""
        return plan_points(self.atlas.traits, self.atlas.places)

    @cached_property
    def mean_outline(self) -> Array:
        """(POINTS,)."""
        return self.outlines.mean(axis=0)

    @cached_property
    def rest(self) -> Array:
        """(m, 4): the corners of each section in the mean shape."""
        return with_end_points(values_at(self.mean_outline, self.limbs.places.ravel()).reshape(-1, 3), self.limbs.ends)

    @cached_property
    def own_anatomy(self) -> Anatomy:
        """The limbs of each boundary of the atlas."""
        return self._anatomy(self.atlas.traits, self.atlas.places, self.outlines)

    @cached_property
    def heights(self) -> Floats:
        """(m,): how far each limb stands out when it shows, in radii."""
        return np.quantile(abs(base_to_tip(self.own_anatomy.cuts)), 0.75, axis=0)

    def place(self, traits: Array, n_jobs: int | None = 1, barred: Booleans | None = None) -> Placements:
        """Carry the plan onto boundaries with (n, 3, POINTS) traits. `barred` is as for an `Atlas`."""
        return self.atlas.place_all(traits, self.may_mirror, self.upright, n_jobs, barred)

    def place_sequence(self, traits: Array, n_jobs: int | None) -> Placements:
        """As `place`, but neighbouring frames help to say which way each lies."""
        atlas, count = self.atlas, len(traits)
        ways = in_batches(lambda rows: atlas.orientations(traits[rows], self.may_mirror, self.upright), count, n_jobs)
        mirrored, turns = steadiest(ways)
        return in_batches(lambda rows: atlas.place_as(traits[rows], mirrored[rows], turns[rows]), count, n_jobs)

    def anatomy(self, traits: Array, places: Floats) -> Anatomy:
        """Find the limbs on placed boundaries."""
        return self._anatomy(traits, places, plan_points(traits, places))

    def cuts_in_pixels(self, bodies: Bodies) -> Floats:
        """(n, m, 3, 2): where each limb begins, has its tip and ends, clockwise round each shape."""
        return as_points(bodies.to_pixels_clockwise(self._cuts(bodies.traits, bodies.places)))

    def angles(self, anatomy: Anatomy) -> Floats:
        """(n, m): the degrees by which each limb is turned against the body, from its direction in the mean shape."""
        directions = base_to_tip(anatomy.corners) / anatomy.leans[:, None]
        return np.angle(directions * base_to_tip(self.rest).conj(), deg=True)

    def at_rest(self, bodies: Bodies, anatomy: Anatomy, limbs: Booleans) -> Placements:
        """The plan on bodies once the chosen limbs have been turned back to their mean directions."""
        outlines, pivots = bodies.traits[:, POSITION], base_middles(anatomy.cuts)[..., None]
        turns, on_limbs = np.exp(-1j * np.radians(self.angles(anatomy)))[..., None], self.limbs.cover(bodies.places)
        for limb in np.flatnonzero(limbs):
            turned = pivots[:, limb] + (outlines - pivots[:, limb]) * turns[:, limb]
            outlines = np.where(on_limbs[limb], turned, outlines)
        traits = Boundaries.of(sample_rings(as_points(outlines))).traits
        return self.atlas.place_as(traits, np.zeros(len(traits), bool), np.ones(len(traits), complex))

    def _anatomy(self, traits: Array, places: Floats, outlines: Array) -> Anatomy:
        cuts = self._cuts(traits, places)
        corners = np.tensordot(outlines, self._frame_weights, (1, 2))
        corners[..., TIP] = cuts[..., TIP]
        present = self._detours(traits, places) >= _LEAST_DETOUR * self._usual_detours
        return Anatomy(cuts, corners, present, _leans(outlines, self.mean_outline))

    def _cuts(self, traits: Array, places: Floats) -> Array:
        """(n, m, 3): where each limb begins, has its tip and ends, on placed boundaries."""

        def points(indexes: Floats) -> Array:
            flat = indexes.reshape(len(indexes), np.prod(indexes.shape[1:]))
            return values_at(traits[:, POSITION], flat).reshape(indexes.shape)

        indexes = invert(places, self.limbs.places.ravel()).reshape(len(places), self.limbs.size, 3)
        # The carried tip may be a point or two out. The true one is what lies farthest from the limb just behind it.
        room = np.diff(indexes, axis=2).min(axis=2, keepdims=True).clip(max=2 * _TIP_PLAY[-1])
        tips = indexes[..., [TIP]]
        behind = points(tips + room * [-1, 1]).mean(axis=2, keepdims=True)
        heading = np.exp(-1j * np.angle(points(tips + room * [-0.3, 0, 0.3]).mean(axis=2, keepdims=True) - behind))
        tried = tips + _TIP_PLAY * room / (2 * _TIP_PLAY[-1])
        reach = ((points(tried) - behind) * heading).real
        weights = np.exp((reach - reach.max(axis=2, keepdims=True)) / _TIP_SOFTNESS)
        indexes[..., TIP] = (weights * tried).sum(axis=2) / weights.sum(axis=2)
        return points(indexes)

    @cached_property
    def _usual_detours(self) -> Floats:
        return np.quantile(self._detours(self.atlas.traits, self.atlas.places), 0.75, axis=0)

    def _detours(self, traits: Array, places: Floats) -> Floats:
        """(n, m): how much longer the way round each limb is than the way across its base."""
        positions, ends = traits[:, POSITION], invert(places, self.limbs.places[:, ::2].ravel())
        steps = abs(np.diff(positions)).mean(axis=1, keepdims=True)
        return (np.diff(ends) * steps - abs(np.diff(values_at(positions, ends))))[:, ::2].clip(0)

    @cached_property
    def _frame_weights(self) -> Floats:
        """(m, 4, POINTS): each corner as a mean of the outline, by the affine map that best moves the body near it."""
        mean, bases = self.mean_outline, base_middles(self.rest)
        weights = np.where(self.limbs.cover(STEPS * 1.0, margin=-1.5).any(axis=0), _LIMB_WEIGHT, 1)
        roots = np.sqrt(weights) / (abs(mean - bases[:, None]) ** 2 + _FRAME_REACH**2)
        return _homogeneous(self.rest) @ np.linalg.pinv(roots[..., None] * _homogeneous(mean)) * roots[:, None]


def _leans(outlines: Array, mean: Array) -> Array:
    """(n,): the turn that lays most of the mean on each outline. What has moved gets less weight in each round."""
    weights = np.ones(outlines.shape)
    for _ in range(_LEAN_ROUNDS):
        weights /= weights.sum(axis=1, keepdims=True)
        own, usual = (points - (weights * points).sum(axis=1, keepdims=True) for points in (outlines, mean))
        factors = (weights * own * usual.conj()).sum(axis=1) / (weights * abs(usual) ** 2).sum(axis=1)
        weights = 1 / (abs(own - factors[:, None] * usual) ** 2 + _STILL**2)
    return np.exp(1j * np.angle(factors))


def _homogeneous(points: Array) -> Floats:
    return np.stack([points.real, points.imag, np.ones(points.shape)], axis=-1)
