"""Boxes that are not the hand's, for training to tell it from."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from diskel.core.arrays import Array, Booleans, Floats, Integers
from diskel.core.forks import cached_property
from diskel.puppet.appearance.augmentation import Augmenter
from diskel.puppet.appearance.windows import CELLS, Region
from diskel.puppet.frames import Box
from diskel.puppet.training_set import PATCH_BOX, SCENE_BOX_SIDE, TrainingSet, spread_out

_ZOOMS = (0.65, 1, 1.4)
_PATCHES_AS_SCENES = 10
_NO_HAND = Box(np.inf, np.inf, SCENE_BOX_SIDE)
_ELSEWHERE = 0.25  # box sides from the hand's centre


@dataclass(frozen=True, eq=False)
class Surroundings:
    """A picture, the hand's box in it, and all its boxes of one size."""

    picture: Array
    hand: Box
    region: Region

    def is_clear(self, x: Floats | float, y: Floats | float) -> Booleans:
        """Whether boxes with these centres miss the hand."""
        return np.hypot(x - self.hand.x, y - self.hand.y) > _ELSEWHERE * self.hand.size

    def random_places(self, count: int, rng: np.random.Generator) -> Integers:
        """The rows and columns of some boxes that miss the hand."""
        return rng.permutation(np.argwhere(self._clear))[:count]

    def peaks(self, pattern: Floats, count: int) -> Integers:
        """The rows and columns of those that match a pattern best."""
        products = self.region.correlate(pattern, self._clear)
        peaks = np.argwhere((products == ndimage.maximum_filter(products, 3)) & self._clear)
        return peaks[products[*peaks.T].argsort()[-count:]]

    @cached_property
    def _clear(self) -> Booleans:
        xs, ys = self.region.centers()
        return self.is_clear(xs, ys[:, None])


def surroundings_of(examples: TrainingSet, colors: Floats, augmenter: Augmenter) -> Iterator[Surroundings]:
    """The filmed scenes or, failing them, the crops; and made-up clutter."""
    pictures = [*zip(examples.scenes, map(Box._make, examples.scene_boxes), strict=True)]
    pictures = pictures or [(patch, PATCH_BOX) for patch in spread_out(examples.patches, _PATCHES_AS_SCENES)]
    pictures += [(ground, _NO_HAND) for ground in augmenter.grounds]
    for (picture, hand), zoom in itertools.product(pictures, _ZOOMS):
        picture, size = augmenter.relit(picture), zoom * max(hand.size, SCENE_BOX_SIDE)
        height, width, _ = picture.shape
        rows, columns = (int(side * CELLS / size) + 1 for side in (height, width))
        yield Surroundings(
            picture, hand, Region.around(picture, colors, Box(width / 2, height / 2, size), rows, columns)
        )
