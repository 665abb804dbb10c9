"""Bringing examples into one atlas, without labels."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats
from diskel.priors.plan.atlas import SAME_TURN, Atlas, Placements
from diskel.priors.plan.boundaries import GAUGE, POSITION, STEPS, follow, invert, nearest_points, oriented
from diskel.priors.plan.warps import Starts, rough_squares, spectra, warp_examples

_SURVEYED = 32  # examples that settle what holds for all: where to start, which way is up, and symmetry
_ADDED_SINGLY, _ADDED_TOGETHER = 256, 64  # a large atlas hardly changes with one more example
_UPRIGHT_SHARE = 0.85
# What the median example of a symmetric kind may lose, in log cost, by being mirrored: by chance, over the root of
# their number; and if the sides are as thick as one another, and so differ only in pose.
_CHANCE_LOSS, _POSE_LOSS = 0.9, 0.8
_VERY_FEW, _ENOUGH_EXAMPLES = 4, 10
_SAME_THICKNESS = 0.025
_FARTHEST_REGULAR = 3.0  # interquartile ranges of log cost over the median
_NEAREST_IRREGULAR = 0.8  # in log cost over the median


class Registration(NamedTuple):
    """What the examples of a kind have in common."""

    atlas: Atlas  # without the examples that are unlike the rest
    upright: bool  # whether they agree on which way is up
    symmetric: bool


def register(traits: Array, mirror: bool, n_jobs: int | None, other_hand: bool = False) -> Registration:
    """Grow an atlas from a central example, nearest first. Then place each example again, by all the others.

    The (n, 3, POINTS) traits are shuffled. The plan faces as most do or, with `other_hand`, the other way.
    """
    first = _starting_example(traits[:_SURVEYED], mirror)
    atlas = _grow(traits[:_SURVEYED], first, mirror, True, n_jobs)
    upright = bool(np.mean(abs(np.angle(atlas.turns)) < SAME_TURN) >= _UPRIGHT_SHARE)
    if len(traits) > _SURVEYED or not upright:
        atlas = _grow(traits, first, mirror, upright, n_jobs)
    atlas = _tied_to_mean(_tied_to_mean(atlas))
    if mirror and (atlas.mirrored.mean() > 0.5) != other_hand:
        atlas = _mirror_image(traits, atlas)

    mean = _mean_atlas(atlas)
    reflection = mean.place(oriented(mean.traits, True, 1), may_mirror=False, upright=True)
    twins = _reflected(traits, atlas, reflection)
    symmetric = mirror and _sides_alike(mean, reflection, atlas, twins)
    if len(traits) > 1:
        voters = atlas.joined(twins) if symmetric else atlas
        atlas = _placed_by_others(traits, voters, mirror and not symmetric, upright, n_jobs)
    return Registration(atlas.joined(_reflected(traits, atlas, reflection)) if symmetric else atlas, upright, symmetric)


def _starting_example(traits: Array, mirror: bool) -> int:
    """Of the central half, the one with the longest outline: it shows most limbs, so it leaves none unnumbered."""
    coarse = spectra(traits)
    distances = [np.sqrt(_on_better_side(one, coarse, mirror).clip(0)).sum().round(3) for one in traits]
    central = np.argsort(distances, kind="stable")[: max(2, len(traits) // 2)]
    return int(central[abs(np.diff(traits[central, POSITION])).sum(axis=1).argmax()])


def _on_better_side(traits: Array, others: Array, mirror: bool) -> Floats:
    return np.min([rough_squares(oriented(traits, side, 1), others) for side in (False, True)[: 1 + mirror]], axis=0)


def _grow(traits: Array, first: int, mirror: bool, upright: bool, n_jobs: int | None) -> Atlas:
    count, squares = len(traits), _on_better_side(traits[first], spectra(traits), mirror)
    squares[first] = -np.inf
    order = np.argsort(squares, kind="stable")
    atlas = Atlas.of(traits, np.tile(STEPS * 1.0, (count, 1)), order, np.zeros(count, bool), np.ones(count, complex))
    starts = [*range(1, min(count, _ADDED_SINGLY)), *range(_ADDED_SINGLY, count, _ADDED_TOGETHER)]
    for start, end in pairwise([*starts, count]):
        new = slice(start, end)
        found = atlas.take(slice(start)).place_all(traits[order[new]], mirror, upright, n_jobs)
        atlas.traits[new], atlas.spectra[new], atlas.places[new] = found.traits, spectra(found.traits), found.places
        atlas.mirrored[new], atlas.turns[new] = found.mirrored, found.turns
    lean = np.angle(atlas.turns[abs(np.angle(atlas.turns)) < SAME_TURN].sum())  # of the first example
    return Atlas.of(traits, atlas.places, order, atlas.mirrored, atlas.turns * np.exp(-1j * lean))


def _placed_by_others(traits: Array, atlas: Atlas, may_mirror: bool, upright: bool, n_jobs: int | None) -> Atlas:
    examples = np.arange(len(traits))
    found = atlas.place_all(traits, may_mirror, upright, n_jobs, barred=examples[:, None] == atlas.examples)
    placed = Atlas.of(traits, found.places, examples, found.mirrored, found.turns)
    return placed.take(_regular(np.log(found.mean_costs(3))))


def _regular(costs: Floats) -> Booleans:
    lower, median, upper = np.quantile(costs, [0.25, 0.5, 0.75])
    return costs <= median + max(_NEAREST_IRREGULAR, _FARTHEST_REGULAR * (upper - lower))


def _mean_atlas(atlas: Atlas) -> Atlas:
    """An atlas of one boundary: the mean traits at each point of the plan."""
    where = nearest_points(invert(atlas.places, STEPS))[:, None]
    mean = np.take_along_axis(atlas.traits, where, axis=2).mean(axis=0, keepdims=True)
    return Atlas.of(mean, STEPS[None] * 1.0, np.zeros(1, int), np.zeros(1, bool), np.ones(1, complex))


def _on_mean(mean: Atlas, atlas: Atlas) -> tuple[Floats, Floats]:
    """Where each point of the mean lies round each boundary, and at what cost."""
    shifts, ones = (invert(atlas.places, STEPS) - STEPS).mean(axis=1)[None], np.ones((1, atlas.size))
    found = warp_examples(mean.traits, atlas.traits, Starts(np.arange(atlas.size)[None], shifts, ones, ones > 0))
    return found.places[0], found.costs[0]


def _tied_to_mean(atlas: Atlas) -> Atlas:
    """Number each boundary by the mean alone, which undoes what has slipped from neighbour to neighbour.

    The plan's points are then spaced as evenly as they can be on all boundaries at once.
    """
    found = _on_mean(_mean_atlas(atlas), atlas)[0]
    spacing = np.tile((found - found[:, :1]).mean(axis=0), (atlas.size, 1))
    return atlas._replace(places=follow(spacing, invert(found, STEPS)))


def _mirror_image(traits: Array, atlas: Atlas) -> Atlas:
    places = -follow(atlas.places, np.tile(-1.0 * STEPS, (atlas.size, 1)))
    return Atlas.of(traits, places, atlas.examples, ~atlas.mirrored, atlas.turns.conj())


def _reflected(traits: Array, atlas: Atlas, reflection: Placements) -> Atlas:
    """The mirror images of an atlas's boundaries, in the same plan. `reflection` is that of the mean."""
    image = _mirror_image(traits, atlas)
    places = follow(np.tile(reflection.places, (atlas.size, 1)), image.places)
    return Atlas.of(traits, places, image.examples, image.mirrored, image.turns * reflection.turns)


def _sides_alike(mean: Atlas, reflection: Placements, atlas: Atlas, twins: Atlas) -> bool:
    """Each example was placed on its better side, so even those of a symmetric kind fit worse once mirrored."""
    surveyed = atlas.examples < _SURVEYED
    own, other = (_on_mean(mean, side.take(surveyed))[1] for side in (atlas, twins))
    loss = np.median(np.log(other / own))
    differences = reflection.traits[0] - mean.neighbors(reflection.traits).matched_traits()[0, 0]
    if abs(differences[GAUGE].real).mean() < _SAME_THICKNESS:
        # Each of a few examples is much of the mean, and so fits it all the better unmirrored.
        return bool(loss < _POSE_LOSS * np.sqrt(_ENOUGH_EXAMPLES / np.clip(len(own), _VERY_FEW, _ENOUGH_EXAMPLES)))
    return bool(loss < _CHANCE_LOSS / np.sqrt(max(len(own), _ENOUGH_EXAMPLES)))
