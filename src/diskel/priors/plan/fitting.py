"""Bringing examples into one atlas, without labels."""

from typing import NamedTuple

import numpy as np

from diskel.core.arrays import Array, Booleans, Floats
from diskel.priors.plan.alignment import align, guess, residuals, spectra
from diskel.priors.plan.atlas import SAME_TURN, Atlas, Placement
from diskel.priors.plan.contours import GAUGE, POINTS, POSITION, STEPS, follow, invert, oriented

_SURVEYED = 32  # examples that settle what holds for all: where to start, which way is up, and symmetry
_UPRIGHT_SHARE = 0.85
# What the median example of a symmetric kind may lose, in log cost, by being mirrored: by chance, over the root of
# their number; and if the sides are as thick as one another, and so differ only in pose.
_CHANCE_LOSS, _POSE_LOSS = 0.9, 0.8
_FEWEST_FOR_CHANCE = 10
_SAME_THICKNESS = 0.025
_FARTHEST_REGULAR = 3.0  # interquartile ranges of log cost over the median
_NEAREST_IRREGULAR = 0.8  # in log cost over the median


class Fit(NamedTuple):
    """What the examples of a kind have in common."""

    atlas: Atlas  # without the examples that are unlike the rest
    upright: bool  # whether they agree on which way is up
    symmetric: bool


def fit_atlas(traits: Array, mirror: bool, other_hand: bool = False) -> Fit:
    """Grow an atlas from a central example, nearest first. Then place each example again, by all the others.

    The (n, 3, POINTS) traits are shuffled. The plan faces as most do or, with `other_hand`, the other way.
    """
    first = _starting_example(traits[:_SURVEYED], mirror)
    atlas = _grow(traits[:_SURVEYED], first, mirror, upright=True)
    upright = bool(np.mean(abs(np.angle(atlas.turns)) < SAME_TURN) >= _UPRIGHT_SHARE)
    if len(traits) > _SURVEYED or not upright:
        atlas = _grow(traits, first, mirror, upright)
    atlas = _tied_to_mean(_tied_to_mean(atlas))
    if mirror and (atlas.mirrored.mean() > 0.5) != other_hand:
        atlas = _mirror_image(traits, atlas)

    mean = _mean_atlas(atlas)
    reflection = mean.read(oriented(mean.traits[0], True, 1), may_mirror=False, upright=True)
    twins = _reflected(traits, atlas, reflection)
    symmetric = mirror and _sides_alike(mean, reflection, atlas, twins)
    if len(traits) > 1:
        atlas = _placed_by_others(
            traits, atlas.joined(twins) if symmetric else atlas, mirror and not symmetric, upright
        )
    return Fit(atlas.joined(_reflected(traits, atlas, reflection)) if symmetric else atlas, upright, symmetric)


def _starting_example(traits: Array, mirror: bool) -> int:
    """Of the central half, the one with the longest outline: it shows most limbs, so it leaves none unnumbered."""
    distances = [np.sqrt(_rough_squares(one, traits, mirror).clip(0)).sum().round(3) for one in traits]
    central = np.argsort(distances, kind="stable")[: max(2, len(traits) // 2)]
    return int(central[abs(np.diff(traits[central, POSITION])).sum(axis=1).argmax()])


def _rough_squares(contour: Array, others: Array, mirror: bool) -> Floats:
    sides = (spectra(oriented(contour, side, 1)) for side in (False, True)[: 1 + mirror])
    return np.min([guess(side, spectra(others)).squares.min(axis=1) for side in sides], axis=0)


def _grow(traits: Array, first: int, mirror: bool, upright: bool) -> Atlas:
    count, squares = len(traits), _rough_squares(traits[first], traits, mirror)
    squares[first] = -np.inf
    order = np.argsort(squares, kind="stable")
    atlas = Atlas.of(traits, np.tile(STEPS * 1.0, (count, 1)), order, np.zeros(count, bool), np.ones(count, complex))
    for row in range(1, count):
        found = atlas.take(slice(row)).read(traits[order[row]], mirror, upright)
        atlas.traits[row], atlas.spectra[row], atlas.places[row] = found.traits, spectra(found.traits), found.places
        atlas.mirrored[row], atlas.turns[row] = found.mirrored, found.turn
    lean = np.angle(atlas.turns[abs(np.angle(atlas.turns)) < SAME_TURN].sum())  # of the first example
    return Atlas.of(traits, atlas.places, order, atlas.mirrored, atlas.turns * np.exp(-1j * lean))


def _placed_by_others(traits: Array, atlas: Atlas, may_mirror: bool, upright: bool) -> Atlas:
    found = [atlas.take(atlas.examples != k).read(own, may_mirror, upright) for k, own in enumerate(traits)]
    mirrored, turns, _, places, neighbours = zip(*found, strict=True)
    placed = Atlas.of(traits, np.array(places), np.arange(len(traits)), np.array(mirrored), np.array(turns))
    return placed.take(_regular(np.log([nearest.costs[:3].mean() for nearest in neighbours])))


def _regular(costs: Floats) -> Booleans:
    lower, median, upper = np.quantile(costs, [0.25, 0.5, 0.75])
    return costs <= median + max(_NEAREST_IRREGULAR, _FARTHEST_REGULAR * (upper - lower))


def _mean_atlas(atlas: Atlas) -> Atlas:
    """An atlas of one contour: the mean traits at each point of the plan."""
    where = np.rint(invert(atlas.places, STEPS)).astype(int)[:, None] % POINTS
    mean = np.take_along_axis(atlas.traits, where, axis=2).mean(axis=0, keepdims=True)
    return Atlas.of(mean, STEPS[None] * 1.0, np.zeros(1, int), np.zeros(1, bool), np.ones(1, complex))


def _on_mean(mean: Atlas, atlas: Atlas) -> tuple[Floats, Floats]:
    """Where each point of the mean lies round each contour, and at what cost."""
    shifts = (invert(atlas.places, STEPS) - STEPS).mean(axis=1)
    found = align(mean.traits[0], atlas.traits, np.arange(atlas.size), shifts, np.ones(atlas.size))
    return found.places, found.costs


def _tied_to_mean(atlas: Atlas) -> Atlas:
    """Number each contour by the mean alone, which undoes what has slipped from neighbour to neighbour.

    The plan's points are then spaced as evenly as they can be on all contours at once.
    """
    found = _on_mean(_mean_atlas(atlas), atlas)[0]
    spacing = np.tile((found - found[:, :1]).mean(axis=0), (atlas.size, 1))
    return atlas._replace(places=follow(spacing, invert(found, STEPS)))


def _mirror_image(traits: Array, atlas: Atlas) -> Atlas:
    places = -follow(atlas.places, np.tile(-1.0 * STEPS, (atlas.size, 1)))
    return Atlas.of(traits, places, atlas.examples, ~atlas.mirrored, atlas.turns.conj())


def _reflected(traits: Array, atlas: Atlas, reflection: Placement) -> Atlas:
    """The mirror images of an atlas's contours, in the same plan. `reflection` is that of the mean."""
    image = _mirror_image(traits, atlas)
    places = follow(np.tile(reflection.places, (atlas.size, 1)), image.places)
    return Atlas.of(traits, places, image.examples, image.mirrored, image.turns * reflection.turn)


def _sides_alike(mean: Atlas, reflection: Placement, atlas: Atlas, twins: Atlas) -> bool:
    """Each example was read on its better side, so even those of a symmetric kind fit worse when they are mirrored."""
    surveyed = atlas.examples < _SURVEYED
    own, other = (_on_mean(mean, side.take(surveyed))[1] for side in (atlas, twins))
    loss = np.median(np.log(other / own))
    if abs(residuals(reflection.traits, reflection.neighbours)[0, GAUGE].real).mean() < _SAME_THICKNESS:
        return bool(loss < _POSE_LOSS)
    return bool(loss < _CHANCE_LOSS / np.sqrt(max(len(own), _FEWEST_FOR_CHANCE)))
