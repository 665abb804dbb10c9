"""From a photo to a close-up of the hand and its silhouette."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from diskel.arrays import Booleans, Floats
from diskel.hands.ground import EVEN, SHADOWED, Box, Ground, largest_piece
from diskel.hands.wrist import forearm_of

_OVERVIEW_SIDE = 96
_CLOSE_UP_SIDE = 128
_MARGIN = 0.06
_LEAST_SPAN = 16  # pixels of the photo
_LEAST_AREA = 30  # pixels of the overview or the close-up
_LARGEST_PINHOLE = 0.012  # of the hand's area
_SMOOTHING = 0.8


@dataclass(frozen=True)
class CloseUp:
    """A part of a photo, resampled so that the hand has a usual size.

    Attributes
    ----------
    colors : (3, height, width) array
    cover : (height, width) array
        Over a half on the hand, which here has no forearm.
    box : (left, top, right, bottom)
        The part of the photo, measured from its corner.
    """

    colors: Floats
    cover: Floats
    box: Box

    def to_photo(self, points: Floats) -> Floats:
        """Points of the close-up in the photo's pixels."""
        corner, far_corner = np.reshape(self.box, (2, 2))
        return corner + (points + 0.5) * (far_corner - corner) / self.cover.shape[::-1] - 0.5


def segment(photo: Image.Image, mask: Image.Image | None, box: Box) -> CloseUp | None:
    """The largest thing that stands out in a box of an RGB photo, or that a mask covers; nothing if there is none."""
    if mask is not None:
        window = _window(_resampled(mask, box, _OVERVIEW_SIDE)[0] > 127, box)
        if window is None:
            return None
        return _close_up(
            _resampled(photo, window, _CLOSE_UP_SIDE), _resampled(mask, window, _CLOSE_UP_SIDE)[0] / 255, window
        )
    overview = _resampled(photo, box, _OVERVIEW_SIDE)
    for shades in (SHADOWED, EVEN):
        ground = Ground.fit(overview, shades)
        contrast = ground.contrast(overview)
        threshold = ground.threshold(contrast)
        window = _window(contrast > threshold, box)
        if window is not None:
            colors = _resampled(photo, window, _CLOSE_UP_SIDE)
            corner, far_corner = np.reshape(box, (2, 2))
            part = 2 * (np.reshape(window, (2, 2)) - corner) / (far_corner - corner) - 1
            return _close_up(
                colors, np.minimum(ground.contrast(colors, tuple(part.ravel().tolist())) / (2 * threshold), 1), window
            )
    return None


def _resampled(picture: Image.Image, box: Box, longer_side: int) -> Floats:
    extent = np.subtract(box[2:], box[:2])
    width, height = np.maximum(np.rint(extent * longer_side / extent.max()), 1).astype(int).tolist()
    method = Image.Resampling.BICUBIC if extent.max() < longer_side else Image.Resampling.BILINEAR
    pixels = np.atleast_3d(np.asarray(picture.resize((width, height), method, box, reducing_gap=1.5)))
    return pixels[..., :3].transpose(2, 0, 1).astype(np.float32, order="C")


def _window(mask: Booleans, box: Box) -> Box | None:
    """The part of a box that holds the largest piece of its mask, with a margin."""
    y, x = np.nonzero(largest_piece(mask))
    if len(x) < _LEAST_AREA:
        return None
    corner, far_corner = np.reshape(box, (2, 2))
    bounds = np.array([(x.min(), y.min()), (x.max() + 1, y.max() + 1)]) * (far_corner - corner) / mask.shape[::-1]
    span = np.ptp(bounds, axis=0).max()
    if span < _LEAST_SPAN:
        return None
    left, top, right, bottom = (corner + bounds + [[-_MARGIN * span], [_MARGIN * span]]).clip(corner, far_corner).flat
    return left, top, right, bottom


def _close_up(colors: Floats, cover: Floats, box: Box) -> CloseUp | None:
    cover = ndimage.gaussian_filter(cover, _SMOOTHING, mode="nearest", truncate=2.5)
    piece = largest_piece(cover > 0.5)
    if piece.sum() < _LEAST_AREA:
        return None
    gaps = ndimage.label(~np.pad(piece, 1))[0]
    whole = piece | (np.bincount(gaps.ravel()) < _LARGEST_PINHOLE * piece.sum())[gaps[1:-1, 1:-1]]
    hand = largest_piece(whole & ~forearm_of(whole))
    return CloseUp(colors, np.where(hand == (cover > 0.5), cover, hand.astype(np.float32)), box)
