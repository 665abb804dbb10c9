"""From a photo to a close-up of the hand and its silhouette."""

from collections.abc import Iterator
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
_LARGEST_PINHOLE = 0.005  # of the hand's area
_PLAIN_GROUND = 0.2
_SMOOTHING = 0.8
# The shades that pass for ground, and the share of the hand's contrast at which its outline is drawn. Allowing for
# shadows also hides a hand of the ground's own hue, and a hand that is partly like its ground needs a low share.
_WAYS = ((SHADOWED, 0.5), (EVEN, 0.5), (EVEN, 0.15), (SHADOWED, 0.2))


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


def close_ups(photo: Image.Image, mask: Image.Image | None, box: Box) -> Iterator[CloseUp]:
    """Guesses at the hand in a box of a photo, likeliest first: what a mask covers, or the largest thing that stands out."""
    if mask is not None:
        if window := _window(_resampled(mask, box, _OVERVIEW_SIDE)[0] > 127, box):
            colors, cover = (_resampled(each, window, _CLOSE_UP_SIDE) for each in (photo, mask))
            yield from _without_arm(colors, cover[0] / 255, window)
        return
    overview = _resampled(photo, box, _OVERVIEW_SIDE)
    for shades, share in _WAYS:
        ground = Ground.fit(overview, shades)
        contrast = ground.contrast(overview)
        threshold = ground.threshold(contrast, share)
        if window := _window(contrast > threshold, box):
            colors = _resampled(photo, window, _CLOSE_UP_SIDE)
            corner, far_corner = np.reshape(box, (2, 2))
            part = 2 * (np.reshape(window, (2, 2)) - corner) / (far_corner - corner) - 1
            contrast = ground.contrast(colors, tuple(part.ravel().tolist()))
            yield from _without_arm(colors, np.minimum(contrast / (2 * threshold), 1), window)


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


def _without_arm(colors: Floats, cover: Floats, box: Box) -> Iterator[CloseUp]:
    cover = ndimage.gaussian_filter(cover, _SMOOTHING, mode="nearest", truncate=2.5)
    whole = _without_false_holes(largest_piece(cover > 0.5), cover)
    forearm = forearm_of(whole)
    # What looks like an arm may be fingers pressed together.
    for hand in [largest_piece(whole & ~forearm), whole] if forearm.any() else [whole]:
        if hand.sum() >= _LEAST_AREA:
            yield CloseUp(colors, np.where(hand == (cover > 0.5), cover, hand), box)


def _without_false_holes(piece: Booleans, cover: Floats) -> Booleans:
    """Fill holes that are tiny, or that are mere shadows or highlights: too little of them is plainly ground."""
    gaps, count = ndimage.label(np.pad(~piece, 1, constant_values=True))
    if count == 1:
        return piece
    gaps = gaps[1:-1, 1:-1]
    is_false = np.bincount(gaps[cover < _PLAIN_GROUND], minlength=count + 1) < _LARGEST_PINHOLE * piece.sum()
    is_false[1] = False  # all around the hand
    return piece | is_false[gaps]
