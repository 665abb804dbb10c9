"""Learning the hand's looks from examples."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import linalg

from diskel.core.arrays import Floats
from diskel.errors import InputError
from diskel.puppet.appearance.augmentation import Augmenter
from diskel.puppet.appearance.colors import learn_colors
from diskel.puppet.appearance.scoring import Appearance
from diskel.puppet.appearance.surroundings import Surroundings, surroundings_of
from diskel.puppet.appearance.windows import window_of
from diskel.puppet.eigenspace.eigenimages import Eigenimages
from diskel.puppet.eigenspace.radial_basis import RadialBasis
from diskel.puppet.frames import as_rgb
from diskel.puppet.training_set import PATCH_BOX, TrainingSet, spread_out

_COMPONENTS = 96
_GAUSSIANS = 1000
_WIDTH = 1.0  # of a Gaussian, in units of the hands' spread

_NEAR_WINDOWS = 800
_WIDE_WINDOWS = 2000
_OTHER_WINDOWS = 600  # in each round
_IMPOSTORS = 6  # in each region
_EIGENIMAGE_WINDOWS = 1000
_KEPT_WINDOWS = 200  # of the examples themselves, by which a box is recognised

# Standard deviations of x and y in box sides, and of the log of the zoom.
_NEAR_MISS = (0.02, 0.02, 0.06)
_WIDE_MISS = (0.06, 0.06, 0.12)
_TOLERANCE = (0.15, 0.15, 0.4)  # likeness falls off as a Gaussian of the miss

_RIDGE = 1e-3


def learn_appearance(examples: TrainingSet) -> Appearance:
    """Learn to tell the hand from everything else. The same examples give the same result."""
    if not np.ptp(examples.crops, axis=(1, 2)).any():
        raise InputError("every example is of one plain colour: the boxes must be on the hand")
    colors = learn_colors(examples)
    augmenter = Augmenter(examples, colors)
    rng = augmenter.rng
    spreads = np.repeat([_NEAR_MISS, _WIDE_MISS], [_NEAR_WINDOWS, _WIDE_WINDOWS], axis=0)
    misses = rng.normal(0, spreads)
    views = (augmenter.view(index % len(examples.patches), miss, warped=True) for index, miss in enumerate(misses))
    hands = np.array([window_of(patch, colors, box) for patch, box in views])
    surroundings = [*surroundings_of(examples, colors, augmenter)]
    pattern, others = _learn_pattern(hands[:_NEAR_WINDOWS], surroundings, rng)

    eigenimages = Eigenimages.fit(rng.choice(hands, _EIGENIMAGE_WINDOWS, replace=False), _COMPONENTS)
    on_hand, elsewhere = eigenimages.project(hands), eigenimages.project(others)
    width = _WIDTH * float(np.sqrt(eigenimages.variances.sum()))
    basis = RadialBasis.at(rng.choice(np.concatenate([on_hand, elsewhere]), _GAUSSIANS, replace=False), width)
    closeness = np.exp(-0.5 * np.square(misses / _TOLERANCE).sum(axis=1))

    def likeness(elsewhere: Floats) -> Floats:
        return basis.fit(np.concatenate([on_hand, elsewhere]), np.pad(closeness, (0, len(elsewhere))))

    shown = np.array(
        [window_of(as_rgb(patch), colors, PATCH_BOX).ravel() for patch in spread_out(examples.patches, _KEPT_WINDOWS)]
    )
    appearance = Appearance(colors, pattern, eigenimages, basis, likeness(elsewhere), basis.fit(on_hand, misses), shown)
    impostors = [impostor for each in surroundings for impostor in _impostors(appearance, each)]
    return replace(appearance, likeness=likeness(np.vstack([elsewhere, *impostors])))


def _learn_pattern(hands: Floats, surroundings: list[Surroundings], rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Tell hands from random other boxes, and then from those that still look most like hands, such as the arm."""
    count = _OTHER_WINDOWS // len(surroundings)
    others = np.concatenate([each.region.windows(each.random_places(count, rng)) for each in surroundings])
    pattern = _discriminant(hands, others)
    others = np.concatenate([others, *(each.region.windows(each.peaks(pattern, count)) for each in surroundings)])
    return _discriminant(hands, others), others


def _impostors(appearance: Appearance, surroundings: Surroundings) -> Iterator[Floats]:
    """The coefficients of boxes on which a search would come to rest, away from the hand."""
    for place in surroundings.peaks(appearance.pattern, _IMPOSTORS):
        start = appearance.candidate(surroundings.picture, surroundings.region.box(*place))
        end = appearance.refined(surroundings.picture, start, start.box.size, steps=3)
        if surroundings.is_clear(end.box.x, end.box.y):
            yield end.coefficients


def _discriminant(hands: Floats, others: Floats) -> Floats:
    hand, other = hands.mean(axis=0), others.mean(axis=0)
    deviations = np.concatenate([hands - hand, others - other]).reshape(-1, hand.size)
    covariance = deviations.T @ deviations / len(deviations)
    covariance[np.diag_indices_from(covariance)] += _RIDGE
    factor = linalg.cho_factor(covariance, overwrite_a=True)
    return linalg.cho_solve(factor, (hand - other).ravel()).reshape(hand.shape)
