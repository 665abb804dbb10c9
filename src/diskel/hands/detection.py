"""From sightings to fitted hands, and how likely each is to be a hand at all."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from diskel.core.arrays import Booleans, Floats
from diskel.hands.confidence import confidence_from, signs_of
from diskel.hands.finding.close_ups import CloseUp
from diskel.hands.finding.crops import Square
from diskel.hands.finding.inspector import Sighting
from diskel.hands.finding.scanning import scan, sight_masked
from diskel.hands.fitting.evidence import Evidence
from diskel.hands.fitting.fits import BRIEF_ROUNDS, ROUNDS, Fits, Round, fit, starts_for
from diskel.hands.fitting.searches import Search
from diskel.hands.model.shapes import HAND_SHAPES
from diskel.hands.photos import Photo

#: From this confidence up, a hand is claimed.
LEAST_CONFIDENCE = 0.5
#: And from this, nothing better is looked for.
SURE = 0.7

# What a shape pays in the fit for each unit of log odds by which the inspector prefers another, and for how many.
_SHAPE_COST, _MOST_SHAPE_ODDS = 12.0, 8.0
# What the last frame's shape and side are let off, so that near ties do not flicker.
_LOYALTY = 25.0
_BUILT_IN = {angles: place for place, angles in enumerate(HAND_SHAPES.values())}


@dataclass(frozen=True, eq=False)
class Detection:
    """The evidence of one hand, the best fits to it, and the signs of whether it is a hand at all."""

    evidence: Evidence
    fits: Fits
    signs: Floats

    @property
    def confidence(self) -> float:
        """The chance that it is a hand."""
        return confidence_from(self.signs)

    @property
    def square(self) -> Square:
        """Where it is."""
        return self.evidence.sighting.square


@dataclass(frozen=True, eq=False)
class Detector:
    """A search, the (2, shapes) sides and shapes that it may give, and how many fits to keep of each hand."""

    search: Search
    allowed: Booleans
    k: int

    def first(self, photo: Photo) -> Detection | None:
        """The first hand that is sure, or else the likeliest. The user's mask vouches for a hand, however unlikely."""
        if photo.mask is not None:
            return self.fitted(photo, sighting) if (sighting := sight_masked(photo.pixels, photo.mask)) else None
        return next(iter(self._found(photo, (), until_sure=True)), None)

    def all(self, photo: Photo, known: Iterable[Square] = ()) -> list[Detection]:
        """Every hand outside the `known` squares, likeliest first."""
        return self._found(photo, known, until_sure=False)

    def fitted(self, photo: Photo, sighting: Sighting) -> Detection | None:
        """Search the database for a sighting, and fit the best poses to it. None if it has no outline."""
        if (close_up := CloseUp.of(photo, sighting)) is None:
            return None
        evidence, handicaps = Evidence.of(close_up), self._handicaps(sighting)
        return self._fit(self.search.starts(evidence, handicaps, starts_for(self.k)), evidence, handicaps, ROUNDS)

    def refitted(self, photo: Photo, sighting: Sighting, earlier: Detection, with_rivals: bool) -> Detection | None:
        """Carry on from the same hand's fit of a moment ago. New starts vie with it if asked, or if it is off."""
        if (close_up := CloseUp.of(photo, sighting)) is None:
            return None
        # The frame follows the hand, so the earlier fit is already about in place.
        evidence, handicaps, starts = Evidence.of(close_up), self._handicaps(sighting), earlier.fits[:1]
        handicaps[starts.sides, starts.shapes] -= _LOYALTY
        if with_rivals or handicaps[starts.sides, starts.shapes] > 0:
            starts = starts.followed_by(self.search.starts(evidence, handicaps, BRIEF_ROUNDS[0].hands - 1))
        return self._fit(starts, evidence, handicaps, BRIEF_ROUNDS)

    def _fit(self, starts: Fits, evidence: Evidence, handicaps: Floats, rounds: tuple[Round, ...]) -> Detection:
        hands = self.search.poses.hands
        fits = fit(starts, hands, evidence, handicaps, self.k, rounds)
        return Detection(evidence, fits, signs_of(evidence, fits[:1], hands))

    def _found(self, photo: Photo, known: Iterable[Square], until_sure: bool) -> list[Detection]:
        """Only a sure hand closes its part of the photo to the search. Of others that overlap, the likeliest stays."""
        taken, likely = [*known], []
        for sighting in scan(photo.pixels, taken):
            if (found := self.fitted(photo, sighting)) is None or found.confidence < LEAST_CONFIDENCE:
                continue
            likely.append(found)
            if found.confidence >= SURE:
                taken.append(found.square)
                if until_sure:
                    break
        hands: list[Detection] = []
        for found in sorted(likely, key=lambda each: -each.confidence):
            if not any(found.square.overlaps(other.square) for other in hands):
                hands.append(found)
        return hands

    def _handicaps(self, sighting: Sighting) -> Floats:
        """The inspector knows only the built-in shapes, so a user's own pay nothing."""
        angles = self.search.poses.hands.angles[: self.allowed.shape[1]]
        places = [_BUILT_IN.get(tuple(each), -1) for each in angles.tolist()]
        doubts = -np.append(sighting.shapes, 0)[places]
        doubts = np.minimum(doubts - doubts[self.allowed.any(axis=0)].min(), _MOST_SHAPE_ODDS)
        return np.where(self.allowed, _SHAPE_COST * doubts, np.inf)
