"""The search of a whole photo: one network proposes squares, and the other judges a crop of each."""

from collections.abc import Collection, Iterator

import numpy as np

from diskel.core.arrays import Array
from diskel.hands.finding.color_filters import in_grey, skin_only
from diskel.hands.finding.crop_network import Sighting, first_look, look_at
from diskel.hands.finding.proposal_network import SPANS, Proposal, propose
from diskel.hands.finding.squares import Square

# The crop network's log odds under which a square gets no second look, under which it is not fitted, and over which
# it is fitted at once.
_HOPELESS, _UNLIKELY, _PLAIN = -1.5, 0.5, 5.0
# Its log odds from which a square that is still off the hand gets a third look, and a fourth. There is no fifth.
_ODDS_TO_GO_ON = (0.0, 2.0, np.inf)
_MOST_DOUBTFUL = 2  # sightings between unlikely and plain that are fitted

# The proposal network's log odds from which a proposal is always looked at. Fainter ones are, from the likeliest,
# until `_MISSES` of them have not been hands.
_CLEAR_PROPOSAL, _MISSES = 0.5, 3
_FAIR_PROPOSAL = -0.7
_MOST_HANDS = 30  # of one size

# At the finest zoom the proposal network sees so many pixels. A photo that this shrinks much gets one finer zoom.
_USUAL_PIXELS = 256 * 192
_LARGE_PHOTO_ZOOM = 0.26
_LONGEST_SIDE = 1024
_ZOOM_STEP = 1.7

_DARK_HAND = 70  # A masked hand that is darker than this is set on white, and any other on black.


def find_sightings(pixels: Array, taken: Collection[Square] = ()) -> Iterator[Sighting]:
    """What may be hands in (height, width, 3) bytes, outside the `taken` squares, which may grow meanwhile.

    The work is done as the results are asked for.
    """
    given: list[Square] = []
    for sighting in _sightings(pixels, taken):
        if not any(map(sighting.square.overlaps, taken)) and not any(map(sighting.square.is_nearly, given)):
            given.append(sighting.square)
            yield sighting


def _sightings(pixels: Array, taken: Collection[Square]) -> Iterator[Sighting]:
    """Plain hands as they are found, and then the rest by their odds."""
    doubtful, misses = [], 0
    for view, proposal in _proposals(pixels):
        if any(map(proposal.square.overlaps, taken)):
            continue
        sighting = _settled(view, proposal)
        if sighting and sighting.odds > _PLAIN:
            yield sighting
            continue
        doubtful += [sighting] if sighting and sighting.odds > _UNLIKELY else []
        if (misses := misses + (proposal.odds < _CLEAR_PROPOSAL)) == _MISSES:
            break
    yield from sorted(doubtful, key=lambda each: -each.odds)[:_MOST_DOUBTFUL]


def _settled(pixels: Array, proposal: Proposal) -> Sighting | None:
    """Each look tells where to look better, for as long as there is hope."""
    sighting = first_look(pixels, proposal.square, 1 if proposal.is_upright else 4, _HOPELESS)
    if sighting is None:
        return None
    for least_odds in _ODDS_TO_GO_ON:
        sighting = look_at(pixels, sighting.better_square, twice=True)
        if sighting.odds < least_odds or sighting.square.is_nearly(sighting.better_square):
            break
    return sighting


def _proposals(pixels: Array) -> Iterator[tuple[Array, Proposal]]:
    """Proposals, each with its view: the clear ones as they are found, and then the others by their odds."""
    faint: list[tuple[Array, Proposal]] = []
    for view, zoom in _views_and_zooms(pixels):
        for proposal in sorted(propose(view, zoom), key=lambda each: -each.odds)[:_MOST_HANDS]:
            if proposal.odds < _CLEAR_PROPOSAL:
                faint.append((view, proposal))
                continue
            # Four fingers may pass for a fist, so whatever larger proposal they lie in comes first.
            for place, (its_view, other) in reversed([*enumerate(faint)]):
                if its_view is view and other.odds > _FAIR_PROPOSAL and other.square.overlaps(proposal.square):
                    yield faint.pop(place)
            yield view, proposal
    yield from sorted(faint, key=lambda each: -each[1].odds)


def _views_and_zooms(pixels: Array) -> Iterator[tuple[Array, float]]:
    """In the order of trying. Small hands cost the most to look for, and some show only in a filtered view."""
    zooms = _zooms(*pixels.shape[:2])
    yield from ((pixels, zoom) for zoom in zooms)
    if (view := skin_only(pixels)) is not None:
        yield from ((view, zoom) for zoom in zooms)
    else:  # A hand that fills much of the photo may be so patchy in hue that it shows better in grey.
        grey = in_grey(pixels)
        yield from ((grey, zoom) for zoom in zooms[:2])


def sighting_in_mask(pixels: Array, mask: Array) -> Sighting | None:
    """The hand that a (height, width, 3) mask is white on, or None if it is black. Its arm may be white too."""
    on_hand = mask[..., :1] > 127
    rows, columns = np.flatnonzero(on_hand.any(axis=1)), np.flatnonzero(on_hand.any(axis=0))
    if not len(rows):
        return None
    first, last = complex(columns[0], rows[0]), complex(columns[-1], rows[-1])
    is_bright = pixels[on_hand[..., 0]].mean() > _DARK_HAND
    alone = np.where(on_hand, pixels, np.uint8(0 if is_bright else 255))
    # The mask may be too small for the proposal network, or like no hand.
    guess = first_look(alone, Square((first + last) / 2, 1.1 * (abs(last - first) + 1)), 4, -np.inf)
    assert guess
    likeliest = max([guess, *find_sightings(alone)], key=lambda each: each.odds)
    return look_at(alone, likeliest.better_square if likeliest.odds > 0 else guess.square, twice=True)


def _zooms(height: int, width: int) -> list[float]:
    """From the coarsest, at which the proposal network knows a hand that fills the photo, to the finest."""
    longer = max(height, width)
    finest = min(np.sqrt(_USUAL_PIXELS / (height * width)), _LONGEST_SIDE / longer, 1)
    zooms = [finest * (_ZOOM_STEP if finest < _LARGE_PHOTO_ZOOM else 1)]
    while zooms[0] * min(height, width) > SPANS[1]:
        zooms.insert(0, zooms[0] / _ZOOM_STEP)
    return zooms
