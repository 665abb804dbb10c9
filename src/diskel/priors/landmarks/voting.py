"""Finding landmarks on a shape, by the votes of the marked examples that are most like it."""

from typing import NamedTuple

import numpy as np
import scipy
import shapely

from diskel.core.arrays import Array, Floats, as_complex, as_points
from diskel.errors import InputError
from diskel.matching import Comparison, Descriptions, carry, describe_all
from diskel.priors.examples import Examples
from diskel.priors.plan.atlas import Atlas
from diskel.priors.plan.body import BodyPlan
from diskel.priors.plan.boundaries import POSITION, Boundaries, values_at
from diskel.priors.plan.rows import take
from diskel.priors.plan.warps import Warps, spectra

_SCALE = 100.0  # pixels to a radius, for describing boundaries
_MATCHING = Comparison(mirror=False, max_turn=30)
_MATCHED = 16  # of the examples that `match` aligns, so many vote
_SHARPNESS = 6  # an example's weight falls by this power of its cost
_AGREEMENT = 0.3  # radii: the spread of a cluster of votes
_ROUNDS = 4


class _Ballot(NamedTuple):
    """Where k examples put their landmarks on a shape."""

    votes: Array  # (k, landmarks)
    costs: Floats  # (k,): of aligning each


class Landmarker(NamedTuple):
    """The m marked examples, as they lie in the plan."""

    atlas: Atlas
    rounder_atlas: Atlas
    descriptions: Descriptions
    marks: Array  # (m, landmarks) in the plan's frame

    @staticmethod
    def of(plan: BodyPlan, examples: Examples, descriptions: Descriptions | None) -> "Landmarker":
        """`descriptions` are from `describe_marked`. In a symmetric kind, left and right change names in the mirror."""
        atlas = _marked(plan, examples)
        if not atlas.size:
            raise InputError("every example that has landmarks was set aside as unlike the rest; mark a typical one")
        marks = examples.bodies(atlas).from_pixels(examples.marks[atlas.examples])
        if plan.symmetric:
            given, images = (marks[atlas.mirrored == side].mean(axis=0) for side in (False, True))
            partners = scipy.optimize.linear_sum_assignment(abs(given[:, None] - images) ** 2)[1]
            marks[atlas.mirrored] = marks[atlas.mirrored][:, partners]
        traits = _rounder(atlas.traits)
        rounder = atlas._replace(traits=traits, spectra=spectra(traits))
        return Landmarker(atlas, rounder, descriptions or _described(atlas.traits), marks)

    def find(self, traits: Array) -> Array:
        """(landmarks,) on a boundary that lies as the plan does: where the nearest marked examples carry their own.

        They vote as the plan aligns them, again with stoutness discounted, and as `match` aligns them, since those go
        wrong in different places.
        """
        ballots = [
            self._warped(traits, self.atlas.neighbors(traits[None])),
            self._warped(traits, self.rounder_atlas.neighbors(_rounder(traits[None]))),
            self._matched(traits),
        ]
        costs = np.concatenate([ballot.costs / ballot.costs.min() for ballot in ballots])
        return _densest(np.concatenate([ballot.votes for ballot in ballots]), costs**-_SHARPNESS)

    def _warped(self, traits: Array, neighbors: Warps) -> _Ballot:
        found = take(neighbors, np.isfinite(neighbors.costs))
        rings = values_at(self.atlas.traits[found.examples, POSITION], found.places)
        return _Ballot(_carried(rings, traits[POSITION], self.marks[found.examples]), found.costs)

    def _matched(self, traits: Array) -> _Ballot:
        query, count = _described(traits[None]), self.atlas.size
        pairs = np.column_stack([np.full(count, count), np.arange(count)])
        found = _MATCHING.correspond(Descriptions.join([self.descriptions, query]), pairs)
        nearest = np.argsort(found.distances, kind="stable")[:_MATCHED]
        rings, outline = as_complex(found.points[nearest]) / _SCALE, as_complex(query.outlines[0, ::2]) / _SCALE
        return _Ballot(_carried(rings, outline, self.marks[nearest]), found.distances[nearest] + 1e-3)


def describe_marked(plan: BodyPlan, examples: Examples, n_jobs: int | None) -> Descriptions | None:
    """The part of a `Landmarker` that takes long enough to be worth saving. None if no example is marked."""
    atlas = _marked(plan, examples)
    return _described(atlas.traits, n_jobs) if atlas.size else None


def _marked(plan: BodyPlan, examples: Examples) -> Atlas:
    return plan.atlas.take(np.flatnonzero(np.isfinite(examples.marks[plan.atlas.examples]).any(axis=1)))


def _described(traits: Array, n_jobs: int | None = 1) -> Descriptions:
    return describe_all([*shapely.polygons(as_points(_SCALE * traits[:, POSITION]))], n_jobs)


def _rounder(traits: Array) -> Array:
    """The same points of (n, 3, POINTS) boundaries, squeezed along the long axis halfway toward a round shape."""
    points = traits[:, POSITION] - traits[:, POSITION].mean(axis=1, keepdims=True)
    moment = (points**2).sum(axis=1, keepdims=True) / (abs(points) ** 2).sum(axis=1, keepdims=True)
    squeeze = np.tanh(np.arctanh(abs(moment).clip(max=0.99)) / 4) * np.exp(1j * np.angle(moment))
    return Boundaries.of(points - squeeze * points.conj()).traits


def _carried(rings: Array, outline: Array, marks: Array) -> Array:
    """(k, landmarks): the marks of k examples, as their rings take the form of one outline."""
    rings, outline, marks = (as_points(array).astype(float) for array in (rings, outline, marks))
    return as_complex(np.array([carry(ring, outline, own) for ring, own in zip(rings, marks, strict=True)]))


def _densest(votes: Array, weights: Floats) -> Array:
    """For each column of (k, landmarks) votes, the middle of its densest cluster, by mean shift from the best vote."""

    def support(middles: Array) -> Floats:
        return weights[:, None] * np.exp(-(abs(votes - middles) ** 2) / (2 * _AGREEMENT**2))

    middles = votes[support(votes[:, None]).sum(axis=1).argmax(axis=0), np.arange(votes.shape[1])]
    for _ in range(_ROUNDS):
        middles = np.average(votes, axis=0, weights=support(middles))
    return middles
