"""Examples varied to stand for the poses, light and grounds that were not shown."""

import numpy as np
from PIL import Image

from diskel.core.arrays import Array, Floats
from diskel.puppet.appearance.colors import hand_chance
from diskel.puppet.clutter import clutter
from diskel.puppet.frames import Box, as_rgb
from diskel.puppet.training_set import PATCH_BOX, PATCH_SIDE, TrainingSet

_SEED = 0
_GROUNDS = 12
_GROUND_SIDE = 160
_GROUND_ZOOM = 8
_PALETTE = 100
_HAND_COLORED = 0.2  # the share of a made-up ground's shapes
_REGROUNDED = 0.4  # the share of views
_CUT_OFF = 0.1  # the share that run past the edge of a frame
_SURELY_GROUND = 0.3  # chance of being hand

# Standard deviations, but for the tilt, which is the largest.
_TURN_RADIANS = 0.3
_TILT_RADIANS = 1.3
_EXPOSURE = 0.2
_TINT = 0.03

_OFFSETS = np.indices((PATCH_SIDE, PATCH_SIDE))[::-1].reshape(2, -1) - PATCH_BOX.x


class Augmenter:
    """A seeded source of views of the examples.

    Attributes
    ----------
    grounds : list of array
        Made-up clutter, from fine to coarse, some of it in the hand's colours.
    """

    def __init__(self, examples: TrainingSet, colors: Floats) -> None:
        self.rng = np.random.default_rng(_SEED)
        self._patches, self._colors = examples.patches, colors
        self.grounds = [self._made_up_ground(zoom) for zoom in np.geomspace(1, _GROUND_ZOOM, _GROUNDS)]

    def view(self, pick: int, miss: Floats, warped: bool) -> tuple[Array, Box]:
        """An example varied, and a box that misses the hand by x and y in box sides, and by the log of a zoom."""
        patch = self._warped(self._patches[pick]) if warped else self._patches[pick]
        if self.rng.uniform() < _REGROUNDED:
            patch = self._regrounded(patch)
        size = PATCH_BOX.size / np.exp(miss[2])
        return self.relit(patch), Box(PATCH_BOX.x - miss[0] * size, PATCH_BOX.y - miss[1] * size, size)

    def _made_up_ground(self, zoom: float) -> Array:
        rng, size, middle = self.rng, (_GROUND_SIDE, _GROUND_SIDE), PATCH_SIDE // 2
        palette = rng.choice(clutter((32, 32), rng).reshape(-1, 3), _PALETTE)
        count = round(_HAND_COLORED * _PALETTE)
        palette[:count] = rng.choice(self._patches[:, middle, middle], count)
        part = (0, 0, _GROUND_SIDE / zoom, _GROUND_SIDE / zoom)
        return np.asarray(Image.fromarray(clutter(size, rng, palette)).resize(size, box=part))

    def _regrounded(self, patch: Array) -> Array:
        top, left = self.rng.integers(_GROUND_SIDE - PATCH_SIDE, size=2)
        ground = self.grounds[self.rng.integers(_GROUNDS)][top : top + PATCH_SIDE, left : left + PATCH_SIDE]
        return np.where(hand_chance(patch, self._colors)[..., None] < _SURELY_GROUND, ground, patch)

    def relit(self, patch: Array) -> Array:
        """A picture under slightly different light."""
        gains = np.exp(self.rng.normal(0, _EXPOSURE) + self.rng.normal(0, _TINT, 3))
        lit = patch.reshape(len(patch), -1) * np.tile(gains.astype(np.float32), patch.shape[1])
        return as_rgb(np.minimum(lit + 0.5, 255).astype(np.uint8).reshape(patch.shape))

    def _warped(self, patch: Array) -> Array:
        """The patch turned a little, foreshortened as a flat hand is when it tilts, and at times cut off."""
        turn, heading = self.rng.normal(0, _TURN_RADIANS), self.rng.uniform(0, np.pi)
        across = np.array([np.cos(heading), np.sin(heading)])
        widening = 1 / np.cos(_TILT_RADIANS * self.rng.uniform()) - 1
        rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        matrix = (np.eye(2) + widening * np.outer(across, across)) @ rotation
        matrix /= np.sqrt(1 + widening)  # the area stays, or sizes would be learned too large
        offsets = _OFFSETS
        if self.rng.uniform() < _CUT_OFF:
            limits = self.rng.permutation([self.rng.uniform(0.1, 0.4) * PATCH_BOX.size, np.inf, np.inf, np.inf])
            offsets = offsets.clip(-limits[:2, None], limits[2:, None])
        xs, ys = (matrix @ offsets + PATCH_SIDE / 2).clip(0, PATCH_SIDE - 1).astype(int)
        return patch.reshape(-1, 3).take(ys * PATCH_SIDE + xs, axis=0).reshape(patch.shape)
