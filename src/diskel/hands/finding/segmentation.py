"""From a photo to a close-up of the hand and its silhouette."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from diskel.core.arrays import Booleans, Floats
from diskel.hands.finding.wrist import forearm_of
from diskel.hands.ground import EVEN, SHADOWED, Box, Ground, largest_piece, walled_in
from diskel.io.pictures import frame_of

_OVERVIEW_SIDE = 96
_CLOSE_UP_SIDE = 128
_WALLS_SIDE = 192
_REDUCING_GAP = 1.5
_MARGIN = 0.06
_LEAST_SPAN = 16  # pixels of the photo
_LEAST_AREA = 30  # pixels of the overview or the close-up
_LARGEST_PINHOLE = 0.005  # of the hand's area
_PLAIN_GROUND = 0.2
_SMOOTHING = 0.8
_ARM_AT_BORDER = 0.15
_CLEAR_COVER = 0.8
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
    clutter : float
        From 0, how far that part is from showing one clear thing with plain ground around it.
    """

    colors: Floats
    cover: Floats
    box: Box
    clutter: float

    def to_photo(self, points: Floats) -> Floats:
        """Points of the close-up in the photo's pixels."""
        corner, far_corner = np.reshape(self.box, (2, 2))
        return corner + (points + 0.5) * (far_corner - corner) / self.cover.shape[::-1] - 0.5


def close_ups(photo: Image.Image, mask: Image.Image | None, box: Box) -> Iterator[CloseUp]:
    """Guesses at the hand in a box of a photo, likeliest first: the largest thing in the mask, or that stands out."""
    if mask is not None:
        yield from _masked(photo, box, mask, box)
        return
    overview = _resampled(photo, box, _OVERVIEW_SIDE)
    for shades, share in _WAYS:
        ground = Ground.fit(overview, shades)
        contrast = ground.contrast(overview)
        threshold = ground.threshold(contrast, share)
        if part := _part_with(contrast > threshold, box):
            window = _within(box, part)
            colors = _resampled(photo, window, _CLOSE_UP_SIDE)
            contrast = ground.contrast(colors, _within((-1, -1, 1, 1), part))
            yield from _without_arm(colors, np.minimum(contrast / (2 * threshold), 1), window)
    walled = Image.fromarray(walled_in(_resampled(photo, box, _WALLS_SIDE))).convert("L")
    yield from _masked(photo, box, walled, (0, 0, *walled.size))


def _masked(photo: Image.Image, box: Box, mask: Image.Image, mask_box: Box) -> Iterator[CloseUp]:
    """Close-ups by a mask, of which `mask_box` shows the same as `box` does of the photo."""
    if part := _part_with(_resampled(mask, mask_box, _OVERVIEW_SIDE)[0] > 127, box):
        colors = _resampled(photo, _within(box, part), _CLOSE_UP_SIDE)
        size = colors.shape[2], colors.shape[1]
        cover = mask.resize(size, Image.Resampling.BILINEAR, _within(mask_box, part), reducing_gap=_REDUCING_GAP)
        yield from _without_arm(colors, np.asarray(cover, np.float32) / 255, _within(box, part))


def _resampled(picture: Image.Image, box: Box, longer_side: int) -> Floats:
    extent = np.subtract(box[2:], box[:2])
    width, height = np.maximum(np.rint(extent * longer_side / extent.max()), 1).astype(int).tolist()
    method = Image.Resampling.BICUBIC if extent.max() < longer_side else Image.Resampling.BILINEAR
    pixels = np.atleast_3d(np.asarray(picture.resize((width, height), method, box, reducing_gap=_REDUCING_GAP)))
    return pixels[..., :3].transpose(2, 0, 1).astype(np.float32, order="C")


def _part_with(mask: Booleans, box: Box) -> Box | None:
    """The part of a box, in shares of its sides, that holds the largest piece of its mask and a margin."""
    piece = largest_piece(mask)
    if np.count_nonzero(piece) < _LEAST_AREA:
        return None
    (left, right), (top, bottom) = (np.flatnonzero(piece.any(axis))[[0, -1]].tolist() for axis in (0, 1))
    (height, width), span = mask.shape, max(right - left, bottom - top) + 1
    if span * (box[2] - box[0]) / width < _LEAST_SPAN:
        return None
    before, after = _MARGIN * span, _MARGIN * span + 1
    return (
        max(left - before, 0) / width,
        max(top - before, 0) / height,
        min((right + after) / width, 1),
        min((bottom + after) / height, 1),
    )


def _within(box: Box, part: Box) -> Box:
    (left, right), (top, bottom) = (np.interp(part[axis::2], (0, 1), box[axis::2]).tolist() for axis in (0, 1))
    return left, top, right, bottom


def _without_arm(colors: Floats, cover: Floats, box: Box) -> Iterator[CloseUp]:
    cover = ndimage.gaussian_filter(cover, _SMOOTHING, mode="nearest", truncate=2.5)
    whole = _without_false_holes(largest_piece(cover > 0.5), cover)
    if not whole.any():
        return
    clutter = _clutter(whole, cover)
    forearm = forearm_of(whole)
    # What looks like an arm may be fingers pressed together.
    for hand in [largest_piece(whole & ~forearm), whole] if forearm.any() else [whole]:
        if hand.sum() >= _LEAST_AREA:
            yield CloseUp(colors, np.where(hand == (cover > 0.5), cover, hand), box, clutter)


def _clutter(piece: Booleans, cover: Floats) -> float:
    """What else stands out, how faintly the piece does, and how much more of the border it takes than an arm would."""
    around = cover[~piece].sum() / max(np.count_nonzero(~piece), 1)
    return float(around + max(_CLEAR_COVER - cover[piece].mean(), 0) + max(frame_of(piece).mean() - _ARM_AT_BORDER, 0))


def _without_false_holes(piece: Booleans, cover: Floats) -> Booleans:
    """Fill holes that are tiny, or that are mere shadows or highlights: too little of them is plainly ground."""
    gaps, count = ndimage.label(np.pad(~piece, 1, constant_values=True))
    if count == 1:
        return piece
    gaps = gaps[1:-1, 1:-1]
    is_false = np.bincount(gaps[cover < _PLAIN_GROUND], minlength=count + 1) < _LARGEST_PINHOLE * piece.sum()
    is_false[1] = False  # all around the hand
    return piece | is_false[gaps]
