"""A sighted hand's silhouette, made sharp by its colours or by the user's mask."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.special import expit

from diskel.core.arrays import Array, Booleans, Floats
from diskel.hands.finding.crop_network import Sighting
from diskel.hands.model.bones import WRIST
from diskel.hands.photos import Photo

SEGMENTED_SIDE = 128

_LEAST_AREA = 200  # pixels
_LARGEST_PINHOLE = 0.005  # of the hand's area
_SMOOTHING = 0.7
# The crop network's outline is coarse, so the colours of this one hand and its ground refine it. They overrule it more
# readily between the fingers, which it tends to fill, than out on the ground.
_ODDS_LIMITS = (-9, 6)
_COLOR_WEIGHT = 2.0
_SURE_ODDS = 2.0  # Colours are counted where the log odds are beyond this, either way.
_RAREST = 2e-4  # the share that is granted to a colour that was not counted
_COLOR_BINS = 16
_COLOR_LEVELS = (_COLOR_BINS * np.sqrt(np.arange(256) / 256)).astype(np.int16)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The square of a sighting at twice the crop's size, and which of its pixels are hand.

    Attributes
    ----------
    sighting : Sighting
    pixels : (side, side, 3) uint8 array
    cover : (side, side) array
        From 0 to 1, and over a half on the hand, which is one piece and has no forearm.
    """

    sighting: Sighting
    pixels: Array
    cover: Floats

    @classmethod
    def of(cls, photo: Photo, sighting: Sighting) -> "Segmentation | None":
        """None if too little of the square is hand."""
        enlarged = Image.fromarray(sighting.cover).resize((SEGMENTED_SIDE, SEGMENTED_SIDE), Image.Resampling.BILINEAR)
        odds, pixels = np.asarray(enlarged), sighting.square.cut(photo.pixels, SEGMENTED_SIDE)
        if photo.mask is None:
            cover = expit(odds.clip(*_ODDS_LIMITS) + _COLOR_WEIGHT * _color_odds(pixels, odds))
        else:
            given = sighting.square.cut(photo.mask, SEGMENTED_SIDE, np.zeros(3, np.float32))[..., 0] / np.float32(255)
            cover = np.where(_past_wrist(sighting), np.minimum(given, expit(odds)), given)
        cover = ndimage.gaussian_filter(cover, _SMOOTHING, radius=2)
        hand = _one_piece(cover > 0.5)
        if np.count_nonzero(hand) < _LEAST_AREA:
            return None
        return cls(sighting, pixels, np.where(hand == (cover > 0.5), cover, hand))


def _color_odds(pixels: Array, odds: Floats) -> Floats:
    """The log of how much commoner each pixel's colour is where this hand plainly is than where it plainly is not."""
    red, green, blue = (_COLOR_LEVELS.take(pixels[..., channel]) for channel in range(3))
    colors = (red * _COLOR_BINS + green) * _COLOR_BINS + blue
    on_hand, off_hand = (
        np.bincount(colors[plain], minlength=_COLOR_BINS**3) for plain in (odds > _SURE_ODDS, odds < -_SURE_ODDS)
    )
    ratios = (on_hand / (on_hand.sum() + 1) + _RAREST) / (off_hand / (off_hand.sum() + 1) + _RAREST)
    return np.log(ratios, dtype=np.float32).take(colors)


def _past_wrist(sighting: Sighting) -> Booleans:
    """The pixels that are no farther toward the fingers than the wrist is."""
    wrist = sighting.square.from_photo(sighting.joints[WRIST], SEGMENTED_SIDE)
    return np.arange(SEGMENTED_SIDE)[:, None] > wrist.imag


def _one_piece(mask: Booleans) -> Booleans:
    """The largest connected part of a mask, with its pinholes filled."""
    pieces, count = ndimage.label(mask)
    if count > 1:
        mask = pieces == 1 + np.bincount(pieces.ravel())[1:].argmax()
    gaps, count = ndimage.label(~mask)
    if count > 1:
        mask = mask | (np.bincount(gaps.ravel()) < _LARGEST_PINHOLE * np.count_nonzero(mask))[gaps]
    return mask
