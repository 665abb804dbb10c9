"""The search of a whole photo: the spotter proposes squares, and the inspector judges them."""

from collections.abc import Collection, Iterator

import numpy as np
from PIL import Image

from diskel.core.arrays import Array
from diskel.hands.finding.crops import Square
from diskel.hands.finding.inspector import Sighting, glance, inspect
from diskel.hands.finding.muting import muted
from diskel.hands.finding.spotter import SPANS, Spot, spot

# Log odds from the inspector: too low for a second look, too low for a fit, and so high that it is fitted at once.
_HOPELESS, _UNLIKELY, _PLAIN = -1.5, 0.5, 5.0
# The odds from which a square that is still off is looked at a third time, and a fourth. There is no fifth.
_ODDS_TO_GO_ON = (0.0, 2.0, np.inf)
# The spotter's usual finest look has this many pixels. A large photo gets one more, a step finer.
_USUAL_PIXELS = 256 * 192
_LARGE_PHOTO_ZOOM = 0.26
_LONGEST_SIDE = 1024
_ZOOM_STEP = 1.7
_DARK_HAND = 70
_MOST_DOUBTFUL = 2
_MOST_HANDS = 30  # of one size
# Spots of these log odds are always inspected. The rest are, from the likeliest, until so many have not been hands.
_CLEAR_SPOT, _MISSES = 0.5, 3
_FAIR_SPOT = -0.7


def scan(pixels: Array, taken: Collection[Square] = ()) -> Iterator[Sighting]:
    """What may be hands in (height, width, 3) bytes, outside the `taken` squares, which may grow meanwhile.

    The work is done as the results are asked for.
    """
    given: list[Square] = []
    for sighting in _sightings(pixels, taken):
        if not any(map(sighting.square.overlaps, taken)) and not any(map(sighting.square.is_about, given)):
            given.append(sighting.square)
            yield sighting


def _sightings(pixels: Array, taken: Collection[Square]) -> Iterator[Sighting]:
    """Plain hands as they are found, and then the rest by their odds."""
    doubtful, misses = [], 0
    for view, spotted in _proposals(pixels):
        if any(map(spotted.square.overlaps, taken)):
            continue
        sighting = _settled(view, spotted)
        if sighting and sighting.odds > _PLAIN:
            yield sighting
            continue
        doubtful += [sighting] if sighting and sighting.odds > _UNLIKELY else []
        if (misses := misses + (spotted.odds < _CLEAR_SPOT)) == _MISSES:
            break
    yield from sorted(doubtful, key=lambda each: -each.odds)[:_MOST_DOUBTFUL]


def _settled(pixels: Array, spotted: Spot) -> Sighting | None:
    """Each look tells where to look better, for as long as there is hope."""
    sighting = glance(pixels, spotted.square, 1 if spotted.is_upright else 4, _HOPELESS)
    if sighting is None:
        return None
    for least_odds in _ODDS_TO_GO_ON:
        sighting = inspect(pixels, sighting.better_square, twice=True)
        if sighting.odds < least_odds or sighting.square.is_about(sighting.better_square):
            break
    return sighting


def _proposals(pixels: Array) -> Iterator[tuple[Array, Spot]]:
    """Spots, each with the view that it is in: the clear ones as they are found, and then the others by their odds."""
    faint: list[tuple[Array, Spot]] = []
    for view, zoom in _looks(pixels):
        for spotted in sorted(spot(view, zoom), key=lambda each: -each.odds)[:_MOST_HANDS]:
            if spotted.odds < _CLEAR_SPOT:
                faint.append((view, spotted))
                continue
            # Four fingers may pass for a fist, so whatever larger spot they lie in comes first.
            for place, (its_view, other) in reversed([*enumerate(faint)]):
                if its_view is view and other.odds > _FAIR_SPOT and other.square.overlaps(spotted.square):
                    yield faint.pop(place)
            yield view, spotted
    yield from sorted(faint, key=lambda each: -each[1].odds)


def _looks(pixels: Array) -> Iterator[tuple[Array, float]]:
    """Views and zooms. Small hands cost the most to look for, and a busy ground hides some until it is muted."""
    zooms = _zooms(*pixels.shape[:2])
    yield from ((pixels, zoom) for zoom in zooms)
    if (view := muted(pixels)) is not None:
        yield from ((view, zoom) for zoom in zooms)
    else:  # A hand that fills much of the photo may be so patchy in hue that it shows better in grey.
        grey = np.asarray(Image.fromarray(pixels).convert("L").convert("RGB"))
        yield from ((grey, zoom) for zoom in zooms[:2])


def sight_masked(pixels: Array, mask: Array) -> Sighting | None:
    """The hand that a (height, width, 3) mask is white on, or None if it is black. Its arm may be white too."""
    on_hand = mask[..., :1] > 127
    rows, columns = np.flatnonzero(on_hand.any(axis=1)), np.flatnonzero(on_hand.any(axis=0))
    if not len(rows):
        return None
    first, last = complex(columns[0], rows[0]), complex(columns[-1], rows[-1])
    is_bright = pixels[on_hand[..., 0]].mean() > _DARK_HAND
    alone = np.where(on_hand, pixels, np.uint8(0 if is_bright else 255))
    # The mask may be too small for the spotter, or like no hand.
    guess = glance(alone, Square((first + last) / 2, 1.1 * (abs(last - first) + 1)), 4, -np.inf)
    assert guess
    likeliest = max([guess, *scan(alone)], key=lambda each: each.odds)
    return inspect(alone, likeliest.better_square if likeliest.odds > 0 else guess.square, twice=True)


def _zooms(height: int, width: int) -> list[float]:
    """From one that shows the spotter a hand that fills the photo."""
    longer = max(height, width)
    finest = min(np.sqrt(_USUAL_PIXELS / (height * width)), _LONGEST_SIDE / longer, 1)
    zooms = [finest * (_ZOOM_STEP if finest < _LARGE_PHOTO_ZOOM else 1)]
    while zooms[0] * min(height, width) > SPANS[1]:
        zooms.insert(0, zooms[0] / _ZOOM_STEP)
    return zooms
