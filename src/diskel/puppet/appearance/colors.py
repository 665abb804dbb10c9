"""Which colours are the hand's. They are learned from the examples, so any skin, glove or toy will do."""

import numpy as np
from scipy import ndimage

from diskel.core.arrays import Array, Floats, Integers
from diskel.puppet.appearance import _pixels
from diskel.puppet.training_set import PATCH_BOX, PATCH_SIDE, TrainingSet, spread_out

_SHAPE = (_pixels.LEVELS, _pixels.TINTS, _pixels.TINTS)
_GREY = _pixels.TINTS // 2
_MOST_PATCHES = 100
_CORE = 0.15  # of the box's side: the spread about its centre within which most pixels are hand
_RIM = 0.45
_BLUR = (1.2, 0.8, 0.8)  # bins
_OTHER_LIGHT_BLUR = (3.0, 3.0, 2.0)
_OTHER_LIGHT_SHARE = 0.3
_UNSEEN_SHARE = 0.1
_ROUNDS = 3


def learn_colors(examples: TrainingSet) -> Floats:
    """For each bin of colour, the chance that a pixel of it is hand.

    Nobody outlines the hand. Its colours are those that are commoner in the middle of the boxes than around them.
    """
    bins = _bins(spread_out(examples.patches, _MOST_PATCHES))
    radii = np.hypot(*(np.indices((PATCH_SIDE, PATCH_SIDE)) - PATCH_BOX.x)) / PATCH_BOX.size
    core, rim = np.exp(-0.5 * (radii / _CORE) ** 2), radii > _RIM
    around = [bins[:, rim], *([_bins(examples.scenes)] if len(examples.scenes) else [])]
    core_counts = _shares(bins, np.broadcast_to(core, bins.shape).ravel())
    around_counts = np.mean([_shares(each) for each in around], axis=0)
    chance = np.full(_SHAPE, 0.5)
    for _ in range(_ROUNDS):
        # The core shows some ground, and the rim shows the arm: each round discounts them further.
        hand = _blurred(core_counts * chance, _BLUR)
        hand += _OTHER_LIGHT_SHARE * (_blurred(hand, _OTHER_LIGHT_BLUR) - hand)
        ground = _blurred(around_counts * (1 - chance), _BLUR) + _UNSEEN_SHARE / chance.size
        chance = hand / (hand + ground)
    if not np.ptp(examples.patches, axis=-1).any():  # Grey examples say nothing about tints.
        chance[:] = chance[:, _GREY, _GREY, None, None]
    return chance.astype(np.float32).ravel()


def hand_chance(pictures: Array, colors: Floats) -> Floats:
    """The chance that each pixel is hand."""
    return colors.take(_bins(pictures))


def _bins(pictures: Array) -> Integers:
    bins = np.empty(pictures.shape[:-1], np.int32)
    _pixels.bin_colors(np.ascontiguousarray(pictures, np.float32).reshape(-1, 3), bins.ravel())
    return bins


def _shares(bins: Integers, weights: Floats | None = None) -> Floats:
    counts = np.bincount(bins.ravel(), weights, np.prod(_SHAPE))
    return counts.reshape(_SHAPE) / counts.sum()


def _blurred(counts: Floats, spread: tuple[float, float, float]) -> Floats:
    return ndimage.gaussian_filter(counts / counts.sum(), spread)
