"""From sightings to fitted hands, and how likely each is to be a hand at all."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from diskel.core.arrays import Booleans, Floats
from diskel.hands.confidence import Cues
from diskel.hands.finding.crop_network import Sighting
from diskel.hands.finding.scanning import find_sightings, sighting_in_mask
from diskel.hands.finding.segmentation import Segmentation
from diskel.hands.finding.squares import Square
from diskel.hands.fitting.fits import BRIEF_ROUNDS, ROUNDS, Fits, Round, fit_hands, starts_for
from diskel.hands.fitting.observation import Observation
from diskel.hands.fitting.searches import Search
from diskel.hands.model.shapes import HAND_SHAPES
from diskel.hands.photos import Photo

#: From this confidence up, a hand is claimed.
LEAST_CONFIDENCE = 0.5
#: And from this, nothing better is looked for.
SURE = 0.7

# What a shape pays in the fit for each unit of log odds by which the crop network prefers another, and for how many.
_SHAPE_COST, _MOST_SHAPE_ODDS = 12.0, 8.0
# Taken off the cost of the last frame's shape and side, so that near ties do not flicker.
_HYSTERESIS = 25.0
_BUILT_IN = {angles: place for place, angles in enumerate(HAND_SHAPES.values())}


@dataclass(frozen=True, eq=False)
class Detection:
    """One observed hand, the best fits to it, and the cues to whether it is a hand at all."""

    observation: Observation
    fits: Fits
    cues: Cues

    @property
    def confidence(self) -> float:
        """The chance that it is a hand."""
        return self.cues.confidence

    @property
    def square(self) -> Square:
        """Where it is."""
        return self.observation.sighting.square


@dataclass(frozen=True, eq=False)
class Detector:
    """A search, the (2, shapes) sides and shapes that it may give, and how many fits to keep of each hand."""

    search: Search
    allowed: Booleans
    k: int

    def first(self, photo: Photo) -> Detection | None:
        """The first hand that is sure, or else the likeliest. The user's mask vouches for a hand, however unlikely."""
        if photo.mask is not None:
            return self.fitted(photo, sighting) if (sighting := sighting_in_mask(photo.pixels, photo.mask)) else None
        return next(iter(self._found(photo, (), until_sure=True)), None)

    def all(self, photo: Photo, known: Iterable[Square] = ()) -> list[Detection]:
        """Every hand outside the `known` squares, likeliest first."""
        return self._found(photo, known, until_sure=False)

    def fitted(self, photo: Photo, sighting: Sighting) -> Detection | None:
        """Search the database for a sighting, and fit the best poses to it. None if it has no outline."""
        if (segmentation := Segmentation.of(photo, sighting)) is None:
            return None
        observation, penalties = Observation.of(segmentation), self._handicaps(sighting)
        return self._fit(self.search.starts(observation, penalties, starts_for(self.k)), observation, penalties, ROUNDS)

    def refitted(self, photo: Photo, sighting: Sighting, earlier: Detection, with_new_starts: bool) -> Detection | None:
        """Carry on from the same hand's fit of a moment ago. Search too if asked, or if its shape is doubted."""
        if (segmentation := Segmentation.of(photo, sighting)) is None:
            return None
        # The canonical frame follows the hand, so the earlier fit is already about in place.
        observation, penalties, starts = Observation.of(segmentation), self._handicaps(sighting), earlier.fits[:1]
        penalties[starts.sides, starts.shapes] -= _HYSTERESIS
        if with_new_starts or penalties[starts.sides, starts.shapes] > 0:
            starts = starts.followed_by(self.search.starts(observation, penalties, BRIEF_ROUNDS[0].hands - 1))
        return self._fit(starts, observation, penalties, BRIEF_ROUNDS)

    def _fit(self, starts: Fits, observation: Observation, penalties: Floats, rounds: tuple[Round, ...]) -> Detection:
        hands = self.search.poses.hands
        fits = fit_hands(starts, hands, observation, penalties, self.k, rounds)
        return Detection(observation, fits, Cues.of(observation, fits[:1], hands))

    def _found(self, photo: Photo, known: Iterable[Square], until_sure: bool) -> list[Detection]:
        """Only a sure hand closes its part of the photo to the search. Of others that overlap, the likeliest stays."""
        taken, likely = [*known], []
        for sighting in find_sightings(photo.pixels, taken):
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
        """The crop network knows only the built-in shapes, so a user's own pay nothing."""
        angles = self.search.poses.hands.angles[: self.allowed.shape[1]]
        places = [_BUILT_IN.get(tuple(each), -1) for each in angles.tolist()]
        shortfalls = -np.append(sighting.shapes, 0)[places]
        shortfalls = np.minimum(shortfalls - shortfalls[self.allowed.any(axis=0)].min(), _MOST_SHAPE_ODDS)
        return np.where(self.allowed, _SHAPE_COST * shortfalls, np.inf)
