"""The network that looks at one square: whether it holds a hand, and if so its outline, joints and shape."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit

from diskel.core.arrays import Array, Floats
from diskel.hands.finding.network import Layer, Network
from diskel.hands.finding.squares import Square
from diskel.hands.model.bones import JOINT_NAMES
from diskel.hands.model.shapes import HAND_SHAPES

CROP_SIDE = 64
LAYERS = {
    "half": Layer("picture", 32, window=4, stride=2),
    "quarter": Layer("half", 48, stride=2),
    "quarter2": Layer("quarter", 48, plus="quarter"),
    "eighth": Layer("quarter2", 64, stride=2),
    "eighth2": Layer("eighth", 64, plus="eighth"),
    "eighth3": Layer("eighth2", 64, plus="eighth2"),
    "sixteenth": Layer("eighth3", 96, stride=2),
    "sixteenth2": Layer("sixteenth", 96, plus="sixteenth"),
    "whole": Layer("sixteenth2", 128, window=4, stride=4),
    "odds": Layer("whole", 1, window=1, is_output=True),
    "shapes": Layer("whole", len(HAND_SHAPES), window=1, is_output=True),
    "coarse": Layer("sixteenth2", 64, window=1, enlarges=True, plus="eighth3"),
    "coarse2": Layer("coarse", 64),
    "medium": Layer("coarse2", 48, window=1, enlarges=True, plus="quarter2"),
    "medium2": Layer("medium", 32),
    "joints": Layer("medium2", len(JOINT_NAMES), window=1, is_output=True),
    "fine": Layer("medium2", 32, window=1, enlarges=True, plus="half"),
    "cover": Layer("fine", 1, window=1, enlarges=True, is_output=True),
}
OUTPUTS = [name for name, layer in LAYERS.items() if layer.is_output]

# A hand runs out of its square if the log odds of hand at the edge are over this. The next square is then wider.
_CUT_ODDS, _WIDENING = 1.0, 1.2
# The saturation of a second look, and how much of its lead in log odds goes to the weight of the surer look.
_FADED, _TRUST_PER_ODDS = 0.25, 0.5


@dataclass(frozen=True, eq=False)
class Sighting:
    """What the crop network makes of a square.

    Attributes
    ----------
    square : Square
    odds : float
        The log odds that it holds a hand.
    shapes : (26,) array
        The log odds of each built-in shape against the likeliest.
    joints : (21,) complex array
        In the photo.
    spreads : (21,) array
        How far from there each joint may well be, in the photo's pixels.
    cover : (64, 64) array
        The log odds that each pixel of the square is on the hand, which ends just past the wrist.
    """

    square: Square
    odds: float
    shapes: Floats
    joints: Array
    spreads: Floats
    cover: Floats

    @property
    def better_square(self) -> Square:
        """About the joints, and wider if fingers run out of this one, since their tips cannot have been seen."""
        square, beside = Square.around(self.joints), self.cover[: CROP_SIDE * 2 // 3, [0, -1]]
        is_cut = max(self.cover[0].max(), beside.max()) > _CUT_ODDS
        return Square(square.middle, square.across * (_WIDENING if is_cut else 1))


def first_look(pixels: Array, square: Square, turns: int, least_odds: float) -> Sighting | None:
    """A first look at a square of (height, width, 3) bytes, at the best of some right angles. None if hopeless."""
    crop = square.cut(pixels, CROP_SIDE)
    values = _network().run(np.stack([np.rot90(crop, turn) for turn in range(turns)]), ["odds"])
    best = int(values["odds"].argmax())
    if values["odds"][best] < least_odds:
        return None
    values = _network().extend({name: each[best : best + 1] for name, each in values.items()}, OUTPUTS)
    return _sighting(Square(square.middle, square.across * 1j**best), *(values[name][0] for name in OUTPUTS))


def look_at(pixels: Array, square: Square, twice: bool = False) -> Sighting:
    """Look at a square in which a hand would be upright. Looking `twice` is slower, and steadier.

    The second look is at the mirror image, nearly in grey, since coloured light breaks a hand into patches of hue.
    The look that is surer of a hand counts for more.
    """
    crop = square.cut(pixels, CROP_SIDE)
    if not twice:
        values = _network().run(crop[None], OUTPUTS)
        return _sighting(square, *(values[name][0] for name in OUTPUTS))
    faded = (crop[:, ::-1] @ (_FADED * np.eye(3) + (1 - _FADED) / 3)).astype(np.uint8)
    values = _network().run(np.stack([crop, faded]), OUTPUTS)
    share = expit(_TRUST_PER_ODDS * (values["odds"][0] - values["odds"][1]))
    return _sighting(square, *(share * values[name][0] + (1 - share) * values[name][1, :, ::-1] for name in OUTPUTS))


def _sighting(square: Square, odds: Floats, shapes: Floats, maps: Floats, cover: Floats) -> Sighting:
    chances = maps.reshape(-1, len(JOINT_NAMES)).T.copy()
    chances = np.exp(chances - chances.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    places = square.to_photo(np.arange(len(maps)) + 1j * np.arange(len(maps))[:, None], len(maps)).ravel()
    # Squared chances keep a joint from being drawn toward a lesser second guess.
    joints = chances**2 @ places / (chances**2).sum(axis=1)
    spreads = np.sqrt((chances * np.abs(places - joints[:, None]) ** 2).sum(axis=1))
    return Sighting(square, odds.item(), shapes.ravel() - shapes.max(), joints, spreads, cover[..., 0])


@cache
def _network() -> Network:
    return Network.load("crop_network", LAYERS)
