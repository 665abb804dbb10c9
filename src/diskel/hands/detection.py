"""Which guess at a hand's outline the model explains best, and whether any of them is a hand at all."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import tee

import numpy as np

from diskel.core.arrays import Booleans
from diskel.hands.fitting.candidates import PoseTable
from diskel.hands.fitting.edges import HandEdges
from diskel.hands.fitting.fits import Fits, fit, starts_for
from diskel.hands.model._capsules import INNER, WEIGHT
from diskel.hands.model.views import SPACING, SPREAD

# Doubt is the cost of the best fit for each pixel of the outline, with the allowances below.
_SURE, _NO_HAND = 0.55, 0.9
# Any lump is somewhat like a fist, but little is like fingers by chance. Lengths are pixels of the frame.
_OUTLINE_LENGTHS, _FINGERS_ALLOWANCE = (200, 240, 390), (-0.2, 0.0, 0.7)
# A lump with nothing inside it is no fist.
_INNER_LENGTHS, _BLANK_PENALTY = (0, 60), (0.35, 0.0)
# Among clutter, some patch or other fits by chance.
_CLUTTERS, _CLUTTER_PENALTY = (0.09, 0.29), (0.0, 0.8)
# A later guess must be clearly better.
_LATER_PENALTY = 0.1
_LONGEST_OUTLINE = 900
_REPEAT_SHIFT, _REPEAT_LENGTH = 1.0, 12.0


@dataclass(frozen=True)
class Detection:
    """A query, the best fits to it, and how doubtful it is that it shows a hand."""

    query: HandEdges
    fits: Fits
    doubt: float


def detect(
    finder: PoseTable, guesses: Iterable[HandEdges], allowed: Booleans, k: int, vouched: bool
) -> Detection | None:
    """Fit the allowed (sides, shapes) to each guess until one is convincing, and give the best.

    Unless the user has `vouched` for there being a hand, give None if no shape at all explains any guess.
    """
    guesses, again = tee(_worth_fitting(guesses))
    best = _best(finder, guesses, allowed, k)
    if best is None or vouched or best.doubt < _NO_HAND:
        return best
    unrestricted = None if allowed.all() else _best(finder, again, np.ones_like(allowed), 1)
    return best if unrestricted and unrestricted.doubt < _NO_HAND else None


def _worth_fitting(guesses: Iterable[HandEdges]) -> Iterator[HandEdges]:
    """The guesses that are not too tangled to be a hand, nor repeats of an earlier one."""
    earlier: list[HandEdges] = []
    for guess in guesses:
        if _lengths(guess)[0] < _LONGEST_OUTLINE and not any(_is_repeat(guess, other) for other in earlier):
            earlier.append(guess)
            yield guess


def _is_repeat(guess: HandEdges, other: HandEdges) -> bool:
    shift, growth = math.dist(guess.center, other.center) * guess.zoom, SPREAD * abs(guess.zoom / other.zoom - 1)
    return max(shift, growth) < _REPEAT_SHIFT and abs(_lengths(guess)[0] - _lengths(other)[0]) < _REPEAT_LENGTH


def _best(finder: PoseTable, guesses: Iterable[HandEdges], allowed: Booleans, k: int) -> Detection | None:
    best = None
    for query in guesses:
        fits = fit(finder.starts(query, allowed, starts_for(k)), finder.hands, query, k)
        outline, inner = _lengths(query)
        doubt = fits.costs[0].sum() / outline - np.interp(outline, _OUTLINE_LENGTHS, _FINGERS_ALLOWANCE)
        doubt += np.interp(inner, _INNER_LENGTHS, _BLANK_PENALTY)
        doubt += np.interp(query.clutter, _CLUTTERS, _CLUTTER_PENALTY)
        if best is None or doubt < best.doubt - _LATER_PENALTY:
            best = Detection(query, fits, float(doubt))
        if doubt < _SURE:
            break
    return best


def _lengths(query: HandEdges) -> tuple[float, float]:
    """Of the outline, and of the inner edges by their clearness."""
    inner = float(query.points[WEIGHT] @ query.points[INNER])
    return SPACING * (float(query.points[WEIGHT].sum()) - inner), SPACING * inner
