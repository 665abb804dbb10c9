"""The body plan: an atlas with its limbs, and where they lie on any shape."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats, Integers, as_points
from diskel.core.batch import map_on_threads
from diskel.core.forks import cached_property
from diskel.priors.plan.atlas import Atlas, Orientations, Placement, plan_points, steadiest
from diskel.priors.plan.contours import POINTS, POSITION, STEPS, Contours, follow, invert, trace, values_at
from diskel.priors.plan.limbs import AFTER, BEFORE, END, MIRRORED_ORDER, TIP, Limbs

_FRAME_REACH = 0.4  # radii: the outline this near a limb's base carries its frame
_LIMB_SAY = 0.01  # in a frame, against the body's: limbs move, but some kinds have little else
_TIP_PLAY = np.linspace(-3, 3, 25)  # points either side of the carried tip, among which the true one is looked for
_TIP_SOFTNESS = 0.01  # radii
_LEAN_ROUNDS = 5
_STILL = 0.08  # radii: a point this near its place has not moved
_LEAST_DETOUR = 0.15  # of the usual: a limb that stands out less is missing


class Bodies(NamedTuple):
    """n contours with the plan on them."""

    traits: Array  # (n, 3, POINTS), as they lie in the plan
    places: Floats  # (n, POINTS): where each point lies round the plan, rising
    mirrored: Booleans
    turns: Array
    centres: Array  # (n,) in pixels
    radii: Floats

    @staticmethod
    def of(contours: Contours, placements: Sequence[Placement]) -> "Bodies":
        """From the placement of each contour."""
        traits = np.reshape([one.traits for one in placements], (-1, 3, POINTS))
        places = np.reshape([one.places for one in placements], (-1, POINTS))
        mirrored, turns = (
            np.array([one.mirrored for one in placements], bool),
            np.array([one.turn for one in placements]),
        )
        return Bodies(traits, places, mirrored, turns, contours.centres, contours.radii)

    @staticmethod
    def of_atlas(atlas: Atlas, outlines: Array) -> "Bodies":
        """The examples with these outlines, as an atlas holds them."""
        own = Contours.of(outlines[atlas.examples])
        return Bodies(atlas.traits, atlas.places, atlas.mirrored, atlas.turns, own.centres, own.radii)

    def take(self, rows: Integers | Booleans | list[int]) -> "Bodies":
        """Some of the bodies."""
        return Bodies._make(array[rows] for array in self)

    def to_pixels(self, points: Array) -> Array:
        """(n, ...) points of the plan's frame, in each shape's own pixels."""
        mirrored, turns, centres, radii = self._per_shape(points)
        return centres + radii * np.where(mirrored, -(points / turns).conj(), points / turns)

    def from_pixels(self, points: Array) -> Array:
        """The reverse of `to_pixels`."""
        mirrored, turns, centres, radii = self._per_shape(points)
        return turns * np.where(mirrored, -(points - centres).conj(), points - centres) / radii

    def places_near(self, points: Array) -> Floats:
        """(n, k): how far round the plan lies the outline nearest to each of (n, k) points of the plan's frame."""
        fine = np.tile(np.arange(0, POINTS, 0.25), (len(points), 1))
        distances = abs(points[..., None] - values_at(self.traits[:, POSITION], fine)[:, None])
        return follow(self.places, distances.argmin(axis=2) / 4)

    def limbs_at(self, row: int, corners: Array) -> Limbs:
        """The stretches of the plan that (k, 4) corners of sections mark on one shape, in its pixels."""
        body = self.take([row])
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
        """(n, POINTS): each point of the plan in each contour of the atlas."""
        return self.atlas.outlines()

    @cached_property
    def rest(self) -> Array:
        """(m, 4): the corners of each section in the mean shape."""
        cuts = values_at(self.outlines.mean(axis=0)[None], self.limbs.places.reshape(1, -1)).reshape(-1, 3)
        return np.column_stack([cuts, cuts[:, BEFORE] + self.limbs.ends * (cuts[:, AFTER] - cuts[:, BEFORE])])

    @cached_property
    def heights(self) -> Floats:
        """(m,): how far each limb stands out when it shows, in radii."""
        return np.quantile(heights(self._cuts(self.atlas.traits, self.atlas.places)), 0.75, axis=0)

    def without(self, examples: Booleans) -> "BodyPlan":
        """The plan for placing shapes by some examples alone: those that are not marked."""
        return replace(self, atlas=self.atlas.take(~examples[self.atlas.examples]))

    def place(self, contours: Contours, n_jobs: int | None = 1, in_sequence: bool = False) -> list[Placement]:
        """Carry the plan onto each contour. In a sequence, neighbouring frames help to say which way each lies."""
        if not in_sequence:
            return map_on_threads(self.place_one, [*contours.traits], n_jobs)
        ways = steadiest(map_on_threads(self._orientations, [*contours.traits], n_jobs))
        jobs = [partial(self.atlas.place, traits, *way) for traits, way in zip(contours.traits, ways, strict=True)]
        return map_on_threads(lambda job: job(), jobs, n_jobs)

    def place_one(self, traits: Array) -> Placement:
        """Carry the plan onto the contour with these traits."""
        return self.atlas.read(traits, self.may_mirror, self.upright)

    def anatomy(self, traits: Array, places: Floats) -> Anatomy:
        """Find the limbs on placed contours."""
        cuts = self._cuts(traits, places)
        outlines = plan_points(traits, places)
        corners = np.einsum("np,mcp->nmc", outlines, self._frame_weights)
        corners[..., TIP] = cuts[..., TIP]
        present = self._detours(traits, places) >= _LEAST_DETOUR * self._usual_detours
        return Anatomy(cuts, corners, present, _leans(outlines, self.outlines.mean(axis=0)))

    def angles(self, anatomy: Anatomy) -> Floats:
        """(n, m): the degrees by which each limb is turned against the body, from its direction in the mean shape."""
        directions = _directions(anatomy.corners) / anatomy.leans[:, None]
        return np.angle(directions * _directions(self.rest).conj(), deg=True)

    def at_rest(self, placement: Placement, limbs: Booleans) -> Placement:
        """The plan on a contour once the chosen limbs have been turned back to their mean directions."""
        anatomy, outline = (
            self.anatomy(placement.traits[None], placement.places[None]),
            placement.traits[POSITION].copy(),
        )
        pivots, angles = anatomy.cuts[0][:, [BEFORE, AFTER]].mean(axis=1), self.angles(anatomy)[0]
        for on_limb, pivot, angle in zip(
            self.limbs.cover(placement.places)[limbs], pivots[limbs], angles[limbs], strict=True
        ):
            outline[on_limb] = pivot + (outline[on_limb] - pivot) * np.exp(-1j * np.radians(angle))
        return self.atlas.place(Contours.of(trace(as_points(outline))[None]).traits[0], False, 1)

    def _orientations(self, traits: Array) -> Orientations:
        return self.atlas.orientations(traits, self.may_mirror, self.upright)

    @cached_property
    def _usual_detours(self) -> Floats:
        return np.quantile(self._detours(self.atlas.traits, self.atlas.places), 0.75, axis=0)

    def _detours(self, traits: Array, places: Floats) -> Floats:
        """(n, m): how much longer the way round each limb is than the way across its base."""
        positions, ends = traits[:, POSITION], invert(places, self.limbs.places[:, ::2].ravel())
        steps = abs(np.diff(positions)).mean(axis=1, keepdims=True)
        return (np.diff(ends) * steps - abs(np.diff(values_at(positions, ends))))[:, ::2].clip(0)

    def _cuts(self, traits: Array, places: Floats) -> Array:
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
        says = np.exp((reach - reach.max(axis=2, keepdims=True)) / _TIP_SOFTNESS)
        indexes[..., TIP] = (says * tried).sum(axis=2) / says.sum(axis=2)
        return points(indexes)

    @cached_property
    def _frame_weights(self) -> Floats:
        """(m, 4, POINTS): each corner as a mean of the outline, by the affine map that best moves the body near it."""
        mean, bases = self.outlines.mean(axis=0), self.rest[:, [BEFORE, AFTER]].mean(axis=1)
        says = np.where(self.limbs.cover(STEPS * 1.0, margin=-1.5).any(axis=0), _LIMB_SAY, 1)
        roots = np.sqrt(says) / (abs(mean - bases[:, None]) ** 2 + _FRAME_REACH**2)
        return _homogeneous(self.rest) @ np.linalg.pinv(roots[..., None] * _homogeneous(mean)) * roots[:, None]


def heights(cuts: Array) -> Floats:
    """How far the tips of limbs with (..., 3) cuts are from their bases."""
    return abs(_directions(cuts))


def _directions(corners: Array) -> Array:
    return corners[..., TIP] - (corners[..., BEFORE] + corners[..., AFTER]) / 2


def _leans(outlines: Array, mean: Array) -> Array:
    """(n,): the turn that lays most of the mean on each outline. What has moved gets less say in each round."""
    says = np.ones(outlines.shape)
    for _ in range(_LEAN_ROUNDS):
        says /= says.sum(axis=1, keepdims=True)
        own, usual = (points - (says * points).sum(axis=1, keepdims=True) for points in (outlines, mean))
        factors = (says * own * usual.conj()).sum(axis=1) / (says * abs(usual) ** 2).sum(axis=1)
        says = 1 / (abs(own - factors[:, None] * usual) ** 2 + _STILL**2)
    return np.exp(1j * np.angle(factors))


def _homogeneous(points: Array) -> Floats:
    return np.stack([points.real, points.imag, np.ones(points.shape)], axis=-1)
